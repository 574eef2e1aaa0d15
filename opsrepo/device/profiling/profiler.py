"""Counts what a launch does, and lays its instructions on a timeline in which pipes run at once."""

import heapq
from collections.abc import Hashable, Sequence

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Buffer, Core, Signal
from opsrepo.device.memory.footprints import scalar_name
from opsrepo.device.memory.spaces import CUBE_SPACES, Space
from opsrepo.device.observer import Observer
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.profiling.cost import cycles_of_work, estimated_cycles
from opsrepo.device.values import LocalTensor, Site
from opsrepo.model.profile import BlockProfile, LineCost, Profile, Span, UbBuffer

MAX_SPANS = 200_000
"""In one launch, shared evenly between its blocks."""


class _Clocks:
    """When each pipe of one core is next free."""

    def __init__(self, block: BlockProfile) -> None:
        self.block = block
        self.free = dict.fromkeys(Pipe, 0)
        self.flags: dict[Hashable, int] = {}
        self.buffer_idle: dict[int, int] = {}

    def drain(self, until: int = 0) -> None:
        self.free = dict.fromkeys(Pipe, max(until, *self.free.values()))

    def occupy(self, pipe: Pipe, cycles: int, buffers: Sequence[int], waits_for_buffers: bool) -> int:
        """Returns the start. The scalar pipe takes a cycle to issue each instruction."""
        self.free[Pipe.S] += 1
        start = max(self.free[Pipe.S], self.free[pipe])
        if waits_for_buffers:
            start = max([start, *(self.buffer_idle.get(buffer, 0) for buffer in buffers)])
        if cycles:
            self.free[pipe] = start + cycles
        for buffer in buffers:
            self.buffer_idle[buffer] = max(self.buffer_idle.get(buffer, 0), start + cycles)
        return start


class Profiler(Observer):
    """`profile` is complete once the launch has ended."""

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self.profile = Profile(context.soc.name, context.soc.mhz, context.soc.ub_bytes)
        if context.topology.cube_cores:
            self.profile.first_cube_core = context.soc.kernel_cores
            self.profile.cube_memory_bytes = {space.name: space.size(context.soc) for space in CUBE_SPACES}
        self._sent_at: dict[Signal, int] = {}
        self._clocks: dict[int, _Clocks] = {}
        self._cost_indices: dict[tuple[Site, str, Pipe], int] = {}
        self._spans_per_block = MAX_SPANS // max(context.core_count, 1)

    def core_started(self, core: Core) -> None:
        self.profile.blocks.append(BlockProfile(core.index, is_cube=core.index in self.context.topology.cube_cores))
        self._clocks[core.index] = _Clocks(self.profile.blocks[-1])

    def before(self, plan: Plan) -> Step:
        if plan.work is not None:
            own, *others = (plan.pipe, *(pipe for pipe in plan.work if pipe is not plan.pipe))
            timers = [
                self._timer(plan.site, plan.name, pipe, cycles_of_work(pipe, plan.work.get(pipe, 0)), accesses)
                for pipe, accesses in ((own, plan.accesses), *((other, []) for other in others))
            ]
            return lambda core: [timer(core) for timer in timers]
        if not plan.is_scalar:
            return self._timer(plan.site, plan.name, plan.pipe, estimated_cycles(plan), plan.accesses)
        timers = [
            self._timer(each.site, scalar_name(each), Pipe.S, each.count, [each], scalar=True) for each in plan.accesses
        ]
        return lambda core: [timer(core) for timer in timers]

    def _timer(
        self, site: Site, name: str, pipe: Pipe, cycles: int, accesses: Sequence[Access], scalar: bool = False
    ) -> Step:
        index = self._cost_index(site, name, pipe)
        cost, calls = self.profile.costs[index], cycles if scalar else 1
        bytes_in = sum(
            access.nbytes for access in accesses if not access.is_local and access.reads and not access.atomic
        )
        bytes_out = sum(access.nbytes for access in accesses if not access.is_local and access.writes)
        buffers = [access.tensor.buffer for access in accesses if isinstance(access.tensor, LocalTensor)]
        reached = [(each.space.name, each.end - each.space.start) for each in accesses if each.space in CUBE_SPACES]
        # With auto-sync, the compiler makes a scalar access wait for the pipes that use its buffer.
        waits = scalar and self.context.launch.auto_sync

        def run(core: Core) -> None:
            clocks = self._clocks[core.index]
            block = clocks.block
            start = clocks.occupy(pipe, cycles, buffers, waits)
            cost.calls += calls
            cost.cycles += cycles
            block.instructions += not scalar
            for total in (cost, block):
                total.bytes_in += bytes_in
                total.bytes_out += bytes_out
            for memory, end in reached:
                block.reached[memory] = max(block.reached.get(memory, 0), end)
            if cycles:
                block.busy[pipe.name] = block.busy.get(pipe.name, 0) + cycles
                block.truncated = len(block.spans) >= self._spans_per_block
                if not block.truncated:
                    block.spans.append(Span(pipe.name, start, cycles, index))

        return run

    def _cost_index(self, site: Site, name: str, pipe: Pipe) -> int:
        if (site, name, pipe) not in self._cost_indices:
            self._cost_indices[site, name, pipe] = len(self.profile.costs)
            self.profile.costs.append(LineCost(self.context.findings.file_of(site), site.line, name, pipe.name))
        return self._cost_indices[site, name, pipe]

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        buffers = self._clocks[core.index].block.buffers
        added = UbBuffer(
            buffer.start, buffer.end, buffer.position, self.context.findings.file_of(buffer.site), buffer.site.line
        )
        if buffer.space is Space.UB and added not in buffers:
            buffers.append(added)

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        clocks = self._clocks[core.index]
        clocks.flags[source, target, token] = max(clocks.free[source], clocks.free[Pipe.S])

    def awaited(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        clocks = self._clocks[core.index]
        clocks.free[target] = max(clocks.free[target], clocks.flags.pop((source, target, token), 0))

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        if pipe is None:
            self._clocks[core.index].drain()

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        free = self._clocks[core.index].free
        self._sent_at[signal] = max(self._sent_at.get(signal, 0), free[pipe], free[Pipe.S])

    def cores_awaited(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        free = self._clocks[core.index].free
        free[pipe] = max(free[pipe], self._sent_at.get(signal, 0))

    def cores_met(self, cores: list[Core]) -> None:
        last = max(max(self._clocks[core.index].free.values()) for core in cores)
        for core in cores:
            self._clocks[core.index].drain(last)

    def core_finished(self, core: Core) -> None:
        clocks = self._clocks.pop(core.index)
        clocks.block.cycles = max(clocks.free.values())

    def launch_finished(self) -> None:
        """Each block takes the core of its kind that is free first."""
        soc = self.context.soc
        kinds = [
            [(0, first + core) for core in range(count)]
            for first, count in ((0, soc.kernel_cores), (soc.kernel_cores, soc.cube_cores))
        ]
        for block in self.profile.blocks:
            cores = kinds[block.is_cube]
            block.start, block.core = cores[0]
            heapq.heapreplace(cores, (block.start + max(block.cycles, 1), block.core))
