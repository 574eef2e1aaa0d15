"""The mathematical functions. Each result is the true one, rounded once; the chip's are approximations of it."""

import math

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import enum, instruction, struct, verbatim
from opsrepo.device.isa.highlevel import special
from opsrepo.device.isa.highlevel.composite import Composite, Operand
from opsrepo.device.isa.highlevel.forms import (
    FLOATS,
    FLOATS_EVERYWHERE,
    FROM_A2,
    REUSE,
    TMP,
    config,
    forms,
    supported,
)
from opsrepo.device.isa.highlevel.lanewise import ANY_COUNT, DST_SRC, GIVEN_COUNT, each_element, unary
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import REPEAT, Array

_LARGEST_HALF = 65504
_PAIR = "T:dstTensor, T:src0Tensor, T:src1Tensor"


def _algorithms(name: str, choices: str, *, default: str = "", fields: str = "") -> str:
    """Declares the choice of algorithm. All of them approximate the same function, so they run alike here."""
    enum(f"{name}Algo", choices)
    first = f"{name}Algo algo = {name}Algo::{choices.split()[0]}"
    return config(f"{name}Config", f"{first}; {fields}", default or f"default{name}Config")


# The documentation forbids dst = src throughout. Those that allow it have done with src before they write dst.
unary(
    "Sin", np.sin, config="const SinConfig& config = defaultSinConfig", reuses=True, limit=_LARGEST_HALF, on_itself=True
)
unary(
    "Cos", np.cos, config="const CosConfig& config = defaultCosConfig", reuses=True, limit=_LARGEST_HALF, on_itself=True
)
unary("Tan", np.tan, limit=_LARGEST_HALF, on_itself=True)
unary("Asin", np.arcsin, rereads=["float16", "float32"])
unary("Acos", np.arccos, rereads=["float16", "float32"])
unary("Atan", np.arctan, config=_algorithms("Atan", "TAYLOR_EXPANSION POLYNOMIAL_APPROXIMATION"), on_itself=True)

unary("Sinh", np.sinh, on_itself=True)
unary("Cosh", np.cosh, on_itself=True)
unary(
    "Tanh",
    np.tanh,
    config=_algorithms("Tanh", "INTRINSIC SUBSECTION_COMPENSATION", default="DEFAULT_TANH_CONFIG"),
    on_itself=True,
)
unary("Asinh", np.arcsinh, limit=_LARGEST_HALF, on_itself=True)
unary("Acosh", np.arccosh, limit=_LARGEST_HALF, on_itself=True)
unary("Atanh", np.arctanh, on_itself=True)

unary(
    "Erf",
    special.erf,
    config=_algorithms("Erf", "PADE_APPROXIMATION SUBSECTION_POLYNOMIAL_APPROXIMATION"),
    on_itself=True,
)
unary("Erfc", special.erfc, on_itself=True)
unary("Lgamma", special.lgamma, tail=GIVEN_COUNT, reuses=True, on_itself=True)
unary("Digamma", special.digamma, tail=GIVEN_COUNT, reuses=True, on_itself=True, rereads=["float32"], multiple=8)

unary("Log", np.log, tail="?uint32_t calCount", in_place=True)
unary("Log2", np.log2, in_place=True)
unary("Log10", np.log10, tail="?uint32_t calCount", in_place=True)
unary("Floor", np.floor, tail=GIVEN_COUNT, dtypes=FLOATS_EVERYWHERE, in_place=True)
unary("Ceil", np.ceil, tail=GIVEN_COUNT, in_place=True)
unary("Round", np.rint, tail=GIVEN_COUNT, in_place=True)
unary("Trunc", np.trunc, in_place=True)

unary("Frac", lambda x: x - np.trunc(x), rereads=["float32"])
unary(
    "Sign",
    lambda x: (x > 0) * 1 - (x < 0),
    dtypes=supported(ascend950="float16 float32 int64"),
    rereads=["float16", "float32"],
)

