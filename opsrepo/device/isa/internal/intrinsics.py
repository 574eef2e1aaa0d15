"""The compiler's intrinsics below the tensor API, on raw pointers. Masks come from the mask register.

Most are a tensor instruction under another signature, and share its planner.
"""

from collections.abc import Callable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import ANY_DTYPE, DTypes, Planner, declared, enum, instruction, verbatim
from opsrepo.device.isa.movement import copies
from opsrepo.device.isa.operands import COPYABLE
from opsrepo.device.isa.sync import cross_core
from opsrepo.device.isa.vector import arithmetic, cast, compare, fused, gathers, logic, moves, reductions, select
from opsrepo.device.isa.vector.lanes import Lanes
from opsrepo.device.isa.vector.masks import current_mask, in_counter_mode
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, GlobalTensor, LocalTensor, round_up

_DECLARED_FIRST = (arithmetic, fused, logic)

enum("Order_t", "VALUE_INDEX INDEX_VALUE ONLY_VALUE ONLY_INDEX", namespace="", scoped=False)

_T = "template <typename T> void"
_TU = "template <typename T, typename U> void"
_DST = "__ubuf__ T* dst"
_SRC = "const __ubuf__ T* src"
_SRC0_SRC1 = "const __ubuf__ T* src0, const __ubuf__ T* src1"
_SCALAR = "[[live]] std::common_type_t<T> scalarValue"
_UNARY = """uint8_t repeatTime, uint16_t dstBlkStride, uint16_t srcBlkStride, uint16_t dstRepStride,
    uint16_t srcRepStride"""
_BINARY = """uint8_t repeatTime, uint8_t dstBlkStride, uint8_t src0BlkStride, uint8_t src1BlkStride,
    uint8_t dstRepStride, uint8_t src0RepStride, uint8_t src1RepStride"""
_MODES = "bool repeatStrideMode, bool strideSizeMode"
_REDUCING = f"{_DST}, {_SRC}, uint8_t repeatTime, uint16_t dstRepStride, uint16_t srcBlkStride, uint16_t srcRepStride"
_FLOATS = DTypes("float16 float32")


def _intrinsic(*forms: str, pipe: Pipe = Pipe.V, dtypes: DTypes = ANY_DTYPE) -> Callable[[Planner], Planner]:
    return instruction(*forms, pipe=pipe, dtypes=dtypes, namespace="")


def _aliases(parameters: str, **tensor_names: str) -> None:
    for name, tensor_name in tensor_names.items():
        original = declared(tensor_name)
        _intrinsic(f"{_T} {name}({parameters})", dtypes=original.dtypes)(original.planner)


def _spellings(calls: dict[str, str]) -> None:
    """Names that only fix some template arguments are macros, which cost the compiler nothing until they are used."""
    verbatim("\n".join(f"#define {name}(...) ::{call}(__VA_ARGS__)" for name, call in calls.items()), namespace="")


_aliases(
    f"{_DST}, {_SRC0_SRC1}, {_BINARY}",
    vadd="Add", vsub="Sub", vmul="Mul", vdiv="Div", vmax="Max", vmin="Min", vand="And", vor="Or",
    vmadd="FusedMulAdd", vaddrelu="AddRelu", vsubrelu="SubRelu", vmaddrelu="MulAddRelu",
)  # fmt: skip
_aliases(
    f"{_DST}, {_SRC}, {_UNARY}",
    vabs="Abs", vexp="Exp", vln="Ln", vsqrt="Sqrt", vrsqrt="Rsqrt", vrec="Reciprocal", vrelu="Relu", vnot="Not",
)  # fmt: skip
_aliases(
    f"{_DST}, {_SRC}, {_SCALAR}, {_UNARY}", vadds="Adds", vmuls="Muls", vmaxs="Maxs", vmins="Mins", vlrelu="LeakyRelu"
)
_aliases(f"{_DST}, {_SRC}, uint32_t scalarValue, {_UNARY}", vshl="ShiftLeft")
_aliases(f"{_DST}, {_SRC}, uint32_t scalarValue, {_UNARY}, bool roundEn = false", vshr="ShiftRight")
_intrinsic(
    f"{_TU} vaxpy({_DST}, const __ubuf__ U* src, [[live]] std::common_type_t<U> scalarValue, {_UNARY})",
    dtypes=declared("Axpy").dtypes,
)(declared("Axpy").planner)
_intrinsic(
    f"{_TU} vmla({_DST}, const __ubuf__ U* src0, const __ubuf__ U* src1, {_BINARY})",
    dtypes=declared("MulAddDst").dtypes,
)(declared("MulAddDst").planner)


