"""Lays a launch's trace on a timeline, in which pipes and cores run at once and share the memory."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from opsrepo.device.pipes import Pipe
from opsrepo.device.profiling.cost import issue_cycles, pipe_cycles
from opsrepo.device.profiling.shared_memory import Cache, Channel
from opsrepo.device.profiling.trace import Barrier, BlockTrace, Flag, Job, Message, Transfer
from opsrepo.device.workload import Workload
from opsrepo.model.profile import Span
from opsrepo.model.soc import KIB, Soc

FULL_SPEED_BYTES = 16 * KIB
"""The vendor's tuning guide says that copies reach the full bandwidth from this size."""
_PIECE_BYTES = 128 * KIB
"""A longer transfer takes turns with those of other cores."""
_S = Pipe.S
_GIVES_BUFFER_BACK = {
    *((Pipe.V, Pipe.MTE2), (Pipe.MTE3, Pipe.V), (Pipe.MTE3, Pipe.MTE2)),
    *((Pipe.MTE1, Pipe.MTE2), (Pipe.M, Pipe.MTE1), (Pipe.FIX, Pipe.M)),
}

Run = Generator[float | Message, None, None]
"""A block. It stops with the time at which it wants the memory, or with a wait for other cores."""


@dataclass(frozen=True)
class Change:
    """To the kernel, for an estimate of what it would gain."""

    rework: Callable[[Job], Workload] = lambda job: job.work
    merged: frozenset[int] = frozenset()
    """The costs whose copies are joined to `FULL_SPEED_BYTES`."""
    doubles_buffers: bool = False
    drops_barriers: bool = False
    """Then each instruction waits only for its own buffers."""


@dataclass
class BlockTimes:
    core: int = 0
    start: float = 0
    end: float = 0
    busy: list[float] = field(default_factory=lambda: [0.0] * len(Pipe))
    spans: list[Span] = field(default_factory=list)
    truncated: bool = False


