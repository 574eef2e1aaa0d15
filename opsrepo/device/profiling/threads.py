"""The workload of SIMT threads, from the log of their accesses. Of their arithmetic, only library calls are known."""

import math

import numpy as np

from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.access import Index
from opsrepo.device.memory.spans import numbered
from opsrepo.device.memory.thread_runs import WARP, ThreadLog
from opsrepo.device.values import Array, round_up
from opsrepo.device.workload import AtomicQueue, Workload

_LINE, _BANK, _BANKS = 128, 8, 32
"""A line of the threads' cache, and UB's banks as a warp meets them."""
_CACHE_BYTES = 32 << 10
"""The least that UB keeps for that cache."""
_KEPT_QUEUES = 32
"""Lines serve their atomic updates side by side, so only the busiest matter."""
_KEPT_STEPS = 64
"""Of a thread that walks through memory with atomic updates. Further steps meet other lines in the same way."""


def thread_workload(log: ThreadLog) -> Workload:
    runs = log.runs
    in_global, is_atomic = (runs["flags"] & flag != 0 for flag in (logged.IN_GLOBAL, logged.ATOMIC))
    atomics, in_ub = runs[is_atomic & in_global], runs[is_atomic & ~in_global]
    used = min(log.counts.old_values_used / max(int((atomics["count"] * atomics["threads"]).sum()), 1), 1)
    shares = _shares_of_warps(log)
    touched = fetched = side_by_side = in_turn = 0.0
    for caller in np.unique(runs["caller"][in_global]).tolist():
        own = runs[in_global & (runs["caller"] == caller)]
        lines, (starts, ends), flags = _turns(own, is_global=True), logged.hulls(own), int(own["flags"][0])
        reach = int(ends.max() - starts.min())
        stays = reach <= _CACHE_BYTES and not flags & (logged.UNCACHED | logged.WRITES)
        missed = min(lines, math.ceil(reach / _LINE)) if stays else lines
        touched, fetched = touched + lines, fetched + missed
        accesses = logged.distinct_counts(own) * own["threads"]
        # Warps wait for their loads side by side, so a block takes as long as one warp.
        loads = min(_instructions(own, shares), missed) / len(shares)
        loads *= used if flags & logged.ATOMIC else bool(flags & logged.READS)
        # Addresses in even steps are taken to come from the thread's number. Such a load waits for no other.
        if 2 * accesses[own["threads"] >= WARP].sum() > accesses.sum():
            side_by_side = max(side_by_side, loads)
        else:
            in_turn += loads
    return Workload(
        issues=0,
        thread_loads=side_by_side + in_turn,
        touched_lines=touched,
        fetched_lines=fetched,
        bank_turns=_turns(runs[~(in_global | is_atomic)], is_global=False),
        thread_barriers=int(log.stop in (logged.AT_BARRIER, logged.ALL_ENDED)),
        long_functions=log.counts.long_functions / WARP,
        large_angles=log.counts.large_angles / WARP,
        ub_atomics=int((_repeats(in_ub) * logged.distinct_counts(in_ub) * in_ub["threads"]).sum()),
        atomic_queues=_atomic_queues(atomics, used) if len(atomics) else (),
    )


def _shares_of_warps(log: ThreadLog) -> Array:
    """How much of each warp a log stands for. A full one may end in the middle of a warp."""
    lanes, runs = np.ones(round_up(log.threads, WARP)), log.runs
    if len(runs):
        lanes[: runs["thread"].min()] = 0
        if log.stop == logged.MORE_TO_COME:
            lanes[(runs["thread"] + runs["threads"]).max() :] = 0
    shares: Array = lanes.reshape(-1, WARP).mean(axis=1)
    return shares


def _instructions(runs: Array, shares: Array) -> float:
    """Summed over the warps. Each makes as many as its busiest lane."""
    counts, ends, length = logged.distinct_counts(runs), runs["thread"] + runs["threads"], len(shares) * WARP + 1
    by_thread = np.cumsum(np.bincount(runs["thread"], counts, length) - np.bincount(ends, counts, length))
    return float(by_thread[:-1].reshape(-1, WARP).max(axis=1) @ shares)


def _repeats(atomics: Array) -> Index:
    """At each place. A repeated compare and swap counts once: how long it waits here says nothing of the chip."""
    return np.where((atomics["stride"] == 0) & (atomics["flags"] & logged.ACCUMULATES != 0), atomics["count"], 1)


def _atomic_queues(runs: Array, used: float) -> tuple[AtomicQueue, ...]:
    """`used` is the share of the updates whose old value is used."""
    runs, repeats = runs.copy(), _repeats(runs)
    runs["count"] = runs["count"].clip(max=_KEPT_STEPS)
    instructions, addresses, owners = _by_instruction(runs)
    lines, line_of = np.unique(addresses // _LINE, return_inverse=True)
    # The chip has no quicker instruction for 64 bits.
    merging = repeats[owners] * (runs["size"][owners] <= 4) * (1 - used)
    single = np.bincount(line_of, repeats[owners] - merging)
    # Lanes of one instruction share a turn, unless they have one address.
    visits, visit_of = np.unique(instructions * len(lines) + line_of, return_inverse=True)
    places, place_of = np.unique(visit_of * _LINE + addresses % _LINE, return_inverse=True)
    turns = np.zeros(len(visits))
    np.maximum.at(turns, places // _LINE, np.bincount(place_of, merging))
    merged = np.bincount(visits % len(lines), turns)
    busiest = np.argsort(-(single + merged), kind="stable")[:_KEPT_QUEUES]
    return tuple(map(AtomicQueue, lines[busiest].tolist(), single[busiest].tolist(), merged[busiest].tolist()))


def _turns(runs: Array, is_global: bool) -> float:
    """Summed over the warps' instructions: the lines that each touches, or its longest queue at a bank of UB."""
    is_even = runs["threads"] >= WARP
    even, total = runs[is_even], 0.0
    instructions = even["count"] * even["threads"] / WARP
    shapes, which = np.unique(np.stack([even["pitch"], even["size"]], 1), axis=0, return_inverse=True)
    for number, (pitch, size) in enumerate(shapes.tolist()):
        one_warp = _count(np.zeros(WARP, np.int64), np.arange(WARP) * abs(pitch), is_global)
        total += (
            max(one_warp, WARP * size / _LINE * bool(pitch and is_global)) * instructions[which.ravel() == number].sum()
        )
    return float(total + (_count(*_by_instruction(runs[~is_even])[:2], is_global) if not is_even.all() else 0))


def _by_instruction(runs: Array) -> tuple[Index, Index, Index]:
    """For each access: the warp's instruction that makes it, its address and its run."""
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
    return np.unique(instructions, return_inverse=True)[1], addresses[order], owners[order]


def _count(instructions: Index, addresses: Index, is_global: bool) -> int:
    places = addresses // (_LINE if is_global else _BANK)
    distinct = np.unique(instructions << 36 | places - places.min())
    if is_global:
        return len(distinct)
    queues = np.bincount((distinct >> 36) * _BANKS + distinct % _BANKS, minlength=(instructions.max() + 1) * _BANKS)
    return int(queues.reshape(-1, _BANKS).max(axis=1).sum())
