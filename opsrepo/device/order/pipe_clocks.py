"""What is ordered within one core: a vector clock for each pipe, and the accesses that may still be in flight."""

from collections.abc import Hashable

from opsrepo.device.order.pipe_history import History
from opsrepo.device.pipes import Pipe

PIPES = (Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3)
"""Those of a vector core."""


def history_number(pipe: int, is_local: bool, writes: bool) -> int:
    """Each pipe has four: of its reads and its writes, in UB and in global memory."""
    return 4 * pipe + 2 * is_local + writes


class PipeClocks:
    def __init__(self) -> None:
        self.issued = [0] * len(PIPES)
        self.known = [[0] * len(PIPES) for _ in PIPES]
        """known[p][q]: how many of q's instructions are sure to be done before p's next one starts."""
        self.histories = [History() for _ in range(4 * len(PIPES))]
        self.flags: dict[tuple[Pipe, Pipe, Hashable], list[int]] = {}
        self.early_waits: set[tuple[Pipe, Pipe, Hashable]] = set()
        """A wait stalls only its own pipe, so its set may still follow."""
        self.examined: dict[tuple[int, int, bool, bool], list[int]] = {}
        """For each UB buffer that scalar code uses, how many of each pipe's instructions it has been cleared with."""

    def stamp(self, source: int) -> list[int]:
        """How many of each pipe's instructions are done when `source` has done all of its own."""
        clock = self.known[source].copy()
        clock[source] = self.issued[source]
        return clock

    def standing(self, pipe: int) -> list[int]:
        """The counts of a pipe's instructions that some clock holds, in order. No other count can be learned later."""
        return sorted({clock[pipe] for clock in (*self.known, *self.flags.values())})

    def join_all(self, clock: list[int]) -> None:
        """The scalar unit issues for every pipe, so they all wait when it does."""
        for known in self.known:
            join(known, clock)


def join(known: list[int], clock: list[int]) -> None:
    scalar, vector, inbound, outbound = clock
    if scalar > known[0]:
        known[0] = scalar
    if vector > known[1]:
        known[1] = vector
    if inbound > known[2]:
        known[2] = inbound
    if outbound > known[3]:
        known[3] = outbound
