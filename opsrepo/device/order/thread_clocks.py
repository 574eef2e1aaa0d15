"""What is ordered among a block's SIMT threads between two barriers: by warp functions, and by a fence and a flag."""

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.access import Index
from opsrepo.device.values import Array

_MOST_THREADS = 2048
_LANES = np.arange(logged.WARP)


def are_ordered(events: Array, earlier: tuple[Index, Index], later: tuple[Index, Index]) -> NDArray[np.bool_]:
    """For pairs of accesses, each given by its thread and turn: whether the first is sure to be done before the second.

    A clock holds, for each thread, a turn before which all of its turns are done. Threads that have met share one.
    """
    (first_threads, first_turns), (threads, turns) = earlier, later
    ordered = np.zeros(len(threads), np.bool_)
    kinds = events["flags"] >> logged.EVENT_SHIFT
    events, kinds = events[kinds <= logged.RECEIVED], kinds[kinds <= logged.RECEIVED]
    if not len(events):
        return ordered
    # Each pair is judged just after the last event before its second access.
    stages = events["turn"].searchsorted(turns, "right")
    order = np.argsort(stages, kind="stable")
    limits = stages[order].searchsorted(np.arange(len(events) + 2)).tolist()
    nothing = np.zeros(_MOST_THREADS, np.int64)
    clocks, sent = [nothing] * _MOST_THREADS, dict[int, Index]()
    rows = zip(kinds.tolist(), events[["thread", "start", "turn", "count"]].tolist(), strict=True)
    for stage, (kind, (thread, value, turn, fenced)) in enumerate(rows, 1):
        if kind == logged.MET:
            members = (thread + _LANES[value >> _LANES & 1 == 1]).tolist()
            clock = np.maximum.reduce(list({id(clocks[each]): clocks[each] for each in members}.values()))
            clock[members] = turn
            for each in members:
                clocks[each] = clock
        elif kind == logged.SENT:
            clock = clocks[thread].copy()
            clock[thread] = fenced
            sent[value] = np.maximum(sent.get(value, nothing), clock)
        elif value in sent:
            clocks[thread] = np.maximum(clocks[thread], sent[value])
        pairs = order[limits[stage] : limits[stage + 1]]
        for each in np.unique(threads[pairs]).tolist() if len(pairs) else ():
            own = pairs[threads[pairs] == each]
            ordered[own] = clocks[each][first_threads[own]] > first_turns[own]
    return ordered
