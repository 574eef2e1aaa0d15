"""Spares a core the bookkeeping that an earlier core has done already.

Cores mostly issue the same records, at global addresses that differ by a constant for each tensor. Queues, flags,
registers and races between pipes depend on nothing else, so they go as they did for the earlier core, which had no
finding. The harness hands such a core the earlier replies, and only the steps that involve data run. At the first
difference the skipped steps are made up for, and the core goes on as any other.
"""

import struct
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Signal
from opsrepo.device.link.harness import Harness
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Plan, Step
from opsrepo.device.values import GlobalTensor

_FEWEST_CORES = 4
MAX_INSTRUCTIONS = 1 << 15
"""Of a trace. A core that issues more leaves none."""

_MAX_MISSES = 3
_EXPECTED = struct.Struct("=3Q32s")
"""As in harness.cpp: the record's address and length, whether Python has nothing to do for it, and the reply."""
_NO_SLOT = -1

_Issued = tuple[Plan, bytes, int, int]
"""With its reply, the slot of its global address, and that address."""


def subject_of(observer: Observer) -> Subject:
    """Observers of the first release say it in another way."""
    released = {"skip": Subject.PROGRAM, "run": Subject.DATA}
    return released.get(getattr(observer, "on_retrace", ""), observer.subject)


def can_retrace(context: LaunchContext, observers: Sequence[Observer]) -> bool:
    return context.core_count >= _FEWEST_CORES and Subject.EVERYTHING not in map(subject_of, observers)


@dataclass
class _Extent:
    """What a trace touches in one allocation, and the limits of that allocation's guards."""

    low: int
    high: int
    floor: int
    ceiling: int


class Trace:
    def __init__(self, core: Core, harness: Harness, issued: Sequence[_Issued]) -> None:
        context = core.context
        self.kind = core.place.kind
        self._harness = harness
        self._issued = issued
        self._extents: list[_Extent] = []
        self._extent_of = [self._cover(context, plan, address) if slot >= 0 else 0 for plan, _, slot, address in issued]
        plans = list(dict.fromkeys(plan for plan, _, _, _ in issued))
        first = harness.place(b"".join(plan.record for plan in plans))
        records = dict(zip(plans, accumulate((len(plan.record) for plan in plans), initial=first), strict=False))
        packed = [
            _EXPECTED.pack(records[plan], len(plan.record), not plan.data_steps, reply) for plan, reply, _, _ in issued
        ]
        # The last one is the kernel's return.
        self._expected = harness.place(b"".join(packed) + bytes(_EXPECTED.size))
        self._with_data = [
            (plan, plan.data_steps, slot, address, extent)
            for (plan, _, slot, address), extent in zip(issued, self._extent_of, strict=True)
            if plan.data_steps
        ]

    def _cover(self, context: LaunchContext, plan: Plan, address: int) -> int:
        moving = [access for access in plan.accesses if not access.is_local]
        low = address + min(access.tensor.offset + access.lead for access in moving)
        high = address + max(access.tensor.offset + access.lead + access.span for access in moving)
        for number, extent in enumerate(self._extents):
            if extent.floor <= low < extent.ceiling:
                extent.low, extent.high = min(extent.low, low), max(extent.high, high)
                return number
        allocation = context.memory.allocation_near(low)
        assert allocation is not None
        self._extents.append(_Extent(low, high, *allocation.with_guards))
        return len(self._extents) - 1

    def follow(self, core: Core) -> list[_Issued] | None:
        """Runs a core to its end, or else to the first stop that differs: it then returns what came before that."""
        state, resume, addresses = self._harness.state, self._harness.resume, core.addresses
        shifts: list[int | None] = [None] * len(self._extents)
        first = state.expected = self._expected
        unexecuted = 0
        try:
            for core.plan, steps, slot, address, extent in self._with_data:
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
            core.instructions = (state.expected - first) // _EXPECTED.size - unexecuted
        finally:
            state.expected = 0
        return self._catch_up(core, shifts)

    def _fits(self, number: int, shift: int) -> bool:
        extent = self._extents[number]
        return extent.floor <= extent.low + shift and extent.high + shift <= extent.ceiling

    def _catch_up(self, core: Core, shifts: Sequence[int | None]) -> list[_Issued]:
        core.plan = Plan("the kernel", Pipe.S, core.context.source)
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

    subject = Subject.PROGRAM
    hears_queues = False

    def __init__(self, context: LaunchContext, harness: Harness) -> None:
        super().__init__(context)
        self._harness = harness
        self.trace: Trace | None = None
        self._issued: list[_Issued] | None = None
        self._misses = 0

    def has_trace_for(self, core: Core) -> bool:
        return self.trace is not None and self.trace.kind is core.place.kind

    def retraces(self, core: Core) -> bool:
        """Whether the core has run to its end along the trace, which there must be."""
        assert self.trace is not None
        self._issued = None  # Catching up runs our own steps too.
        self._issued = self.trace.follow(core)
        if self._issued is not None:
            self._misses += 1
            return False
        self._misses = 0
        return True

    def core_started(self, core: Core) -> None:
        if self._misses >= _MAX_MISSES:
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

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        self._leave_no_trace(core)

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        self.drained(core, None)

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        # An order that an API makes while it works on data could not be made up for.
        if not (core.plan.is_bookkeeping or core.plan.orders_as_bookkeeping):
            self._leave_no_trace(core)

    def keep(self, core: Core) -> None:
        """After the checkers have seen the end of a core that did not retrace."""
        if self._issued is None or self.context.findings.concern(core.index) or self.context.tensors.tables.copies:
            self._misses += self.trace is None
        elif core.index + 1 < self.context.core_count:
            self.trace = Trace(core, self._harness, self._issued)
        self._issued = None
