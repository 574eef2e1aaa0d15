"""Unary, binary and scalar arithmetic. Integers wrap; floats are rounded to nearest, and never saturate."""

import numpy as np

from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.isa.vector.elementwise import (
    BINARY_STRIDES,
    DST,
    SRC0_SRC1,
    UNARY_STRIDES,
    binary,
    in_double,
    lanewise,
    unary,
    with_scalar,
)
from opsrepo.device.isa.vector.lanes import vector_forms
from opsrepo.device.pipes import Pipe
from opsrepo.device.values import Array

_FLOATS = "float16 float32"
_NUMBERS = f"{_FLOATS} int16 int32"
_NUMBERS_950 = f"{_NUMBERS} bfloat16 int64 uint64"

FLOATS = DTypes(_FLOATS)
_SUMS = DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} int8 uint8 uint16 uint32")
_SCALAR_SUMS = DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} int8 uint8")


def _divide(dividend: Array, divisor: Array) -> Array:
    if dividend.dtype.kind not in "iu":
        return dividend / divisor
    quotient: Array = (dividend - np.fmod(dividend, divisor)) // divisor
    return quotient


def _maximum(left: Array, right: Array) -> Array:
    """The chip takes -0 for less than 0, where NumPy gives either."""
    return _settle_zeros(np.maximum(left, right), left, right, negative=False)


def _minimum(left: Array, right: Array) -> Array:
    return _settle_zeros(np.minimum(left, right), left, right, negative=True)


def _settle_zeros(result: Array, left: Array, right: Array, negative: bool) -> Array:
    if result.dtype.kind in "iub" or result.all():
        return result
    return np.where(left == right, np.where(np.signbit(left) == negative, left, right), result)


binary("Add", np.add, _SUMS)
binary("Sub", np.subtract, _SUMS)
binary("Mul", np.multiply, DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} uint16 uint32"))
binary("Div", _divide, DTypes(_FLOATS, ascend950=f"{_NUMBERS} uint16 uint32 int64 uint64"))
binary("Max", _maximum, _SUMS)
binary("Min", _minimum, _SUMS)

with_scalar("Adds", np.add, _SCALAR_SUMS)
with_scalar("Muls", np.multiply, DTypes(_NUMBERS, ascend950=_NUMBERS_950))
with_scalar("Maxs", _maximum, _SCALAR_SUMS)
with_scalar("Mins", _minimum, _SCALAR_SUMS)
with_scalar("LeakyRelu", lambda x, slope: np.where(np.signbit(x), x * slope, x), FLOATS)

unary("Abs", np.abs, DTypes(_FLOATS, ascend950=f"{_NUMBERS} int8 int64", ascend310b=f"{_FLOATS} int16"))
unary("Relu", lambda x: np.abs(np.maximum(x, 0)), DTypes(f"{_FLOATS} int32", ascend950=f"{_FLOATS} int32 int64"))
unary("Exp", in_double(np.exp), FLOATS)
unary("Ln", in_double(np.log), FLOATS)
unary("Sqrt", np.sqrt, FLOATS)
unary("Rsqrt", in_double(lambda x: 1 / np.sqrt(x)), FLOATS)
unary("Reciprocal", np.reciprocal, FLOATS)


def multiply_add(left: Array, right: Array, addend: Array) -> Array:
    """Despite the names, the product is rounded to the result's type first: the worked examples agree only so."""
    total: Array = np.multiply(left, right, dtype=addend.dtype) + addend
    return total


_WIDENING = DTypes("float16:float16 float32:float32 float32:float16", of="T:U")

instruction(*vector_forms("FusedMulAdd", f"{DST}, {SRC0_SRC1}", BINARY_STRIDES), pipe=Pipe.V, dtypes=FLOATS)(
    lanewise(multiply_add, "src0", "dst", "src1")
)
instruction(
    *vector_forms("MulAddDst", f"{DST}, {SRC0_SRC1.replace('<T>', '<U>')}", BINARY_STRIDES, "typename T, typename U"),
    pipe=Pipe.V,
    dtypes=_WIDENING,
)(lanewise(multiply_add, "src0", "src1", "dst"))
instruction(
    *vector_forms(
        "Axpy",
        f"{DST}, const LocalTensor<U>& src, [[live]] const U& scalarValue",
        UNARY_STRIDES,
        "typename T, typename U",
    ),
    pipe=Pipe.V,
    dtypes=_WIDENING,
)(lanewise(lambda x, y, a: multiply_add(a, x, y), "src", "dst", scalar="scalarValue"))
