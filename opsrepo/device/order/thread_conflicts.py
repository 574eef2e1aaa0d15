"""Finds the accesses of different SIMT threads that share a byte, where at least one of the two writes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.access import Index
from opsrepo.device.memory.spans import Spans, numbered
from opsrepo.device.values import Array

_MOST_TOUCHES = 1 << 21
"""That are spelt out at once. More are taken a range of addresses at a time."""
_GEOMETRY = ("start", "stride", "count", "pitch", "size", "thread", "threads")


class Touches(NamedTuple):
    """Each is one thread's use of one piece of memory. They are sorted by address, and then as they happened."""

    addresses: Index
    threads: Index
    turns: Index
    flags: Index
    ticks: Index
    callers: Index


def contested(runs: Array) -> Iterator[Touches]:
    """All touches of the bytes that may be in a conflict. Mostly there are none, which is quick to tell."""
    writes = runs["flags"] & logged.WRITES != 0
    if not writes.any():
        return
    # What is only read cannot be in one. The rough test comes first, since gathers are many ranges.
    runs = runs[_beside(writes, *logged.hulls(runs))]
    if len(runs) == 1 and _keeps_threads_apart(*runs[["size", "count", "stride", "threads", "pitch"]][0].tolist()):
        return
    is_atomic = runs["flags"] & logged.ATOMIC != 0
    if is_atomic.all():
        return
    starts, ends, owners = logged.ranges(runs)
    writes = runs["flags"][owners] & logged.WRITES != 0
    is_near = _beside(writes, starts, ends)
    if not (is_plain := is_near & ~is_atomic[owners]).any():
        return
    near = np.zeros(len(runs), np.bool_)
    near[owners[is_near & _beside(is_plain, starts, ends)]] = True
    runs, covered = runs[near], Spans.union(starts[near[owners]], ends[near[owners]]).nbytes
    if _bytes_used(runs) > covered and _bytes_used(_distinct(runs)) > covered:
        yield from _spelt_out(runs, Spans.union(starts[writes], ends[writes]))


def _beside(chosen: NDArray[np.bool_], starts: Index, ends: Index) -> NDArray[np.bool_]:
    """The chosen ranges, and the others that share a byte with one."""
    found, others = chosen.copy(), np.flatnonzero(~chosen)
    if len(others):
        # A search is much quicker for keys that are in order.
        others = others[np.argsort(starts[others])]
        found[others] = Spans.union(starts[chosen], ends[chosen]).meet(starts[others], ends[others])
    return found


def _keeps_threads_apart(size: int, count: int, stride: int, threads: int, pitch: int) -> bool:
    """As where they take neighbouring elements in each round, or each a range of its own."""
    in_rounds = abs(pitch) >= size and (stride == 0 or abs(stride) >= threads * abs(pitch))
    return threads == 1 or in_rounds or abs(pitch) >= size + (count - 1) * abs(stride)


def _bytes_used(runs: Array) -> int:
    """A byte counts once for each thread that uses it, or more often."""
    return int((logged.distinct_counts(runs) * runs["threads"] * runs["size"]).sum())


def _distinct(runs: Array) -> Array:
    """Without most of those that cover the same as another, as the two of an update in place do."""
    order = np.argsort(runs["start"] + (runs["count"] * runs["threads"] << 40))
    is_new = np.zeros(len(runs), np.bool_)
    is_new[order[0]] = True
    for name in _GEOMETRY:
        is_new[order[1:]] |= np.diff(runs[name][order]) != 0
    return runs[is_new]


def _spelt_out(runs: Array, written: Spans) -> Iterator[Touches]:
    counts = logged.distinct_counts(runs) * runs["threads"]
    unit = math.gcd(8, int(np.bitwise_or.reduce(runs["start"] | runs["stride"] | runs["pitch"] | runs["size"])))
    parts = int((counts * runs["size"]).sum()) // unit // _MOST_TOUCHES + 1
    if parts == 1:
        yield _touches(runs, written, unit)
        return
    starts, ends = logged.hulls(runs)
    for window in _windows(written, parts, unit):
        yield _touches(_clipped(runs[window.meet(starts, ends)], window), window, unit)


