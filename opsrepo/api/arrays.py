"""What callers pass for a tensor: an array, a DLPack tensor, or only a shape and a dtype."""

import ctypes
import functools
import operator
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsrepo.api.forks import delaying_forks
from opsrepo.model.dtype import DTYPE_BY_NAME, DType, dtype_named
from opsrepo.model.errors import UsageError

Array = NDArray[Any]

_DLPACK_CPU = 1
_DLPACK_UINT, _DLPACK_BFLOAT = 1, 4
_DLPACK_TYPE_CODE_OFFSET = 20
"""In a DLTensor: after the data pointer, the device and the rank."""
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True, init=False)
class Spec:
    """A tensor without its elements. With no dtype, it has whichever the operator pairs with the other arguments."""

    shape: tuple[int, ...]
    dtype: DType | None

    def __init__(self, shape: int | Iterable[int], dtype: Any = None) -> None:
        try:
            extents = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
        except TypeError:
            extents = (-1,)
        if not all(0 <= extent < 2**63 for extent in extents):
            raise UsageError(f"{shape!r} is no shape: extents are whole numbers from 0 to 2^63 - 1.")
        object.__setattr__(self, "shape", extents)
        object.__setattr__(self, "dtype", None if dtype is None else dtype_of(dtype))


@dataclass(frozen=True)
class Nz:
    """Asks for the format FRACTAL_NZ. The array, or the Spec or shape, is that of the row-major matrices."""

    matrices: Any


def dtype_of(spelling: Any) -> DType:
    if isinstance(spelling, DType):
        return spelling
    return dtype_named(spelling if isinstance(spelling, str) else np.dtype(spelling).name)


@functools.cache
def numpy_type(dtype: DType) -> np.dtype[Any] | None:
    """None for a dtype that NumPy cannot hold element for element, such as packed int4."""
    with delaying_forks():
        import ml_dtypes

    try:
        found = np.dtype(getattr(ml_dtypes, dtype.name, dtype.name))
    except TypeError:
        return None
    return found if found.itemsize * 8 == dtype.bits else None


def array_type(dtype: DType) -> np.dtype[Any]:
    if (found := numpy_type(dtype)) is None:
        raise UsageError(f"NumPy has no array of {dtype} as the device lays it out, so Python cannot pass one.")
    return found


def is_complex(dtype: np.dtype[Any]) -> bool:
    """The complex32 of ml_dtypes is not of NumPy's complex kind."""
    return dtype.name.startswith("complex")


def is_tensor(value: object) -> bool:
    return isinstance(value, np.ndarray | np.generic) or hasattr(value, "__dlpack__")


def is_torch_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def as_array(value: Any, name: str) -> Array:
    """Shares the caller's memory."""
    if is_torch_tensor(value):
        from opsrepo.api.pytorch.tensors import as_numpy

        return as_numpy(value, name)
    array = np.asarray(value) if isinstance(value, np.ndarray | np.generic) else _from_dlpack(value, name)
    if (dtype := known_dtype(array.dtype)) is None:
        raise UsageError(f"'{name}' is an array of {array.dtype}, which no operator takes.")
    array_type(dtype)
    return array


@functools.lru_cache(64)
def known_dtype(dtype: np.dtype[Any]) -> DType | None:
    """NumPy works a dtype's name out anew each time, slowly."""
    return DTYPE_BY_NAME.get(dtype.name)


def _from_dlpack(tensor: Any, name: str) -> Array:
    with delaying_forks():
        import ml_dtypes

    if tensor.__dlpack_device__()[0] != _DLPACK_CPU:
        raise UsageError(f"'{name}' is not in the CPU's memory. Copy it there first.")
    try:
        try:
            return np.from_dlpack(tensor)
        except (RuntimeError, BufferError):
            return np.asarray(np.from_dlpack(_Bfloat16Bits(tensor)).view(ml_dtypes.bfloat16))
    except (RuntimeError, BufferError, TypeError) as error:
        raise UsageError(f"'{name}' cannot be read through DLPack: {error}") from None


class _Bfloat16Bits:
    """NumPy refuses DLPack's bfloat16, so it is offered the same bytes as uint16."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __dlpack__(self, **ignored: Any) -> Any:
        capsule = self._tensor.__dlpack__()
        code = ctypes.c_uint8.from_address(_capsule_pointer(capsule, b"dltensor") + _DLPACK_TYPE_CODE_OFFSET)
        if code.value != _DLPACK_BFLOAT:
            raise BufferError("NumPy does not know its dtype.")
        code.value = _DLPACK_UINT
        return capsule

    def __dlpack_device__(self) -> Any:
        return self._tensor.__dlpack_device__()


def members_of(entry: Any) -> list[Any]:
    """Of an argument that is a list, a single value or None."""
    return list(entry) if isinstance(entry, list | tuple) else [] if entry is None else [entry]


def reach_of(shape: Sequence[int], strides: Sequence[int]) -> int:
    """How many elements lie from a view's first to its last."""
    return 1 + sum((extent - 1) * step for extent, step in zip(shape, strides, strict=True)) if all(shape) else 0
