"""Fills in a profile's times, its bounds and its advice."""

from collections.abc import Sequence

from opsrepo.device.pipes import Pipe
from opsrepo.device.profiling.advice import advise
from opsrepo.device.profiling.timeline import Timeline
from opsrepo.device.profiling.trace import BlockTrace
from opsrepo.model.profile import Profile
from opsrepo.model.soc import Soc


def estimate(profile: Profile, traces: Sequence[BlockTrace], soc: Soc, entry: tuple[str, int], spans: int) -> None:
    """`entry` is the place of the kernel's function. `spans` is how many the timeline may keep."""
    timeline = Timeline(soc, traces, spans=spans // max(len(traces), 1))
    for block, times in zip(profile.blocks, timeline.blocks, strict=True):
        block.core, block.start, block.cycles = times.core, round(times.start), round(times.end) - round(times.start)
        block.busy = {pipe.name: round(times.busy[pipe]) for pipe in Pipe if times.busy[pipe]}
        block.spans, block.truncated = times.spans, times.truncated
    for index, cycles in timeline.cycles_by_cost.items():
        profile.costs[index].cycles = round(cycles)

    def shared_out(pipe: Pipe, cores: int) -> float:
        return sum(times.busy[pipe] for times in timeline.blocks) / max(cores, 1)

    profile.median_error = soc.timing.median_error
    profile.bounds = {
        "the memory's bandwidth": round(timeline.memory_bytes / timeline.memory_rate),
        "the L2 cache's bandwidth": round(timeline.l2_bytes / timeline.l2_rate),
        "the vector units": round(shared_out(Pipe.V, soc.kernel_cores)),
        "the cube units": round(shared_out(Pipe.M, soc.cube_cores)),
    }
    profile.advice = advise(profile, traces, soc, entry)
