"""A profile as a page that needs no other file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.model.profile import BlockProfile, Profile, Span
from opsrepo.model.sizes import binary_size
from opsrepo.profiles.text import gain, summary
from opsrepo.profiles.trace import PIPE_LABELS
from opsrepo.project.repository import Repository

_TEMPLATES = Path(__file__).parent / "templates"
_WIDTH = 1000
_CLOSE_UP_SPANS = 48
_LISTED_COSTS = 100


@dataclass
class Bar:
    x: float
    width: float
    label: str = ""
    hint: str = ""


def page(profile: Profile) -> str:
    slowest = profile.slowest
    cores: dict[int, list[BlockProfile]] = {}
    for block in profile.blocks:
        cores.setdefault(block.core, []).append(block)
    pipes = [pipe for pipe in PIPE_LABELS if any(pipe in block.busy for block in profile.blocks)]
    close_up = slowest.spans[:_CLOSE_UP_SPANS]
    close_up_cycles = max((span.end for span in close_up), default=1)
    costs = sorted(profile.costs, key=lambda cost: (-cost.cycles, cost.file, cost.line))[:_LISTED_COSTS]
    files = {cost.file for cost in costs} | {b.file for b in profile.ub_buffers} | {a.file for a in profile.advice}
    sources = {file: _lines_of(file) for file in files}
    return render(
        "profile.html.j2",
        _TEMPLATES,
        profile=profile,
        summary=summary(profile),
        gain=gain,
        size=binary_size,
        width=_WIDTH,
        pipes={pipe: PIPE_LABELS[pipe] for pipe in pipes},
        close_up={pipe: [_bar(profile, s, close_up_cycles) for s in close_up if s.pipe == pipe] for pipe in pipes},
        close_up_cycles=close_up_cycles,
        cores=dict(sorted(cores.items())),
        lanes={(core, pipe): _lane(blocks, pipe, profile.cycles) for core, blocks in cores.items() for pipe in pipes},
        costs=costs,
        paths={file: _from_its_repository(file) for file in files},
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


def _from_its_repository(file: str) -> str:
    """A page is passed on, to readers whose checkout is elsewhere."""
    try:
        return os.path.relpath(os.path.realpath(file), Repository.open(os.path.dirname(file)).root)
    except UsageError:
        return file


def _lines_of(file: str) -> list[str]:
    """Empty for an installed package, whose sources are elsewhere."""
    try:
        return read_text(Path(file)).split("\n")
    except UsageError:
        return []
