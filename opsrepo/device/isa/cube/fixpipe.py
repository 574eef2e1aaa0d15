"""The ways out of L0C: Fixpipe, and DataCopy with DataCopyCO12DstParams and its registers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import enum, instruction, struct, verbatim
from opsrepo.device.isa.cube.layouts import SIDE, from_nz, to_nz
from opsrepo.device.isa.cube.operands import cube_dtypes, is_950, placed, pointer_into, read, take_route, write
from opsrepo.device.isa.cube.quantisation import MODES, has_bad_scale, modes_for, quantise
from opsrepo.device.isa.cube.unit_flags import UnitFlags, heed_unit_flag
from opsrepo.device.isa.movement.atomics import atomic_mode
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.isa.sync.parcels import sender
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step, Strided
from opsrepo.device.values import BLOCK, Array, LocalTensor, Tensor

enum("UFMode_t", "UFMode0 UFMode2=2 UFMode3", namespace="", scoped=False, base="uint8_t")  # values of unitFlag
enum(
    "QuantMode_t",
    """NoQuant F322F16 VQF322HIF8_PRE QF322HIF8_PRE VQF322HIF8_PRE_HYBRID QF322HIF8_PRE_HYBRID VREQ8=8 REQ8 VDEQF16
    DEQF16 VQF322FP8_PRE QF322FP8_PRE VQF322F32_PRE QF322F32_PRE F322BF16 VQF322B8_PRE=23 QF322B8_PRE VQF322F16_PRE=31
    QF322F16_PRE VQF322BF16_PRE QF322BF16_PRE VQS322BF16_PRE QS322BF16_PRE""",
    namespace="",
    scoped=False,
    base="int32_t",
)
enum("CO2Layout", "NZ ROW_MAJOR COLUMN_MAJOR")
enum("ReluMode", "NO_RELU NORMAL_RELU SCALAR_RELU VECTOR_RELU", base="int32_t")
enum("ClipReluMode", "NOCLIP_RELU CLIP_RELU", base="int32_t")
struct("FixpipeConfig", "CO2Layout format; bool isToUB", constructors=["format", "format isToUB"])
verbatim(
    """inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};"""
)
_SIZES = "uint16_t nSize; uint16_t mSize; uint16_t srcStride; uint32_t dstStride"
_SHORT = "nSize mSize srcStride dstStride"
_LONG = f"{_SHORT} reluEn quantPre deqScalar ndNum srcNdStride dstNdStride unitFlag"
struct(
    "FixpipeParamsV220",
    f"""{_SIZES}; QuantMode_t quantPre; uint64_t deqScalar; uint16_t ndNum = 1; uint16_t srcNdStride;
    uint16_t dstNdStride; bool reluEn; uint8_t unitFlag; bool isChannelSplit""",
    constructors=[f"{_SHORT} reluEn", _LONG, f"{_LONG} isChannelSplit"],
)
struct(
    "Nz2NdParams",
    "bool nz2ndEn; uint16_t ndNum = 1; uint16_t srcNdStride; uint32_t dstNdStride; uint16_t originalNSize",
    constructors=["ndNum srcNdStride dstNdStride", "nz2ndEn ndNum srcNdStride dstNdStride originalNSize"],
)
struct(
    "Nz2DnParams", "uint16_t dnNum = 1; uint16_t srcNzMatrixStride; uint32_t dstDnMatrixStride; uint16_t srcNzC0Stride"
)
struct("QuantParams", "QuantMode_t quantPre; uint64_t deqScalar", constructors=["quantPre", "quantPre deqScalar"])
struct(
    "FixpipeParams",
    """uint16_t cburstNum = 1; uint16_t burstLen = 1; uint32_t dstStride; uint16_t srcStride; QuantParams quantParams;
    bool reluEn; Nz2NdParams nz2ndParams; uint8_t unitFlag""",
    constructors=["cburstNum burstLen srcStride dstStride"],
    template="template <typename T = int32_t>",
)
verbatim(
    """template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};"""
)
struct(
    "FixpipeParamsArch3510",
    f"""ReluMode preReluMode; ClipReluMode preClipReluMode; uint64_t reluScalar; uint64_t vectorRelu; {_SIZES};
    QuantMode_t quantPre; uint64_t deqScalar; bool reluEn; uint8_t unitFlag; uint8_t dualDstCtl; bool subBlockId;
    typename TransformParams<format>::PARAMS params; bool isChannelSplit""",
    constructors=[_SHORT],
    template="template <CO2Layout format = CO2Layout::ROW_MAJOR>",
)
verbatim(
    """using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;"""
)
struct(
    "DataCopyCO12DstParams",
    """uint8_t sid; uint16_t nSize; uint16_t mSize; uint32_t dstStride; uint16_t srcStride; uint8_t unitFlag;
    uint8_t clipReluPre; uint8_t eltWiseOp; QuantMode_t quantPre; uint8_t reluPre; bool channelSplit; bool nz2ndEn""",
    constructors=["nSize mSize dstStride srcStride quantPre reluPre channelSplit nz2ndEn"],
)

_ENDS = [f"const {kind}Tensor<T>& dst, const LocalTensor<U>& src" for kind in ("Global", "Local")]
_CONFIGURED = "template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR{}> void Fixpipe"
_WORDS = (("", ""), (", typename S = uint64_t", "const LocalTensor<S>& cbufWorkspace, "))

Arrange = Callable[[Array], Array]


@dataclass
class Drain:
    """One transfer, whichever way it was asked for."""

    m: int
    n: int
    src_stride: int
    """Between groups of columns, in L0C's rows of 16 elements."""
    dst_stride: int
    """In elements: between the rows of ND, the columns of DN, or the groups of Nz."""
    layout: str
    mode: str
    word: int
    relu: bool
    unit_flag: int
    splits: bool = False
    matrices: tuple[int, int, int] = (1, 0, 0)
    """How many, and their distances in L0C's rows and in the destination's elements."""
    row_step: int = 1
    words: LocalTensor | None = None
    sub_block: int = 0
    """The vector core whose UB is meant, unless `halves` says that both are."""
    halves: int = 0

    @property
    def takes(self) -> str:
        """Which quantisation words; see `Mode.words`."""
        return MODES[self.mode].words if self.mode in MODES else "none"


