"""What is ordered between cores. A signal carries its core's clock, and a wait joins the signals that it consumed.

A clock has a count for each pipe of each core: so many of its instructions are done. A signal follows all the
scalar unit's earlier accesses, whichever pipe sends it.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.core import Core, Signal
from opsrepo.device.order.pipe_clocks import PipeClocks
from opsrepo.device.pipes import Pipe

Clock = NDArray[np.int64]


class CoreClocks:
    def __init__(self) -> None:
        self.seen: dict[int, Clock] = {}
        """Of the cores that have waited and not ended. A wait holds up the scalar unit, so all pipes learn alike."""
        self._carried: WeakKeyDictionary[Signal, Clock] = WeakKeyDictionary()

    def signal(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        clock = self._carried.setdefault(signal, _nothing(core))
        if core.index in self.seen:
            np.maximum(clock, self.seen[core.index], out=clock)
        # A pipe that this kind of core lacks has done nothing, and knows what the scalar unit does.
        pipes = core.unit(PipeClocks)
        own = pipes.stamp(pipe if pipe in pipes.pipes else Pipe.S)
        own[Pipe.S] = pipes.issued[Pipe.S]
        pipes.sent.append(own)
        np.maximum(clock[core.index], own, out=clock[core.index])

    def wait(self, core: Core, signal: Signal) -> None:
        seen = self.seen.setdefault(core.index, _nothing(core))
        np.maximum(seen, self._carried[signal], out=seen)
        core.unit(PipeClocks).join_all(seen[core.index].tolist())

    def held_counts(self, core: Core) -> Clock:
        """Every clock that a core holds or may yet join, stacked."""
        return np.stack([_nothing(core), *self.seen.values(), *self._carried.values()])


def _nothing(core: Core) -> Clock:
    return np.zeros((core.context.core_count, len(Pipe)), np.int64)
