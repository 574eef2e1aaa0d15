"""The tensors of a first phase. Most have no address yet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from opsrepo.model.dtype import DType
from opsrepo.model.formats import FORMAT_CODES, PLAIN_FORMATS
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.operand import Operand, row_major_strides

Shape = tuple[int, ...]


@dataclass(eq=False)
class Storage:
    """What a tensor and its views share: the caller's memory, values on the host, or else part of the workspace."""

    id: int
    address: int | None = None
    offset: int = 0
    """In bytes, from `address` or from the start of `target`."""
    data: bytes | None = None
    target: "Storage | None" = None
    """The caller's storage that takes its place, so that no copy is needed."""

    @property
    def in_workspace(self) -> bool:
        return self.address is None and self.data is None and self.target is None


@dataclass(frozen=True)
class Tensor:
    storage: Storage
    dtype: DType
    shape: Shape
    strides: Shape
    offset: int
    format: str
    storage_shape: Shape
    handle: int = 0
    """The aclTensor that it is, or is a view of. 0 for one that the built-in layer has just made."""
    is_view: bool = field(default=False, compare=False)
    """Whether it differs from the aclTensor at `handle`."""
    shows_strides: bool = field(default=False, compare=False)
    """On ascend950, for one that CreateView made with strides: tiling is told of them."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def spec(self) -> TensorSpec:
        if self.shows_strides:
            room = math.prod(self.storage_shape) - self.offset
            return TensorSpec(self.dtype, self.shape, self.format, strides=self.strides, room=room)
        # A plain storage shape of another size only describes the allocation that the view looks into.
        telling = self.format not in PLAIN_FORMATS or math.prod(self.storage_shape) == self.size
        storage_shape = self.storage_shape if telling and self.storage_shape != self.shape else None
        spec = TensorSpec(self.dtype, self.shape, self.format, storage_shape)
        if self.storage.data is None:
            return spec
        start = self.dtype.bytes_for(self.offset)
        return replace(spec, value=self.storage.data[start : start + spec.nbytes])

    @property
    def is_contiguous(self) -> bool:
        return self.format not in PLAIN_FORMATS or self.at(0).is_contiguous

    @property
    def end(self) -> int:
        """How many bytes of the storage it needs."""
        return self.at(0).span()[1] if self.size else 0

    @property
    def fits_storage(self) -> bool:
        first, end = self.at(0).span()
        return self.size == 0 or (first >= 0 and end <= self.dtype.bytes_for(math.prod(self.storage_shape)))

    def at(self, address: int) -> Operand:
        return Operand(self.spec, address, self.strides if self.format in PLAIN_FORMATS else None, self.offset)

    def reshaped(self, shape: Sequence[int]) -> "Tensor":
        """A row-major view that starts at the same element."""
        dims = tuple(shape)
        return replace(
            self, shape=dims, strides=row_major_strides(dims), storage_shape=dims, is_view=True, shows_strides=False
        )

    def encode(self) -> dict[str, Any]:
        if self.handle and not self.is_view:
            return {"handle": self.handle}
        return {
            "handle": self.handle,
            "storage": self.storage.id,
            "dtype": self.dtype.code,
            "format": FORMAT_CODES[self.format],
            "shape": self.shape,
            "strides": self.strides,
            "offset": self.offset,
            "storage_shape": self.storage_shape,
        }

    def __str__(self) -> str:
        return str(self.spec)


Group = Tensor | list[Tensor] | None
"""One input or output of a launch: a tensor, a tensor list, or an absent optional."""


def members(group: Group) -> list[Tensor]:
    return [] if group is None else group if isinstance(group, list) else [group]


def flattened(groups: Sequence[Group]) -> list[Tensor]:
    return [tensor for group in groups for tensor in members(group)]
