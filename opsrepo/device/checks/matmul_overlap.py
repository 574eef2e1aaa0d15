"""Two vector cores whose Matmul calls use the same global memory. Their one cube core may serve either first."""

from collections import deque
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Signal
from opsrepo.device.isa.matmul.objects import Objects
from opsrepo.device.memory.footprints import first_address, gather, read_bits, set_bits, share_bytes, verb
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.order.pipe_clocks import PipeClocks
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.topology import CUBE
from opsrepo.device.values import Array

DEPTH = 64
"""So many of a vector core's latest reads are remembered, and so many writes."""


class _Use(NamedTuple):
    access: Access
    """That of a stage, whose plan is not used again."""
    pipe: int
    number: int
    """Among the pipe's instructions."""


class _Uses(dict[tuple[int, bool], deque[_Use]]):
    """By vector core, and whether they write."""

    def __missing__(self, key: tuple[int, bool]) -> deque[_Use]:
        return self.setdefault(key, deque(maxlen=DEPTH))


class MatmulOverlap(Checker):
    kind = "core-overlap"
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._may_serve = context.may_issue("MatmulRegister")
        self._from_servers: WeakSet[Signal] = WeakSet()
        self._have_met: set[int] = set()
        """The cores that have waited for anything but their own Matmul calls."""
        self._clashes: list[tuple[Access, Access, Array, Array]] = []
        """The new access, the old one, which of the new one's bytes they share, and what those held."""

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        if core.unit(Objects).client is not None:
            self._from_servers.add(signal)

    def cores_awaited(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        if signal not in self._from_servers:
            self._have_met.add(core.index)

    def _watched(self, plan: Plan) -> list[Access]:
        if not self._may_serve or self.context.core_kind is not CUBE:
            return []
        return [access for access in plan.accesses if not access.is_local and not access.is_scalar]

    def before(self, plan: Plan) -> Step | None:
        def search(core: Core) -> None:
            if (client := core.unit(Objects).client) is None:
                return
            # A core's own result follows whatever was served before it, but only by chance.
            done, uses = [0] * len(Pipe), core.unit(_Uses)
            if self.context.topology.vector_cores_of(core.place.block)[client] in self._have_met:
                done = self.context.shared(CoreClocks).seen[core.index][core.index].tolist()
            for new in accesses:
                for wrote in (True, False) if new.writes else (True,):
                    for old, pipe, number in uses[1 - client, wrote]:
                        if (
                            number > done[pipe]
                            and share_bytes(new, old)
                            and not (new.atomic and new.atomic == old.atomic)
                        ):
                            self._note(new, old)
                            break

        return search if (accesses := self._watched(plan)) else None

    def _note(self, new: Access, old: Access) -> None:
        covered = self.context.memory.new_bitmap()
        set_bits(covered, old)
        shared = read_bits(covered, new)
        self._clashes.append((new, old, shared, self._bytes(new)[shared]))

    def _bytes(self, access: Access) -> Array:
        return gather(access, self.context.memory.view(access.start, access.span))

    def after(self, plan: Plan) -> Step | None:
        def remember(core: Core) -> None:
            if (client := core.unit(Objects).client) is not None:
                number = core.unit(PipeClocks).issued[plan.pipe]
                for access in accesses:
                    core.unit(_Uses)[client, access.writes].append(_Use(access, plan.pipe, number))
            while self._clashes:
                self._report(plan, *self._clashes.pop())

        return remember if (accesses := self._watched(plan)) else None

    def _report(self, plan: Plan, new: Access, old: Access, shared: Array, before: Array) -> None:
        is_plain = new.writes and old.writes and not (new.atomic or old.atomic)
        is_same = is_plain and np.array_equal(self._bytes(new)[shared], before)
        place = self.context.tensors.describe(first_address(new, shared))
        self.report(
            new.site,
            f"{plan.name} {verb(new)} {place}, which a Matmul call of the block's other vector core {verb(old)}",
            f"that call is at {self.context.findings.where(old.site)}",
            "both write the same values here" if is_same else "their cube core may serve either first",
            severity="warning" if is_same else "error",
            about=("served", old.writes),
        )
