"""Multiplies matrices as the cube unit does. Every API that needs a product comes here.

Integer results are exact. Floats are summed in float32 in the order that the host's BLAS chooses, since the chip's
order is not documented. Two hosts can so differ by the rounding of a sum of K terms, and by nothing else.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from opsrepo.device.isa.vector.tiny_floats import decode
from opsrepo.device.values import HIFLOAT8, INT4, Array
from opsrepo.model.soc import Soc

_EXACT_IN_FLOAT32 = 2**24 // 128**2
"""No partial sum of so many products of signed bytes is rounded, in whatever order they are added."""


class Hf32(NamedTuple):
    """How float32 inputs are rounded in HF32 mode."""

    fraction_bits: int
    ties_to_even: bool = True
    """Or else towards zero."""

    @classmethod
    def on(cls, soc: Soc, ties_to_even: bool = True) -> "Hf32":
        return cls(10 if soc.isa == "ascend950" else 11, ties_to_even)

    def round(self, values: Array) -> Array:
        dropped, bits = 23 - self.fraction_bits, np.ascontiguousarray(values).view(np.uint32)
        tie = bits >> dropped & 1 if self.ties_to_even else 0
        rounded = (bits + ((1 << dropped - 1) - 1) + tie) >> dropped << dropped
        return np.where(np.isnan(values), values, rounded.view(np.float32))


def accumulator_of(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """What L0C holds for inputs of this dtype."""
    return np.dtype(np.int32 if dtype.kind in "iu" or dtype == INT4 else np.float32)


def widen(values: Array) -> Array:
    """As float32, which holds every input exactly. A caller that uses a matrix many times may do this once."""
    if values.dtype == np.float16:
        return _halves().take(values.view(np.uint16), mode="wrap")
    if values.dtype == HIFLOAT8:
        return decode(values)
    return values.astype(np.float32, copy=False)


@functools.cache
def _halves() -> Array:
    """Looking them up is quicker than NumPy's conversion."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def product(left: Array, right: Array, hf32: Hf32 | None = None) -> Array:
    """`left @ right` in the accumulator's dtype, for matrices or stacks of them. int4 comes one to a byte."""
    if accumulator_of(left.dtype) == np.int32:
        is_short = left.shape[-1] <= _EXACT_IN_FLOAT32 and np.uint8 not in (left.dtype, right.dtype)
        exact = np.float32 if is_short else np.float64
        sums: Array = left.astype(exact) @ right.astype(exact)
        return sums.astype(np.int32) if is_short else _saturated(sums)
    if hf32 and left.dtype == np.float32:
        left, right = hf32.round(left), hf32.round(right)
    result: Array = widen(left) @ widen(right)
    return result


def accumulate(earlier: Array, later: Array, out: Array | None = None) -> Array:
    """Adds a product to L0C's contents, or to a bias. Integers saturate."""
    if later.dtype.kind == "f":
        total: Array = np.add(earlier, later, out=out)
        return total
    total = _saturated(earlier.astype(np.int64) + later)
    if out is not None:
        out[...] = total
    return total


def product_marks(left: Array, right: Array) -> Array:
    """The flow of never-written data through `product`: a result depends on one row and one column."""
    marks: Array = np.maximum(left.max(-1, keepdims=True, initial=0), right.max(-2, keepdims=True, initial=0))
    return marks


def _saturated(sums: Array) -> Array:
    narrow: Array = np.clip(sums, -(2**31), 2**31 - 1).astype(np.int32)
    return narrow
