"""The arguments of an instruction, as its planner sees them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK = 32
"""Bytes in a data block, the unit of alignment and of strides."""
REPEAT = 256
"""Bytes that one repeat of a vector instruction covers."""
CACHE_LINE = 64
"""Bytes in a line of the scalar unit's cache."""

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
INT4 = np.dtype(ml_dtypes.int4)
"""Packed two to a byte in memory, although NumPy gives each a byte."""
HIFLOAT8 = np.dtype([("hifloat8", np.uint8)])
"""NumPy has no such type, nor the next three. `dtype_name` gives their names."""
COMPLEX32 = np.dtype([("complex32", np.uint32)])
FLOAT4_E1M2 = np.dtype([("float4_e1m2", np.uint8)])
INT4_PAIR = np.dtype([("int4x2", np.uint8)])
FLOAT4_E2M1 = np.dtype(ml_dtypes.float4_e2m1fn)
NIBBLES = (INT4, FLOAT4_E2M1, FLOAT4_E1M2)
"""The types of which two share a byte."""


@functools.cache
def dtype_name(dtype: np.dtype[Any]) -> str:
    """NumPy works a dtype's name out anew each time, slowly."""
    return dtype.names[0] if dtype.names else dtype.name


def round_up(value: int, unit: int = BLOCK) -> int:
    return -(-value // unit) * unit


class Site(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class LocalTensor(NamedTuple):
    """A LocalTensor, or a raw `__ubuf__` pointer, which has no buffer and reaches to the end of UB."""

    name: str
    """The parameter that it was passed as."""
    dtype: np.dtype[Any]
    offset: int
    nbytes: int
    position: str = "VECCALC"
    buffer: int = 0
    """The id of the buffer that InitBuffer made; 0 if there is none."""
    buffer_start: int = 0
    buffer_end: int = 0
    raw: bool = False

    @property
    def size(self) -> int:
        return self.nbytes // self.dtype.itemsize

    def view(self, dtype: Any) -> "LocalTensor":
        return self._replace(dtype=np.dtype(dtype))

    def skip(self, nbytes: int) -> "LocalTensor":
        return self._replace(offset=self.offset + nbytes, nbytes=max(self.nbytes - nbytes, 0))


class GlobalTensor(NamedTuple):
    """A GlobalTensor or a `__gm__` pointer. Its address is known only at run time: `core.addresses[slot] + offset`."""

    name: str
    dtype: np.dtype[Any]
    slot: int
    offset: int = 0
    bypasses_l2: int = 0
    """A CacheRwMode: 1 for reads, 2 for writes."""

    def view(self, dtype: Any) -> "GlobalTensor":
        return self._replace(dtype=np.dtype(dtype))

    def skip(self, nbytes: int) -> "GlobalTensor":
        return self._replace(offset=self.offset + nbytes)


Tensor = LocalTensor | GlobalTensor


class KernelMemory(Protocol):
    """The memory of the kernel's own code, for an argument that is too long for a record."""

    def read(self, address: int, nbytes: int) -> bytes: ...

    def text(self, pointer: int) -> str: ...

    def site(self, file: int, line: int) -> Site: ...

    def dtype(self, word: int) -> np.dtype[Any]: ...


@dataclass(frozen=True)
class Variable:
    """A C++ variable that was passed by reference."""

    dtype: np.dtype[Any]
    slot: int
    addresses: memoryview
    write: Callable[[int, bytes], None]

    def assign(self, value: Any) -> None:
        self.write(self.addresses[self.slot], np.array(value).astype(self.dtype).tobytes()[: self.dtype.itemsize])