# Each is one basic instruction, and leaves its work buffer alone.
for _name, _clamp in (("ClampMax", np.minimum), ("ClampMin", np.maximum)):
    instruction(
        *forms(_name, REUSE, f"{DST_SRC}, {TMP}, [[live]] T scalar, uint32_t calCount"), pipe=Pipe.V, dtypes=FLOATS
    )(each_element(_clamp, "srcTensor", "scalar", family="Basic", on_itself=True))

verbatim("constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;")
_FMOD_CONFIG = _algorithms(
    "Fmod", "NORMAL ITERATION_COMPENSATION", default="DEFAULT_FMOD_CONFIG", fields="uint32_t iterationNum = 11"
)
instruction(*forms("Fmod", f"{REUSE}, {_FMOD_CONFIG}", f"{_PAIR}, {ANY_COUNT}"), pipe=Pipe.V, dtypes=FLOATS)(
    each_element(np.fmod, "src0Tensor", "src1Tensor", rereads=["float32"])
)

instruction(*forms("Xor", REUSE, f"{_PAIR}, {ANY_COUNT}"), pipe=Pipe.V, dtypes=supported("int16 uint16", lacking=""))(
    each_element(np.bitwise_xor, "src0Tensor", "src1Tensor", rereads=["int16", "uint16"], exact=True)
)


def _power(base: Array, exponent: Array) -> Array:
    """Integers wrap, and a negative power of one is truncated."""
    if base.dtype.kind not in "iu":
        return np.asarray(np.power(base.astype(np.float64), exponent.astype(np.float64)))
    negative = exponent < 0
    return np.where(negative & (np.abs(base) != 1), 0, np.power(base, np.where(negative, exponent & 1, exponent)))


def _power_rules(api: Composite, sources: list[Operand]) -> None:
    """A round takes 32 elements or more, in so many 32-bit copies. opsrepo/host/math_tiling.h has the same numbers."""
    call, is_integer, has_scalar = api.call, api.call.T.kind in "iu", len(sources) == 1
    copies = 7 if call.T.itemsize == 2 else (6 if is_integer else 4) + has_scalar
    constants = 0 if is_integer else REPEAT
    if call.soc.isa != "ascend950" or call.config.algo != "INTRINSIC":
        api.work_bytes(constants + 4 * copies * sources[0].access.count, failing=constants + 4 * copies * 32)
    if not api.on_a2:
        return
    if is_integer:
        api.reads_into_scalars(and_back=True)
    elif np.float32 == call.T and call.has("src1Tensor"):
        api.needs_intact(sources[-1])
    if call.T.itemsize == 4 and call.has("src0Tensor") and call.src0Tensor.offset == call.dstTensor.offset:
        call.setup.append(_lost_base_check(sources[0], call.get("src1Scalar"), sources[-1]))
    else:
        api.works_on_itself()


def _lost_base_check(bases: Operand, scalar: Array | None, exponents: Operand) -> Step:
    """The chip reads the base again once it has a first result: a float for its sign, an integer to multiply by it."""

    def check(core: Core) -> None:
        base, exponent = bases.load(), exponents.load() if scalar is None else scalar
        if base.dtype.kind == "f":
            is_wrong = (base < 0) & (exponent % 2 > 0)
        else:
            is_wrong = (base != 0) & (base != 1) & (np.abs(exponent) & (np.abs(exponent) - 1) != 0)
            is_wrong &= (exponent > 0) | (base == -1)
        if is_wrong.any():
            message = "Power has overwritten its src0Tensor when it reads it again, so the chip gives wrong values"
            core.complain("ub-bounds", message, "give it a dstTensor of its own")

    return check


