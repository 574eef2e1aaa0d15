"""DataCopy and DataCopyPad, between global memory and UB or L1, within UB, and from L1 to the cube's tables."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction, struct
from opsrepo.device.isa.cube.copies import TABLES, copy_to_table, table_unit
from opsrepo.device.isa.cube.operands import take_route
from opsrepo.device.isa.movement.atomics import atomic_mode
from opsrepo.device.isa.operands import is_atlas_a2
from opsrepo.device.isa.sync.parcels import sender
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Rows, Step
from opsrepo.device.values import BLOCK, INT4, GlobalTensor, LocalTensor, Tensor, round_up

MAX_BLOCK_COUNT = 4095
MAX_PADDED_BLOCK_BYTES = 2**21 - 1

_PADDING = "bool isPad; uint8_t leftPadding; uint8_t rightPadding; {} paddingValue"

struct(
    "DataCopyParams",
    "uint16_t blockCount = 1; uint16_t blockLen; uint16_t srcStride|srcGap; uint16_t dstStride|dstGap",
)
struct(
    "DataCopyExtParams",
    "uint16_t blockCount = 1; uint32_t blockLen; uint32_t srcStride; uint32_t dstStride; uint32_t rsv",
)
struct("DataCopyPadParams", _PADDING.format("uint64_t"))
struct("DataCopyPadExtParams", _PADDING.format("T"), template="template <typename T>")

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
    source = call.read(src, Rows(rows, nbytes, src_pitch))
    target = call.write(dst, Rows(rows, nbytes, dst_pitch), sources=[source])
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
        return target.copier(source)
    combine, dtype = atomic
    whole = nbytes - nbytes % dtype.itemsize

    def run(core: object) -> None:
        there = target.load()[:, :whole].view(dtype)
        there[...] = combine(there, source.load()[:, :whole].view(dtype))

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
    per_block: int = 2 * block if call.T == INT4 else block // call.T.itemsize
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


@instruction(
    f"template <typename T> void DataCopyPad({_IN}, {_EXT}, const DataCopyPadExtParams<T>& padParams)",
    f"template <typename T> void DataCopyPad({_IN}, {_PLAIN}, const DataCopyPadParams& padParams)",
    f"template <typename T> void DataCopyPad({_OUT}, {_EXT})",
    f"template <typename T> void DataCopyPad({_OUT}, {_PLAIN})",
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
    if isinstance(call.dst, GlobalTensor):
        src_pitch = round_up(nbytes) + blocks.srcStride * BLOCK
        return copy_rows(call, call.dst, call.src, rows, nbytes, nbytes + blocks.dstStride, src_pitch)
    pad = call.padParams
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
    return copy_padded(call, call.dst, call.src, rows, nbytes, blocks.dstStride, blocks.srcStride, left, right, value)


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
) -> Step:
    """Plans a copy into rows of whole blocks. `dst_gap` is in blocks and the rest in bytes; no `value` is rubbish."""
    row = round_up(left + nbytes + right) if nbytes else 0
    pitch = row + dst_gap * BLOCK
    copy = copy_rows(call, dst.skip(left), src, rows, nbytes, pitch, nbytes + src_gap)
    if row == nbytes or not rows:
        return copy
    data = call.plan.accesses[-1]
    data.alignment = 1 if left else BLOCK
    pads: list[Access] = []
    for skip, length in ((0, left), (left + nbytes, row - left - nbytes)):
        if length:
            pads.append(
                call.write(dst.skip(skip), Rows(rows, length, pitch), alignment=1 if skip else BLOCK, sources=())
            )
            pads[-1].undefined = value is None and bool(left or right)
    pattern = np.frombuffer(value or bytes([call.context.poison]), np.uint8)[: dst.dtype.itemsize]

    def run(core: Core) -> None:
        copy(core)
        # With no padding asked for, the rest of the block repeats the row's first element.
        element = pattern if left or right else data.load()[:, : dst.dtype.itemsize]
        for pad in pads:
            pad.store(element[..., np.arange(pad.count // rows) % element.shape[-1]])

    return run


@instruction("template <typename T, TPosition pos = TPosition::MAX> void SetPadValue(T paddingValue)", pipe=Pipe.S)
def set_pad_value(call: Call) -> None:
    call.set_registers(pad_value=_bytes_of(call.paddingValue, call.T.itemsize))


def _bytes_of(value: int | np.generic, itemsize: int) -> bytes:
    return value.tobytes() if isinstance(value, np.generic) else (value % 2**64).to_bytes(8, "little")[:itemsize]
