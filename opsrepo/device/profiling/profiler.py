"""Counts what a launch does, and keeps its trace. Times are estimated at its end, as its cores share the memory."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Buffer, Core, Signal
from opsrepo.device.isa.simt.launches import STARTS_THREADS
from opsrepo.device.memory.footprints import scalar_name
from opsrepo.device.memory.spaces import CUBE_SPACES, Space
from opsrepo.device.observer import Observer
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step, each
from opsrepo.device.profiling.estimate import estimate
from opsrepo.device.profiling.shared_memory import Footprint
from opsrepo.device.profiling.threads import thread_workload
from opsrepo.device.profiling.trace import Barrier, BlockTrace, Entry, Flag, Job, Message, Transfer
from opsrepo.device.profiling.workloads import scalar_workload, workload_of
from opsrepo.device.values import LocalTensor, Site
from opsrepo.device.workload import Workload
from opsrepo.model.profile import BlockProfile, LineCost, Profile, UbBuffer

MAX_SPANS = 200_000
"""In one launch, shared evenly between its blocks."""


class Profiler(Observer):
    """`profile` is complete once the launch has ended."""

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self.profile = Profile(context.soc.name, context.soc.mhz, context.soc.ub_bytes)
        if context.topology.cube_cores:
            self.profile.first_cube_core = context.soc.kernel_cores
            self.profile.cube_memory_bytes = {space.name: space.size(context.soc) for space in CUBE_SPACES}
        self._blocks: dict[int, BlockProfile] = {}
        self._traces: dict[int, BlockTrace] = {}
        self._cost_indices: dict[tuple[Site, str, Pipe], int] = {}
        self._known: dict[Entry, Entry] = {}
        """So that equal flags and barriers take no room of their own."""
        self._signals: dict[object, int] = {}
        self._sendings: Counter[int] = Counter()
        self._timing = context.soc.timing

    def core_started(self, core: Core) -> None:
        is_cube = core.index in self.context.topology.cube_cores
        self._blocks[core.index], self._traces[core.index] = (
            BlockProfile(core.index, is_cube=is_cube),
            BlockTrace(is_cube),
        )
        self.profile.blocks.append(self._blocks[core.index])

    def before(self, plan: Plan) -> Step | None:
        if plan.is_scalar:
            return each(self._note(a.site, scalar_name(a), Pipe.S, scalar_workload(a), [a]) for a in plan.accesses)
        if plan.threads:
            site = plan.accesses[0].site if plan.accesses else plan.site
            return self._note(site, plan.name, Pipe.V, thread_workload(plan.threads), plan.accesses)
        if plan.operation == STARTS_THREADS:
            self._timing = self.context.soc.timing.with_threads(bool(plan.arguments["isKernel"]))
        works = plan.work
        if works is None:
            works = {plan.pipe: workload_of(plan, self._timing)}
        return each(
            self._note(plan.site, plan.name, pipe, work, plan.accesses if pipe is plan.pipe else [])
            for pipe, work in works.items()
        )

    def _note(self, site: Site, name: str, pipe: Pipe, work: Workload, accesses: Sequence[Access]) -> Step:
        index, is_scalar = self._cost_index(site, name, pipe), any(access.is_scalar for access in accesses[:1])
        is_scalar &= pipe is Pipe.S
        cost, calls = self.profile.costs[index], work.scalar_accesses if is_scalar else 1
        in_global = [access for access in accesses if not access.is_local]
        bytes_in = sum(access.nbytes for access in in_global if access.reads and not access.atomic)
        bytes_out = sum(access.nbytes for access in in_global if access.writes)
        tensors = [access.tensor for access in accesses if isinstance(access.tensor, LocalTensor)]
        buffers = tuple({tensor.buffer or -tensor.buffer_start for tensor in tensors})
        reached = [(each.space.name, each.end - each.space.start) for each in accesses if each.space in CUBE_SPACES]
        moving = [] if pipe is Pipe.S else in_global
        # With auto-sync, the compiler makes a scalar access wait for the pipes that use its buffer.
        job = Job(
            index, pipe, work, buffers, tuple(map(Footprint.of, moving)), is_scalar and self.context.launch.auto_sync
        )

        def run(core: Core) -> None:
            block = self._blocks[core.index]
            self._traces[core.index].entries.append(Transfer(job, tuple(a.start for a in moving)) if moving else job)
            cost.calls += calls
            block.instructions += not is_scalar
            for total in (cost, block):
                total.bytes_in += bytes_in
                total.bytes_out += bytes_out
            for memory, end in reached:
                block.reached[memory] = max(block.reached.get(memory, 0), end)

        return run

    def _cost_index(self, site: Site, name: str, pipe: Pipe) -> int:
        if (site, name, pipe) not in self._cost_indices:
            self._cost_indices[site, name, pipe] = len(self.profile.costs)
            self.profile.costs.append(LineCost(self.context.findings.file_of(site), site.line, name, pipe.name))
        return self._cost_indices[site, name, pipe]

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        buffers = self._blocks[core.index].buffers
        added = UbBuffer(
            buffer.start, buffer.end, buffer.position, self.context.findings.file_of(buffer.site), buffer.site.line
        )
        if buffer.space is Space.UB and added not in buffers:
            buffers.append(added)

    def _add(self, core: Core, entry: Entry) -> None:
        self._traces[core.index].entries.append(self._known.setdefault(entry, entry))

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        self._add(core, Flag(True, source, target, (token.start,) if isinstance(token, Buffer) else token))

    def awaited(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        self._add(core, Flag(False, source, target, (token.start,) if isinstance(token, Buffer) else token))

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        plan = core.plan
        is_asked_for = pipe is None and "barrier" in plan.name.lower()
        self._add(core, Barrier(pipe, self._cost_index(plan.site, plan.name, plan.pipe) if is_asked_for else None))

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        number = self._signals.setdefault(signal, len(self._signals))
        self._sendings[number] += 1
        self._traces[core.index].entries.append(Message(pipe, number))

    def cores_awaited(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        # Threads take each other's locks in whichever order they ran here, which says nothing of the chip.
        if not core.plan.threads and (number := self._signals.get(signal)) is not None:
            self._traces[core.index].entries.append(Message(pipe, number, self._sendings[number]))

    def cores_met(self, cores: list[Core]) -> None:
        if len(cores) > 1:
            meeting = Signal()
            for core in cores:
                self._add(core, Barrier(None))
                self.cores_signalled(core, Pipe.S, meeting)
            for core in cores:
                self.cores_awaited(core, Pipe.S, meeting)

    def launch_finished(self) -> None:
        entry = self.context.findings.file_of(self.context.source), self.context.source.line
        soc = replace(self.context.soc, timing=self._timing)
        estimate(self.profile, list(self._traces.values()), soc, entry, MAX_SPANS)
