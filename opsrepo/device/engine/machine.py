"""One launch in progress: it sets up the link and the observers, and gives the cores their turns."""

import functools
import traceback
from collections import deque
from collections.abc import Hashable, Iterable
from typing import TextIO, cast

import numpy as np

from opsrepo.device.context import LaunchContext, Listener
from opsrepo.device.core import Core, Suspended
from opsrepo.device.engine.executor import Executor
from opsrepo.device.engine.flag_writes import FlagWrites
from opsrepo.device.engine.polls import Polls
from opsrepo.device.engine.retrace import Tracer, can_retrace
from opsrepo.device.findings import Fault, Findings
from opsrepo.device.launch import MAX_BLOCKS, Launch, LaunchAgain, LaunchResult
from opsrepo.device.link.code import Code
from opsrepo.device.link.harness import Harness
from opsrepo.device.memory.address_limit import OutOfAddresses
from opsrepo.device.memory.arguments import LaunchTensors
from opsrepo.device.memory.global_memory import POISON, GlobalMemory
from opsrepo.device.memory.spaces import Space
from opsrepo.device.memory.tables_in_code import TablesInCode
from opsrepo.device.observer import EVENTS, Observer, ObserverFactory
from opsrepo.device.options import DeviceOptions
from opsrepo.device.topology import CUBE, Topology
from opsrepo.device.values import Array


