"""Arithmetic on registers. Integers wrap, and floats are correctly rounded. subnormals.py has the exception."""

import numpy as np

from opsrepo.device.isa.reg.forms import MODE, Form, T, U, enum, operation
from opsrepo.device.isa.reg.lanewise import (
    COMPLEX,
    FLOATS,
    NUMBERS,
    Function,
    any_marks,
    defined,
    lanewise,
)
from opsrepo.device.isa.reg.masks import mask_marks, mask_of
from opsrepo.device.isa.reg.subnormals import flushing
from opsrepo.device.isa.reg.work import Batch, Line, Results, Work
from opsrepo.device.isa.vector.elementwise import LANE_FUNCTIONS, in_double
from opsrepo.device.isa.vector.rounding import TO_INTEGRAL, convert, saturated
from opsrepo.device.isa.vector.saturation import halves_saturate
from opsrepo.device.values import Array, dtype_name

enum("IndexOrder", "INCREASE_ORDER DECREASE_ORDER")

_WIDE = "int16 uint16 int32 uint32 int64 uint64"
_SIGNED = f"int8 int16 int32 int64 {FLOATS}"
_WORDS = "int32 uint32"
_SLOW = 4
"""Cycles, where a plain operation takes one."""
_UNARY = "U& dstReg, U& srcReg, MaskReg& mask"
BINARY = "U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask"


def unary(name: str, function: Function, dtypes: str) -> None:
    operation(f"template <{T}, {MODE}, typename U> void {name}({_UNARY})", dtypes=dtypes)(
        lambda line: lanewise(line, function)
    )


def binary(name: str, function: Function, dtypes: str, *sources: str, older: str = "", can_merge: bool = False) -> None:
    operation(f"template <{T}, {MODE}, typename U> void {name}({BINARY})", dtypes=dtypes, older=older)(
        lambda line: lanewise(line, function, *sources, can_merge=can_merge)
    )


def with_algorithms(name: str, function: Function, dtypes: str, parameters: str, flushed: str = FLOATS) -> None:
    """Its mode may choose an algorithm. The default takes the subnormals of the dtypes `flushed` as 0."""
    text = f"template <{T}, auto mode = MaskMergeMode::ZEROING, typename U> void {name}({parameters})"
    given = {"isExact": "::opsrepo::reg::IsExact(mode)", "keepsSubnormals": "::opsrepo::reg::KeepsSubnormals(mode)"}

    @operation(Form(text, given=given), dtypes=dtypes)
    def plan(line: Line) -> Work:
        dtype = dtype_name(line["dstReg"].dtype)
        if line.isExact and dtype not in ("float32", "complex64"):
            line.unsupported(f"{name} of {dtype} has no precisionMode, and no algorithm with 0 ulp")
        work = lanewise(line, flushing(function) if dtype in flushed.split() and not line.keepsSubnormals else function)
        work.cycles, work.is_long_division = _SLOW, dtype in ("int64", "uint64")
        return work


def scalar_form(name: str) -> str:
    return f"""template <{T}, typename U, {MODE}, typename S>
        void {name}(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask)"""


def with_scalar(name: str, function: Function, dtypes: str, *more: str) -> None:
    operation(scalar_form(name), dtypes=dtypes)(lambda line: lanewise(line, function, "srcReg", "scalarValue", *more))


def _divide(dividend: Array, divisor: Array) -> Array:
    quotient: Array = LANE_FUNCTIONS["Div"](dividend, divisor)
    return np.where(divisor == 0, ~np.zeros((), quotient.dtype), quotient) if divisor.dtype.kind in "iu" else quotient


def _leaky(values: Array, slopes: Array) -> Array:
    """The sign decides, so +0 stays whatever the slope is."""
    return np.where(np.signbit(values), values * slopes, values)


def _relu(values: Array) -> Array:
    return np.where(values <= 0, values.dtype.type(0), values)


