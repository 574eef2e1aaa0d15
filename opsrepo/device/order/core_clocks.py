"""What is ordered between cores. A signal carries its core's clock, and a wait joins the signals that it consumed.

A clock has a count for each pipe of each core: so many of its instructions are done. A signal follows all the
scalar unit's earlier accesses, whichever pipe sends it.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.core import Core, Signal
from opsrepo.device.order.pipe_clocks import PipeClocks
from opsrepo.device.pipes import Pipe

Clock = NDArray[np.int64]


@dataclass
class _PipeWaits:
    """A core's waits that hold up only one pipe. Each counts as an instruction of that pipe.

    So another pipe learns what the wait has brought once it is ordered after that instruction.
    """

    common: Clock
    """What all pipes know."""
    by_pipe: dict[int, list[tuple[int, Clock]]] = field(default_factory=dict)
    """The pipe's count at each wait, and all that it had waited for by then."""

    def known_to(self, pipe: int, own: PipeClocks) -> Clock:
        clock = self.common
        for waiter, waits in self.by_pipe.items():
            if passed := len(waits) if waiter == pipe else _passed(waits, own.known[pipe][waiter]):
                clock = np.maximum(clock, waits[passed - 1][1])
        return clock

    def add(self, pipe: int, clock: Clock, own: PipeClocks) -> None:
        self.common = self.known_to(Pipe.S, own)
        waits = self.by_pipe.get(pipe, [])
        # An earlier wait matters only while some pipe or flag stands between it and the next.
        standing = {_passed(waits, each[pipe]) for each in (*own.known, *own.flags.values())}
        own.issued[pipe] += 1
        latest = own.issued[pipe], np.maximum(clock, waits[-1][1] if waits else 0)
        self.by_pipe[pipe] = [*(waits[passed - 1] for passed in sorted(standing) if passed), latest]


def _passed(waits: list[tuple[int, Clock]], count: int) -> int:
    return bisect_right(waits, count, key=lambda wait: wait[0])


class CoreClocks:
    def __init__(self) -> None:
        self.seen: dict[int, Clock] = {}
        """Of the cores that have waited and not ended: what any of their pipes has waited for."""
        self._pipe_waits: dict[int, _PipeWaits] = {}
        self._carried: WeakKeyDictionary[Signal, Clock] = WeakKeyDictionary()

    def known_to(self, core: Core, pipe: int) -> Clock | None:
        """What is done before this pipe's next instruction. None if the core has never waited."""
        waits = self._pipe_waits.get(core.index)
        return waits.known_to(pipe, core.unit(PipeClocks)) if waits else self.seen.get(core.index)

    def known_to_all_pipes(self, index: int) -> Clock:
        return self._pipe_waits[index].common if index in self._pipe_waits else self.seen[index]

    def forget(self, core: Core) -> None:
        self.seen.pop(core.index, None)
        self._pipe_waits.pop(core.index, None)

    def signal(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        clock = self._carried.setdefault(signal, _nothing(core))
        if (known := self.known_to(core, pipe)) is not None:
            np.maximum(clock, known, out=clock)
        # A pipe that this kind of core lacks has done nothing, and knows what the scalar unit does.
        pipes = core.unit(PipeClocks)
        own = pipes.stamp(pipe if pipe in pipes.pipes else Pipe.S)
        own[Pipe.S] = pipes.issued[Pipe.S]
        pipes.sent.append(own)
        np.maximum(clock[core.index], own, out=clock[core.index])

    def wait(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        seen, carried = self.seen.setdefault(core.index, _nothing(core)), self._carried[signal]
        own, waits = core.unit(PipeClocks), self._pipe_waits.get(core.index)
        if pipe is Pipe.S:
            own.join_all(carried[core.index].tolist())
            if waits:
                waits.common = np.maximum(waits.known_to(pipe, own), carried)
        else:
            own.join(pipe, carried[core.index].tolist())
            self._pipe_waits.setdefault(core.index, waits or _PipeWaits(seen.copy())).add(pipe, carried, own)
        np.maximum(seen, carried, out=seen)

    def held_counts(self, core: Core) -> Clock:
        """Every clock that a core holds or may yet join, stacked."""
        clocks = [_nothing(core), *self.seen.values(), *self._carried.values()]
        for waits in self._pipe_waits.values():
            clocks += [waits.common, *(clock for each in waits.by_pipe.values() for _, clock in each)]
        return np.stack(clocks)


def _nothing(core: Core) -> Clock:
    return np.zeros((core.context.core_count, len(Pipe)), np.int64)
