"""Spares a core the bookkeeping that an earlier core has done already.

Cores mostly issue the same records, at global addresses that differ by a constant for each tensor. Queues, flags,
registers and races between pipes depend on nothing else, so they go as they did for the earlier core, which had no
finding. The harness hands such a core the earlier replies, and only the steps that involve data run. At the first
difference the skipped steps are made up for, and the core goes on as any other.
"""

import ctypes
import struct
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from opsrepo.device.core import Core
from opsrepo.device.observer import Observer
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Plan, Step
from opsrepo.device.values import GlobalTensor

if TYPE_CHECKING:
    from opsrepo.device.machine import Machine

FEWEST_CORES = 4
MAX_INSTRUCTIONS = 1 << 15
"""Of a trace. A core that issues more leaves none."""

_MAX_DISAPPOINTMENTS = 3
_CUE = struct.Struct("=3Q32s")
"""As in harness.cpp: the record's address and length, whether Python need not hear of it, and the reply."""
_NO_SLOT = -1

_Issued = tuple[Plan, bytes, int, int]
"""With its reply, the slot of its global address, and that address."""


@dataclass
class _Extent:
    """What a trace touches in one allocation, and the limits of that allocation's guards."""

    low: int
    high: int
    floor: int
    ceiling: int


class Trace:
    def __init__(self, machine: "Machine", issued: Sequence[_Issued]) -> None:
        self._harness = machine.harness
        self._issued = issued
        self._extents: list[_Extent] = []
        self._extent_of = [self._cover(machine, plan, address) if slot >= 0 else 0 for plan, _, slot, address in issued]
        plans = {plan for plan, _, _, _ in issued}
        records = {plan: ctypes.cast(ctypes.c_char_p(plan.record), ctypes.c_void_p).value for plan in plans}
        cues = [_CUE.pack(records[plan], len(plan.record), not plan.data_steps, reply) for plan, reply, _, _ in issued]
        # The last cue is the kernel's return.
        self._cues = ctypes.create_string_buffer(b"".join(cues) + bytes(_CUE.size))
        self._heard = [
            (plan, plan.data_steps, slot, address, extent)
            for (plan, _, slot, address), extent in zip(issued, self._extent_of, strict=True)
            if plan.data_steps
        ]

    def _cover(self, machine: "Machine", plan: Plan, address: int) -> int:
        moving = [access for access in plan.accesses if not access.is_local]
        low = address + min(access.tensor.offset + access.lead for access in moving)
        high = address + max(access.tensor.offset + access.lead + access.span for access in moving)
        for number, extent in enumerate(self._extents):
            if extent.floor <= low < extent.ceiling:
                extent.low, extent.high = min(extent.low, low), max(extent.high, high)
                return number
        allocation = machine.memory.allocation_near(low)
        assert allocation is not None
        self._extents.append(_Extent(low, high, *allocation.with_guards))
        return len(self._extents) - 1

    def follow(self, core: Core) -> list[_Issued] | None:
        """Runs a core to its end, or else to the first stop that differs: it then returns what came before that."""
        state, resume, addresses = self._harness.state, self._harness.resume, core.addresses
        shifts: list[int | None] = [None] * len(self._extents)
        first = state.cue = ctypes.addressof(self._cues)
        unexecuted = 0
        try:
            for core.plan, steps, slot, address, extent in self._heard:
                if not resume():
                    break
                if slot >= 0 and addresses[slot] - address != shifts[extent]:
                    if shifts[extent] is not None or not self._fits(extent, addresses[slot] - address):
                        unexecuted = 1
                        break
                    shifts[extent] = addresses[slot] - address
                for step in steps:
                    step(core)
            else:
                if resume():
                    return None
            core.instructions = (state.cue - first) // _CUE.size - unexecuted
        finally:
            state.cue = 0
        return self._catch_up(core, shifts)

    def _fits(self, number: int, shift: int) -> bool:
        extent = self._extents[number]
        return extent.floor <= extent.low + shift and extent.high + shift <= extent.ceiling

    def _catch_up(self, core: Core, shifts: Sequence[int | None]) -> list[_Issued]:
        core.plan = Plan("the kernel", Pipe.S, core.machine.source)
        taken = self._issued[: core.instructions]
        issued = [
            (plan, reply, slot, address + (shifts[extent] or 0) if slot >= 0 else 0)
            for (plan, reply, slot, address), extent in zip(taken, self._extent_of, strict=False)
        ]
        for plan, _, _, address in issued:
            core.plan = plan
            for access in plan.accesses:
                if not access.is_local:
                    access.start = address + access.tensor.offset + access.lead
                    access.end = access.start + access.span
            for step in plan.bookkeeping_steps:
                step(core)
        return issued


class Tracer(Observer):
    """Records each core that runs in the ordinary way, until it is plain that the cores are not alike."""

    on_retrace = "skip"
    hears_queues = False

    def __init__(self, machine: "Machine") -> None:
        super().__init__(machine)
        self.trace: Trace | None = None
        self.retraced_cores = 0
        self._issued: list[_Issued] | None = None
        self._disappointments = 0

    def retraces(self, core: Core) -> bool:
        """Whether the core has run to its end along the trace, which there must be."""
        assert self.trace is not None
        self._issued = None  # Catching up runs our own steps too.
        self._issued = self.trace.follow(core)
        if self._issued is not None:
            self._disappointments += 1
            return False
        self._disappointments = 0
        self.retraced_cores += 1
        return True

    def core_started(self, core: Core) -> None:
        if self._disappointments >= _MAX_DISAPPOINTMENTS:
            self.trace = self._issued = None
        else:
            self._issued = []

    def after(self, plan: Plan) -> Step | None:
        slots = {access.tensor.slot for access in plan.accesses if isinstance(access.tensor, GlobalTensor)}
        if not plan.record or len(slots) > 1:
            return self._leave_no_trace
        slot = min(slots, default=_NO_SLOT)

        def record(core: Core) -> None:
            issued = self._issued
            if issued is not None:
                issued.append((plan, core.result.tobytes(), slot, core.addresses[slot]))
                if len(issued) > MAX_INSTRUCTIONS:
                    self._issued = None

        return record

    def _leave_no_trace(self, core: Core) -> None:
        self._issued = None

    def core_suspended(self, core: Core) -> None:
        self._leave_no_trace(core)

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        self.drained(core, None)

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        # An order that an API makes while it works on data could not be made up for.
        if not core.plan.is_bookkeeping:
            self._leave_no_trace(core)

    def keep(self, core: Core) -> None:
        """After the checkers have seen the end of a core that did not retrace."""
        if self._issued is None or self.machine.findings.concern(core.index) or self.machine.tensors.tables.copies:
            self._disappointments += self.trace is None
        elif core.index + 1 < self.machine.core_count:
            self.trace = Trace(self.machine, self._issued)
        self._issued = None
