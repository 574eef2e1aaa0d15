"""The functions that work lane by lane."""

import numpy as np

from opsrepo.device.declarations import DTypes, declared
from opsrepo.device.isa.c_api.spelling import TU, T, counted, strides
from opsrepo.device.isa.internal import intrinsics
from opsrepo.device.isa.operands import COPYABLE
from opsrepo.device.isa.vector import fused
from opsrepo.device.isa.vector.elementwise import lanewise
from opsrepo.device.values import Array

UNARY, BINARY = strides("dst src", "uint16_t"), strides("dst src0 src1", "uint8_t")

_ONE = "__ubuf__ T* dst, __ubuf__ T* src"
_TWO = "__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1"
_CONVERTED = "__ubuf__ T* dst, __ubuf__ U* src0, __ubuf__ U* src1"
_VALUE = "[[live]] std::common_type_t<T> value"
_SHORTS = DTypes("int16 uint16")


def _spell(operands: str, repeats: str, *, template: str = T, dtypes: DTypes | None = None, **names: str) -> None:
    for name, original in names.items():
        meant = declared(original)
        head = f"{template} asc_{name}({operands}"
        # The toolkit's asc_rsqrt_sync has no barrier, nor has its narrowing asc_sub_relu_sync.
        counted(head, repeats, spells=original, dtypes=dtypes or meant.dtypes, waits=name != "rsqrt")(meant.planner)


_spell(_TWO, BINARY, add="Add", sub="Sub", mul="Mul", div="Div", max="Max", min="Min")
_spell(_TWO, BINARY, add_relu="AddRelu", sub_relu="SubRelu", mul_add="FusedMulAdd", mul_add_relu="MulAddRelu")
_spell(_TWO, BINARY, template=T, dtypes=_SHORTS, **{"and": "And", "or": "Or"})
_spell(_ONE, UNARY, abs="Abs", exp="Exp", log="Ln", sqrt="Sqrt", rsqrt="Rsqrt", rcp="Reciprocal", relu="Relu")
_spell(_ONE, UNARY, template=T, dtypes=_SHORTS, **{"not": "Not"})
_spell(f"{_ONE}, {_VALUE}", UNARY, add_scalar="Adds", mul_scalar="Muls", max_scalar="Maxs", min_scalar="Mins")
_spell(f"{_ONE}, {_VALUE}", UNARY, leakyrelu="LeakyRelu")
_spell(f"{_ONE}, uint32_t value", UNARY, shiftleft="ShiftLeft", shiftright="ShiftRight")
_spell(_CONVERTED, BINARY, template=TU, fma="MulAddDst")
_spell("__ubuf__ T* dst, __ubuf__ U* src, [[live]] std::common_type_t<U> value", UNARY, template=TU, axpy="Axpy")

counted(
    f"{T} asc_shiftright_round({_ONE}, uint32_t value",
    UNARY,
    spells="ShiftRight",
    dtypes=DTypes("int16 int32"),
    roundEn=True,
)(declared("ShiftRight").planner)
counted(f"{T} asc_duplicate(__ubuf__ T* dst, {_VALUE}", strides("dst", "uint16_t"), dtypes=DTypes(COPYABLE))(
    intrinsics.duplicate
)


def _add_negated(values: Array, scalar: Array) -> Array:
    """The toolkit negates the scalar as a float, which rounds an int32 above 2**24."""
    total: Array = values + np.asarray(0 - scalar.astype(np.float32)).astype(values.dtype)
    return total


counted(f"{T} asc_sub_scalar({_ONE}, {_VALUE}", UNARY, spells="Adds", dtypes=declared("Adds").dtypes)(
    lanewise(_add_negated, "src", scalar="scalarValue")
)

# `narrows` tells these from the overloads of one dtype, whose parameters have the same names.
for _name, _original in (("add_relu", "AddReluCast"), ("sub_relu", "SubReluCast")):
    counted(
        f"{TU} asc_{_name}({_CONVERTED}, [[derived]] bool narrows = true",
        BINARY,
        spells=_original,
        dtypes=declared(_original).dtypes,
        waits=_name == "add_relu",
    )(fused.relu_cast)

for _result in ("int8", "uint8"):
    counted(
        f"void asc_mul_cast_half2{_result}(__ubuf__ {_result}_t* dst, __ubuf__ half* src0, __ubuf__ half* src1",
        BINARY,
        T=np.dtype(_result),
        U=np.dtype(np.float16),
    )(fused.multiply_cast)