def _nz_stride(call: Call, layout: str, stride: int) -> int:
    """The Atlas A2 counts that of Nz in blocks."""
    return stride * BLOCK // int(call.dst.dtype.itemsize) if layout == "NZ" else stride


@instruction(
    *(
        f"{_CONFIGURED.format(more)}({ends}, {words}const FixpipeParamsV220& intriParams)"
        for ends in _ENDS
        for more, words in _WORDS
    ),
    pipe=Pipe.FIX,
    dtypes=cube_dtypes(),
)
def fixpipe(call: Call) -> Step | None:
    given, layout = call.intriParams, call.config.format
    if layout == "COLUMN_MAJOR":
        call.unsupported("Fixpipe takes CFG_COLUMN_MAJOR only on ascend950, with FixpipeParamsArch3510")
    how = _common(given, layout, _nz_stride(call, layout, given.dstStride))
    how.matrices = given.ndNum, given.srcNdStride * SIDE, given.dstNdStride
    if layout == "NZ" and not is_950(call) and how.n % (unit := SIDE // 2 if how.splits else SIDE):
        call.complain("truncated-count", f"Fixpipe's nSize is {how.n:,}, and must be a multiple of {unit} for Nz")
    return _with_own_settings(call, how)


@instruction(
    *(
        f"{_CONFIGURED.format(more)}({ends}, {words}const FixpipeParamsArch3510<config.format>& params3510)"
        for ends in _ENDS
        for more, words in _WORDS
    ),
    pipe=Pipe.FIX,
    dtypes=cube_dtypes("", on_950="*"),
)
def fixpipe_of_950(call: Call) -> Step | None:
    given, layout = call.params3510, call.config.format
    if given.preReluMode not in ("NO_RELU", "NORMAL_RELU") or given.preClipReluMode != "NOCLIP_RELU":
        call.unsupported("Fixpipe is emulated with no other activation than the plain ReLU")
    how, more = _common(given, layout, given.dstStride), given.params
    how.sub_block, how.halves = int(given.subBlockId), given.dualDstCtl
    how.relu |= given.preReluMode == "NORMAL_RELU"
    if layout == "ROW_MAJOR":
        how.matrices = more.ndNum, more.srcNdStride, more.dstNdStride
    elif layout == "COLUMN_MAJOR":
        how.matrices, how.row_step = (more.dnNum, more.srcNzMatrixStride, more.dstDnMatrixStride), more.srcNzC0Stride
        call.check_range("srcNzC0Stride", more.srcNzC0Stride, 1, 0xFFFF)
    return _with_own_settings(call, how)


def _common(given: Any, layout: str, dst_stride: int) -> Drain:
    sizes = given.mSize, given.nSize, given.srcStride, dst_stride
    return Drain(*sizes, layout, given.quantPre, given.deqScalar, given.reluEn, given.unitFlag, given.isChannelSplit)


@instruction(
    *(
        f"template <typename T, typename U{more}, typename V> void Fixpipe({ends}, {words}const FixpipeParams<V>& old)"
        for ends in _ENDS
        for more, words in (("", ""), (", typename S", _WORDS[1][1]))
    ),
    pipe=Pipe.FIX,
    dtypes=cube_dtypes(on_950=""),
)
def fixpipe_in_bursts(call: Call) -> Step | None:
    """The older form. A burst is a group of columns, and strides are gaps."""
    given, rows = call.old, call.old.nz2ndParams
    m, layout = given.burstLen // 2, "ROW_MAJOR" if rows.nz2ndEn else "NZ"
    n = rows.originalNSize if rows.nz2ndEn else given.cburstNum * SIDE
    stride = given.dstStride + (0 if rows.nz2ndEn else given.burstLen * call.T.itemsize // 4)
    sizes = m, n, (given.srcStride + ceil_div(m, SIDE)) * SIDE, _nz_stride(call, layout, stride)
    how = Drain(*sizes, layout, given.quantParams.quantPre, given.quantParams.deqScalar, given.reluEn, given.unitFlag)
    how.matrices = rows.ndNum, rows.srcNdStride * SIDE, rows.dstNdStride
    return _with_own_settings(call, how)


def _with_own_settings(call: Call, how: Drain) -> Step | None:
    """Fixpipe sets the registers that DataCopy leaves to the kernel, and has a barrier of its own."""
    if call.has("cbufWorkspace"):
        if how.takes != "columns":
            message = f"Fixpipe with a cbufWorkspace writes nothing when its quantPre is {how.mode}"
            call.unsupported(message, "use a mode that takes a word for each column, such as VDEQF16")
        how.words = placed(call, call.cbufWorkspace, Space.L1).view(np.uint64)
    elif how.takes == "columns":
        how.words = _words_in_buffer(call)
    if how.layout != "NZ":
        call.set_registers(fixpipe_matrices=how.matrices)
    if how.takes == "one":
        call.set_registers(fixpipe_word=how.word)
    # The Atlas A2 has none on the way to L1, unless it copies quantisation words first.
    if is_950(call) or space_of(call.dst) is Space.GM or call.has("cbufWorkspace"):
        call.order_before.append(lambda core: core.drain(Pipe.FIX))
    return drain(call, how)


@instruction(
    *(
        f"template <typename T, typename U> void DataCopy({ends}, const DataCopyCO12DstParams& fromL0C)"
        for ends in _ENDS
    ),
    pipe=Pipe.FIX,
    dtypes=cube_dtypes(),
)
def copy_from_l0c(call: Call) -> Step | None:
    if call.fromL0C.clipReluPre or call.fromL0C.eltWiseOp:
        call.unsupported(f"{call.soc.name} has no clipReluPre or eltWiseOp")
    return drain_by_registers(call, call.fromL0C)


def drain_by_registers(call: Call, given: Any, stride_in_elements: bool = False) -> Step | None:
    layout = "ROW_MAJOR" if given.nz2ndEn else "NZ"
    if given.reluPre > 1:
        call.unsupported(f"{call.name} is emulated with no other activation than the plain ReLU")
    stride = given.dstStride if stride_in_elements else _nz_stride(call, layout, given.dstStride)
    sizes = given.mSize, given.nSize, given.srcStride, stride
    how = Drain(*sizes, layout, given.quantPre, 0, bool(given.reluPre), given.unitFlag, given.channelSplit)
    if given.nz2ndEn:
        how.matrices = required_setting(call, "fixpipe_matrices", "SetFixpipeNz2ndFlag")
    if how.takes == "one":
        how.word = required_setting(call, "fixpipe_word", "SetFixpipePreQuantFlag")
    elif how.takes == "columns":
        how.words = _words_in_buffer(call)
    return drain(call, how)


def _words_in_buffer(call: Call) -> LocalTensor:
    address = required_setting(call, "fixpipe_words", "SetFixPipeConfig")
    return pointer_into(Space.FIXPIPE, "quantPre", np.dtype(np.uint64), address)


def required_setting(call: Call, register: str, setter: str) -> Any:
    if (value := call.register(register, None)) is None:
        call.unsupported(f"{call.name} with these parameters needs a {setter} before it")
    return value


@instruction(
    "void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride)",
    pipe=Pipe.S,
    dtypes=cube_dtypes(),
)
def set_matrices(call: Call) -> None:
    if not is_950(call):
        call.check_range("dstNdStride", call.dstNdStride, 0, 0xFFFF)
    rows = call.srcNdStride * (1 if is_950(call) else SIDE)
    call.set_registers(fixpipe_matrices=(call.ndNum, rows, call.dstNdStride))


@instruction("void SetFixpipePreQuantFlag(uint64_t config)", pipe=Pipe.S, dtypes=cube_dtypes())
def set_word(call: Call) -> None:
    call.set_registers(fixpipe_word=call.config)


@instruction(
    """template <typename T> void SetFixPipeConfig(const LocalTensor<T>& reluPre, const LocalTensor<T>& quantPre,
    bool isUnitFlag = false)""",
    """template <typename T, bool setRelu = false> void SetFixPipeConfig(const LocalTensor<T>& quantPre,
    bool isUnitFlag = false)""",
    pipe=Pipe.FIX,
    dtypes=cube_dtypes(),
    bookkeeping=True,
)
def set_words(call: Call) -> Step | None:
    if call.get("setRelu"):
        call.unsupported("SetFixPipeConfig is not emulated with setRelu")
    if not call.isUnitFlag or space_of(call.quantPre) is Space.FIXPIPE:
        call.set_registers(fixpipe_words=placed(call, call.quantPre, Space.FIXPIPE).offset)
    return clear_unit_flags if call.isUnitFlag else None


def clear_unit_flags(core: Core) -> None:
    core.unit(UnitFlags).full.clear()


def drain(call: Call, how: Drain) -> Step | None:
    src = placed(call, call.src, Space.L0C)
    dst = placed(call, call.dst, Space.L1, Space.GM, *[Space.UB] * is_950(call))
    take_route(call, dst, src)
    _check(call, dst, src, how)
    count, src_pitch, _ = how.matrices if how.layout != "NZ" else (1, 0, 0)
    if not count * how.m * how.n:
        return None
    shape = (count, ceil_div(how.n, SIDE), how.m, SIDE)
    source = read(call, src, Strided(shape, (src_pitch * SIDE, how.src_stride * SIDE, how.row_step * SIDE, 1)))
    heed_unit_flag(call, how.unit_flag, source)
    words, reads = _words(call, how)

    def flow(arrange: Arrange) -> Callable[..., Array]:
        return lambda marks, *more: arrange(np.maximum(marks, _by_column(more[0])) if more else marks)

    stores = []
    for sub_block, to, arrange in _shares(call, dst, how):
        target = write(call, dst, to, source, *reads, flow=flow(arrange))
        if how.layout == "NZ":
            target.alignment = BLOCK
        stores.append((_storer(call, target, sub_block), arrange))
    dtype, soc = dst.dtype, call.soc

    def run(core: Core) -> None:
        values = quantise(source.load(), dtype, soc, words(core), how.relu)
        for store, arrange in stores:
            store(core, arrange(values))

    return run


def _check(call: Call, dst: Tensor, src: LocalTensor, how: Drain) -> None:
    if "HIF8" in str(how.mode):
        call.unsupported(f"{call.name} is not emulated to make hifloat8")
    modes = modes_for(src.dtype, dst.dtype, call.soc) if src.dtype.name in ("float32", "int32") else []
    if not modes:
        call.unsupported(f"{call.name} cannot make {dst.dtype} from {src.dtype} on {call.soc.name}")
    if how.mode not in modes:
        message = f"{call.name}'s quantPre is {how.mode}, which does not make {dst.dtype} from {src.dtype}"
        call.unsupported(message, f"it is never inferred: set it to {' or '.join(modes)}")
    if space_of(dst) is Space.L1 and not is_950(call) and (how.layout != "NZ" or how.mode == "NoQuant"):
        call.unsupported(f"on {call.soc.name}, {call.name} writes L1 only in the Nz layout, and with a narrower dtype")
    if how.splits and (how.layout != "NZ" or dst.dtype != np.float32):
        call.complain("unsupported", f"{call.name} splits channels only of floats in the Nz layout")
        how.splits = False
    call.check_range("nSize", how.n, 0, 4095)
    if how.layout == "ROW_MAJOR" and not is_950(call):
        call.check_range("mSize", how.m, 0, 8192)


def _by_column(words: Array) -> Array:
    return to_nz(words[None], SIDE)


def _words(call: Call, how: Drain) -> tuple[Callable[[Core], Array | None], list[Access]]:
    """What gives the quantisation words in the step, and the read that it needs."""
    message = f"a scale of {call.name} is infinite, NaN or subnormal, which the chip does not take"
    if how.takes != "columns":
        word = np.array([how.word], np.uint64) if how.takes == "one" else None
        if word is not None and has_bad_scale(word):
            call.complain("nan", message, "the low 32 bits of a quantisation word are a float's bits, not a number")
        return lambda core: word, []
    if how.words is None:
        call.unsupported(f"{call.name} needs quantisation words for {how.mode}")
    access = read(call, how.words, how.n)

    def load(core: Core) -> Array:
        words = access.load()
        # Poison is left to the checker that follows it.
        if has_bad_scale(words[words != np.iinfo(np.uint64).max]):
            core.complain("nan", message)
        return _by_column(words)

    return load, [access]


def _shares(call: Call, dst: Tensor, how: Drain) -> Iterator[tuple[int, Strided, Arrange]]:
    """The pieces for each vector core. The two may have half of the rows each, or half of the columns."""
    if not how.halves or space_of(dst) is not Space.UB:
        yield from ((how.sub_block, *piece) for piece in _pieces(dst, how))
        return
    by_rows = how.halves == 1
    if how.halves > 2 or (how.m % 2 if by_rows else how.n % (2 * SIDE)):
        call.unsupported(f"{call.name}'s dualDstCtl must be 1 with an even mSize, or 2 with a multiple of 32 as nSize")
    if how.mode != "NoQuant" or how.relu or how.layout == "COLUMN_MAJOR":
        call.unsupported(f"{call.name} with dualDstCtl can neither quantise, nor apply ReLU, nor write columns")

    def of_half(arrange: Arrange, which: int) -> Arrange:
        return lambda groups: arrange(np.split(groups, 2, axis=2 if by_rows else 1)[which])

    for to, arrange in _pieces(dst, replace(how, m=how.m // 2) if by_rows else replace(how, n=how.n // 2)):
        yield from ((which, to, of_half(arrange, which)) for which in range(2))


def _pieces(dst: Tensor, how: Drain) -> list[tuple[Strided, Arrange]]:
    """The parts of the destination, each with the way to it from L0C's (matrix, group, row, lane)."""
    m, n, (count, _, pitch) = how.m, how.n, how.matrices
    if how.layout == "ROW_MAJOR":
        return [(Strided((count, m, n), (pitch, how.dst_stride, 1)), lambda groups: from_nz(groups, n))]
    if how.layout == "COLUMN_MAJOR":
        return [(Strided((count, n, m), (pitch, how.dst_stride, 1)), lambda groups: from_nz(groups, n).swapaxes(1, 2))]

    def piece(first: int, width: int, c0: int, at: int) -> tuple[Strided, Arrange]:
        to = Strided((width // c0, m, c0), (how.dst_stride, c0, 1), at * how.dst_stride)
        return to, lambda groups: to_nz(from_nz(groups[0])[:, first : first + width], c0)

    if dst.dtype.itemsize > 1:
        c0 = SIDE // 2 if how.splits else SIDE
        return [piece(0, ceil_div(n, c0) * c0, c0, 0)]
    # Bytes are merged into groups of 32 columns. An odd 16 at the end stay as they are.
    pairs, odd = divmod(ceil_div(n, SIDE), 2)
    return [piece(0, pairs * BLOCK, BLOCK, 0)] * bool(pairs) + [piece(pairs * BLOCK, SIDE, SIDE, pairs)] * odd


def _storer(call: Call, target: Access, sub_block: int) -> Callable[[Core, Array], None]:
    if target.space is Space.UB:
        return sender(call, target, sub_block)
    atomic = atomic_mode(call, target)
    if atomic is None:
        return lambda core, values: target.store(values)
    combine, dtype = atomic
    if dtype != target.dtype:
        call.unsupported(f"{call.name} writes {target.dtype}, but the atomic mode is set for {dtype}")
    return lambda core, values: target.store(combine(target.load(), values))
