"""Bitwise logic and shifts."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.isa.vector.elementwise import BINARY_STRIDES, DST, SRC, SRC0_SRC1, UNARY_STRIDES, Function
from opsrepo.device.isa.vector.lanes import Lanes, vector_forms
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, LocalTensor

_SHORTS = "int16 uint16"
_WORDS = f"{_SHORTS} int32 uint32"
_INTEGERS = f"int8 uint8 {_WORDS} int64 uint64"
_SHIFT = f"{DST}, {SRC}, const T& scalarValue"


def _bitwise(lanes: Lanes, function: Function, dst: LocalTensor, *sources: LocalTensor) -> Step | None:
    """Comparison masks are combined in 16-bit lanes, and their data may end in the middle of one."""
    reads = [lanes.read(source) for source in sources]
    result = lanes.write(dst)
    result.bytewise = True
    result.absorbing = 0 if function is np.bitwise_and else 0xFF if function is np.bitwise_or else None
    return lanes.map(function, result, reads)


@instruction(
    *vector_forms("Not", f"{DST}, {SRC}", UNARY_STRIDES),
    pipe=Pipe.V,
    dtypes=DTypes(_SHORTS, ascend950=f"{_INTEGERS} float16 float32"),
)
def invert(call: Call) -> Step | None:
    return _bitwise(
        Lanes(call, call.T.itemsize), lambda x: (~x.view(f"u{x.itemsize}")).view(x.dtype), call.dst, call.src
    )


@instruction(
    *(form for name in ("And", "Or") for form in vector_forms(name, f"{DST}, {SRC0_SRC1}", BINARY_STRIDES)),
    pipe=Pipe.V,
    dtypes=DTypes(_WORDS, ascend950=_INTEGERS, ascend310p=_SHORTS, ascend310b=_SHORTS),
)
def and_or(call: Call) -> Step | None:
    """Before ascend950 there are only 16-bit lanes, so a count of 32-bit elements covers half of them."""
    lane = call.T if call.soc.isa == "ascend950" else np.dtype(np.uint16)
    if lane.itemsize != call.T.itemsize and not call.has("count"):
        message = f"{call.name} with a mask does not take {call.T} on {call.soc.name}"
        call.unsupported(message, "ReinterpretCast the operands to uint16_t")
    function = np.bitwise_and if call.plan.operation in ("And", "vand") else np.bitwise_or
    return _bitwise(
        Lanes(call, lane.itemsize), function, *(each.view(lane) for each in (call.dst, call.src0, call.src1))
    )


def _shift_left(values: Array, bits: int) -> Array:
    return values << bits if bits < 8 * values.itemsize else np.zeros_like(values)


def _shift_right(values: Array, bits: int) -> Array:
    width = 8 * values.itemsize
    return values >> bits if bits < width else values >> (width - 1) >> 1


def _shift_right_rounding(values: Array, bits: int) -> Array:
    rounded: Array = _shift_right(values, bits) + (_shift_right(values, bits - 1) & 1)
    return rounded


@instruction(
    *vector_forms("ShiftLeft", _SHIFT, UNARY_STRIDES),
    *vector_forms("ShiftRight", _SHIFT, f"{UNARY_STRIDES}, bool roundEn = false"),
    pipe=Pipe.V,
    dtypes=DTypes(_WORDS, ascend950=_INTEGERS, ascend310p=""),
)
def shift(call: Call) -> Step | None:
    lanes, bits = Lanes(call, call.T.itemsize), call.scalarValue
    call.check_range("scalarValue", bits, 0, 2**63 if call.soc.isa == "ascend950" else 8 * call.T.itemsize)
    function = _shift_left if call.plan.operation in ("ShiftLeft", "vshl") else _shift_right
    if call.get("roundEn") and call.T.kind == "i" and bits > 0:
        if call.soc.isa in ("ascend950", "ascend310b"):
            call.unsupported(f"ShiftRight cannot round on {call.soc.name}", "pass false for roundEn")
        function = _shift_right_rounding
    src = lanes.read(call.src)
    return lanes.map(function, lanes.write(call.dst), [src], bits % 2**64)
