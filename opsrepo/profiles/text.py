"""A profile in a few lines."""

from opsrepo.model.profile import Advice, Profile
from opsrepo.model.sizes import binary_size
from opsrepo.profiles.trace import PIPE_LABELS


def summary(profile: Profile) -> dict[str, str]:
    blocks, slowest = profile.blocks, profile.slowest
    ub_used = max((buffer.end for block in blocks for buffer in block.buffers), default=0)
    busiest = max(slowest.busy, key=slowest.busy.__getitem__, default=None)
    resource, needed = profile.bound
    bound = f"{profile.microseconds(needed):,.2f} µs, set by {resource}"

    def share(used: int, size: int) -> str:
        return f"{binary_size(used)} of {binary_size(size)} ({used / size:.0%})"

    return {
        "Estimated time": f"{profile.microseconds(profile.cycles):,.2f} µs ({profile.cycles:,} cycles)",
        "Error of such estimates": "not known for this SoC"
        if profile.median_error is None
        else f"{profile.median_error:.0%} in the median, when first tested on published measurements",
        "Estimated lower bound": f"{bound}; the time is {profile.cycles / needed:,.2f} times that"
        if needed
        else "none",
        "Estimated busiest pipe": f"{PIPE_LABELS.get(busiest, busiest)}, {slowest.busy[busiest] / slowest.cycles:.0%}"
        if busiest
        else "none",
        "Estimated compute hidden by copies": f"{slowest.overlap:.0%}",
        "Estimated balance between cores": f"{profile.balance:.0%}",
        "Blocks": f"{len(blocks):,} on {len({block.core for block in blocks})} cores",
        "Instructions": f"{sum(block.instructions for block in blocks):,}",
        "Bytes in, out": ", ".join(
            map(binary_size, (sum(b.bytes_in for b in blocks), sum(b.bytes_out for b in blocks)))
        ),
        "UB used": share(ub_used, profile.ub_bytes),
        **{
            f"{name} used": share(used, size)
            for name, size in profile.cube_memory_bytes.items()
            if (used := max(block.reached.get(name, 0) for block in blocks))
        },
    }


def gain(profile: Profile, advice: Advice) -> str:
    return f"{profile.microseconds(advice.cycles_saved):,.2f} µs ({advice.cycles_saved / profile.cycles:.0%})"


def profile_text(profile: Profile) -> str:
    lines = [f"  {name}: {value}" for name, value in summary(profile).items()]
    for each in profile.advice:
        lines += [f"{each.file}:{each.line}: advice: [{each.kind}] {each.message}"]
        lines += [f"    estimated gain: {gain(profile, each)}"]
    return "\n".join([profile.title, *lines])
