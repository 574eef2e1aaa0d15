"""Vector instructions of ascend950's own."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, on_ascend950
from opsrepo.device.isa.operands import forbid_overlap
from opsrepo.device.isa.vector.elementwise import DST, SRC, SRC0_SRC1, Function, lanewise
from opsrepo.device.isa.vector.lanes import Lanes
from opsrepo.device.isa.vector.rounding import TO_INTEGRAL
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array

_FLOATS = "float16 float32"
_WIDTHS = (8, 16, 32, 64)
_MOVABLE = on_ascend950(" ".join([*(f"int{bits} uint{bits}" for bits in _WIDTHS), _FLOATS, "bfloat16"]))
_TWO_RESULTS = "const LocalTensor<T>& dst0, const LocalTensor<T>& dst1"


def _counted(names: str, operands: str, function: Function, dtypes: str) -> None:
    """`operands` are such as "T:src0 U:src1". With a U among them, `dtypes` are pairs."""
    pairs = [operand.split(":") for operand in operands.split()]
    template = "typename T, typename U" if "U:" in operands else "typename T"
    parameters = ", ".join(f"const LocalTensor<{type_}>& {name}" for type_, name in pairs)
    instruction(
        *(f"template <{template}> void {name}({DST}, {parameters}, uint32_t count)" for name in names.split()),
        pipe=Pipe.V,
        dtypes=on_ascend950(dtypes, of="T:U" if "U:" in operands else "T"),
    )(lanewise(function, *(name for _, name in pairs)))


def _exp_of_difference(left: Array, right: Array) -> Any:
    return np.exp(np.subtract(left, right, dtype=np.float32).astype(np.float64))


_counted("Neg", "T:src", np.negative, f"{_FLOATS} int8 int16 int32 int64")
_counted("Prelu", "T:src0 T:src1", lambda x, slope: np.where(x > 0, x, x * slope), _FLOATS)
_counted("AbsSub FusedAbsSub", "T:src0 T:src1", lambda left, right: np.abs(left - right), _FLOATS)
_counted("ExpSub FusedExpSub", "U:src0 U:src1", _exp_of_difference, "float32:float16 float32:float32")

instruction(
    f"""template <typename T, typename U, std::enable_if_t<!std::is_same<T, U>::value, int> = 0>
    void Abs({DST}, const LocalTensor<U>& complexSrc, int32_t count)""",
    pipe=Pipe.V,
    dtypes=on_ascend950("float16:complex32 float32:complex64", of="T:U"),
)(lanewise(np.abs, "complexSrc"))


@instruction(
    f"template <typename T, RoundMode roundMode> void Truncate({DST}, {SRC}, uint32_t count)",
    pipe=Pipe.V,
    dtypes=on_ascend950(f"{_FLOATS} bfloat16"),
)
def truncate(call: Call) -> Step | None:
    if call.roundMode == "CAST_NONE" or call.roundMode not in TO_INTEGRAL:
        call.unsupported(f"Truncate has no {call.roundMode}")
    rounded = TO_INTEGRAL[call.roundMode]
    return lanewise(lambda x: rounded(x.astype(np.float32)), "src")(call)


@instruction(
    *(
        f"template <typename T, typename U> void {name}({DST}, const LocalTensor<T>& src0, const LocalTensor<U>& src1, "
        "int32_t count)"
        for name in ("ShiftLeft", "ShiftRight")
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950(" ".join(f"{sign}int{bits}:int{bits}" for bits in _WIDTHS for sign in ("", "u")), of="T:U"),
)
def shift_by_tensor(call: Call) -> Step | None:
    """NumPy gives 0 or -1 for a shift past the width, as the chip does."""
    shift = np.left_shift if call.name == "ShiftLeft" else np.right_shift
    return lanewise(lambda values, bits: shift(values, bits.view(values.dtype)), "src0", "src1")(call)


@instruction(
    f"template <typename T> void Mull({_TWO_RESULTS}, {SRC0_SRC1}, uint32_t count)",
    pipe=Pipe.V,
    dtypes=on_ascend950("int32 uint32"),
)
def multiply_long(call: Call) -> Step:
    lanes, wide = Lanes(call, call.T.itemsize), f"{call.T.kind}8"
    left, right, low, high = (
        lanes.read(call.src0),
        lanes.read(call.src1),
        lanes.write(call.dst0),
        lanes.write(call.dst1),
    )
    forbid_overlap(call, low, high)
    for dst in (low, high):
        lanes.check_overlap(dst, left, right)

    def run(core: object) -> None:
        product = np.multiply(left.load(), right.load(), dtype=wide)
        low.store(product)
        high.store(product >> 32)

    return run


@instruction(
    f"template <typename T> void Interleave({_TWO_RESULTS}, {SRC0_SRC1}, int32_t count)",
    f"template <typename T> void DeInterleave({_TWO_RESULTS}, {SRC0_SRC1}, int32_t count)",
    f"template <typename T> void DeInterleave({_TWO_RESULTS}, {SRC}, int32_t count)",
    pipe=Pipe.V,
    dtypes=_MOVABLE,
)
def interleave(call: Call) -> Step:
    call.check_range("count", call.count, 0, 2**31 - 1)
    if call.count % 2:
        call.complain("truncated-count", f"{call.name} needs an even count, but is given {call.count:,}")
    count, call.heeds_saturation = max(call.count, 0) // 2 * 2, True
    sources = [call.read(call.get(name), count) for name in ("src", "src0", "src1") if call.has(name)]
    joins = call.name == "Interleave"

    def rearranged(*operands: Array) -> Array:
        return np.stack(operands, 1).reshape(2, -1) if joins else np.concatenate(operands).reshape(-1, 2).T

    first = call.write(call.dst0, count * len(sources) // 2, flow=lambda *marks: rearranged(*marks)[0])
    second = call.write(call.dst1, first.count, flow=lambda *marks: rearranged(*marks)[1])
    for dst in (first, second):
        forbid_overlap(call, dst, *sources)

    def run(core: object) -> None:
        results = rearranged(*(source.load() for source in sources))
        first.store(results[0])
        second.store(results[1])

    return run if count else lambda core: None


@instruction(f"template <typename T> void Duplicate({DST}, {SRC}, int32_t count)", pipe=Pipe.V, dtypes=on_ascend950())
def duplicate_first_element(call: Call) -> Step:
    call.heeds_saturation = True
    src = call.read(call.src, 1, alignment=call.T.itemsize)
    dst = Lanes(call, call.T.itemsize).write(call.dst)
    return lambda core: dst.store(src.load()[0])
