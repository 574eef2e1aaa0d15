"""Arithmetic on complex32, which NumPy lacks: two float16, the real part first."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.values import COMPLEX32, Array


def widened(values: Array) -> Array:
    if values.dtype != COMPLEX32:
        return values
    return np.ascontiguousarray(values).view(np.float16).astype(np.float32).view(np.complex64)


def as_dtype(values: Any, dtype: np.dtype[Any]) -> Array:
    """Converts as C++ does."""
    array = np.asarray(values)
    if dtype != COMPLEX32 or array.dtype == COMPLEX32:
        return array.astype(dtype, copy=False)
    return np.ascontiguousarray(array, np.complex64).view(np.float32).astype(np.float16).view(COMPLEX32)


def on_complex32(function: Callable[..., Array], result: np.dtype[Any]) -> Callable[..., Array]:
    return lambda *operands: as_dtype(function(*map(widened, operands)), result)
