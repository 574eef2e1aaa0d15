"""One launch in progress: schedules the cores, and executes the instructions that they issue."""

import ctypes
import traceback
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TextIO, TypeVar

import numpy as np

from opsrepo.device.core import Core, Suspended
from opsrepo.device.findings import Fault, Findings
from opsrepo.device.harness import CRASHED, FINISHED, STRAY_SCALAR, Harness, load_kernel_library
from opsrepo.device.launch import MAX_BLOCKS, Launch, LaunchResult
from opsrepo.device.memory import POISON, GlobalMemory
from opsrepo.device.observer import Observer
from opsrepo.device.options import INSTRUCTION_BUDGET_VARIABLE, DeviceOptions
from opsrepo.device.plan import Plan
from opsrepo.device.planning import Plans
from opsrepo.device.records import Decoder
from opsrepo.device.retrace import FEWEST_CORES, Tracer
from opsrepo.device.tensors import LaunchTensors
from opsrepo.device.values import Site

Shared = TypeVar("Shared")
ObserverFactory = Callable[["Machine"], Observer]


class Machine:
    def __init__(
        self,
        launch: Launch,
        memory: GlobalMemory,
        harness: Harness,
        options: DeviceOptions,
        observers: Iterable[ObserverFactory],
        output: TextIO,
        poison: int = POISON,
    ) -> None:
        self.poison = poison
        """The byte that fresh UB holds, and that instructions leave where they write rubbish."""
        self.launch = launch
        self.memory = memory
        self.soc = memory.soc
        self.harness = harness
        self.options = options
        self.output = output
        self.library = load_kernel_library(launch.library)
        self.source = Site(launch.source, 0)
        self.findings = Findings(launch, options)
        self.tensors = LaunchTensors(launch, memory, self.library)
        self.decoder = Decoder(harness.addresses, self.soc.ub_bytes, launch.source, self._caller)
        self.ub = harness.ub[: self.soc.ub_bytes]
        """The running core's UB. Cores take turns in this one window, so plans and their views serve them all."""
        self.kernel_type = (launch.kernel_type or "").removeprefix("KERNEL_TYPE_")
        self.vector_cores_per_block = 2 if self.kernel_type == "MIX_AIC_1_2" else 1
        self.core_count = launch.block_dim * self.vector_cores_per_block
        self._plans = Plans(self)
        self.register_defaults: dict[str, Hashable] = {}
        """Those read so far. Later cores start with them, and so can use the plans that depend on them."""
        self._shared: dict[type, Any] = {}
        self._observers = [make(self) for make in observers]
        self.tracer: Tracer | None = None
        if self.core_count >= FEWEST_CORES and all(observer.on_retrace for observer in self._observers):
            self.tracer = Tracer(self)
            self._observers.append(self.tracer)
        self._listeners: dict[str, list[Callable[..., Any]]] = {}
        self.on_signal, self.on_wait, self.on_drain = map(self.listeners, ("signalled", "awaited", "drained"))
        self.on_queue_signal, self.on_queue_wait = (
            [getattr(observer, event) for observer in self._interested(event) if observer.hears_queues]
            for event in ("signalled", "awaited")
        )

    def shared(self, kind: type[Shared]) -> Shared:
        """The launch's one `kind()`, made on first use: state that cores share."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        found: Shared = self._shared[kind]
        return found

    def _interested(self, event: str) -> list[Observer]:
        return [each for each in self._observers if getattr(type(each), event) is not getattr(Observer, event)]

    def listeners(self, event: str) -> list[Any]:
        """The `Observer` methods of that name, where they are overridden."""
        if event not in self._listeners:
            self._listeners[event] = [getattr(observer, event) for observer in self._interested(event)]
        return self._listeners[event]

    def notify(self, event: str, *arguments: object) -> None:
        """Calls the `Observer` method of that name."""
        for listener in self.listeners(event):
            listener(*arguments)

    def run(self) -> LaunchResult:
        state = self.harness.state
        # Kernels that use get_para_base() expect a copy of the tiling data right after the pointers.
        tiling = next((argument for argument in self.launch.arguments if argument.role == "tiling"), None)
        tilings = [self.memory.view(tiling.address, tiling.nbytes).tobytes()] if tiling else []
        state.tiling, state.tiling_end = (tiling.address, tiling.address + tiling.nbytes) if tiling else (0, 0)
        pointers = b"".join(pointer.to_bytes(8, "little") for pointer in self.tensors.pointers)
        parameters = ctypes.create_string_buffer(b"".join([pointers, *tilings, bytes(8)]))
        state.arguments = ctypes.addressof(parameters)
        state.tiling_key, state.block_count = self.launch.key, self.launch.block_dim
        state.sub_block_count = self.vector_cores_per_block
        state.system_workspace, state.user_workspace = self.tensors.system_workspace, self.tensors.user_workspace
        state.ub_bytes = self.soc.ub_bytes
        state.global_start, state.global_end = self.memory.base, self.memory.base + self.memory.size
        self._core = Core(self, 0)
        self._fibers: set[int] = set()
        completed = False
        self.harness.begin(self.options.loop_seconds)
        try:
            with np.errstate(all="ignore"):
                self._schedule()
            completed = True
        except Fault as fault:
            self.findings.add_fault(fault, self._core.plan.site)
        except Exception as error:
            message = f"opsrepo failed while executing {self._core.plan.name}: {type(error).__name__}: {error}"
            trace = "".join(traceback.format_tb(error.__traceback__, limit=-3)).splitlines()
            self.findings.add_fault(Fault("internal-error", message, *trace), self._core.plan.site)
        finally:
            self.harness.end()
            self.harness.idle_fibers += self._fibers
            self.tensors.close()
            self._plans.forget()
        return self.result(completed)

    def result(self, completed: bool) -> LaunchResult:
        findings = self.findings.all()
        return LaunchResult(findings, any(finding.severity == "error" for finding in findings), completed)

    def _schedule(self) -> None:
        entry = self.library.entry(self.harness, self.launch.key)
        if entry is None:
            raise Fault("tiling-key", f"no kernel was built for tiling key {self.launch.key}")
        if not 1 <= self.launch.block_dim <= MAX_BLOCKS:
            message = f"the kernel is launched on {self.launch.block_dim:,} blocks, outside the range 1..{MAX_BLOCKS:,}"
            raise Fault("truncated-count", message, "tiling sets this number with SetBlockDim")
        if self.soc.single_block and self.launch.block_dim > 1:
            message = f"the kernel is launched on {self.launch.block_dim:,} blocks, but {self.soc} supports only one"
            advice = "here they run in turn; for the chip, call SetBlockDim(1)"
            self.findings.add("unsupported", self.source, message, advice, severity="warning")
        waiting: deque[Core] = deque()
        for index in range(self.core_count):
            self._take_turn(Core(self, index), entry, waiting)
        while waiting:
            core = next((core for core in waiting if core.suspension and core.suspension.ready()), None)
            if core is None:
                self._core = waiting[0]
                self.findings.core = self._core.index
                assert self._core.suspension is not None
                raise Fault("deadlock", self._core.suspension.waiting_for())
            waiting.remove(core)
            self._take_turn(core, None, waiting)
        self.findings.core = None
        self.notify("launch_finished")

    def _take_turn(self, core: Core, entry: int | None, waiting: deque[Core]) -> None:
        self._core = core
        self.findings.core = self.harness.state.block_index = core.index
        self.harness.state.sub_block_index = core.index % self.vector_cores_per_block
        if core.saved_ub is None:
            core.fiber = self.harness.take_fiber()
            self._fibers.add(core.fiber)
            self.ub[:] = self.poison
            self.notify("core_started", core)
        else:
            self.ub[:] = core.saved_ub
            self.notify("core_resumed", core)
            if core.suspension and core.suspension.on_resume:
                core.suspension.on_resume(core)
        self.harness.select(core.fiber, entry)
        tracer = self.tracer if entry is not None else None
        has_retraced = False
        try:
            if tracer is None or tracer.trace is None:
                self._execute(core)
            elif not (has_retraced := tracer.retraces(core)):
                self._execute(core, is_at_a_stop=True)
        except Suspended as suspension:
            core.suspension, core.saved_ub = suspension.with_traceback(None), self.ub.copy()
            waiting.append(core)
            self.notify("core_suspended", core)
        else:
            core.saved_ub = None
            self._fibers.remove(core.fiber)
            self.harness.idle_fibers.append(core.fiber)
            self.notify("core_finished", core)
            if tracer is not None and not has_retraced:
                tracer.keep(core)

    def _execute(self, core: Core, is_at_a_stop: bool = False) -> None:
        """The hot loop. It runs one core until its kernel returns."""
        resume, slots, registers = self.harness.resume, self._plans.slots, core.registers.items()
        if is_at_a_stop:
            if (plan := self._attend(core)) is None:
                return
            core.plan, core.instructions = plan, core.instructions + 1
            for step in plan.steps:
                step(core)
        count = core.instructions
        try:
            for count in range(core.instructions, self.options.instruction_budget or 2**62):  # noqa: B007
                plan = slots[resume()]
                if plan is None or (plan.guard and not plan.guard.items() <= registers):
                    plan = self._attend(core)
                    if plan is None:
                        return
                core.plan = plan
                for step in plan.steps:
                    step(core)
        finally:
            core.instructions = count + 1
        raise Fault(
            "deadlock",
            f"a core issued {self.options.instruction_budget:,} instructions, and its kernel has not ended",
            f"if it is only long, raise {INSTRUCTION_BUDGET_VARIABLE}",
        )

    def _attend(self, core: Core) -> Plan | None:
        """Any stop but at a familiar record. Returns what to execute, or None if the kernel has returned."""
        stop, slot, is_familiar, scalar_runs = self.harness.last_stop
        if scalar_runs:
            core.plan = self._plans.for_scalars(core, self.harness.runs[:scalar_runs])
            for step in core.plan.steps:
                step(core)
        if stop > STRAY_SCALAR:
            plan = self._plans.slots[slot] if is_familiar else None
            if plan is None or not plan.guard.items() <= core.registers.items():
                plan, is_reusable = self._plans.for_record(core, self.harness.record[:stop])
                self._plans.slots[slot] = plan if is_reusable and slot else None
            return plan
        if stop == CRASHED:
            from opsrepo.device.crashes import crash_fault

            raise crash_fault(self.harness, self.library, self.options, self.findings)
        if stop == STRAY_SCALAR and not self.tensors.tables.holds(int(self.harness.runs[scalar_runs - 1][0])):
            raise Fault("gm-bounds", "a scalar access leaves its memory")
        return None if stop == FINISHED else Plan(core.plan.name, core.plan.pipe, core.plan.site)

    def _caller(self, return_address: int) -> Site:
        from opsrepo.device.crashes import calling_site

        return calling_site(self.library, return_address) or self.source
