"""SIMT threads of one block that use the same bytes, one of them writing, with nothing to order them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.isa.simt.refusals import INVALIDATES
from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.access import Index
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.order.thread_clocks import are_ordered
from opsrepo.device.order.thread_conflicts import Touches, conflicts, contested
from opsrepo.device.plan import Plan, Step
from opsrepo.device.values import Array
from opsrepo.model.finding import Severity

_MOST_RANGES = 1 << 22
"""That are kept of the time between two barriers. What came before them is then compared only with itself."""
_RACE, _HARMLESS, _IN_STEP = range(3)
_REMEDIES = (
    "threads run at the same time on the chip: use asc_syncthreads, or an atomic function",
    "the value is the same here whichever comes first",
    "a warp function is between them, but that is no fence: add asc_threadfence_block, or a group's sync",
)


@dataclass
class _SinceBarrier:
    runs: list[Array] = field(default_factory=list)
    events: list[Array] = field(default_factory=list)
    ranges: int = 0


class ThreadRace(Checker):
    kind = "thread-race"
    subject = Subject.DATA
    wants = Touching.THREADS

    def before(self, plan: Plan) -> Step | None:
        if (log := plan.threads) is None:
            return None

        def gather(core: Core) -> None:
            past = core.unit(_SinceBarrier)
            past.runs.append(log.runs)
            past.events.append(log.events)
            is_over = log.stop in (logged.AT_BARRIER, logged.ALL_ENDED)
            past.ranges += 0 if is_over else logged.range_count(log.runs)
            if is_over or past.ranges > _MOST_RANGES:
                runs, events = (
                    each[0] if len(each) == 1 else np.concatenate(each) for each in (past.runs, past.events)
                )
                past.runs, past.events, past.ranges = [], [], 0
                for touches in contested(runs):
                    if len(touches.addresses):
                        self._judge(plan, touches, runs, events)

        return gather

    def _judge(self, plan: Plan, touches: Touches, runs: Array, events: Array) -> None:
        first, second = conflicts(touches)
        is_signal = _signals(touches, runs, self.context.may_issue(INVALIDATES))

        def unordered(events: Array) -> NDArray[np.bool_]:
            threads, turns = touches.threads, touches.turns
            return ~are_ordered(events, (threads[first], turns[first]), (threads[second], turns[second]))

        chosen = ~(is_signal(first, second) | is_signal(second, first))
        first, second = first[chosen], second[chosen]
        is_no_fence = (events["flags"] == logged.MET << logged.EVENT_SHIFT) & (events["count"] == 0)
        chosen = unordered(events[~is_no_fence])
        first, second = first[chosen], second[chosen]
        if not len(first):
            return
        verdicts = np.where(_is_harmless(touches, first, second), _HARMLESS, _RACE)
        if is_no_fence.any():
            verdicts[~unordered(events)] = _IN_STEP
        kinds = np.stack([verdicts, touches.callers[first], touches.callers[second]], axis=1)
        for pair in np.unique(kinds, axis=0, return_index=True)[1].tolist():
            self._report(plan, touches, first[pair], second[pair], verdicts[pair])

    def _report(self, plan: Plan, touches: Touches, first: int, second: int, verdict: int) -> None:
        # A read and a write are told from the reader's side, whichever ran first.
        other, own = (second, first) if touches.flags[first] & logged.READS else (first, second)
        findings, address = self.context.findings, int(touches.addresses[own])
        site, elsewhere = (plan.site_at(int(touches.callers[each])) for each in (own, other))
        about = findings.where(elsewhere)
        severity: Severity = "error" if verdict == _RACE else "warning"
        if findings.repeats(self.kind, site, "error", about) or findings.repeats(self.kind, site, severity, about):
            return
        # UB starts at a multiple of 4 GiB.
        is_global = touches.flags[own] & logged.IN_GLOBAL
        place = self.context.tensors.describe(address) if is_global else f"byte {address % 2**32:,} of UB"
        does, also = (_verb(touches.flags[each]) for each in (own, other))
        self.report(
            site,
            f"thread {touches.threads[own]} {does} {place}, which thread {touches.threads[other]} {also}, "
            "with no barrier between",
            f"the other access is at {about}",
            _REMEDIES[verdict],
            severity=severity,
            about=about,
        )


def _verb(flags: int) -> str:
    return "updates atomically" if flags & logged.ATOMIC else "writes" if flags & logged.WRITES else "reads"


def _signals(touches: Touches, runs: Array, may_invalidate: bool) -> Callable[[Index, Index], NDArray[np.bool_]]:
    """Tells whether one touch looks for another's write, and so is meant to come before it or after it."""
    flags, callers = touches.flags, touches.callers
    reads, is_uncached = flags & logged.READS != 0, flags & logged.UNCACHED != 0
    polls = reads & np.isin(callers, runs["caller"][runs["flags"] & logged.POLLS != 0])
    # A poll through the cache would never end unless that is invalidated.
    sees_flags = (flags & (logged.READS | logged.ATOMIC) != 0) & (is_uncached | may_invalidate)
    goes_on = (np.diff(touches.addresses) == 0) & (np.diff(touches.threads) == 0)
    # A thread that has seen a flag may take it down.
    sees_flags[1:] |= sees_flags[:-1] & goes_on & (flags[1:] & logged.SENDS == 0)
    is_published = (flags & logged.ATOMIC != 0) | np.isin(callers, _single_stores(runs))
    # Threads look at a value to see whether an update is needed, or what to compare it with.
    may_be_needless = logged.may_be_needless(flags)
    looks = np.flatnonzero(reads[:-1] & goes_on & may_be_needless[1:])
    looks_first, follows_look = np.isin(callers, callers[looks]), np.isin(callers, callers[looks + 1])

    def is_signal(looking: Index, writing: Index) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = (
            polls[looking]
            | (sees_flags[looking] & (flags[writing] & logged.SENDS != 0))
            | (reads[looking] & is_uncached[looking] & is_published[writing])
            | (looks_first[looking] & may_be_needless[writing])
            | (reads[looking] & follows_look[writing] & (touches.ticks[looking] < touches.ticks[writing]))
        )
        return found

    return is_signal


