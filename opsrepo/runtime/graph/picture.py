"""Draws a graph as SVG, with the memory plan beside its nodes."""

import heapq
import os
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.files import write_file
from opsrepo.model.errors import OpsrepoError
from opsrepo.runtime.environment import GRAPH_DUMP_FOLDER_VARIABLE, GRAPH_DUMP_VARIABLE
from opsrepo.runtime.graph.compiled import CompiledGraph
from opsrepo.runtime.graph.nodes import CONSTANTS, DATA, Graph, Node
from opsrepo.runtime.graph.view import Box, View, spell_bytes, view_of

_MARGIN, _BOX_WIDTH, _COLUMN, _GAP, _LINE, _BLOCK_WIDTH = 24, 268, 296, 52, 17, 132
_BOX_CHARACTERS, _BAR_CHARACTERS, _MAX_LINES, _CHARACTER_WIDTH = 36, 16, 12, 7.3
_NOT_XML = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def dump_picture(
    graph: Graph, compiled: CompiledGraph | None, error: OpsrepoError | None, warn: Callable[[str], None]
) -> None:
    """If the environment asks for pictures."""
    if os.environ.get(GRAPH_DUMP_VARIABLE, "0") in ("", "0"):
        return
    name = re.sub(r"[^\w.-]", "_", graph.name).lstrip(".")[:60] or "graph"
    path = Path(os.environ.get(GRAPH_DUMP_FOLDER_VARIABLE) or ".") / f"{name}.svg"
    try:
        write_file(path, svg(view_of(graph, compiled, error)))
    except OSError as failure:
        warn(f"{path}: the graph's picture cannot be written: {failure.strerror}.")


def _place(boxes: Mapping[Node, Box]) -> None:
    """Each operator has a row. A node keeps its column until its last use, so no edge passes behind a box."""
    first_use: dict[Node, int] = {}
    last_use: dict[Node, int] = {}
    operators = [box for box in boxes.values() if box.node.type not in (DATA, *CONSTANTS)]
    for row, box in enumerate(operators, 1):
        box.row = row
        for earlier in box.node.predecessors():
            first_use.setdefault(earlier, row)
            last_use[earlier] = row
    for node, box in boxes.items():
        box.row = box.row or first_use.get(node, 1) - 1
    free: list[int] = []
    busy: list[tuple[int, int]] = []
    # Within a row: the operator, then the sources in the order of the inputs that they feed.
    in_order = dict.fromkeys([*(box.node for box in operators), *first_use, *boxes])
    for box in sorted((boxes[node] for node in in_order if node in boxes), key=lambda box: box.row):
        while busy and busy[0][0] <= box.row:
            heapq.heappush(free, heapq.heappop(busy)[1])
        box.column = heapq.heappop(free) if free else len(busy)
        heapq.heappush(busy, (max(last_use.get(box.node, 0), box.row + 1), box.column))


def _text(text: str, limit: int) -> dict[str, str]:
    whole = _NOT_XML.sub("\ufffd", text)
    return {"shown": whole if len(whole) <= limit else f"{whole[: limit - 1]}…", "whole": whole}


def _shortened(lines: Sequence[str]) -> Sequence[str]:
    return lines if len(lines) <= _MAX_LINES else [*lines[: _MAX_LINES - 1], f"and {len(lines) - _MAX_LINES + 1} more"]


def svg(view: View) -> str:
    for box in view.boxes.values():
        box.row = 0
    _place(view.boxes)
    boxes = view.boxes
    plan_left = _MARGIN + _COLUMN * (1 + max((box.column for box in boxes.values()), default=0)) + _MARGIN
    width = max(plan_left + _BLOCK_WIDTH * len(view.block_sizes) + _MARGIN * bool(view.bars), 640)
    characters = int((width - 2 * _MARGIN) / _CHARACTER_WIDTH)
    notes = [(line, "note") for line in view.summary]
    notes += [(part, "error") for line in _shortened(view.error) for part in textwrap.wrap(line, characters)]
    heights = {node: _LINE * (len(_shortened(box.lines)) + 2) for node, box in boxes.items()}
    row_heights = [0] * (1 + max((box.row for box in boxes.values()), default=0))
    for node, box in boxes.items():
        row_heights[box.row] = max(row_heights[box.row], heights[node])
    tops = [_MARGIN + _LINE * (len(notes) + 3)]
    for height in row_heights:
        tops.append(tops[-1] + height + _GAP * bool(height))

    def left(box: Box) -> int:
        return _MARGIN + box.column * _COLUMN

    edges = []
    for node, box in boxes.items():
        incoming = [*((port, source.node) for port, source in node.sources()), *(("", each) for each in node.after)]
        incoming = [(port, each) for port, each in incoming if each in boxes and boxes[each].row < box.row]
        for index, (port, earlier) in enumerate(incoming):
            edges.append(
                {
                    "x": left(boxes[earlier]) + _BOX_WIDTH // 2,
                    "y": tops[boxes[earlier].row] + heights[earlier],
                    "turn": tops[box.row] - _GAP,
                    "to_x": left(box) + _BOX_WIDTH * (2 * index + 1) // (2 * len(incoming)),
                    "to_y": tops[box.row],
                    "port": _text(port if len(incoming) <= 6 else "", max(4, 16 // len(incoming))),
                    "is_control": not port,
                }
            )
    return render(
        "graph.svg.j2",
        Path(__file__).parent / "templates",
        width=width,
        height=tops[-1] - _GAP + _MARGIN,
        margin=_MARGIN,
        line=_LINE,
        box_width=_BOX_WIDTH,
        bar_width=_BLOCK_WIDTH - 8,
        plan_top=tops[0],
        title=_text(view.name or "graph", characters * 2 // 3),
        notes=[(_text(line, characters), style) for line, style in notes],
        edges=edges,
        boxes=[
            {
                "x": left(box),
                "y": tops[box.row],
                "height": heights[node],
                "style": box.style,
                "name": _text(node.name, _BOX_CHARACTERS - 3),
                "lines": [_text(line, _BOX_CHARACTERS) for line in _shortened(box.lines)],
            }
            for node, box in boxes.items()
        ],
        blocks=[(plan_left + index * _BLOCK_WIDTH, spell_bytes(size)) for index, size in enumerate(view.block_sizes)],
        bars=[
            {
                "x": plan_left + bar.block * _BLOCK_WIDTH,
                "y": tops[boxes[bar.first].row],
                "height": tops[boxes[bar.last].row] + heights[bar.last] - tops[boxes[bar.first].row],
                "label": _text(bar.label, _BAR_CHARACTERS),
                "size": spell_bytes(bar.nbytes),
            }
            for bar in view.bars
        ],
    )