@_intrinsic(
    *(f"{_T} {name}({_DST}, {_SRC}, {_SCALAR}, {_UNARY}, {_MODES})" for name in ("vmaxs", "vmins")),
    dtypes=declared("Maxs").dtypes,
)
@_intrinsic(
    f"{_TU} vmla({_DST}, const __ubuf__ U* src0, const __ubuf__ U* src1, {_BINARY}, {_MODES})",
    dtypes=declared("MulAddDst").dtypes,
)
def with_stride_modes(call: Call) -> Step | None:
    if call.repeatStrideMode or call.strideSizeMode:
        call.unsupported(f"{call.name} is not emulated with repeatStrideMode or strideSizeMode")
    return declared(call.name).planner(call)


_intrinsic(
    """void ffts_cross_core_sync(pipe_t pipe, uint64_t config, [[derived]] uint64_t modeId = config / 16 % 4,
    [[derived]] uint64_t flagId = config / 256 % 16)""",
    pipe=Pipe.S,
    dtypes=declared("CrossCoreSetFlag").dtypes,
)(cross_core.set_flag)
_intrinsic("void wait_flag_dev(int64_t flagId)", pipe=Pipe.S, dtypes=declared("CrossCoreWaitFlag").dtypes)(
    cross_core.wait_flag
)
_intrinsic(
    f"{_T} vbrcb({_DST}, {_SRC}, uint16_t dstBlkStride, uint16_t dstRepStride, uint8_t repeatTime)",
    dtypes=DTypes("uint16 uint32"),
)(moves.broadcast_to_blocks)


@_intrinsic(f"{_T} vector_dup({_DST}, {_SCALAR}, {_UNARY})", dtypes=DTypes(COPYABLE))
def duplicate(call: Call) -> Step:
    dst, value = Lanes(call, call.T.itemsize).write(call.dst), call.scalarValue
    return lambda core: dst.store(value)


@_intrinsic("void set_mask_count()", "void set_mask_norm()", pipe=Pipe.S)
def set_mask_mode(call: Call) -> None:
    call.set_registers(counter_mode=call.name == "set_mask_count")


@_intrinsic("void set_vector_mask(uint64_t high, uint64_t low)", pipe=Pipe.S)
def set_mask(call: Call) -> None:
    call.set_registers(mask=call.high << 64 | call.low)


_TYPES = {
    "float32": ("f32", "float"), "float16": ("f16", "half"), "bfloat16": ("bf16", "bfloat16_t"),
    "int8": ("s8", "int8_t"), "uint8": ("u8", "uint8_t"), "int16": ("s16", "int16_t"), "int32": ("s32", "int32_t"),
    "int64": ("s64", "int64_t"), "int4": ("s4", "int4b_t"),
}  # fmt: skip
_SUFFIXES = {"NONE": "", "RINT": "r", "FLOOR": "f", "CEIL": "c", "ROUND": "a", "TRUNC": "z", "ODD": "o"}


def _conversions() -> dict[str, str]:
    calls = {}
    for pair, modes in cast.ATLAS_A2_MODES.items():
        if pair != "int32:float16":
            (origin, source), (result, target) = (_TYPES[name] for name in pair.split(":"))
            for mode in modes:
                name = f"vconv_{origin}2{result}{_SUFFIXES[mode.removeprefix('CAST_')]}"
                calls[name] = f"vconv<AscendC::RoundMode::{mode}, {target}, {source}>"
    return calls | {"vconv_deq": "vconv<AscendC::RoundMode::CAST_NONE, half, int32_t>"}