def _single_stores(runs: Array) -> list[int]:
    """The lines that store one value past the cache, which may be a flag. Those that store more are storing data."""
    stores = runs[runs["flags"] & (logged.WRITES | logged.PAST_CACHE) == logged.WRITES | logged.PAST_CACHE]
    hulls = {line: logged.hulls(stores[stores["caller"] == line]) for line in np.unique(stores["caller"]).tolist()}
    return [line for line, (starts, ends) in hulls.items() if ends.max() - starts.min() <= logged.FLAG_BYTES]


def _is_harmless(touches: Touches, first: Index, second: Index) -> NDArray[np.bool_]:
    """Whether the two leave one value, or a read gets one value whether or not it comes after the write."""
    flags, count = touches.flags, len(touches.flags)
    is_new_place = np.concatenate([[True], touches.addresses[1:] != touches.addresses[:-1]])
    is_new_turn = is_new_place | np.concatenate([[True], touches.turns[1:] != touches.turns[:-1]])
    place, writes, repeats = np.cumsum(is_new_place), flags & logged.WRITES != 0, flags & logged.SAME_VALUE != 0
    changes = np.bincount(place, writes & ~repeats)[place]
    latest_write = np.maximum.accumulate(np.where(writes, np.arange(count), -1))
    follows_own_write = latest_write >= np.maximum.accumulate(np.where(is_new_turn, np.arange(count), 0))
    # If only a first write changed the value, all that have written it hold the same.
    first_writes = np.flatnonzero(writes)[np.unique(place[writes], return_index=True)[1]]
    later_changes = changes - np.bincount(place[first_writes], ~repeats[first_writes], place[-1] + 1)[place]
    is_steady = (changes == 0) | (follows_own_write & (later_changes == 0))
    reader = np.where(writes[first], second, first)
    both_store = (flags[first] | flags[second]) & (logged.READS | logged.ATOMIC) == 0
    # What stays is some thread's last write, so it does no harm if one puts other values there before that.
    turn, changing = np.cumsum(is_new_turn), np.flatnonzero(writes & ~repeats)
    leaves_alone = np.ones(turn[-1] + 1, np.bool_)
    leaves_alone[turn[changing]] = flags[changing] & logged.RESTORES != 0
    found: NDArray[np.bool_] = np.where(both_store, leaves_alone[turn[second]], ~writes[reader] & is_steady[reader])
    return found
