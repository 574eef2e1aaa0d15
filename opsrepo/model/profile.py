"""What one launch did. Counts are exact; cycles are estimates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

COPY_PIPES = ("MTE2", "MTE3", "MTE1", "FIX")
COMPUTING_PIPES = ("V", "M")


class Span(NamedTuple):
    """One instruction's stay in its pipe."""

    pipe: str
    start: int
    cycles: int
    cost: int
    """Its index in `Profile.costs`."""

    @property
    def end(self) -> int:
        return self.start + self.cycles


class UbBuffer(NamedTuple):
    start: int
    end: int
    position: str
    file: str
    line: int


class Advice(NamedTuple):
    kind: str
    file: str
    line: int
    message: str
    cycles_saved: int
    """An estimate, if this alone is changed."""


@dataclass
class LineCost:
    """One instruction on one source line, summed over all cores."""

    file: str
    line: int
    instruction: str
    pipe: str
    calls: int = 0
    cycles: int = 0
    bytes_in: int = 0
    """Read from global memory."""
    bytes_out: int = 0


@dataclass
class BlockProfile:
    """Times count from the block's own start."""

    block: int
    core: int = 0
    start: int = 0
    """From the start of the launch."""
    cycles: int = 0
    instructions: int = 0
    bytes_in: int = 0
    bytes_out: int = 0
    busy: dict[str, int] = field(default_factory=dict)
    """Cycles by pipe."""
    buffers: list[UbBuffer] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    truncated: bool = False
    """Whether `spans` stops early. The sums never do."""
    is_cube: bool = False
    reached: dict[str, int] = field(default_factory=dict)
    """For each memory of the cube unit, how far into it instructions went."""

    @property
    def overlap(self) -> float:
        """The share of the computing pipe's time, within `spans`, during which a copy is running too."""
        edges = sorted(
            edge
            for span in self.spans
            if span.pipe in COMPUTING_PIPES or span.pipe in COPY_PIPES
            for edge in ((span.start, span.pipe in COMPUTING_PIPES, 1), (span.end, span.pipe in COMPUTING_PIPES, -1))
        )
        running, previous, computing, both = {True: 0, False: 0}, 0, 0, 0
        for time, computes, change in edges:
            computing += time - previous if running[True] else 0
            both += time - previous if running[True] and running[False] else 0
            running[computes] += change
            previous = time
        return both / computing if computing else 0.0


@dataclass
class Profile:
    soc: str
    mhz: int
    ub_bytes: int
    blocks: list[BlockProfile] = field(default_factory=list)
    costs: list[LineCost] = field(default_factory=list)
    title: str = ""
    cube_memory_bytes: dict[str, int] = field(default_factory=dict)
    first_cube_core: int | None = None
    """Cube cores are numbered after the others."""
    bounds: dict[str, int] = field(default_factory=dict)
    """The cycles that each of the chip's resources needs for this work, if it is used in full."""
    advice: list[Advice] = field(default_factory=list)
    median_error: float | None = None
    """Of the model, against published measurements of this SoC."""
    kernel: str = ""

    @property
    def bound(self) -> tuple[str, int]:
        return max(self.bounds.items(), key=lambda each: each[1], default=("", 0))

    def core_name(self, core: int) -> str:
        first = self.first_cube_core
        return f"core {core}" if first is None or core < first else f"cube core {core - first}"

    @property
    def ub_buffers(self) -> list[UbBuffer]:
        """Those of the slowest block that has a UB."""
        return max(self.blocks, key=lambda block: (not block.is_cube, block.cycles)).buffers

    @property
    def cycles(self) -> int:
        return max((block.start + block.cycles for block in self.blocks), default=0)

    @property
    def slowest(self) -> BlockProfile:
        return max(self.blocks, key=lambda block: block.cycles)

    @property
    def balance(self) -> float:
        """The mean of the used cores' times over the longest; 1 is even."""
        ends = {block.core: block.start + block.cycles for block in sorted(self.blocks, key=lambda block: block.start)}
        first = min((block.start for block in self.blocks), default=0)
        return (sum(ends.values()) / len(ends) - first) / (self.cycles - first) if self.cycles > first else 1.0

    @property
    def estimated_microseconds(self) -> float:
        return self.microseconds(self.cycles)

    def microseconds(self, cycles: float) -> float:
        return cycles / self.mhz

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "blocks": list(map(vars, self.blocks)), "costs": list(map(vars, self.costs))}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Profile":
        def block(fields: Mapping[str, Any]) -> BlockProfile:
            spans, buffers = [Span(*s) for s in fields["spans"]], [UbBuffer(*b) for b in fields["buffers"]]
            return BlockProfile(**{**fields, "spans": spans, "buffers": buffers})

        lists = {
            "blocks": list(map(block, data["blocks"])),
            "costs": [LineCost(**each) for each in data["costs"]],
            "advice": [Advice(*each) for each in data.get("advice", ())],
        }
        return cls(**{**data, **lists})
