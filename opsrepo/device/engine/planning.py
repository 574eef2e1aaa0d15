"""Turns a launch's records into plans, with the observers' steps among their own, and keeps them for equal calls."""

import functools
import gc
from collections.abc import Hashable
from typing import Any, cast

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.context import LaunchContext, Listener
from opsrepo.device.core import Core
from opsrepo.device.declarations import Instruction, instruction_set
from opsrepo.device.engine.retrace import subject_of
from opsrepo.device.engine.thread_signals import ThreadSignals
from opsrepo.device.findings import Fault
from opsrepo.device.link.harness import SLOTS
from opsrepo.device.link.records import Decoder
from opsrepo.device.link.scalars import plan_scalars
from opsrepo.device.link.threads import plan_threads
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.memory.thread_runs import ThreadLog
from opsrepo.device.observer import Observer, Subject, Touching
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Plan
from opsrepo.device.topology import VECTOR
from opsrepo.device.values import LocalTensor, dtype_name
from opsrepo.model.soc import KIB, MIB, Soc

_PLAN_BYTES = 6 * KIB
"""Roughly, without its index arrays."""
_MAX_PLAN_BYTES = 64 * MIB
_MAX_CACHED_RUNS = 8
_NO_PLANS = [None] * SLOTS


class Plans:
    def __init__(self, context: LaunchContext, decoder: Decoder) -> None:
        self.slots: list[Plan | None] = [None] * SLOTS
        """The plan of the record that the harness remembers in each slot."""
        self._context = context
        self._decoder = decoder
        self._plans: dict[Hashable, Plan] = {}
        self._plan_bytes = 0

    def for_record(self, core: Core, record: bytes) -> tuple[Plan, bool]:
        """With whether the plan serves every equal record, while its guard holds."""
        key: Hashable = (record, core.place.kind)
        plan = self._plans.get(key)
        if plan is not None and not plan.guard.items() <= core.registers.items():
            key = (key, *(core.registers.get(name) for name in plan.guard))
            plan = self._plans.get(key)
        if plan is not None and plan.guard.items() <= core.registers.items():
            return plan, True
        plan, volatile = self._make_plan(core, record)
        self._keep(None if volatile else key, plan)
        return plan, not volatile

    def for_scalars(self, core: Core, runs: Index) -> Plan:
        # Buffers with equal ids may lie differently on different cores, so the key holds the core's layout.
        key = (runs.tobytes(), core.layout, core.place.kind) if len(runs) <= _MAX_CACHED_RUNS else None
        plan = self._plans.get(key)
        if plan is None:
            plan = core.plan = plan_scalars(core, self._decoder, runs)
            self._watch("before", plan)
            self._watch("after", plan)
            self._keep(key, plan)
        return plan

    def for_threads(self, core: Core, log: ThreadLog) -> Plan:
        plan = core.plan = plan_threads(core, self._decoder, log)
        self._thread_signals.begin(plan)
        self._watch("before", plan)
        self._thread_signals.release(plan)
        self._watch("after", plan)
        self._thread_signals.end(plan)
        plan.add(lambda core: _drop_log(plan))
        self._keep(None, plan)
        return plan

    @functools.cached_property
    def _thread_signals(self) -> ThreadSignals:
        return ThreadSignals(self._context)

    def _keep(self, key: Hashable, plan: Plan) -> None:
        """With no key the plan is used once, but it still counts, because it is garbage until the next collection."""
        self._plan_bytes += _size_of(plan)
        if self._plan_bytes > _MAX_PLAN_BYTES:
            self._evict()
        if key is not None:
            self._plans[key] = plan

    def _evict(self) -> None:
        """Cores go round the same calls, so the oldest plan is the next one wanted. Those that go are spread evenly."""
        while (kept := sum(map(_size_of, self._plans.values()))) > _MAX_PLAN_BYTES * 3 // 4:
            for key in list(self._plans)[::3]:
                del self._plans[key]
        self._plan_bytes = kept
        self.empty_slots()
        gc.collect(1)

    def forget(self) -> None:
        self._plan_bytes = 0
        for plan in self._plans.values():
            _drop_steps(plan)
        self._plans.clear()
        self.empty_slots()

    def empty_slots(self) -> None:
        self.slots[:] = _NO_PLANS

    def _make_plan(self, core: Core, record: bytes) -> tuple[Plan, bool]:
        decoded = self._decoder.decode(record)
        instruction = instruction_set().find(decoded.descriptor)
        if instruction is None:
            message = f"this release of opsrepo lacks {decoded.descriptor}"
            raise Fault("unsupported", message, "upgrade opsrepo, or build the operator again", site=decoded.site)
        plan = core.plan = Plan(instruction.name, instruction.pipe, decoded.site, decoded.arguments)
        _check_support(instruction, plan, self._context.soc)
        lacks_ub = Space.UB not in core.place.kind.spaces
        planner = instruction.planner
        if core.relay and isinstance(dst := plan.arguments.get("dst"), LocalTensor) and dst.position == "TSCM":
            planner = functools.partial(core.relay, planner)
        elif core.place.kind is VECTOR and _is_for_the_cube_unit(instruction, plan):
            _check_has_cube_cores(core, plan)
            return self._left_out(plan), False
        if lacks_ub and _is_for_the_vector_unit(instruction, plan):
            return self._left_out(plan), False
        call = Call(plan, core)
        for name, meant in decoded.overflows:
            message = f"{plan.name}'s {name} is {meant:,}, but the parameter has eight bits, so {meant % 256} is used"
            call.complain("truncated-count", message)
        own = planner(call)
        if lacks_ub and any(access.space is Space.UB and not access.is_sent for access in plan.accesses):
            return self._left_out(plan), False
        plan.record, plan.is_bookkeeping = b"" if call.is_volatile else record, instruction.bookkeeping
        for step in call.setup:
            plan.add(step)
        plan.orders_as_bookkeeping = bool(call.order_before or call.order_after)
        for step in call.order_before:
            plan.add(step, is_bookkeeping=True)
        self._watch("before", plan)
        if not (plan.accesses and self._context.launch.addresses_only):
            plan.add(own, is_bookkeeping=instruction.bookkeeping)
            for step in call.cleanup:
                plan.add(step)
        for step in call.order_after:
            plan.add(step, is_bookkeeping=True)
        if registers := call.new_registers:
            plan.add(lambda core: core.registers.update(registers), is_bookkeeping=True)
        self._watch("after", plan)
        return plan, call.is_volatile

    def _left_out(self, plan: Plan) -> Plan:
        """The toolkit's APIs do nothing on the other kind of core, so that one source can serve both kinds."""
        empty = Plan(plan.name, Pipe.S, plan.site)
        empty.add(lambda core: core.reply(0))
        self._watch("after", empty)
        return empty

    def _watch(self, when: str, plan: Plan) -> None:
        for listener, is_bookkeeping in self._watchers[when][Touching.of(plan)]:
            if (step := listener(plan)) is not None:
                plan.add(step, is_bookkeeping)

    @functools.cached_property
    def _watchers(self) -> dict[str, list[list[tuple[Listener, bool]]]]:
        """By event, and then by what a call touches."""
        found: dict[str, list[list[tuple[Listener, bool]]]] = {}
        for when in ("before", "after"):
            found[when] = [[] for _ in Touching]
            for listener in self._context.listeners[when]:
                observer: Observer = cast(Any, listener).__self__
                for watchers in found[when][observer.wants :]:
                    watchers.append((listener, subject_of(observer) is Subject.PROGRAM))
        return found


