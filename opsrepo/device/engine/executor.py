"""Runs one core: takes each record that its kernel issues, and executes the plan for it."""

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.engine.planning import Plans
from opsrepo.device.findings import Fault
from opsrepo.device.link.harness import CRASHED, FINISHED, STRAY_SCALAR, Harness
from opsrepo.device.link.library import KernelLibrary
from opsrepo.device.link.records import Decoder
from opsrepo.device.options import INSTRUCTION_BUDGET_VARIABLE
from opsrepo.device.plan import Plan
from opsrepo.device.topology import CoreKind


class Executor:
    def __init__(self, context: LaunchContext, harness: Harness, library: KernelLibrary) -> None:
        self._context = context
        self._harness = harness
        self._library = library
        self._plans = Plans(context, Decoder(harness, library, context.soc.ub_bytes, context.source))

    def switch_to(self, kind: CoreKind) -> None:
        if kind is not self._context.core_kind:
            self._context.core_kind = kind
            self._plans.empty_slots()

    def close(self) -> None:
        self._plans.forget()

    def run(self, core: Core, is_at_a_stop: bool = False) -> None:
        """The hot loop. It goes on until the kernel returns, or a step raises."""
        resume, slots, registers = self._harness.resume, self._plans.slots, core.registers.items()
        budget = self._context.options.instruction_budget
        if is_at_a_stop:
            if (plan := self._handle_stop(core)) is None:
                return
            core.plan, core.instructions = plan, core.instructions + 1
            for step in plan.steps:
                step(core)
        count = core.instructions
        try:
            for count in range(core.instructions, budget or 2**62):  # noqa: B007
                plan = slots[resume()]
                if plan is None or (plan.guard and not plan.guard.items() <= registers):
                    plan = self._handle_stop(core)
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

    def _handle_stop(self, core: Core) -> Plan | None:
        """Any stop but at a familiar record. Returns what to execute, or None if the kernel has returned."""
        context, harness = self._context, self._harness
        stop, slot, is_familiar, scalar_runs = harness.last_stop
        if scalar_runs:
            core.plan = self._plans.for_scalars(core, harness.runs[:scalar_runs])
            for step in core.plan.steps:
                step(core)
        if stop > STRAY_SCALAR:
            plan = self._plans.slots[slot] if is_familiar else None
            if plan is None or not plan.guard.items() <= core.registers.items():
                plan, is_reusable = self._plans.for_record(core, harness.record[:stop])
                self._plans.slots[slot] = plan if is_reusable and slot else None
            return plan
        if stop == CRASHED:
            from opsrepo.device.link.crashes import crash_fault

            raise crash_fault(harness, self._library, context.options, context.findings)
        if stop == STRAY_SCALAR and not context.tensors.tables.holds(int(harness.runs[scalar_runs - 1][0])):
            raise Fault("gm-bounds", "a scalar access leaves its memory")
        return None if stop == FINISHED else Plan(core.plan.name, core.plan.pipe, core.plan.site)
