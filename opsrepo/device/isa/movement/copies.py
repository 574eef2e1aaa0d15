"""DataCopy and DataCopyPad, between global memory and UB or L1, within UB, and from L1 to the cube's tables."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction, struct, verbatim
from opsrepo.device.isa.cube.copies import TABLES, copy_to_table, table_unit
from opsrepo.device.isa.cube.operands import take_route
from opsrepo.device.isa.movement.atomics import atomic_mode
from opsrepo.device.isa.movement.loop_mode import check_overlap, looped, loops_of
from opsrepo.device.isa.operands import is_atlas_a2
from opsrepo.device.isa.sync.parcels import sender
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Rows, Step
from opsrepo.device.values import BLOCK, NIBBLES, GlobalTensor, LocalTensor, Tensor, round_up

MAX_BLOCK_COUNT = 4095
MAX_PADDED_BLOCK_BYTES = 2**21 - 1

_PADDING = "bool isPad; uint8_t leftPadding; uint8_t rightPadding; {} paddingValue"

struct(
    "DataCopyParams",
    "uint16_t blockCount = 1; uint16_t blockLen; uint16_t srcStride|srcGap; uint16_t dstStride|dstGap",
)
verbatim("using CopyGap = std::conditional_t<__NPU_ARCH__ == 3510, int64_t, uint32_t>;", namespace="opsrepo")
struct(
    "DataCopyExtParams",
    """uint16_t blockCount = 1; uint32_t blockLen; opsrepo::CopyGap srcStride; opsrepo::CopyGap dstStride;
    uint32_t rsv""",
)
struct("DataCopyPadParams", _PADDING.format("uint64_t"))
struct("DataCopyPadExtParams", _PADDING.format("T"), template="template <typename T>")

enum("PaddingMode", "Normal Compact")
enum("BlockMode", "BLOCK_MODE_NORMAL BLOCK_MODE_MATRIX BLOCK_MODE_VECTOR BLOCK_MODE_SMALL_CHANNEL BLOCK_MODE_DEPTHWISE")
enum("DeqScale", "DEQ_NONE DEQ VDEQ DEQ8 VDEQ8 DEQ16 VDEQ16")
enum("pad_t", " ".join(["PAD_NONE", *(f"PAD_MODE{number}" for number in range(1, 9))]), namespace="", scoped=False)
struct(
    "DataCopyEnhancedParams",
    """BlockMode blockMode; DeqScale deqScale; uint64_t deqValue; uint8_t sidStoreMode; bool isRelu; pad_t padMode;
    uint64_t padValue; uint64_t deqTensorAddr""",
    constructors=["blockMode deqScale deqValue sidStoreMode isRelu padMode padValue"],
)

_IN = "const LocalTensor<T>& dst, const GlobalTensor<T>& src"
_OUT = "const GlobalTensor<T>& dst, const LocalTensor<T>& src"
_WITHIN = "const LocalTensor<T>& dst, const LocalTensor<T>& src"


def copy_rows(call: Call, dst: Tensor, src: Tensor, rows: int, nbytes: int, dst_pitch: int, src_pitch: int) -> Step:
    """Plans any copy of equal rows: picks the pipe, and honours the atomic mode on the way out."""
    loops = loops_of(call, dst, src)
    source = call.read(*looped(src, Rows(rows, nbytes, src_pitch), loops))
    target = call.write(*looped(dst, Rows(rows, nbytes, dst_pitch), loops), sources=[source])
    take_route(call, dst, src)
    if not {source.space, target.space} <= {Space.GM, Space.UB, Space.L1}:
        call.unsupported(
            f"{call.name} in this form cannot copy from {source.space} to {target.space}", "use LoadData or Fixpipe"
        )
    if (source.space, target.space) == (Space.UB, Space.L1):
        send = sender(call, target)
        return lambda core: send(core, source.load())
    for access in (source, target):
        if not access.is_local and call.name == "DataCopy":
            access.alignment = access.tensor.dtype.itemsize
    atomic = atomic_mode(call, target)
    if atomic is None:
        if loops:
            check_overlap(call, target, loops)
        return target.copier(source)
    combine, dtype = atomic
    whole = nbytes - nbytes % dtype.itemsize

    def run(core: object) -> None:
        there = target.load()[..., :whole].view(dtype)
        there[...] = combine(there, source.load()[..., :whole].view(dtype))

    return run


@instruction(
    *(
        f"template <typename T> void DataCopy({operands}, {amount})"
        for operands in (_IN, _OUT, _WITHIN)
        for amount in ("uint32_t count", "const DataCopyParams& repeatParams")
    ),
    """template <typename T, typename U> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
    const DataCopyParams& repeatParams)""",
    pipe=Pipe.MTE2,
)
def data_copy(call: Call) -> Step | None:
    if space_of(call.dst) in TABLES:
        return _copy_to_table(call)
    if call.has("U"):
        call.unsupported(f"DataCopy converts {call.U} to {call.T} only to or from the cube unit's memory", "use Cast")
    if call.has("count"):
        nbytes = _whole_blocks(call)
        return copy_rows(call, call.dst, call.src, 1, nbytes, nbytes, nbytes)
    blocks = call.repeatParams
    call.check_range("blockCount", blocks.blockCount, 0, MAX_BLOCK_COUNT)
    dst_pitch, src_pitch = ((blocks.blockLen + gap) * BLOCK for gap in (blocks.dstStride, blocks.srcStride))
    rows = blocks.blockCount & MAX_BLOCK_COUNT
    return copy_rows(call, call.dst, call.src, rows, blocks.blockLen * BLOCK, dst_pitch, src_pitch)


def _copy_to_table(call: Call) -> Step | None:
    if call.has("count"):
        unit = table_unit(call, space_of(call.dst))
        return copy_to_table(call, call.dst, call.src, 1, _whole_blocks(call, unit) // unit, 0, 0)
    blocks = call.repeatParams
    return copy_to_table(
        call, call.dst, call.src, blocks.blockCount, blocks.blockLen, blocks.srcStride, blocks.dstStride
    )


_ENHANCED = "const DataCopyParams& repeatParams, const DataCopyEnhancedParams& enhancedParams"


@instruction(
    *(f"template <typename T> void DataCopy({operands}, {_ENHANCED})" for operands in (_IN, _OUT, _WITHIN)),
    f"""template <typename T, typename U> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
    {_ENHANCED})""",
    pipe=Pipe.MTE2,
)
def enhanced_copy(call: Call) -> Step | None:
    """The enhancements are for the cube unit's results. Every other route is a plain copy."""
    step, options = data_copy(call), call.enhancedParams
    if options.isRelu or options.deqScale != "DEQ_NONE" or options.padMode != "PAD_NONE":
        message = "DataCopy ignores its DataCopyEnhancedParams between global memory and UB, and within UB"
        call.complain("unsupported", message, "the data is copied as it is", severity="warning")
    return step


