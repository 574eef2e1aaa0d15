"""Finds what slows a kernel. Each gain comes from laying the trace out again with that one thing changed."""

from collections.abc import Callable, Iterator, Sequence

from opsrepo.device.pipes import Pipe
from opsrepo.device.profiling.timeline import FULL_SPEED_BYTES, Change, Timeline
from opsrepo.device.profiling.trace import Barrier, BlockTrace, Job, Transfer
from opsrepo.device.values import REPEAT
from opsrepo.device.workload import Workload
from opsrepo.model.profile import Advice, LineCost, Profile
from opsrepo.model.sizes import binary_size
from opsrepo.model.soc import Soc

_LEAST_GAIN = 0.03
_LOOP_ACCESSES = 32
"""Fewer scalar accesses between two instructions are no loop that a vector instruction could replace."""
_SHORT_ROW = 256


def advise(profile: Profile, traces: Sequence[BlockTrace], soc: Soc, entry: tuple[str, int]) -> list[Advice]:
    """The largest gain first."""
    adviser = _Adviser(profile, traces, soc)
    found = [*adviser.by_replay(), *adviser.about_cores(entry)]
    worthwhile = [each for each in found if each.cycles_saved >= _LEAST_GAIN * profile.cycles]
    return sorted(worthwhile, key=lambda each: -each.cycles_saved)


class _Adviser:
    def __init__(self, profile: Profile, traces: Sequence[BlockTrace], soc: Soc) -> None:
        self._profile, self._traces, self._soc = profile, traces, soc
        entries = [entry for trace in traces for entry in trace.entries]
        self._jobs = list(
            dict.fromkeys(e.job if isinstance(e, Transfer) else e for e in entries if isinstance(e, Job | Transfer))
        )
        self._barriers = {each.cost for each in entries if isinstance(each, Barrier) and each.cost is not None}

    def by_replay(self) -> Iterator[Advice]:
        costs, slowest = self._profile.costs, self._profile.slowest
        if small := self._dearest(_is_small_copy):
            rows, length = small.work.bursts[0]
            size = f"{rows:,} rows of {binary_size(length)}" if rows > 1 else binary_size(length)
            message = f"each copy moves {size}. Copy {binary_size(FULL_SPEED_BYTES)} or more at once, in long rows"
            merged = frozenset(job.cost for job in self._jobs if _is_small_copy(job))
            yield self._tried("small-copies", costs[small.cost], message, Change(_in_one_row, merged))
        if slowest.overlap < 0.5 and (
            load := self._dearest(lambda job: job.pipe is Pipe.MTE2 and bool(job.footprints))
        ):
            message = "copies and computation take turns. Give each queue two buffers, so that they overlap"
            yield self._tried("single-buffer", costs[load.cost], message, Change(doubles_buffers=True))
        if loop := self._dearest(_is_scalar_loop):
            message = f"a loop makes {costs[loop.cost].calls:,} scalar accesses. Use vector instructions and copies"
            yield self._tried("scalar-loop", costs[loop.cost], message, Change(_vectorised))
        if queued := self._dearest(lambda job: job.work.conflicts > 0):
            ways = round(1 + queued.work.conflicts / queued.work.repeats)
            message = (
                f"{ways} blocks of each repeat lie in one group of UB's banks. Move an operand, or change a stride"
            )
            yield self._tried(
                "bank-conflict", costs[queued.cost], message, Change(lambda job: job.work._replace(conflicts=0))
            )
        if self._barriers:
            barrier = max((costs[index] for index in sorted(self._barriers)), key=lambda cost: cost.calls)
            message = "this barrier stops every pipe. Order only the pipes that share a buffer, with a queue or a flag"
            yield self._tried("barrier", barrier, message, Change(drops_barriers=True))

    def about_cores(self, entry: tuple[str, int]) -> Iterator[Advice]:
        profile, timing = self._profile, self._soc.timing
        alike = [block for block in profile.blocks if block.is_cube is profile.slowest.is_cube]
        cores, used = self._soc.cube_cores if alike[0].is_cube else self._soc.kernel_cores, len({b.core for b in alike})
        shared_out = sum(block.cycles - timing.block_start for block in alike) / cores
        starting = timing.launch + timing.block_start + timing.dispatch * (cores - 1)
        saved = round(profile.cycles - starting - max(shared_out, profile.bound[1]))
        if used < cores:
            message = f"{used} of the {cores} cores have work. Split it over more blocks"
            yield Advice("idle-cores", *entry, message, saved)
        elif profile.balance < 0.9:
            message = f"the average core works for {profile.balance:.0%} of the time. Split the work evenly"
            yield Advice("unbalanced", *entry, message, saved)

    def _dearest(self, is_meant: Callable[[Job], bool]) -> Job | None:
        return max(filter(is_meant, self._jobs), key=lambda job: self._profile.costs[job.cost].cycles, default=None)

    def _tried(self, kind: str, cost: LineCost, message: str, change: Change) -> Advice:
        saved = self._profile.cycles - Timeline(self._soc, self._traces, change).cycles
        return Advice(kind, cost.file, cost.line, message, round(saved))


def _is_small_copy(job: Job) -> bool:
    if not (job.footprints and job.work.bursts):
        return False
    return job.footprints[0].nbytes < FULL_SPEED_BYTES or job.work.bursts[0][1] < _SHORT_ROW


def _in_one_row(job: Job) -> Workload:
    if not _is_small_copy(job):
        return job.work
    nbytes = sum(count * length for count, length in job.work.bursts)
    return job.work._replace(bursts=((nbytes / FULL_SPEED_BYTES, FULL_SPEED_BYTES),))


def _is_scalar_loop(job: Job) -> bool:
    return job.work.scalar_accesses >= _LOOP_ACCESSES


def _vectorised(job: Job) -> Workload:
    return (
        Workload(vector_starts=1, repeats=4 * job.work.scalar_accesses / REPEAT) if _is_scalar_loop(job) else job.work
    )