class Machine:
    def __init__(
        self,
        library: Code,
        harness: Harness,
        memory: GlobalMemory,
        launch: Launch,
        options: DeviceOptions,
        observers: Iterable[ObserverFactory],
        output: TextIO,
        poison: int = POISON,
    ) -> None:
        self._harness = harness
        self._library = library
        harness.state.address_limit = max(memory.base + memory.size, harness.state.ub + 2**32)
        self._entry = library.entry(harness, launch.key)
        self._cube_entry = library.cube_entry(launch.key) if launch.has_cube_code else None
        topology = Topology(memory.soc, launch.kernel_type, launch.block_dim, self._cube_entry is not None)
        self.context = context = LaunchContext(
            launch,
            memory.soc,
            options,
            topology,
            memory,
            LaunchTensors(launch, memory, TablesInCode(library, harness.read, memory)),
            harness.window,
            Findings(launch, options, topology.name),
            output,
            poison,
            topology.kinds[0],
            library.has_instruction,
            library.logs_pointers,
        )
        watching = [make(context) for make in observers]
        flags = FlagWrites(context, harness) if context.core_count > 1 and options.wants("core-overlap") else None
        self._executor = Executor(context, harness, library, flags)
        # Polls come last, because their steps may suspend the core.
        watching += [*filter(None, [flags]), Polls(context, harness, flags)]
        self._tracer = Tracer(context, harness) if can_retrace(context, watching) else None
        context.listeners = _listeners([*watching, *filter(None, [self._tracer])])
        self._ub = context.window[Space.UB.in_window(memory.soc)]
        self._cube_memories = [context.window[space.in_window(memory.soc)] for space in CUBE.spaces]
        self._fibers: dict[int, int] = {}
        """Of the cores that have started and not ended."""
        self._saved: dict[int, tuple[list[Array], bytes]] = {}
        """Each suspended core's memory, and its part of the link."""
        self._core = self._new_core(0)

    def run(self) -> LaunchResult:
        context, harness = self.context, self._harness
        self._fill_link()
        completed = False
        harness.begin(context.options.loop_seconds)
        try:
            with np.errstate(all="ignore"):
                self._schedule()
            completed = True
        except (LaunchAgain, OutOfAddresses):
            raise
        except Fault as fault:
            context.findings.add_fault(fault, self._core.plan.site)
        except Exception as error:
            message = f"opsrepo failed while executing {self._core.plan.name}: {type(error).__name__}: {error}"
            trace = "".join(traceback.format_tb(error.__traceback__, limit=-3)).splitlines()
            context.findings.add_fault(Fault("internal-error", message, *trace), self._core.plan.site)
        finally:
            harness.end()
            harness.idle_fibers += self._fibers.values()
            context.tensors.close()
            self._executor.close()
        return self.result(completed)

    def result(self, completed: bool) -> LaunchResult:
        findings = self.context.findings.all()
        return LaunchResult(findings, any(finding.severity == "error" for finding in findings), completed)

    def _fill_link(self) -> None:
        state, launch, memory, tensors = (
            self._harness.state,
            self.context.launch,
            self.context.memory,
            self.context.tensors,
        )
        # Kernels that use get_para_base() expect a copy of the tiling data right after the pointers.
        tiling = launch.tiling
        tilings = [memory.view(tiling.address, tiling.nbytes).tobytes()] if tiling else []
        state.tiling, state.tiling_end = (tiling.address, tiling.address + tiling.nbytes) if tiling else (0, 0)
        pointers = b"".join(pointer.to_bytes(8, "little") for pointer in tensors.pointers)
        state.arguments = self._harness.place(b"".join([pointers, *tilings, bytes(8)]))
        state.tiling_key, state.block_count = launch.key, launch.block_dim
        state.system_workspace, state.user_workspace = tensors.system_workspace, tensors.user_workspace
        state.ub_bytes = memory.soc.ub_bytes
        state.global_start, state.global_bytes = memory.base, memory.size

    def _check_launch(self) -> None:
        launch, soc = self.context.launch, self.context.soc
        if self._entry is None:
            raise Fault("tiling-key", f"no kernel was built for tiling key {launch.key}")
        if not 1 <= launch.block_dim <= MAX_BLOCKS:
            message = f"the kernel is launched on {launch.block_dim:,} blocks, outside the range 1..{MAX_BLOCKS:,}"
            origin = "tiling sets this number with SetBlockDim; in a direct launch it comes first"
            raise Fault("truncated-count", message, origin)
        if soc.single_block and launch.block_dim > 1:
            message = f"the kernel is launched on {launch.block_dim:,} blocks, but {soc} supports only one"
            advice = "here they run in turn; for the chip, call SetBlockDim(1)"
            self.context.findings.add("unsupported", self.context.source, message, advice, severity="warning")

    def _schedule(self) -> None:
        self._check_launch()
        waiting: deque[Core] = deque()
        topology = self.context.topology
        for index in topology.vector_cores[-1:] if self.context.launch.addresses_only else topology.cores:
            self._take_turn(self._new_core(index), waiting)
        while waiting:
            core = self._next_to_resume(waiting)
            waiting.remove(core)
            self._take_turn(core, waiting)
        self.context.findings.core = None
        self.context.notify("launch_finished")

    def _next_to_resume(self, waiting: deque[Core]) -> Core:
        suspensions = [(core, core.suspension) for core in waiting if core.suspension]
        for core, suspension in suspensions:
            if suspension.ready():
                return core
        polling = [(core, suspension) for core, suspension in suspensions if suspension.may_end_by_itself]
        for core, suspension in polling:
            if suspension.may_end_by_itself and suspension.may_end_by_itself():
                return core
        self._core, suspension = min(polling, key=lambda each: each[0].index) if polling else suspensions[0]
        self.context.findings.core = self._core.index
        raise Fault("deadlock", suspension.waiting_for(), site=suspension.site)

    def _new_core(self, index: int) -> Core:
        return Core(self.context, index, self._harness.addresses, self._harness.result)

    def _take_turn(self, core: Core, waiting: deque[Core]) -> None:
        context, harness, is_new = self.context, self._harness, core.suspension is None
        self._core, context.findings.core = core, core.index
        kind, harness.state.block_index, _, harness.state.sub_block_index, harness.state.sub_block_count = core.place
        harness.state.is_cube_core = kind is CUBE
        self._executor.switch_to(kind)
        (self._start if is_new else self._resume)(core)
        tracer = self._tracer if is_new else None
        has_retraced = False
        try:
            if tracer is None or not tracer.has_trace_for(core):
                self._executor.run(core)
            elif not (has_retraced := tracer.retraces(core)):
                self._executor.run(core, is_at_a_stop=True)
        except Suspended as suspension:
            core.suspension = suspension.with_traceback(None)
            self._saved[core.index] = [each.copy() for each in self._memories_of(core)], harness.exchange.tobytes()
            waiting.append(core)
            context.notify("core_suspended", core)
        else:
            harness.idle_fibers.append(self._fibers.pop(core.index))
            context.notify("core_finished", core)
            if tracer is not None and not has_retraced:
                tracer.keep(core)

    def _memories_of(self, core: Core) -> list[Array]:
        """Every kind has UB in the window, since the vector unit's queues are kept on cube cores too."""
        return [self._ub, *self._cube_memories] if core.place.kind is CUBE else [self._ub]

    def _start(self, core: Core) -> None:
        is_cube = core.place.kind is CUBE
        self._fibers[core.index] = self._harness.take_fiber()
        self._harness.select(self._fibers[core.index], self._cube_entry if is_cube else self._entry)
        for memory in self._memories_of(core):
            # A cube core has no UB, and GetValue gives it 0.
            memory[:] = 0 if is_cube and memory is self._ub else self.context.poison
        self.context.notify("core_started", core)

    def _resume(self, core: Core) -> None:
        self._harness.select(self._fibers[core.index], None)
        contents, self._harness.exchange[:] = self._saved.pop(core.index)
        for memory, content in zip(self._memories_of(core), contents, strict=True):
            memory[:] = content
        self.context.notify("core_resumed", core)
        if core.suspension and core.suspension.on_resume:
            core.suspension.on_resume(core)


def _listeners(observers: list[Observer]) -> dict[str, list[Listener]]:
    found: dict[str, list[Listener]] = {event: [] for event in (*EVENTS, "queue_signalled", "queue_awaited")}
    for observer in observers:
        for event in _events_of(cast(Hashable, type(observer))):
            found[event].append(getattr(observer, event))
            if observer.hears_queues and f"queue_{event}" in found:
                # Most flags are a queue's, so an observer may have a quicker method for those.
                found[f"queue_{event}"].append(getattr(observer, f"queue_{event}", getattr(observer, event)))
    return found


@functools.lru_cache(maxsize=64)
def _events_of(kind: Hashable) -> list[str]:
    return [event for event in EVENTS if getattr(kind, event) is not getattr(Observer, event)]
