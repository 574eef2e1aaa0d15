"""Writes a profile as trace.json and as report.html, a page that needs no other file."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.files import read_text, write_file
from opsrepo.model.errors import UsageError
from opsrepo.model.profile import BlockProfile, Profile, Span
from opsrepo.runtime.environment import PROFILE_VARIABLE
from opsrepo.verify.profile.trace import PIPE_LABELS, trace_events

_TEMPLATES = Path(__file__).parent / "templates"
_WIDTH = 1000
_CLOSE_UP_SPANS = 48
_LISTED_COSTS = 100
_OUR_MARKS = {
    "trace.json": b'"otherData": {"launch"',
    "report.html": b'<meta name="generator" content="opsrepo profile">',
}


@dataclass
class Bar:
    x: float
    width: float
    label: str = ""
    hint: str = ""


@dataclass
class Recording:
    variables: dict[str, str]
    """For the device process."""
    longest: Profile | None = None
    """Of its completed launches, once the recording has ended."""


@contextmanager
def recording() -> Iterator[Recording]:
    with tempfile.TemporaryDirectory(prefix="opsrepo-profile-") as folder:
        made = Recording({PROFILE_VARIABLE: folder})
        yield made
        profiles = (Profile.from_json(json.loads(path.read_bytes())) for path in sorted(Path(folder).glob("[0-9]*")))
        made.longest = max(profiles, key=lambda profile: profile.cycles, default=None)


def require_replaceable(folder: Path) -> None:
    """An earlier profile may be replaced, and nothing else."""
    for name, mark in _OUR_MARKS.items():
        if (folder / name).exists() and mark not in (folder / name).read_bytes():
            raise UsageError(f"{folder / name} exists, and is not a profile of opsrepo's. Name another folder.")


def write_profile(profile: Profile, folder: Path) -> None:
    require_replaceable(folder)
    write_file(folder / "trace.json", json.dumps(trace_events(profile)))
    write_file(folder / "report.html", _page(profile))


def summary(profile: Profile) -> dict[str, str]:
    blocks, slowest = profile.blocks, profile.slowest
    ub_used = max((buffer.end for block in blocks for buffer in block.buffers), default=0)
    busiest = max(slowest.busy, key=slowest.busy.__getitem__, default=None)
    return {
        "Estimated time": f"{profile.microseconds(profile.cycles):,.2f} µs ({profile.cycles:,} cycles)",
        "Estimated busiest pipe": f"{PIPE_LABELS.get(busiest, busiest)}, {slowest.busy[busiest] / slowest.cycles:.0%}"
        if busiest
        else "none",
        "Estimated compute hidden by copies": f"{slowest.overlap:.0%}",
        "Estimated balance between cores": f"{profile.balance:.0%}",
        "Blocks": f"{len(blocks):,} on {len({block.core for block in blocks})} cores",
        "Instructions": f"{sum(block.instructions for block in blocks):,}",
        "Bytes in, out": f"{sum(b.bytes_in for b in blocks):,}, {sum(b.bytes_out for b in blocks):,}",
        "UB used": f"{ub_used:,} of {profile.ub_bytes:,} bytes ({ub_used / profile.ub_bytes:.0%})",
        **{
            f"{name} used": f"{used:,} of {size:,} bytes ({used / size:.0%})"
            for name, size in profile.cube_memory_bytes.items()
            if (used := max(block.reached.get(name, 0) for block in blocks))
        },
    }


def _page(profile: Profile) -> str:
    slowest = profile.slowest
    cores: dict[int, list[BlockProfile]] = {}
    for block in profile.blocks:
        cores.setdefault(block.core, []).append(block)
    pipes = [pipe for pipe in PIPE_LABELS if any(pipe in block.busy for block in profile.blocks)]
    close_up = slowest.spans[:_CLOSE_UP_SPANS]
    close_up_cycles = max((span.end for span in close_up), default=1)
    costs = sorted(profile.costs, key=lambda cost: (-cost.cycles, cost.file, cost.line))[:_LISTED_COSTS]
    sources = {file: _lines_of(file) for file in {cost.file for cost in costs} | {b.file for b in profile.ub_buffers}}
    return render(
        "profile.html.j2",
        _TEMPLATES,
        profile=profile,
        summary=summary(profile),
        width=_WIDTH,
        pipes={pipe: PIPE_LABELS[pipe] for pipe in pipes},
        close_up={pipe: [_bar(profile, s, close_up_cycles) for s in close_up if s.pipe == pipe] for pipe in pipes},
        close_up_cycles=close_up_cycles,
        cores=dict(sorted(cores.items())),
        lanes={(core, pipe): _lane(blocks, pipe, profile.cycles) for core, blocks in cores.items() for pipe in pipes},
        costs=costs,
        all_cycles=sum(cost.cycles for cost in profile.costs) or 1,
        text_of=lambda place: "".join(sources[place.file][place.line - 1 : place.line]).strip(),
        place_of=lambda place: f"{os.path.basename(place.file)}:{place.line}",
    )


def _bar(profile: Profile, span: Span, total: int) -> Bar:
    cost = profile.costs[span.cost]
    hint = f"{cost.instruction}, {os.path.basename(cost.file)}:{cost.line}, about {span.cycles:,} cycles"
    return Bar(_WIDTH * span.start / total, _WIDTH * span.cycles / total, cost.instruction, hint)


def _lane(blocks: Iterable[BlockProfile], pipe: str, total: int) -> list[Bar]:
    """Spans that a pixel cannot tell apart become one bar, which bounds the page's size."""
    bars: list[Bar] = []
    for block in blocks:
        for span in block.spans:
            if span.pipe == pipe:
                x, end = (_WIDTH * (block.start + time) / total for time in (span.start, span.end))
                if bars and x - (bars[-1].x + bars[-1].width) < 1:
                    bars[-1].width = end - bars[-1].x
                else:
                    bars.append(Bar(x, end - x))
    return bars


def _lines_of(file: str) -> list[str]:
    """Empty for an installed package, whose sources are elsewhere."""
    try:
        return read_text(Path(file)).split("\n")
    except UsageError:
        return []