class Timeline:
    def __init__(self, soc: Soc, traces: Sequence[BlockTrace], change: Change | None = None, spans: int = 0) -> None:
        """`spans` is how many to keep of each block."""
        self._soc, self._timing, self._traces = soc, soc.timing, traces
        self._change, self._spans_kept = change or Change(), spans
        self.blocks = [BlockTimes() for _ in traces]
        self.cycles_by_cost: dict[int, float] = defaultdict(float)
        self.memory_bytes = self.l2_bytes = 0.0
        self.memory_rate, self.l2_rate = (
            1000 * each / soc.mhz for each in (self._timing.memory_gb_per_second, self._timing.l2_gb_per_second)
        )
        self._channel = Channel()
        self._cache: Cache | None = None
        self._cores_with_thread_loads: set[int] = set()
        self._line_free: dict[int, float] = {}
        """When each line of global memory has served the atomic updates that wait there."""
        self._uncached_reads: dict[int, tuple[int, float]] = {}
        """By address: the core that last read it past the cache, and when that was complete."""
        self._prices: dict[Job, tuple[float, float, float]] = {}
        self._sent: dict[int, list[float]] = defaultdict(list)
        self._schedule()

    @property
    def cycles(self) -> float:
        return max((block.end for block in self.blocks), default=0)

    def _schedule(self) -> None:
        """Each block takes the core of its kind that is free first."""
        soc = self._soc
        queued = [deque(at for at, each in enumerate(self._traces) if each.is_cube is kind) for kind in (False, True)]
        ready: list[tuple[float, int, Run]] = []
        waiting: list[tuple[Message, int, Run]] = []

        def begin(is_cube: bool, core: int, time: float) -> None:
            if queued[is_cube]:
                index = queued[is_cube].popleft()
                self.blocks[index].core, self.blocks[index].start = core, time
                heapq.heappush(ready, (time, index, self._run(self._traces[index], self.blocks[index])))

        for core in range(soc.kernel_cores + soc.cube_cores):
            is_cube = core >= soc.kernel_cores
            begin(is_cube, core, self._timing.launch + (core - is_cube * soc.kernel_cores) * self._timing.dispatch)
        while ready or waiting or any(queued):
            if not ready and any(queued):
                # More blocks wait for each other than the chip has cores.
                begin(not queued[0], 0, self._timing.launch)
            now, index, run = heapq.heappop(ready) if ready else (0, *waiting.pop(0)[1:])
            stop = next(run, None)
            if stop is None:
                begin(self._traces[index].is_cube, self.blocks[index].core, self.blocks[index].end)
            elif isinstance(stop, Message):
                waiting.append((stop, index, run))
            else:
                heapq.heappush(ready, (stop, index, run))
            for each in [each for each in waiting if len(self._sent[each[0].signal]) >= each[0].awaited]:
                waiting.remove(each)
                heapq.heappush(ready, (now, *each[1:]))

    def _run(self, trace: BlockTrace, block: BlockTimes) -> Run:
        change, prices, by_cost = self._change, self._prices, self.cycles_by_cost
        # When each pipe can take its next instruction, and when all that it has taken is complete.
        free, done = ([block.start + self._timing.block_start] * len(Pipe) for _ in range(2))
        flags: dict[Hashable, float] = {}
        earlier_flags: dict[Hashable, float] = {}
        buffer_idle: dict[int, float] = {}
        for entry in trace.entries:
            if isinstance(entry, Job | Transfer):
                job = entry if isinstance(entry, Job) else entry.job
                issue, cycles, latency = prices.get(job) or self._price(job)
                free[_S] += issue
                block.busy[_S] += issue
                if not cycles:
                    continue
                pipe = job.pipe
                start = max(free[_S], free[pipe])
                if job.waits_for_buffers or change.drops_barriers:
                    start = max([start, *(buffer_idle.get(buffer, 0) for buffer in job.buffers)])
                end = start + cycles
                if isinstance(entry, Transfer):
                    end, latency = yield from self._transfer(entry, block.core, start, cycles)
                shown = max(start, done[pipe])
                free[pipe], done[pipe] = end, max(done[pipe], end + latency)
                block.busy[pipe] += done[pipe] - shown
                by_cost[job.cost] += done[pipe] - shown
                for buffer in job.buffers:
                    buffer_idle[buffer] = max(buffer_idle.get(buffer, 0), done[pipe])
                block.truncated = len(block.spans) >= self._spans_kept
                if not block.truncated:
                    first, last = (round(each - block.start) for each in (shown, done[pipe]))
                    block.spans.append(Span(pipe.name, first, last - first, job.cost))
            elif isinstance(entry, Flag):
                is_set, source, target, token = entry
                if not is_set:
                    free[target] = max(free[target], flags.pop((source, target, token), 0))
                    continue
                time = max(done[source], free[source], free[_S])
                if change.doubles_buffers and (source, target) in _GIVES_BUFFER_BACK:
                    time, earlier_flags[entry] = earlier_flags.get(entry, 0), time
                flags[source, target, token] = time
            elif isinstance(entry, Message):
                if not entry.awaited:
                    self._sent[entry.signal].append(max(done[entry.pipe], free[entry.pipe], free[_S]))
                    continue
                if len(self._sent[entry.signal]) < entry.awaited:
                    yield entry
                free[entry.pipe] = max([free[entry.pipe], *self._sent[entry.signal][: entry.awaited]])
            elif isinstance(entry, Barrier) and entry.pipe is not None:
                free[entry.pipe] = max(free[entry.pipe], done[entry.pipe])
            elif not (change.drops_barriers and entry.cost is not None):
                free = [max(*free, *done)] * len(Pipe)
        block.end = max(*free, *done)

    def _price(self, job: Job) -> tuple[float, float, float]:
        work = self._change.rework(job)
        latency = self._timing.cube_latency if job.pipe is Pipe.M else 0
        self._prices[job] = issue_cycles(work, self._timing), pipe_cycles(work, job.pipe, self._timing), latency
        return self._prices[job]

    def _transfer(
        self, transfer: Transfer, core: int, start: float, cycles: float
    ) -> Generator[float, None, tuple[float, float]]:
        """Returns when its last byte has been asked for, and the latency after that."""
        job, timing, first = transfer.job, self._timing, transfer.job.footprints[0]
        if job.work.thread_loads and core not in self._cores_with_thread_loads:
            self._cores_with_thread_loads.add(core)
            start += timing.first_thread_load
        yield start
        missed, moved = transfer.traffic = transfer.traffic or self._through_cache(transfer)
        own_bytes = sum(each.nbytes for each in job.footprints)
        # The Matmul API reads its operands many times.
        nbytes = max(own_bytes, sum(count * length for count, length in job.work.bursts))
        self.memory_bytes += moved
        l2_share = timing.l2_write_share if all(each.writes for each in job.footprints) else 1
        self.l2_bytes += l2_share * nbytes
        share = min(own_bytes / FULL_SPEED_BYTES, 1) if job.cost in self._change.merged else 1
        is_copy = bool(job.work.bursts)
        overhead = min(timing.transfer_overhead_bytes * share, timing.most_overhead * own_bytes)
        overhead *= min(moved / own_bytes, 2) * is_copy
        shared_cycles = (moved + overhead) / self.memory_rate + l2_share * max(nbytes - moved, 0) / self.l2_rate
        if is_copy:
            shared_cycles *= 1 + share * self._wasted_bytes(transfer) / own_bytes
        if reads_past_cache := is_copy and not (first.is_cached or first.writes):
            reader, until = self._uncached_reads.get(transfer.starts[0], (core, 0))
            shared_cycles *= timing.same_address if reader != core and start < until else 1
        served = self._after_atomics(job.work, start)
        end, pieces = start, math.ceil(nbytes / _PIECE_BYTES)
        for piece in range(pieces):
            if piece:
                yield end
            end = max(end + cycles / pieces, self._channel.take(end, shared_cycles / pieces))
        if not is_copy:
            return max(end, served), 0
        if reads_past_cache:
            self._uncached_reads[transfer.starts[0]] = core, end + timing.miss_latency
        reading = timing.miss_latency if missed else timing.hit_latency
        return end, share * (reading if job.pipe is Pipe.MTE2 else timing.write_latency)

    def _wasted_bytes(self, transfer: Transfer) -> int:
        places = zip(transfer.job.footprints, transfer.starts, strict=True)
        return sum(footprint.wasted_bytes(start, self._timing) for footprint, start in places)

    def _after_atomics(self, work: Workload, start: float) -> float:
        end = start
        for line, single, merged in work.atomic_queues:
            cycles = single * self._timing.single_atomic + merged * self._timing.merged_atomic
            self._line_free[line] = max(self._line_free.get(line, 0), start) + cycles
            end = max(end, self._line_free[line])
        return end

    def _through_cache(self, transfer: Transfer) -> tuple[float, float]:
        if self._cache is None:
            lows, highs = zip(*self._spans_of_transfers(), strict=True)
            self._cache = Cache(self._soc.l2_bytes, min(lows), max(highs))
        uses = [self._cache.use(*each) for each in zip(transfer.starts, transfer.job.footprints, strict=True)]
        return sum(missed for missed, _ in uses), sum(moved for _, moved in uses)

    def _spans_of_transfers(self) -> Iterator[tuple[int, int]]:
        for entry in (entry for trace in self._traces for entry in trace.entries if isinstance(entry, Transfer)):
            for start, footprint in zip(entry.starts, entry.job.footprints, strict=True):
                yield start, start + footprint.span