def _fused(left: Array, right: Array, addend: Array) -> Array:
    """A product and a sum, rounded once."""
    if left.dtype.kind in "iu":
        wrapped: Array = left * right + addend
        return wrapped
    product, other = left.astype(np.float64) * right.astype(np.float64), addend.astype(np.float64)
    total = product + other
    # The product is exact. A sum that was rounded onto a tie of the narrower type must not be rounded again from there.
    bits = total.view(np.int64)
    if (ties := bits & 0x1FFF_FFFF == (0x1000_0000 if left.itemsize == 4 else 0)).any():
        share = total - product
        error = (product - (total - share)) + (other - share)
        bits += np.where(ties & np.isfinite(total), np.sign(error) * np.sign(total), 0).astype(np.int64)
    return total.astype(left.dtype) if left.dtype.kind == "f" else convert(total, left.dtype, "CAST_RINT")


binary("Add", np.add, f"{NUMBERS} {COMPLEX}", can_merge=True)
binary("Sub", np.subtract, f"{NUMBERS} {COMPLEX}")
binary("Mul", np.multiply, f"{_WIDE} {FLOATS} bfloat16 {COMPLEX}")
binary("Max", LANE_FUNCTIONS["Max"], NUMBERS, can_merge=True)
binary("Min", LANE_FUNCTIONS["Min"], NUMBERS, can_merge=True)
binary("Prelu", _leaky, FLOATS)
binary("AbsSub", lambda left, right: np.abs(left - right), f"{FLOATS} int64", older="FusedAbsSub")
binary("MulAddDst", _fused, f"{_WIDE} {FLOATS} bfloat16", "srcReg0", "srcReg1", "dstReg", older="Mula")
binary("MulDstAdd", _fused, f"{FLOATS} bfloat16", "dstReg", "srcReg0", "srcReg1", older="FusedMulDstAdd")

with_scalar("Adds", np.add, f"{NUMBERS} {COMPLEX}")
with_scalar("Muls", np.multiply, f"{_WIDE} {FLOATS} {COMPLEX}")
with_scalar("Maxs", LANE_FUNCTIONS["Max"], NUMBERS)
with_scalar("Mins", LANE_FUNCTIONS["Min"], NUMBERS)
with_scalar("LeakyRelu", _leaky, FLOATS)
with_scalar("Axpy", _fused, f"{FLOATS} int64 uint64", "dstReg")

unary("Neg", np.negative, _SIGNED)
unary("Relu", _relu, f"{FLOATS} int32 int64")

with_algorithms("Div", _divide, f"{_WIDE} {FLOATS} {COMPLEX}", BINARY)
with_algorithms("Sqrt", np.sqrt, FLOATS, _UNARY)
for _name, _function in (("Exp", np.exp), ("Ln", np.log), ("Log", np.log)):
    with_algorithms(_name, in_double(_function), FLOATS, _UNARY)
# These widen halves to floats first.
with_algorithms("Log2", in_double(np.log2), FLOATS, _UNARY, flushed="float32")
with_algorithms("Log10", in_double(np.log10), FLOATS, _UNARY, flushed="float32")


@operation(
    f"template <{T}, {MODE}, typename U> void Abs({_UNARY})",
    f"template <{T}, {U}, {MODE}, typename S, typename V> void Abs(S& dstReg, V& srcReg, MaskReg& mask)",
    dtypes=" ".join(f"{name}:{name}" for name in _SIGNED.split()) + " float16:complex32 float32:complex64",
    of="dstReg:srcReg",
)
def absolute(line: Line) -> Work:
    lanes, missing = line["srcReg"].lanes, line["dstReg"].lanes - line["srcReg"].lanes
    if not missing:
        return lanewise(line, np.abs)
    # The moduli of one register of complex numbers fill half of the result.
    dtype = line["dstReg"].dtype

    def compute(batch: Batch) -> Array:
        both = batch.bits("srcReg").view(dtype).astype(np.float64)
        moduli = np.where(batch.chosen(lanes), np.hypot(both[:, ::2], both[:, 1::2]), 0)
        return np.pad(moduli.astype(dtype), ((0, 0), (0, missing)))

    def follow(batch: Batch) -> Array:
        marks = batch.chosen_marks(batch.marks("srcReg"))
        return np.pad(marks, ((0, 0), (0, missing)))

    return Work(compute, follow, is_masked=True)


