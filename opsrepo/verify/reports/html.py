"""A report as one self-contained web page, with no scripts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.verify.cases.error_map import ErrorMap, Strip
from opsrepo.verify.cases.result import Status
from opsrepo.verify.reports.report import Report
from opsrepo.verify.reports.text import case_lines, remarks, summary_rows, unvalidated_lines

TEMPLATES = Path(__file__).parent / "templates"
WIDTH, HEIGHT = 960, 140
_DECADES = 3
"""Drawn on each side of the tolerance."""
_CLOSEST_LINES = 3
_NARROWEST_LABEL = 17


@dataclass(frozen=True)
class Chart:
    """In pixels."""

    caption: str
    bars: list[tuple[float, float, float, str, str]]
    """Left, width, height, class and tooltip."""
    tile_borders: list[float]
    cores: list[tuple[float, float, str]]
    """Left, width and label."""
    ticks: list[tuple[float, str]]


def html_text(reports: Sequence[Report]) -> str:
    return render(
        "report.html.j2",
        TEMPLATES,
        reports=reports,
        summary_rows=summary_rows,
        remarks=remarks,
        case_lines=case_lines,
        unvalidated_lines=unvalidated_lines,
        charts=charts,
        faults=(Status.FAILED, Status.REFERENCE_FAULT),
        width=WIDTH,
        height=HEIGHT,
    )


def charts(errors: ErrorMap) -> list[Chart]:
    return [_chart(errors, strip) for strip in errors.strips]


def _chart(errors: ErrorMap, strip: Strip) -> Chart:
    def x(element: int) -> float:
        return round((min(max(element, strip.start), strip.end) - strip.start) * WIDTH / (strip.end - strip.start), 2)

    bars = []
    for index, excess in enumerate(strip.excess):
        first = strip.start + index * strip.step
        last = min(first + strip.step, strip.end) - 1
        decades = min(max(math.log10(excess), 0.1 - _DECADES), _DECADES) if excess else 0.04 - _DECADES
        which = f"element {first:,}" if first == last else f"elements {first:,} to {last:,}"
        amount = (
            "exact" if not excess else "no tolerance covers it" if math.isinf(excess) else f"{excess:.3g} × tolerance"
        )
        height = round((decades + _DECADES) * HEIGHT / (2 * _DECADES), 1)
        bars.append(
            (x(first), round(x(last + 1) - x(first), 2), height, "bad" if excess > 1 else "good", f"{which}: {amount}")
        )

    tiles = sorted((first, end, core) for core, first, end in errors.tiles if end > strip.start and first < strip.end)
    runs: list[list[int]] = []
    for first, end, core in tiles:
        if runs and runs[-1][2] == core and first <= runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([first, end, core])
    widths = [(x(first), round(x(end) - x(first), 2), core) for first, end, core in runs]
    cores = [(left, width, str(core) if width >= _NARROWEST_LABEL else "") for left, width, core in widths]
    borders = sorted({x(edge) for first, end, _ in tiles for edge in (first, end) if strip.start < edge < strip.end})
    caption = f"{errors.output}, elements {strip.start:,} to {strip.end - 1:,}"
    caption += f"; each bar is the worst of {strip.step:,}" if strip.step > 1 else ""
    if len(borders) > WIDTH / _CLOSEST_LINES:
        borders, caption = [], f"{caption}; too many tiles to draw"
    marks = sorted({strip.start + (strip.end - strip.start) * quarter // 4 for quarter in range(4)})
    return Chart(caption, bars, borders, cores[:WIDTH], [(x(mark), f"{mark:,}") for mark in marks])
