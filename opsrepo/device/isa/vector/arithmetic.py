"""Unary, binary and scalar arithmetic. Integers wrap; floats are rounded to nearest."""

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
_COMPLEX = "complex32 complex64"

FLOATS = DTypes(_FLOATS)
_EXTREMES = DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} int8 uint8 uint16 uint32")
_SUMS = DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} int8 uint8 uint16 uint32 {_COMPLEX}")
_SCALAR_EXTREMES = DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} int8 uint8")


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
binary("Mul", np.multiply, DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} uint16 uint32 {_COMPLEX}"))
binary("Div", _divide, DTypes(_FLOATS, ascend950=f"{_NUMBERS} uint16 uint32 int64 uint64 {_COMPLEX}"))
binary("Max", _maximum, _EXTREMES)
binary("Min", _minimum, _EXTREMES)

with_scalar("Adds", np.add, DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} int8 uint8 {_COMPLEX}"))
with_scalar("Muls", np.multiply, DTypes(_NUMBERS, ascend950=f"{_NUMBERS_950} {_COMPLEX}"))
with_scalar("Maxs", _maximum, _SCALAR_EXTREMES)
with_scalar("Mins", _minimum, _SCALAR_EXTREMES)
with_scalar("LeakyRelu", lambda x, slope: np.where(np.signbit(x), x * slope, x), FLOATS)

unary("Abs", np.abs, DTypes(_FLOATS, ascend950=f"{_NUMBERS} int8 int64", ascend310b=f"{_FLOATS} int16"))
unary("Relu", lambda x: np.abs(np.maximum(x, 0)), DTypes(f"{_FLOATS} int32", ascend950=f"{_FLOATS} int32 int64"))
unary("Exp", in_double(np.exp), FLOATS)
unary("Ln", in_double(np.log), FLOATS)
unary("Sqrt", np.sqrt, FLOATS)
unary("Rsqrt", in_double(lambda x: 1 / np.sqrt(x)), FLOATS)
unary("Reciprocal", lambda x: _divide(np.ones((), x.dtype), x), DTypes(_FLOATS, ascend950=f"{_FLOATS} int64 uint64"))


def multiply_add(left: Array, right: Array, addend: Array) -> Array:
    """Despite the names, the product is rounded to the result's type first: the worked examples agree only so."""
    total: Array = np.multiply(left, right, dtype=addend.dtype) + addend
    return total


def fused_multiply_add(left: Array, right: Array, addend: Array) -> Array:
    """ascend950 rounds once."""
    wide = addend.dtype if addend.dtype.kind in "iu" else np.float64
    total: Array = (left.astype(wide) * right.astype(wide) + addend.astype(wide)).astype(addend.dtype)
    return total


_WIDENING = "float16:float16 float32:float32 float32:float16"
_WIDENING_950 = f"{_WIDENING} int64:int64 uint64:uint64"

instruction(
    *vector_forms("FusedMulAdd", f"{DST}, {SRC0_SRC1}", BINARY_STRIDES),
    pipe=Pipe.V,
    dtypes=DTypes(_FLOATS, ascend950=f"{_FLOATS} bfloat16 int64 uint64"),
)(lanewise(multiply_add, "src0", "dst", "src1", on_950=fused_multiply_add))
instruction(
    *vector_forms("MulAddDst", f"{DST}, {SRC0_SRC1.replace('<T>', '<U>')}", BINARY_STRIDES, "typename T, typename U"),
    pipe=Pipe.V,
    dtypes=DTypes(_WIDENING, of="T:U", ascend950=_WIDENING_950),
)(lanewise(multiply_add, "src0", "src1", "dst", on_950=fused_multiply_add))
instruction(
    *vector_forms(
        "Axpy",
        f"{DST}, const LocalTensor<U>& src, [[live]] const U& scalarValue",
        UNARY_STRIDES,
        "typename T, typename U",
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_WIDENING, of="T:U", ascend950=f"{_WIDENING_950} bfloat16:bfloat16"),
)(
    lanewise(
        lambda x, y, a: multiply_add(a, x, y),
        "src",
        "dst",
        scalar="scalarValue",
        on_950=lambda x, y, a: fused_multiply_add(a, x, y),
    )
)
