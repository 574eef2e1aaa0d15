"""A tensor handed to an operator: what it is, and where its elements are."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.dtype import DType
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.status import CallError, Status


@dataclass(frozen=True)
class Operand:
    spec: TensorSpec
    address: int | None = None
    """Of the storage. None for a scalar or array from the host, whose elements are `spec.value`."""
    strides: tuple[int, ...] | None = None
    """In elements; None means row-major."""
    offset: int = 0
    is_dropped: bool = False
    """Of an output: nothing will ever read it."""

    @property
    def start(self) -> int:
        """The address of the first element."""
        return (self.address or 0) + self.spec.dtype.bytes_for(self.offset)

    @property
    def is_contiguous(self) -> bool:
        if self.strides is None or self.spec.size == 0:
            return True
        shape = self.spec.shape
        pairs = zip(shape, self.strides, row_major_strides(shape), strict=True)
        return all(extent == 1 or stride == wanted for extent, stride, wanted in pairs)

    def span(self) -> tuple[int, int]:
        """The first address that the elements occupy, and the one after the last."""
        if self.strides is None or self.is_contiguous:
            return self.start, self.start + self.spec.nbytes
        reaches = [(extent - 1) * stride for extent, stride in zip(self.spec.shape, self.strides, strict=True)]
        before, after = -sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches) + 1
        return self.start - self.spec.dtype.bytes_for(before), self.start + self.spec.dtype.bytes_for(after)

    def check_resident(self, memory: GlobalMemory, name: str) -> None:
        if self.address is None or self.spec.size == 0:
            return
        if self.address == 0:
            raise CallError(Status.PARAM_NULLPTR, f"'{name}' ({self.spec}) has a null device address.")
        allocation = memory.allocation_at(self.address)
        if allocation is None:
            raise CallError(
                Status.PARAM_INVALID,
                f"'{name}' is at {self.address:#x}, which is host memory or was freed. Use memory from aclrtMalloc.",
            )
        first, end = self.span()
        if first < allocation.address or end > allocation.padded_end:
            raise CallError(
                Status.PARAM_INVALID,
                f"'{name}' ({self.spec}) covers bytes {first - allocation.address:,} to {end - allocation.address:,} "
                f"of an allocation of {allocation.size:,}. Allocate more, or correct its shape, strides or dtype.",
            )

    def elements(self, memory: GlobalMemory) -> NDArray[Any]:
        """A view of the elements in device memory, each as opaque bytes."""
        width, remainder = divmod(self.spec.dtype.bits, 8)
        if self.strides is None or self.is_contiguous:
            flat = memory.view(self.start, self.spec.nbytes)
            return flat if remainder or self.spec.storage_shape else flat.view(f"V{width}").reshape(self.spec.shape)
        if remainder:
            raise CallError(Status.PARAM_INVALID, f"a tensor of {self.spec.dtype} must be contiguous.")
        first, end = self.span()
        strides = [stride * width for stride in self.strides]
        return np.ndarray(self.spec.shape, f"V{width}", memory.view(first, end - first), self.start - first, strides)

    def with_value(self, memory: GlobalMemory) -> "Operand":
        """With the elements copied into the spec, for host code that reads them."""
        if self.spec.value is not None:
            return self
        return replace(self, spec=replace(self.spec, value=self.elements(memory).tobytes()))


Operands = Sequence[Sequence[Operand]]
"""One list for each parameter of a definition. It is empty for an absent optional."""


def specs_of(operands: Operands) -> list[list[TensorSpec]]:
    return [[operand.spec for operand in members] for members in operands]


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def numpy_dtype(dtype: DType) -> np.dtype[Any]:
    import ml_dtypes

    try:
        return np.dtype(getattr(ml_dtypes, dtype.name, dtype.name))
    except TypeError:
        raise CallError(Status.PARAM_INVALID, f"values of {dtype} cannot be converted.") from None


def converted(spec: TensorSpec, dtype: DType) -> TensorSpec:
    """A value from the host, as a C++ cast to `dtype` leaves it."""
    if spec.dtype == dtype or spec.value is None:
        return spec
    with np.errstate(all="ignore"):
        values = np.frombuffer(spec.value, numpy_dtype(spec.dtype)).astype(numpy_dtype(dtype))
    return replace(spec, dtype=dtype, value=values.tobytes())


def device_spans(groups: Iterable[Iterable[Operand]]) -> list[tuple[int, int]]:
    return [operand.span() for members in groups for operand in members if operand.address is not None]