def _size_of(plan: Plan) -> int:
    return _PLAN_BYTES + sum([each.layout.nbytes for each in plan.accesses if isinstance(each.layout, np.ndarray)])


def _drop_log(plan: Plan) -> None:
    """Observers keep plans that have run, for their accesses. The log is large, and the steps hold it too."""
    assert plan.threads is not None
    nothing = plan.threads.runs[:0].copy()
    plan.threads = ThreadLog(nothing, nothing, plan.threads.stop)
    _drop_steps(plan)


def _drop_steps(plan: Plan) -> None:
    """They refer to their plan, and a collection of such cycles takes half as long as planning does."""
    plan.steps, plan.data_steps, plan.bookkeeping_steps = [], [], []


def _is_for_the_vector_unit(instruction: Instruction, plan: Plan) -> bool:
    spaces = {space_of(value) for value in plan.arguments.values() if isinstance(value, LocalTensor)}
    if instruction.bookkeeping or instruction.is_for_cube_cores:
        return False
    if isinstance(source := plan.arguments.get("src"), LocalTensor) and space_of(source) is Space.UB:
        return True
    return spaces == {Space.UB} if spaces else instruction.pipe is Pipe.V


def _is_for_the_cube_unit(instruction: Instruction, plan: Plan) -> bool:
    if instruction.bookkeeping or instruction.pipe is Pipe.V:
        return False
    spaces = {space_of(value) for value in plan.arguments.values() if isinstance(value, LocalTensor)}
    return instruction.pipe not in VECTOR.pipes or (bool(spaces) and Space.UB not in spaces)


def _check_has_cube_cores(core: Core, plan: Plan) -> None:
    """If no core at all executes the instruction, that is hardly what was meant."""
    topology = core.context.topology
    if not topology.cube_cores and any(isinstance(each, LocalTensor) for each in plan.arguments.values()):
        message = f"{plan.name} is for the cube unit, but this launch starts no cube cores"
        advice = "give the kernel a type that has them, such as KERNEL_TYPE_MIX_AIC_1_2"
        if "AIV" not in topology.kernel_type:
            raise Fault("unsupported", message, advice)
        core.complain("unsupported", message, "it does nothing", advice, severity="warning")


def _check_support(instruction: Instruction, plan: Plan, soc: Soc) -> None:
    allowed = instruction.dtypes.on(soc)
    if not allowed:
        raise Fault("unsupported", f"{soc.name} has no {plan.name}")
    if allowed != ["*"] and all(name in plan.arguments for name in instruction.dtypes.of):
        values = (plan.arguments[name] for name in instruction.dtypes.of)
        given = ":".join(dtype_name(value if isinstance(value, np.dtype) else value.dtype) for value in values)
        if given not in allowed:
            message = f"{plan.name} does not take {given} on {soc.name}"
            raise Fault("unsupported", message, f"it takes {', '.join(allowed)}")
