"""What is ordered within one core: a vector clock for each pipe, and the accesses that may still be in flight."""

from collections import defaultdict, deque
from collections.abc import Hashable

from opsrepo.device.order.pipe_history import History
from opsrepo.device.pipes import Pipe

_SIGNALS_KEPT = 64
_PIPES = len(Pipe)


def history_number(pipe: int, is_local: bool, writes: bool) -> int:
    """Each pipe has four: of its reads and its writes, in local and in global memory."""
    return 4 * pipe + 2 * is_local + writes


class PipeClocks:
    def __init__(self) -> None:
        self.pipes: tuple[int, ...] = ()
        """Those that the core has."""
        self.issued = [0] * _PIPES
        self.known = [[0] * _PIPES for _ in range(_PIPES)]
        """known[p][q]: how many of q's instructions are sure to be done before p's next one starts."""
        self.histories: dict[int, History] = defaultdict(History)
        """By `history_number`. A core that retraces another needs none."""
        self.folded_at = [0] * _PIPES
        """For each pipe, the count at which its histories were last folded."""
        self.flags: dict[Hashable, list[int]] = {}
        """What each flag that is set carries: by its pipes and id, or by its queue's buffer."""
        self.sent: deque[list[int]] = deque(maxlen=_SIGNALS_KEPT)
        """What the latest signals to other cores carried. It may come back with theirs."""
        self.early_waits: set[tuple[Pipe, Pipe, Hashable]] = set()
        """A wait stalls only its own pipe, so its set may still follow."""
        self.examined: dict[tuple[int, int, bool, bool], list[int]] = {}
        """For each buffer that scalar code uses, how many of each pipe's instructions it has been cleared with."""

    def stamp(self, source: int) -> list[int]:
        """How many of each pipe's instructions are done when `source` has done all of its own."""
        clock = self.known[source].copy()
        clock[source] = self.issued[source]
        return clock

    def held_counts(self, pipe: int) -> list[int]:
        """The counts of a pipe's instructions that some clock holds, in order. No other count can be learned later."""
        return sorted({clock[pipe] for clock in (*self.known, *self.flags.values(), *self.sent)})

    def join(self, pipe: int, clock: list[int]) -> None:
        known = self.known[pipe]
        for other in self.pipes:
            if clock[other] > known[other]:
                known[other] = clock[other]

    def join_all(self, clock: list[int]) -> None:
        """The scalar unit issues for every pipe, so they all wait when it does."""
        scalar = self.known[Pipe.S]
        for other in self.pipes:
            # No pipe knows less than the scalar unit.
            if (count := clock[other]) > scalar[other]:
                for known in self.known:
                    if count > known[other]:
                        known[other] = count
