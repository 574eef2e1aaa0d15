"""Comparisons, which give one bit for each lane, and the 128-bit register that can hold those bits."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.isa.operands import MASKS, forbid_chaining, pack_bits
from opsrepo.device.isa.vector.elementwise import BINARY_STRIDES, SRC, SRC0_SRC1, UNARY_STRIDES
from opsrepo.device.isa.vector.lanes import Lanes, Strides, strided
from opsrepo.device.memory.global_memory import POISON
from opsrepo.device.memory.spaces import REGISTER_BYTES
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import REPEAT, Array, LocalTensor, round_up

enum("CMPMODE", "LT GT EQ LE GE NE")

TESTS: dict[str, Callable[[Array, Array], Array]] = {
    "LT": np.less,
    "GT": np.greater,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    # Unlike IEEE 754, chips before ascend950 find NaN unequal to nothing.
    "NE": lambda left, right: (left < right) | (left > right),
}
_WIDE = "float16 bfloat16 float32 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64"
_MASKED = ("ascend950", "ascend310b")
"""The SoCs on which a comparison obeys its mask. The others compare every lane."""


@dataclass
class CompareRegister:
    bytes: Array = field(default_factory=lambda: np.full(REGISTER_BYTES, POISON, np.uint8))


def fill_register(call: Call, select_mode: str = "") -> None:
    """Notes who filled the register last: the kernel, or a Select that passes its own operand through it."""
    call.set_registers(compare_filled_by=select_mode)


def expect_own_register(call: Call, select_mode: str) -> None:
    """A Select in the same mode leaves the same kind of operand, which may be what is wanted."""
    if filler := call.register("compare_filled_by", ""):
        call.complain(
            "uninitialised",
            f"{call.name} reads the compare register, which a Select with a selMask in {filler} has overwritten",
            "call Compare or SetCmpMask after that Select",
            severity="warning" if filler == select_mode else "error",
        )


def comparison(call: Call, mode: str, dtype: np.dtype[np.generic]) -> Callable[[Array, Array], Array]:
    if dtype.kind == "i" and mode != "EQ" and call.soc.isa == "ascend910b":
        call.unsupported(f"{call.name} of {dtype} has no {mode} on {call.soc.name}", "it has only EQ")
    return np.not_equal if mode == "NE" and call.soc.isa == "ascend950" else TESTS[mode]


def _forms(name: str, operands: str, strides: str) -> list[str]:
    head = f"void {name}(const LocalTensor<U>& dst, {operands}, CMPMODE cmpMode"
    masked = "template <typename T, typename U, bool isSetMask = true>"
    return [
        f"template <typename T, typename U> {head}, uint32_t count)",
        *(f"{masked} {head}, {mask}, uint8_t repeatTime, {strides})" for mask in MASKS),
    ]


@instruction(
    *_forms("Compare", SRC0_SRC1, BINARY_STRIDES),
    pipe=Pipe.V,
    dtypes=DTypes("float16 float32 int32", ascend950=_WIDE, ascend310p="float16 float32", ascend310b="float16 float32"),
)
@instruction(
    *(
        form
        for name in ("CompareScalar", "Compares")
        for form in _forms(name, f"{SRC}, [[live]] T src1Scalar", UNARY_STRIDES)
    ),
    pipe=Pipe.V,
    dtypes=DTypes(
        "float16 float32 int32",
        ascend950=_WIDE,
        ascend310p="float16 float32",
        ascend310b="float16 float32 int16 uint16 int32 uint32",
    ),
)
def compare(call: Call) -> Step | None:
    operands = [call.get(name) for name in ("src", "src0", "src1") if call.has(name)]
    if call.U.itemsize != 1 and call.soc.isa == "ascend910b":
        message = f"{call.name} does not take a dst of {call.U}: it writes one bit for each element"
        call.complain("unsupported", message, "CPU debugging refuses this; use uint8_t", severity="warning")
    if call.has("count") and call.soc.isa != "ascend950":
        return compare_repeats(call, call.cmpMode, [(tensor, (1, 8)) for tensor in operands], _whole_repeats(call))
    if call.soc.isa in _MASKED:
        return _compare_lanes(call, call.cmpMode, operands)
    strides = vars(call.repeatParams)
    sources = [(each, (strides[f"{each.name}BlkStride"], strides[f"{each.name}RepStride"])) for each in operands]
    return compare_repeats(call, call.cmpMode, sources, call.repeatTime)


def _whole_repeats(call: Call) -> int:
    per_repeat = REPEAT // call.T.itemsize
    repeats, rest = divmod(call.count, per_repeat)
    if rest:
        call.complain(
            "truncated-count",
            f"{call.name} of {call.count:,} {call.T} elements compares only {call.count - rest:,}, "
            f"because the chip rounds down to whole {REPEAT}-byte repeats",
            f"round the count up to a multiple of {per_repeat}, and the buffers with it",
        )
    return int(repeats)


def _byte_marks(*marks: Array) -> Array:
    """A byte counts as written if any of its lanes was, because data usually ends, and padding starts, inside one."""
    lanes: Array = np.maximum(marks[0], marks[-1]).reshape(-1, 8).min(axis=1)
    return lanes


def compare_repeats(call: Call, mode: str, operands: list[tuple[LocalTensor, Strides]], repeats: int) -> Step:
    """Compares every lane, with `src1Scalar` if there is one operand. The bits follow each other without gaps."""
    dtype = operands[0][0].dtype
    test, per_repeat = comparison(call, mode, dtype), REPEAT // dtype.itemsize
    left, *right = [call.read(tensor, strided(tensor, repeats, per_repeat, strides)) for tensor, strides in operands]
    dst, scalar = (
        call.write(call.dst.view(np.uint8), repeats * per_repeat // 8, flow=_byte_marks),
        call.get("src1Scalar"),
    )
    for source in (left, *right):
        forbid_chaining(call, dst, source, repeats)
    return lambda core: dst.store(pack_bits(test(left.load(), right[0].load() if right else scalar)))


def _compare_lanes(call: Call, mode: str, operands: list[LocalTensor]) -> Step:
    lanes, test, scalar = Lanes(call, call.T.itemsize), comparison(call, mode, call.T), call.get("src1Scalar")
    left, *right = map(lanes.read, operands)
    return store_bits(call, lanes, lambda: test(left.load(), right[0].load() if right else scalar))


def store_bits(call: Call, lanes: Lanes, results: Callable[[], Array]) -> Step:
    """Fills whole repeats of dst, with 0 for lanes that are masked or past the count. 64-bit repeats go in pairs."""
    bits = np.zeros(round_up(lanes.repeats * lanes.per_repeat, 64), np.bool_)
    places: Index | slice = slice(lanes.count)
    if lanes.total is None:
        repeat, lane = lanes.positions()
        places = repeat * lanes.per_repeat + lane

    def flow(*marks: Array) -> Array:
        spread = np.full(len(bits), 0xFF, np.uint8)
        spread[places] = np.maximum(marks[0], marks[-1])
        return _byte_marks(spread) % 0xFF

    def run(core: object) -> None:
        bits[places] = results()
        dst.store(pack_bits(bits))

    dst = call.write(call.dst.view(np.uint8), len(bits) // 8, flow=flow)
    return run


def _masked_marks(lanes: Lanes, *marks: Array) -> Array:
    spread = np.full((lanes.repeats, lanes.per_repeat), 0xFF, np.uint8)
    spread[lanes.positions()] = np.maximum(marks[0], marks[-1])
    return _byte_marks(spread) % 0xFF


def _masked_bits(call: Call, mode: str, lanes: Lanes, operands: list[LocalTensor]) -> Callable[[], Array]:
    """Masked lanes give 0."""
    test, scalar = comparison(call, mode, operands[0].dtype), call.get("src1Scalar")
    left, *right = map(lanes.read, operands)
    repeat, lane = lanes.positions()

    def evaluate() -> Array:
        bits = np.zeros((lanes.repeats, lanes.per_repeat), np.bool_)
        bits[repeat, lane] = test(left.load(), right[0].load() if right else scalar)
        return pack_bits(bits)

    return evaluate


@instruction(
    *(
        f"template <typename T, bool isSetMask = true> void Compare({SRC0_SRC1}, CMPMODE cmpMode, {mask}, "
        f"{BINARY_STRIDES})"
        for mask in MASKS
    ),
    pipe=Pipe.V,
    dtypes=DTypes("float16 float32", ascend310b=""),
)
def compare_into_register(call: Call) -> Step:
    lanes = Lanes(call, call.T.itemsize, repeats=1)
    bits, nbytes = _masked_bits(call, call.cmpMode, lanes, [call.src0, call.src1]), lanes.per_repeat // 8

    def flow(*marks: Array) -> Array:
        return np.pad(_masked_marks(lanes, *marks)[-nbytes:], (0, REGISTER_BYTES - nbytes))

    fill_register(call)
    call.write_register("compare", list(call.plan.accesses), flow)

    def run(core: Core) -> None:
        register, last = core.unit(CompareRegister).bytes, bits()[-nbytes:]
        register[:] = 0
        register[: len(last)] = last

    return run


_HAS_REGISTER = DTypes("*", ascend310b="")


@instruction("template <typename T> void GetCmpMask(const LocalTensor<T>& dst)", pipe=Pipe.V, dtypes=_HAS_REGISTER)
def get_compare_register(call: Call) -> Step:
    expect_own_register(call, "VSEL_CMPMASK_SPR")
    dst = call.write(call.dst.view(np.uint8), REGISTER_BYTES, sources=[call.read_register("compare")])
    return lambda core: dst.store(core.unit(CompareRegister).bytes)


@instruction(f"template <typename T> void SetCmpMask({SRC})", pipe=Pipe.V, dtypes=_HAS_REGISTER)
def set_compare_register(call: Call) -> Step:
    src = call.read(call.src.view(np.uint8), REGISTER_BYTES)
    fill_register(call)
    call.write_register("compare", [src], lambda marks: marks)
    return lambda core: np.copyto(core.unit(CompareRegister).bytes, src.load())
