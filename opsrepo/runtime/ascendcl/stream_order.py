"""Device memory that is used while queued work may still be using it. Here that work is done; on the chip it is not."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from opsrepo.device.memory.global_memory import Allocation
from opsrepo.runtime.session import Session

KIND = "stream-order"
_WHY = "on the chip that work may not have finished"

Span = tuple[int, int]


@dataclass(eq=False)
class Work:
    """What has been queued on one stream."""

    clock: Counter["Work"] = field(default_factory=Counter)
    """How much of each stream's work precedes whatever this one is given next."""
    pending: dict[tuple[int, int, bool], tuple[int, str, Allocation]] = field(default_factory=dict)
    """By bytes and whether they are written: the latest use that the host has not waited for, by number and name."""


class StreamOrder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._busy: dict[Work, None] = {}

    def queue(self, work: Work, name: str, reads: Iterable[Span], writes: Iterable[Span]) -> None:
        work.clock[work] += 1
        for spans, is_write in ((reads, False), (writes, True)):
            for start, end in spans:
                if start < end and (allocation := self._session.memory.allocation_at(start)):
                    if other := self._rival(start, end, is_write, work.clock):
                        verb = "writes" if is_write else "reads"
                        self._warn(f"{name} {verb} {other} on another stream, with no aclrtStreamWaitEvent between")
                    work.pending[start, end, is_write] = work.clock[work], name, allocation
                    self._busy[work] = None

    def use_at_once(self, action: str, start: int, end: int, is_write: bool) -> None:
        """By a call that waits for no stream, such as "aclrtMemcpy reads"."""
        if other := self._rival(start, end, is_write, Counter()):
            self._warn(f"{action} {other} before aclrtSynchronizeStream")

    def waited_for(self, clock: Counter[Work]) -> None:
        """The host has, so all that it does or queues from now on comes later."""
        for work in list(self._busy):
            work.pending = {key: use for key, use in work.pending.items() if use[0] > clock[work]}
            if not work.pending:
                del self._busy[work]

    def forget(self, addresses: Collection[int]) -> None:
        """For allocations that end in their stream's order, with no wait."""
        for work in self._busy if addresses else ():
            work.pending = {key: use for key, use in work.pending.items() if use[2].address not in addresses}

    def _rival(self, start: int, end: int, is_write: bool, clock: Counter[Work]) -> str | None:
        for work in (work for work in self._busy if clock[work] < work.clock[work]):
            for (low, high, wrote), (number, name, allocation) in work.pending.items():
                clashes = number > clock[work] and low < end and start < high and (is_write or wrote)
                # What was freed since has a warning of its own, or was the runtime's.
                if clashes and self._session.memory.allocation_at(low) is allocation:
                    return f"{'an output' if wrote else 'an input'} of {name}"
        return None

    def _warn(self, message: str) -> None:
        self._session.warn_at_caller(KIND, message, _WHY)
