"""SIMT threads of one block that use the same bytes, one of them writing, with nothing to order them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.access import Index
from opsrepo.device.observer import Subject
from opsrepo.device.order.thread_clocks import are_ordered
from opsrepo.device.order.thread_conflicts import Touches, conflicts, contested
from opsrepo.device.plan import Plan, Step
from opsrepo.device.values import Array
from opsrepo.model.finding import Severity

_MOST_RANGES = 1 << 22
"""That are kept of the time between two barriers. What came before them is then compared only with itself."""


@dataclass
class _SinceBarrier:
    runs: list[Array] = field(default_factory=list)
    events: list[Array] = field(default_factory=list)
    ranges: int = 0


class ThreadRace(Checker):
    kind = "thread-race"
    subject = Subject.DATA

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
                        self._judge(plan, touches, events, runs["caller"][runs["flags"] & logged.POLLS != 0])

        return gather

    def _judge(self, plan: Plan, touches: Touches, events: Array, polling: Index) -> None:
        first, second = conflicts(touches)
        chosen = ~(_is_signal(touches, first, second, polling) | _is_signal(touches, second, first, polling))
        first, second = first[chosen], second[chosen]
        threads, turns = touches.threads, touches.turns
        chosen = ~are_ordered(events, (threads[first], turns[first]), (threads[second], turns[second]))
        first, second = first[chosen], second[chosen]
        if len(first):
            is_harmless = _is_harmless(touches, first, second)
            kinds = np.stack([is_harmless, touches.callers[first], touches.callers[second]], axis=1)
            for pair in np.unique(kinds, axis=0, return_index=True)[1].tolist():
                self._report(plan, touches, first[pair], second[pair], is_harmless[pair])

    def _report(self, plan: Plan, touches: Touches, first: int, second: int, is_harmless: bool) -> None:
        # A read and a write are told from the reader's side, whichever ran first.
        other, own = (second, first) if touches.flags[first] & logged.READS else (first, second)
        findings, address = self.context.findings, int(touches.addresses[own])
        site, elsewhere = (plan.site_at(int(touches.callers[each])) for each in (own, other))
        about = findings.where(elsewhere)
        severity: Severity = "warning" if is_harmless else "error"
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
            "the value is the same here whichever comes first"
            if is_harmless
            else "threads run at the same time on the chip: use asc_syncthreads, or an atomic function",
            severity=severity,
            about=about,
        )


def _verb(flags: int) -> str:
    return "updates atomically" if flags & logged.ATOMIC else "writes" if flags & logged.WRITES else "reads"


def _is_signal(touches: Touches, looking: Index, writing: Index, polling: Index) -> NDArray[np.bool_]:
    """Whether the one looks for the other's write, and so is meant to come before it or after it."""
    looks, writes = touches.flags[looking], touches.flags[writing]
    reads = looks & logged.READS != 0
    is_poll = reads & np.isin(touches.callers[looking], polling)
    sees_flag = (looks & (logged.READS | logged.ATOMIC) != 0) & (writes & logged.SENDS != 0)
    is_uncached = reads & (looks & logged.UNCACHED != 0) & (writes & (logged.ATOMIC | logged.PAST_CACHE) != 0)
    # Threads look at a value to see whether an update is needed, or what to compare it with.
    may_be_needless = writes & (logged.ATOMIC | logged.ACCUMULATES) == logged.ATOMIC
    is_first_look = reads & may_be_needless & (touches.ticks[looking] < touches.ticks[writing])
    found: NDArray[np.bool_] = is_poll | sees_flag | is_uncached | is_first_look
    return found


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