_intrinsic(
    f"""template <AscendC::RoundMode roundMode, typename T, typename U> void vconv({_DST}, const __ubuf__ U* src,
    {_UNARY})""",
    dtypes=declared("Cast").dtypes,
)(cast.cast)
_spellings(_conversions())

_COMPARING = "template <AscendC::CMPMODE cmpMode, typename T> void"


@_intrinsic(
    f"{_COMPARING} vcmpv(__ubuf__ uint8_t* dst, {_SRC0_SRC1}, {_BINARY})",
    f"{_COMPARING} vcmpvs(__ubuf__ uint8_t* dst, {_SRC}, [[live]] std::common_type_t<T> src1Scalar, {_UNARY})",
    dtypes=DTypes("float16 float32 int32"),
)
def compare_into_memory(call: Call) -> Step:
    names = ("src",) if call.has("src") else ("src0", "src1")
    operands = [(call.get(name), (call.get(f"{name}BlkStride"), call.get(f"{name}RepStride"))) for name in names]
    return compare.compare_repeats(call, call.cmpMode, operands, call.repeatTime)


_intrinsic(f"{_COMPARING} vcmp({_SRC0_SRC1}, {_BINARY})", dtypes=_FLOATS)(compare.compare_into_register)
_intrinsic(f"{_T} set_cmpmask({_SRC})")(compare.set_compare_register)
_intrinsic(f"{_T} get_cmpmask({_DST})")(compare.get_compare_register)
_spellings(
    {
        f"{name}_{mode.lower()}": f"{name}<AscendC::CMPMODE::{mode}>"
        for name in ("vcmp", "vcmpv", "vcmpvs")
        for mode in ("LT", "GT", "EQ", "LE", "GE", "NE")
    }
)


@_intrinsic(
    f"{_TU} vsel({_DST}, const __ubuf__ T* src0, const __ubuf__ U* src1, {_BINARY}, uint8_t mode = 0)", dtypes=_FLOATS
)
def select_lanes(call: Call) -> Step:
    """In the mode with a scalar, src1 holds the bits."""
    if call.mode >= len(select.MODES):
        call.unsupported(f"vsel has no mode {call.mode}")
    return select.select_by_mode(call, select.MODES[call.mode], call.src1)


@_intrinsic(*(f"{_T} {name}({_REDUCING}, Order_t order)" for name in ("vcmax", "vcmin")), dtypes=_FLOATS)
def reduce_repeats(call: Call) -> Step | None:
    return reductions.reduce_repeats(call, call.name[-3:].upper(), call.order)


@_intrinsic(f"{_T} vcadd({_REDUCING}, bool accumulates = false)", dtypes=_FLOATS)
def sum_repeats(call: Call) -> Step | None:
    if call.accumulates:
        call.unsupported("vcadd into the accumulator register is not emulated", "use ReduceSum and GetAccVal")
    return reductions.reduce_repeats(call, "SUM", "ONLY_VALUE")


