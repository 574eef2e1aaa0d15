"""The workload of SIMT threads, from the log of their accesses. Their arithmetic leaves no trace there."""

import math

import numpy as np

from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.access import Index
from opsrepo.device.memory.spans import numbered
from opsrepo.device.memory.thread_runs import WARP, ThreadLog
from opsrepo.device.values import Array
from opsrepo.device.workload import Workload

_LINE, _BANK, _BANKS = 128, 8, 32
"""A line of the threads' cache, and UB's banks as a warp meets them."""
_CACHE_BYTES = 32 << 10
"""The least that UB keeps for that cache."""


def thread_workload(log: ThreadLog, most_threads: int) -> Workload:
    """`most_threads` is the block's size, as far as is known. A log may hold only some of them."""
    runs = log.runs
    in_global = runs["flags"] & logged.IN_GLOBAL != 0
    touched = fetched = awaited = 0.0
    for caller in np.unique(runs["caller"][in_global]).tolist():
        own = runs[in_global & (runs["caller"] == caller)]
        lines, (starts, ends), flags = _turns(own, is_global=True), logged.hulls(own), int(own["flags"][0])
        reach = int(ends.max() - starts.min())
        stays = reach <= _CACHE_BYTES and not flags & (logged.UNCACHED | logged.WRITES)
        missed = min(lines, math.ceil(reach / _LINE)) if stays else lines
        touched, fetched = touched + lines, fetched + missed
        if flags & (logged.READS | logged.ATOMIC):
            # Warps wait for their loads side by side, so a block takes as long as one thread.
            awaited += min(int((logged.distinct_counts(own) * own["threads"]).sum()), missed * WARP) / most_threads
    return Workload(
        issues=0,
        thread_loads=awaited,
        touched_lines=touched,
        fetched_lines=fetched,
        bank_turns=_turns(runs[~in_global], is_global=False),
        thread_barriers=int(log.stop in (logged.AT_BARRIER, logged.ALL_ENDED)),
    )


def _turns(runs: Array, is_global: bool) -> float:
    """Summed over the warps' instructions: the lines that each touches, or its longest queue at a bank of UB."""
    is_even = runs["threads"] >= WARP
    even, total = runs[is_even], 0.0
    instructions = even["count"] * even["threads"] / WARP
    shapes, which = np.unique(np.stack([even["pitch"], even["size"], even["flags"]], 1), axis=0, return_inverse=True)
    for number, (pitch, size, flags) in enumerate(shapes.tolist()):
        lanes = np.arange(WARP) * abs(pitch)
        one_warp = _count(np.zeros(WARP, np.int64), lanes, np.full(WARP, flags), is_global)
        total += (
            max(one_warp, WARP * size / _LINE * bool(pitch and is_global)) * instructions[which.ravel() == number].sum()
        )
    return float(total + (_count(*_by_instruction(runs[~is_even]), is_global) if not is_even.all() else 0))


def _by_instruction(runs: Array) -> tuple[Index, Index, Index]:
    """For each access: the warp's instruction that makes it, its address and its flags."""
    counts = logged.distinct_counts(runs)
    owners, numbers = numbered(counts * runs["threads"])
    across, along = np.divmod(numbers, counts[owners])
    addresses = runs["start"][owners] + along * runs["stride"][owners] + across * runs["pitch"][owners]
    threads = runs["thread"][owners] + across
    lines = np.unique(runs["caller"], return_inverse=True)[1][owners]
    # The lanes of a warp make a line's first accesses together, then its second ones, and so on.
    order = np.argsort(lines << 16 | threads, kind="stable")
    _, ordinals = numbered(np.unique(lines << 16 | threads, return_counts=True)[1])
    instructions = (lines[order] << 8 | threads[order] // WARP) << 32 | ordinals
    return np.unique(instructions, return_inverse=True)[1], addresses[order], runs["flags"][owners][order]


def _count(instructions: Index, addresses: Index, flags: Index, is_global: bool) -> int:
    places = addresses // (_LINE if is_global else _BANK)
    places -= places.min()
    is_atomic = flags & logged.ATOMIC != 0
    # Atomic functions take a turn for each lane.
    distinct = np.unique((instructions << 36 | places)[~is_atomic])
    if is_global or not len(distinct):
        return len(distinct) + int(is_atomic.sum())
    queues = np.bincount((distinct >> 36) * _BANKS + distinct % _BANKS, minlength=(instructions.max() + 1) * _BANKS)
    return int(queues.reshape(-1, _BANKS).max(axis=1).sum() + is_atomic.sum())
