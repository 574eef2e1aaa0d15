"""A tensor as an operator's host code sees it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from opsrepo.model.dtype import DType

MAX_RANK = 25
UNKNOWN_RANK = (-2,)


@dataclass(frozen=True)
class TensorSpec:
    dtype: DType
    shape: tuple[int, ...]
    format: str = "ND"
    storage_shape: tuple[int, ...] | None = None
    """The layout in memory, where a blocked format makes it differ from `shape`."""
    value: bytes | None = None
    """The elements, for an input whose value tiling or inference may read."""
    strides: tuple[int, ...] | None = None
    """Of a view whose tiling is told of them. The kernel is then given its elements where they lie."""
    room: int | None = None
    """For such a view, the elements from its first to the end of its storage. Tiling gets that as the storage shape."""

    @property
    def size(self) -> int:
        return math.prod(self.shape if self.storage_shape is None else self.storage_shape)

    @property
    def nbytes(self) -> int:
        return self.dtype.bytes_for(self.size)

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]"


Specs = Sequence[Sequence[TensorSpec]]
"""One list for each parameter of a definition. It is empty for an absent optional."""


def shape_fits(stated: Sequence[int], actual: Sequence[int]) -> bool:
    if UNKNOWN_RANK in (tuple(stated), tuple(actual)):
        return True
    return len(stated) == len(actual) and all(a == b or min(a, b) < 0 for a, b in zip(stated, actual, strict=True))
