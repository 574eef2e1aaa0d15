"""Runs one core: takes each record that its kernel issues, and executes the plan for it."""

from collections.abc import Sequence

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Suspended
from opsrepo.device.engine.flag_writes import FlagWrites
from opsrepo.device.engine.planning import Plans
from opsrepo.device.findings import Fault
from opsrepo.device.link.code import Code
from opsrepo.device.link.harness import CRASHED, FINISHED, STRAY_SCALAR, THREAD_LOG, WATCHED, Harness
from opsrepo.device.link.records import Decoder
from opsrepo.device.options import INSTRUCTION_BUDGET_VARIABLE
from opsrepo.device.plan import Plan
from opsrepo.device.topology import CoreKind


class Executor:
    def __init__(self, context: LaunchContext, harness: Harness, library: Code, flags: FlagWrites | None) -> None:
        self._context = context
        self._harness = harness
        self._library = library
        self._flags = flags
        self._put_off: dict[int, Sequence[int]] = {}
        """The stop at which each core was, if a poll suspended it before that was handled."""
        self._plans = Plans(context, Decoder(harness, library, context.soc.ub_bytes, context.source))

    def switch_to(self, kind: CoreKind) -> None:
        if kind is not self._context.core_kind:
            self._context.core_kind = kind
            self._plans.empty_slots()

    def close(self) -> None:
        self._plans.forget()
        if self._flags:
            self._flags.redo()

    def run(self, core: Core, is_at_a_stop: bool = False) -> None:
        """The hot loop. It goes on until the kernel returns, or a step raises."""
        resume, slots, registers = self._harness.resume, self._plans.slots, core.registers.items()
        budget = self._context.options.instruction_budget
        if is_at_a_stop or core.index in self._put_off:
            if (plan := self._handle_stop(core, self._put_off.pop(core.index, self._harness.last_stop))) is None:
                return
            core.plan, core.instructions = plan, core.instructions + 1
            for step in plan.steps:
                step(core)
        count = core.instructions
        try:
            for count in range(core.instructions, budget or 2**62):  # noqa: B007
                plan = slots[resume()]
                if plan is None or (plan.guard and not plan.guard.items() <= registers):
                    plan = self._handle_stop(core, self._harness.last_stop)
                    if plan is None:
                        return
                core.plan = plan
                for step in plan.steps:
                    step(core)
        finally:
            core.instructions = count + 1
        raise Fault(
            "deadlock",
            f"a core issued {budget:,} instructions, and its kernel has not ended",
            f"if it is only long, raise {INSTRUCTION_BUDGET_VARIABLE}",
        )

    def _handle_stop(self, core: Core, words: Sequence[int]) -> Plan | None:
        """Any stop but at a familiar record. Returns what to execute, or None if the kernel has returned."""
        context, harness = self._context, self._harness
        stop, slot, is_familiar, scalar_runs, read_start, read_end = words
        if scalar_runs:
            core.plan = self._plans.for_scalars(core, harness.runs[:scalar_runs])
            try:
                for step in core.plan.steps:
                    step(core)
            except Suspended:
                if stop not in (FINISHED, CRASHED, STRAY_SCALAR):
                    self._put_off[core.index] = (stop, 0, 0, 0, read_start, read_end)
                    raise
        if stop == WATCHED and self._flags:
            self._flags.hide_from_scalar_code(core, read_start, read_end)
        if stop > STRAY_SCALAR:
            plan = self._plans.slots[slot] if is_familiar else None
            if plan is None or not plan.guard.items() <= core.registers.items():
                plan, is_reusable = self._plans.for_record(core, harness.record[:stop])
                self._plans.slots[slot] = plan if is_reusable and slot else None
            return plan
        if stop == THREAD_LOG:
            return self._plans.for_threads(core, harness.thread_log())
        if stop == CRASHED:
            from opsrepo.device.link.crashes import crash_fault

            raise crash_fault(harness, self._library, context.options, context.findings)
        if stop == STRAY_SCALAR and not context.tensors.tables.holds(int(harness.runs[scalar_runs - 1][0])):
            raise Fault("gm-bounds", "a scalar access leaves its memory")
        return None if stop == FINISHED else Plan(core.plan.name, core.plan.pipe, core.plan.site)