def _windows(written: Spans, parts: int, unit: int) -> Iterator[Spans]:
    """About so many, with equal shares of the bytes."""
    totals = np.cumsum(written.ends - written.starts)
    cuts = np.unique(np.arange(parts) * (int(totals[-1]) // unit) // parts * unit)
    holders = totals.searchsorted(cuts, "right")
    lows = (written.ends[holders] - (totals[holders] - cuts)).tolist()
    for low, high in zip(lows, [*lows[1:], int(written.ends[-1])], strict=True):
        inside = written.only((written.ends > low) & (written.starts < high))
        yield Spans(np.maximum(inside.starts, low), np.minimum(inside.ends, high))


def _clipped(runs: Array, window: Spans) -> Array:
    """Without the rounds of each loop in which no thread is near the window."""
    stride, across = runs["stride"], (runs["threads"] - 1) * runs["pitch"]
    low = window.starts[0] - runs["size"] - np.maximum(across, 0) - runs["start"]
    high = window.ends[-1] - np.minimum(across, 0) - runs["start"]
    step = np.where(stride == 0, 1, stride)
    first = np.where(stride == 0, 0, np.clip(np.minimum(low // step, high // step), 0, runs["count"] - 1))
    last = np.clip(np.maximum(low // step, high // step), first, runs["count"] - 1)
    runs["start"] += first * stride
    runs["count"] = last - first + 1
    return runs


def _touches(runs: Array, written: Spans, unit: int) -> Touches:
    addresses, owners, across = logged.elements(runs)
    if runs["size"].max(initial=0) > unit:
        pieces, numbers = numbered(runs["size"][owners].astype(np.int64) // unit)
        addresses, owners, across = addresses[pieces] + numbers * unit, owners[pieces], across[pieces]
    chosen = np.flatnonzero(written.meet(addresses, addresses + unit))
    chosen = chosen[np.argsort(addresses[chosen], kind="stable")]
    addresses, owners, across = addresses[chosen], owners[chosen], across[chosen]
    threads = runs["thread"][owners] + across
    is_same_place = addresses[1:] == addresses[:-1]
    shared = np.isin(addresses, addresses[1:][is_same_place & (threads[1:] != threads[:-1])])
    addresses, owners, across, threads = addresses[shared], owners[shared], across[shared], threads[shared]
    turns, ticks = runs["turn"][owners] + across, runs["tick"][owners]
    order = np.lexsort((ticks, turns, addresses))
    columns = (addresses, threads, turns, runs["flags"][owners], ticks, runs["caller"][owners])
    return Touches(*(column[order] for column in columns))


def neighbours(touches: Touches, among: NDArray[np.bool_], is_earlier: bool) -> Index:
    """For each touch, the nearest of these at its address in an earlier or a later turn. -1 where there is none."""
    addresses, count = touches.addresses, len(touches.addresses)
    opens = np.concatenate([[True], (addresses[1:] != addresses[:-1]) | (touches.turns[1:] != touches.turns[:-1])])
    turn = np.cumsum(opens)
    candidates = np.flatnonzero(among)
    if not len(candidates):
        return np.full(count, -1)
    at = turn[candidates].searchsorted(turn) - 1 if is_earlier else turn[candidates].searchsorted(turn, "right")
    found = candidates[np.clip(at, 0, len(candidates) - 1)]
    return np.where((at >= 0) & (at < len(candidates)) & (addresses[found] == addresses), found, -1)


def conflicts(touches: Touches) -> tuple[Index, Index]:
    """The earlier and the later touch of enough pairs that, if all of them are ordered, every conflict is."""
    is_atomic, reads = touches.flags & logged.ATOMIC != 0, touches.flags & logged.READS != 0
    stores = ~is_atomic & ~reads
    pairs = []
    for asking, among in ((np.ones_like(reads), stores), (reads, is_atomic), (is_atomic, reads)):
        for is_earlier in (True, False):
            found = neighbours(touches, among, is_earlier)
            own = np.flatnonzero(asking & (found >= 0) & (touches.threads[found] != touches.threads))
            pairs.append((found[own], own) if is_earlier else (own, found[own]))
    return np.concatenate([first for first, _ in pairs]), np.concatenate([second for _, second in pairs])
