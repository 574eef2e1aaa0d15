"""What L0C holds between Iterate and GetTensorC, and where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.isa.cube.product import accumulate
from opsrepo.device.isa.matmul.matrices import Block
from opsrepo.device.isa.matmul.tiles import Tile
from opsrepo.device.plan import Access
from opsrepo.device.values import Array

WHOLE = (slice(None), slice(None))


class _Source(NamedTuple):
    access: Access
    block: Block
    along: Literal["rows", "columns"]


@dataclass
class Sums:
    tile: Tile
    values: Array | None = None
    sources: list[_Source] = field(default_factory=list)

    def add(self, values: Array) -> None:
        self.values = values if self.values is None else accumulate(self.values, values)

    def read(self, call: Call, block: Block, along: Literal["rows", "columns"]) -> Callable[[], Array]:
        """Declares a read that the sums depend on. Returns what loads it."""
        access = call.read(block.tensor, block.layout)
        self.sources.append(_Source(access, block, along))
        return lambda: block.values(access.load())

    def write(self, call: Call, block: Block, onto: Access | None = None, part: tuple[slice, slice] = WHOLE) -> Access:
        """Never-written data spreads from a row of A to that row, and from a column of B to that column."""
        sources, height, width = self.sources.copy(), len(self.tile.rows), len(self.tile.columns)

        def flow(*marks: Array) -> Array:
            lines = {"rows": np.zeros(height, np.uint8), "columns": np.zeros(width, np.uint8)}
            for source, its_marks in zip(sources, marks, strict=False):
                if its_marks.any():
                    own = source.block.marks(its_marks).max(axis=int(source.along == "rows"))
                    line = lines[source.along][: len(own)]
                    np.maximum(line, own[: len(line)], out=line)
            spread = block.stored_marks(np.maximum(lines["rows"][:, None], lines["columns"])[part])
            return spread if onto is None else np.maximum(spread, marks[-1])

        reads = [source.access for source in sources]
        call.plan.register_accesses += reads
        return call.write(block.tensor, block.layout, sources=[*reads, *filter(None, [onto])], flow=flow)