@_intrinsic(*(f"{_T} {name}({_REDUCING})" for name in ("vcgadd", "vcgmax", "vcgmin", "vcpadd")), dtypes=_FLOATS)
def reduce_groups(call: Call) -> Step | None:
    kind = call.name[-3:].upper().replace("ADD", "SUM")
    return reductions.reduce_groups(call, kind, 2 if call.name == "vcpadd" else BLOCK // call.T.itemsize)


@_intrinsic(
    f"""{_T} vgather({_DST}, const __ubuf__ uint32_t* srcOffset, uint32_t base, uint16_t dstRepStride,
    uint8_t repeatTime)""",
    dtypes=DTypes("uint16 uint32"),
)
def gather(call: Call) -> Step:
    all_of_ub = LocalTensor("src", call.T, 0, call.soc.ub_bytes, buffer_end=call.soc.ub_bytes, raw=True)
    return gathers.gather_elements(call, all_of_ub, call.base)


@_intrinsic(
    f"""{_T} vreducev2({_DST}, {_SRC0_SRC1}, uint16_t repeatTime, uint8_t src0BlkStride, uint8_t pattern,
    uint16_t src0RepStride, uint8_t src1RepStride)""",
    dtypes=DTypes("uint16 uint32"),
)
def keep_lanes(call: Call) -> Step:
    """Pattern 0 is the bits in src1."""
    length = current_mask(call) % 2**32 if in_counter_mode(call) else None
    strides = call.src0BlkStride, call.src0RepStride
    return gathers.keep_lanes(call, call.pattern or call.src1, call.repeatTime, length, strides, call.src1RepStride)


@_intrinsic("int64_t get_rsvd_cnt()", pipe=Pipe.S)
def get_kept_count(call: Call) -> Step:
    call.returns(call.read_register("count"))
    return lambda core: core.reply(core.unit(gathers.KeptCount).value)


_ROUTES = {
    "gm_to_ubuf": "__ubuf__ T* dst, const __gm__ U* src",
    "ubuf_to_gm": "__gm__ T* dst, const __ubuf__ U* src",
    "ubuf_to_ubuf": "__ubuf__ T* dst, const __ubuf__ U* src",
}


@_intrinsic(
    *(
        f"""{_TU} copy_{route}({operands}, uint8_t sid, uint16_t nBurst, uint16_t lenBurst, uint16_t srcGap,
        uint16_t dstGap)"""
        for route, operands in _ROUTES.items()
    ),
    pipe=Pipe.MTE2,
)
def copy_blocks(call: Call) -> Step:
    call.check_range("nBurst", call.nBurst, 0, copies.MAX_BLOCK_COUNT)
    dst_pitch, src_pitch = ((call.lenBurst + gap) * BLOCK for gap in (call.dstGap, call.srcGap))
    rows = call.nBurst & copies.MAX_BLOCK_COUNT
    return copies.copy_rows(call, call.dst, call.src, rows, call.lenBurst * BLOCK, dst_pitch, src_pitch)


@_intrinsic(
    *(
        f"""{_TU} copy_{route}_align_b{bits}({_ROUTES[route]}, uint8_t sid, uint16_t nBurst, uint32_t lenBurst,
        uint8_t leftPadding, uint8_t rightPadding, uint32_t srcGap, uint32_t dstGap)"""
        for route in ("gm_to_ubuf", "ubuf_to_gm")
        for bits in (8, 16, 32)
    ),
    pipe=Pipe.MTE2,
    dtypes=DTypes("*", ascend310p=""),
)
def copy_bytes(call: Call) -> Step:
    """As DataCopyPad: lengths and gaps are in bytes, but a gap in UB is in blocks."""
    call.check_range("nBurst", call.nBurst, 0, copies.MAX_BLOCK_COUNT)
    call.check_range("lenBurst", call.lenBurst, 0, copies.MAX_PADDED_BLOCK_BYTES)
    rows, nbytes = call.nBurst & copies.MAX_BLOCK_COUNT, call.lenBurst & copies.MAX_PADDED_BLOCK_BYTES
    if isinstance(call.dst, GlobalTensor):
        src_pitch = round_up(nbytes) + call.srcGap * BLOCK
        return copies.copy_rows(call, call.dst, call.src, rows, nbytes, nbytes + call.dstGap, src_pitch)
    itemsize = call.get("padding_bytes") or int(call.name.rpartition("_b")[2]) // 8
    for name in ("leftPadding", "rightPadding"):
        call.check_range(name, call.get(name), 0, BLOCK // itemsize)
    dst, value = call.dst.view(np.dtype(f"u{itemsize}")), call.register("pad_value", None)
    left, right = call.leftPadding * itemsize, call.rightPadding * itemsize
    return copies.copy_padded(call, dst, call.src, rows, nbytes, call.dstGap, call.srcGap, left, right, value)


@_intrinsic("void set_mov_pad_val(uint64_t bits)", pipe=Pipe.S)
def set_pad_value(call: Call) -> None:
    call.set_registers(pad_value=call.bits.to_bytes(8, "little"))


@instruction("void set_ffts_base_addr(uint64_t config)", pipe=Pipe.S, namespace="")
def set_flags_address(call: Call) -> None:
    call.set_registers(flags_address=call.config)
