"""All that varies between the cases of one run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from opsrepo.shapes.named import NamedShapes, Point, Shape

Data = Literal["ordinary", "wide", "special"]
Way = Literal["whole", "tiling only", "last core only"]


@dataclass(frozen=True)
class Choice:
    column: int
    shape: Point
    """A point of `named`. Without that, the main shape itself."""
    shapes: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)
    """Of the tensors that differ, by name."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    data: Data = "ordinary"
    reason: str = field(default="", compare=False)
    speculative: bool = field(default=False, compare=False)
    """Whether a reference is free to reject it."""
    named: NamedShapes | None = None
    way: Way = "whole"
    tiler_variant: int = 0
    invented: str = field(default="", compare=False)
    """What in it the operator never offered to take. A failure is then listed apart."""

    @property
    def is_plain(self) -> bool:
        return self.named is None or self.named.is_plain

    @cached_property
    def main_shape(self) -> Shape:
        """Of the inputs that hold the data, or of the output if there are none."""
        return self.named.main_shape(self.shape) if self.named else self.shape

    @cached_property
    def size(self) -> int:
        return self.named.size(self.shape) if self.named else math.prod(self.shape)

    def at(self, point: Point, **changes: Any) -> "Choice | None":
        """With the nearest extents that are allowed. None if the point has a length that is not."""
        fitted = self.named.fit(point) if self.named else point
        return None if fitted is None else replace(self, shape=fitted, **changes)

    def with_extent(self, axis: int, extent: int) -> "Choice":
        """Itself, if nothing near that is allowed."""
        return self.at((*self.shape[:axis], extent, *self.shape[axis + 1 :])) or self

    def grown(self, axis: int, size: int) -> "Choice":
        """With the least extent on this axis that gives a tensor `size` elements, if any does."""
        low, high = 0, size
        while high - low > 1:
            middle = (low + high) // 2
            tried = self.at((*self.shape[:axis], middle, *self.shape[axis + 1 :]))
            low, high = (middle, high) if tried and tried.size < size else (low, middle)
        return self.with_extent(axis, high)