def _whole_blocks(call: Call, block: int = BLOCK) -> int:
    per_block: int = 2 * block if call.T in NIBBLES else block // call.T.itemsize
    count: int = call.count
    if count % per_block:
        call.complain(
            "truncated-count",
            f"DataCopy of {count:,} {call.T} elements moves only {count - count % per_block:,}, "
            f"because the chip rounds down to whole {block}-byte blocks",
            f"round the count up to a multiple of {per_block}, or use DataCopyPad",
        )
    return count // per_block * block


_EXT = "const DataCopyExtParams& dataCopyParams"
_PLAIN = "const DataCopyParams& dataCopyParams"
_PAD = "template <typename T, PaddingMode mode = PaddingMode::Normal> void DataCopyPad"


@instruction(
    f"{_PAD}({_IN}, {_EXT}, const DataCopyPadExtParams<T>& padParams)",
    f"{_PAD}({_IN}, {_PLAIN}, const DataCopyPadParams& padParams)",
    f"{_PAD}({_OUT}, {_EXT})",
    f"{_PAD}({_OUT}, {_PLAIN})",
    pipe=Pipe.MTE2,
    dtypes=DTypes("*", ascend310p=""),
)
def data_copy_pad(call: Call) -> Step:
    blocks = call.dataCopyParams
    if Space.L1 in (space_of(call.dst), space_of(call.src)) and is_atlas_a2(call):
        message = f"DataCopyPad cannot copy between global memory and L1 on {call.soc.name}"
        if space_of(call.dst) is Space.L1:
            call.unsupported(message, "use DataCopy")
        call.complain("unsupported", message, "the chip copies nothing: use DataCopy")
        return lambda core: None
    call.check_range("blockCount", blocks.blockCount, 0, MAX_BLOCK_COUNT)
    call.check_range("blockLen", blocks.blockLen, 0, MAX_PADDED_BLOCK_BYTES)
    rows, nbytes = blocks.blockCount & MAX_BLOCK_COUNT, blocks.blockLen & MAX_PADDED_BLOCK_BYTES
    itemsize = call.T.itemsize
    if nbytes % itemsize:
        message = f"DataCopyPad's blockLen of {nbytes:,} bytes is not whole {call.T} elements"
        call.complain("truncated-count", message, severity="warning" if isinstance(call.dst, GlobalTensor) else "error")
    is_950, is_compact = call.soc.isa == "ascend950", call.get("mode") == "Compact"
    if is_compact and not is_950:
        call.unsupported(f"{call.soc.name} has no PaddingMode::Compact")
    dst_gap, src_gap = _gaps(call, rows, nbytes, is_compact) if is_950 else (blocks.dstStride, blocks.srcStride)
    if isinstance(call.dst, GlobalTensor):
        src_pitch = nbytes if is_compact else round_up(nbytes) + src_gap * BLOCK
        return copy_rows(call, call.dst, call.src, rows, nbytes, nbytes + dst_gap, src_pitch)
    pad = call.padParams
    if not is_compact:
        call.check_range("leftPadding", pad.leftPadding, 0, BLOCK // itemsize)
        call.check_range("rightPadding", pad.rightPadding, 0, BLOCK // itemsize)
    value: bytes | None = call.register("pad_value", None)
    if pad.isPad:
        was_set, value = value is not None, _bytes_of(pad.paddingValue, itemsize)
        # This goes through SetPadValue's register. A kernel that never called that is promised no value later.
        if was_set and is_atlas_a2(call):
            call.set_registers(pad_value=value)
    if pad.isPad and itemsize == 8 and any(value or b""):
        call.complain("truncated-count", "DataCopyPad can pad 64-bit elements only with 0")
    left, right = pad.leftPadding * itemsize, pad.rightPadding * itemsize
    if is_compact:
        copy = copy_rows(call, call.dst, call.src, rows, nbytes, nbytes, nbytes + src_gap)
        tail = Rows(1, -rows * nbytes % BLOCK, BLOCK)
        return _with_padding(call, copy, call.dst, call.src, {rows * nbytes: tail}, value, is_asked_for=pad.isPad)
    fills = is_950 and pad.isPad
    return copy_padded(call, call.dst, call.src, rows, nbytes, dst_gap, src_gap, left, right, value, fills)


def _gaps(call: Call, rows: int, nbytes: int, is_compact: bool) -> tuple[int, int]:
    """Those of dst and src on ascend950, where they are signed. The chip adds each to a row's length."""
    blocks, is_inward = call.dataCopyParams, isinstance(call.src, GlobalTensor)
    if rows <= 1 or not nbytes:
        return 0, 0
    near, far = ("dstStride", "srcStride") if is_inward else ("srcStride", "dstStride")
    in_ub, in_global = 0 if is_compact else getattr(blocks, near), getattr(blocks, far)
    call.check_range(near, in_ub, 0, 2**16 - 1)
    call.check_range(far, in_global, -nbytes * is_inward, 2**40 - 1)
    in_ub, in_global = in_ub % 2**16, (nbytes + in_global) % 2**40 - nbytes
    return (in_ub, in_global) if is_inward else (in_global, in_ub)


def copy_padded(
    call: Call,
    dst: LocalTensor,
    src: GlobalTensor,
    rows: int,
    nbytes: int,
    dst_gap: int,
    src_gap: int,
    left: int,
    right: int,
    value: bytes | None,
    always_fills: bool = False,
) -> Step:
    """Plans a copy into rows of whole blocks. `dst_gap` is in blocks and the rest in bytes; no `value` is rubbish.

    `always_fills` uses the value even where no padding is asked for.
    """
    row = round_up(left + nbytes + right) if nbytes else 0
    pitch = row + dst_gap * BLOCK
    copy = copy_rows(call, dst.skip(left), src, rows, nbytes, pitch, nbytes + src_gap)
    if row == nbytes or not rows:
        return copy
    call.plan.accesses[-1].alignment = 1 if left else BLOCK
    places = {0: Rows(rows, left, pitch), left + nbytes: Rows(rows, row - left - nbytes, pitch)}
    return _with_padding(call, copy, dst, src, places, value, is_asked_for=bool(left or right or always_fills))


def _with_padding(
    call: Call,
    copy: Step,
    dst: LocalTensor,
    src: Tensor,
    places: dict[int, Rows],
    value: bytes | None,
    is_asked_for: bool,
) -> Step:
    """Follows `copy`, which was planned last. `places` are by their distance from the start of dst."""
    if not call.plan.accesses:
        return copy
    data, loops, itemsize = call.plan.accesses[-1], loops_of(call, dst, src), dst.dtype.itemsize
    pads: list[Access] = []
    for skip, rows in places.items():
        if rows.nbytes:
            pads.append(call.write(*looped(dst.skip(skip), rows, loops), alignment=1 if skip else BLOCK, sources=()))
            pads[-1].undefined = value is None and is_asked_for
    pattern = np.frombuffer(value or bytes([call.context.poison]), np.uint8)[:itemsize]

    def run(core: Core) -> None:
        copy(core)
        for pad in pads:
            # With no padding asked for, the rest of the block repeats the row's first element.
            element = pattern if is_asked_for else data.load()[..., -pad.shape[-2] :, :itemsize]
            pad.store(element[..., np.arange(pad.shape[-1]) % element.shape[-1]])

    return run if pads else copy


@instruction("template <typename T, TPosition pos = TPosition::MAX> void SetPadValue(T paddingValue)", pipe=Pipe.S)
def set_pad_value(call: Call) -> None:
    call.set_registers(pad_value=_bytes_of(call.paddingValue, call.T.itemsize))


def _bytes_of(value: int | np.generic, itemsize: int) -> bytes:
    return value.tobytes() if isinstance(value, np.generic) else (value % 2**64).to_bytes(8, "little")[:itemsize]