_POWER_TEMPLATE = f"{REUSE}, {_algorithms('Power', 'INTRINSIC DOUBLE_FLOAT_TECH')}"
instruction(
    *forms("Power", _POWER_TEMPLATE, f"{_PAIR}, {ANY_COUNT}"),
    *forms("Power", _POWER_TEMPLATE, f"T:dstTensor, T:src0Tensor, [[live]] const T& src1Scalar, {ANY_COUNT}"),
    *forms("Power", _POWER_TEMPLATE, f"T:dstTensor, [[live]] const T& src0Scalar, T:src1Tensor, {ANY_COUNT}"),
    pipe=Pipe.V,
    dtypes=supported(
        "float16 float32 int32", ascend950="float16 bfloat16 float32 int8 uint8 int16 uint16 int32 uint32"
    ),
)(each_element(_power, "src0Tensor|src0Scalar", "src1Tensor|src1Scalar", exact=True, rules=_power_rules))


def _exp(x: Array, level: Array) -> Array:
    """The whole part is exact, and the fraction goes through the series up to the power `level`."""
    if not level:
        return np.asarray(np.exp(x))
    whole = np.floor(x)
    coefficients = [1 / math.factorial(power) for power in range(min(int(level), 20), -1, -1)]
    return np.asarray(np.exp(whole) * np.polyval(coefficients, np.nan_to_num(x - whole)))


_basic_exp = each_element(_exp, "srcTensor", "taylorExpandLevel", family="Basic", on_itself=True)
_series_exp = each_element(_exp, "srcTensor", "taylorExpandLevel", reuses=True, on_itself=True)


@instruction(
    *forms("Exp", "typename T, uint8_t taylorExpandLevel, bool isReuseSource = false", f"{DST_SRC}, {GIVEN_COUNT}"),
    pipe=Pipe.V,
    dtypes=supported(lacking=FROM_A2),
)
def exponential(call: Call) -> Step | None:
    return (_series_exp if call.taylorExpandLevel else _basic_exp)(call)


instruction(
    *forms(
        "Axpy",
        "typename T, typename U, bool isReuseSource = false",
        "T:dstTensor, U:srcTensor, [[live]] U scalarValue, uint8_t:sharedTmpBuffer, uint32_t calCount",
    ),
    pipe=Pipe.V,
    dtypes=supported("float16:float16 float32:float32 float32:float16", of="T:U"),
)(each_element(lambda x, a, y: (x * a).astype(np.float32) + y, "srcTensor", "scalarValue", "dstTensor"))


enum("CumSumAlgorithm", "CUMSUM_ALGORITHM_LINEBYLINE CUMSUM_ALGORITHM_SKLANSKY")
struct("CumSumInfo", "uint32_t outter; uint32_t inner", constructors=())
_CUMSUM_CONFIG = config(
    "CumSumConfig",
    "bool isLastAxis = true; bool isReuseSource; bool outputLastRow; CumSumAlgorithm algorithm",
    "defaultCumSumConfig",
)


@instruction(
    *forms(
        "CumSum",
        f"typename T, {_CUMSUM_CONFIG}",
        f"T:dstTensor, T:lastRowTensor, T:srcTensor, {TMP}, const CumSumInfo& cumSumInfo",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def cumulative_sum(call: Call) -> Step | None:
    api, rows, columns, axis = Composite(call), call.cumSumInfo.outter, call.cumSumInfo.inner, call.config.isLastAxis
    call.check_range("outter", rows, 1, 2**31 - 1)
    call.check_range("inner", columns, 1, 2**31 - 1)
    api.whole_blocks("inner", columns, call.srcTensor)
    api.read(call.srcTensor, rows, columns)
    is_half = call.T.name == "float16"
    if axis:
        # Sixteen rows at a time are transposed there and back.
        strip = 16 * columns * (6 if is_half else 8)
        api.work_bytes(-(-rows // 16) * strip, failing=strip)
    else:
        api.fixed_work_bytes(is_half * rows * columns * 4)
        if is_half and not call.config.outputLastRow:
            api.leaves_mask(rows * columns, counter_mode=True)
    api.write(call.dstTensor, rows, columns)
    if call.config.outputLastRow and rows:
        api.write(call.lastRowTensor, columns)

    def accumulate(x: Array) -> tuple[Array, Array]:
        sums = np.cumsum(x, int(axis), np.float32)
        return sums, sums[-1]

    return api.step(accumulate, in_place=True)
