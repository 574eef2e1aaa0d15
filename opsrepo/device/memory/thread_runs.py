"""What SIMT threads have done since the last look at them. sdk/kernel/src/threads.h has the same layout and numbers."""

from typing import Any, NamedTuple

import numpy as np

from opsrepo.device.memory.access import Index
from opsrepo.device.memory.spans import numbered
from opsrepo.device.values import Array

RUN = np.dtype(
    [
        *((name, "i8") for name in ("start", "stride", "count", "pitch", "caller", "turn")),
        *((name, "i4") for name in ("size", "flags", "tick")),
        *((name, "i2") for name in ("thread", "threads")),
    ]
)
"""One line's accesses: `count` of them `stride` apart, by each of `threads` threads whose first ones are `pitch` apart.

A turn is a thread's time between two events. Each further thread has the next number and the next turn. `tick` orders
the runs within a turn.
"""
CAPACITY = 1 << 14
WARP = 32

READS, WRITES, IN_GLOBAL, _, VOLATILE, PAST_CACHE, ATOMIC, ACCUMULATES, REPLACES = (1 << bit for bit in range(9))
MISALIGNED = 1 << 10
RESTORES = 1 << 11
"""A write that brings back what its thread found there."""
SAME_VALUE = 1 << 12
"""A write that left memory as it was."""
SENDS = 1 << 13
"""A write that may be the flag for what its thread wrote before a fence, or that gives a lock back."""
AFTER_FENCE = 1 << 14
"""A write after some thread of the block has called the fence that reaches other cores."""
POLLS = 1 << 15
"""A read that looks for another's write, and so is no race with it."""
UNCACHED = VOLATILE | PAST_CACHE | ATOMIC
UNFENCED = 1 << 3
"""A write that came after its warp's last fence before a flag. That flag does not speak for it."""
FLAG_BYTES = 8

EVENT_SHIFT = 16
MET, SENT, RECEIVED, INVALIDATED, WAITS_AT, GOES_FIRST = range(1, 7)
"""An event has lanes or an address as its `start`, or else a file as its `caller` and a line as its `size`.

The `count` of MET is whether it orders the lanes' accesses. That of SENT is the first turn that it does not speak for.
"""
MORE_TO_COME, AT_BARRIER, ALL_ENDED, ALL_POLL = range(4)


class Counts(NamedTuple):
    """Summed over the threads, for the profiler. `OpsrepoLink` has them in the same order."""

    long_functions: int = 0
    """Calls of maths functions that take the chip many instructions."""
    large_angles: int = 0
    """Those of them whose angle needs the slow way of reduction."""
    old_values_used: int = 0
    """Atomic updates of global memory whose result is used."""


class ThreadLog(NamedTuple):
    runs: Array
    events: Array
    stop: int
    threads: int = 1
    """In the block. The runs may be those of only some."""
    counts: Counts = Counts()

    def of_kind(self, event: int) -> Array:
        chosen: Array = self.events[self.events["flags"] == event << EVENT_SHIFT]
        return chosen


def may_be_needless(flags: Any) -> Any:
    """Whether it is an atomic update that threads may spare themselves, by a look at the value first."""
    return flags & (ATOMIC | ACCUMULATES) == ATOMIC


def hulls(runs: Array) -> tuple[Index, Index]:
    """Where each starts and ends."""
    along, across = (runs["count"] - 1) * runs["stride"], (runs["threads"] - 1) * runs["pitch"]
    starts = runs["start"] + np.minimum(along, 0) + np.minimum(across, 0)
    return starts, starts + np.abs(along) + np.abs(across) + runs["size"]


def _folded(runs: Array) -> tuple[Index, list[tuple[Index, Index]]]:
    """The length of each one's unbroken ranges, and their count and distance along its two axes."""
    lengths = runs["size"].astype(np.int64)
    axes = [(runs["count"], np.abs(runs["stride"])), (runs["threads"].astype(np.int64), np.abs(runs["pitch"]))]
    for axis in (0, 1, 0):
        count, step = axes[axis]
        joins = step <= lengths
        lengths = lengths + (count - 1) * step * joins
        axes[axis] = np.where(joins, 1, count), step
    return lengths, axes


def range_count(runs: Array) -> int:
    _, ((count, _), (threads, _)) = _folded(runs)
    return int((count * threads).sum())


def ranges(runs: Array) -> tuple[Index, Index, Index]:
    """The starts and ends of ranges that cover the same bytes, and the run that each is from."""
    lengths, ((count, stride), (threads, pitch)) = _folded(runs)
    starts, counts = hulls(runs)[0], count * threads
    if counts.max() == 1:
        return starts, starts + lengths, np.arange(len(runs))
    owners, numbers = numbered(counts)
    across, along = np.divmod(numbers, count[owners])
    each: Array = starts[owners] + along * stride[owners] + across * pitch[owners]
    return each, each + lengths[owners], owners


def distinct_counts(runs: Array) -> Index:
    """How many places each thread of a run uses."""
    counts: Index = np.where(runs["stride"] == 0, 1, runs["count"])
    return counts


def elements(runs: Array) -> tuple[Index, Index, Index]:
    """Each access's address, its run, and its thread's place in that run."""
    count = distinct_counts(runs)
    owners, numbers = numbered(count * runs["threads"])
    across, along = np.divmod(numbers, count[owners])
    return runs["start"][owners] + along * runs["stride"][owners] + across * runs["pitch"][owners], owners, across