@operation(
    f"""template <{T}, RoundMode roundMode = RoundMode::CAST_NONE, {MODE}, typename S>
    void Truncate(S& dstReg, S& srcReg, MaskReg& mask)""",
    dtypes=f"{FLOATS} bfloat16",
)
def truncate(line: Line) -> Work:
    if line.roundMode not in TO_INTEGRAL:
        line.unsupported(f"Truncate has no {line.roundMode}")
    rounded = TO_INTEGRAL[line.roundMode]
    return lanewise(line, lambda values: rounded(values.astype(np.float32)), can_saturate=False)


@operation(
    f"""template <{T}, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S>
    void Arange(S& dstReg, U scalarValue)""",
    dtypes=_SIGNED,
)
def arange(line: Line) -> Work:
    dtype = line["dstReg"].dtype
    steps = np.arange(line["dstReg"].lanes).astype(dtype)[:: 1 if line.order == "INCREASE_ORDER" else -1]
    if line.order != "INCREASE_ORDER" and dtype.itemsize == 8 and line["dstReg"].parts == 1:
        line.unsupported("the toolkit's Arange of int64 in one register ignores DECREASE_ORDER", "use RegTraitNumTwo")
    if dtype == np.float16 and halves_saturate(line.call):
        return defined(lambda batch: saturated(batch.scalar(dtype) + steps))
    return defined(lambda batch: batch.scalar(dtype) + steps)


@operation(
    f"template <{T}, typename U> void Mull(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, MaskReg& mask)",
    dtypes=_WORDS,
    of="dstReg0",
)
def multiply_long(line: Line) -> Work:
    wide, lanes = f"{line['dstReg0'].dtype.kind}8", line["dstReg0"].lanes

    def compute(batch: Batch) -> Results:
        product, active = np.multiply(batch["srcReg0"], batch["srcReg1"], dtype=wide), batch.active(lanes)
        halves = (product if active is None else product * active).view(np.uint32)
        return halves[:, ::2], halves[:, 1::2]

    def follow(batch: Batch) -> Results:
        return [batch.chosen_marks(any_marks(("srcReg0", "srcReg1"))(batch))] * 2

    return Work(compute, follow, keeps_lanes=True, is_masked=True)


_CARRYING = (
    f"template <{T}, typename U> void {{}}(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, {{}}MaskReg& mask)"
)


@operation(
    *(_CARRYING.format(name, "") for name in ("Add", "Sub", "AddCarryOut", "SubCarryOut")),
    *(_CARRYING.format(name, "MaskReg& carrySrc, ") for name in ("AddC", "SubC", "AddCarryOuts", "SubCarryOuts")),
    dtypes=_WORDS,
)
def with_carry(line: Line) -> Work:
    """A difference is the sum with the complement, so its carry is 1 if nothing is borrowed."""
    lanes, subtracts, has_carry = line["dstReg"].lanes, line.name.startswith("Sub"), "carrySrc" in line.operands

    def compute(batch: Batch) -> Results:
        right = ~batch.bits("srcReg1") if subtracts else batch.bits("srcReg1")
        carry = batch.chosen(lanes, "carrySrc") if has_carry else int(subtracts)
        total = batch.bits("srcReg0").astype(np.int64) + right + carry
        return mask_of(total >> 32 != 0, batch), total.astype(np.uint32) * batch.chosen(lanes)

    def follow(batch: Batch) -> Results:
        marks = any_marks(("srcReg0", "srcReg1"))(batch)
        bits = mask_marks(
            np.maximum(marks, batch.choice_marks(lanes, "carrySrc")) if has_carry else marks, batch, lanes
        )
        return bits, bits[:, ::4]

    return Work(compute, follow, keeps_lanes=True, is_masked=True)
