"""Instructions that pick elements or blocks by offset or by a pattern of bits."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction, struct
from opsrepo.device.findings import Fault
from opsrepo.device.isa.operands import COPYABLE, MASKS, ceil_div, forbid_overlap, is_atlas_a2, unpack_bits
from opsrepo.device.isa.vector.elementwise import DST, SRC
from opsrepo.device.isa.vector.lanes import Lanes, Strides, strided
from opsrepo.device.isa.vector.masks import FULL_MASK, expect_normal_mode, leave_mask
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Step
from opsrepo.device.values import BLOCK, REPEAT, Array, LocalTensor

enum("GatherMaskMode", "VERSION_V1 VERSION_V2")
struct(
    "GatherMaskParams",
    "uint8_t src0BlockStride = 1; uint16_t repeatTimes; uint16_t src0RepeatStride = 8; uint8_t src1RepeatStride = 8",
)
struct(
    "GatherRepeatParams",
    """uint8_t dstBlkStride = 1; uint8_t dstRepStride = 8; uint32_t blockNumber = 8; uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1; uint8_t src0RepStride = 8; uint8_t src1RepStride = 8; bool repeatStrideMode;
    bool strideSizeMode""",
    constructors=["dstBlkStride dstRepStride"],
)

_WITHOUT_BFLOAT16 = COPYABLE.replace("bfloat16 ", "")
_ALL_WIDTHS = f"{COPYABLE} int8 uint8 int64 uint64"

_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}
"""GatherMask's built-in patterns: the first lane that each keeps, and the step to the next."""


def _indexed_forms(name: str, indexed: str, stride: str) -> list[str]:
    head = f"template <typename T> void {name}({DST}, {SRC}, const LocalTensor<uint32_t>& {indexed}Offset, "
    tails = ("uint32_t count", *(f"{mask}, uint8_t repeatTime, {stride}" for mask in MASKS))
    return [f"{head}uint32_t {indexed}BaseAddr, {tail})" for tail in tails]


def _indices(call: Call, offsets: Access, tensor: LocalTensor, base: int, unit: int) -> Index:
    """Turns byte offsets from `tensor`'s start into indices of pieces of `unit` bytes."""
    call.volatile()
    addresses = offsets.load().astype(np.int64) + base
    outside = tensor.offset + addresses + unit > call.soc.ub_bytes
    if outside.any() and tensor.position != "MAX":
        lane = int(outside.argmax())
        never_written = addresses[lane] - base == 2**32 - 1
        raise Fault(
            "ub-bounds",
            f"element {lane:,} of {call.name}'s {offsets.tensor.name} is {addresses[lane] - base:,}, which leaves UB",
            *(["it seems never to have been written; padding needs valid offsets too"] if never_written else []),
        )
    if (addresses % unit).any():
        lane = int((addresses % unit != 0).argmax())
        message = f"{call.name}'s element {lane:,} is at byte {addresses[lane]:,}, which is not a multiple of {unit}"
        call.complain("misaligned", message, "offsets and the base are in bytes, not in elements")
    return addresses // unit


def _read_offsets(call: Call, lanes: Lanes, tensor: LocalTensor) -> Access:
    if lanes.total is not None:
        return call.read(tensor, lanes.count)
    repeat, lane = lanes.positions()
    return call.read(tensor, repeat * lanes.per_repeat + lane)


@instruction(
    *_indexed_forms("Gather", "src", "uint16_t dstRepStride"),
    pipe=Pipe.V,
    dtypes=DTypes(
        COPYABLE, ascend950=_ALL_WIDTHS, ascend310p=_WITHOUT_BFLOAT16, ascend310b=f"{_WITHOUT_BFLOAT16} int8 uint8"
    ),
)
def gather(call: Call) -> Step:
    most = 256 * REPEAT // call.T.itemsize - 1
    if call.get("count", 0) > most and call.soc.isa != "ascend950":
        message = f"Gather's count is {call.count:,}, but its repeats are counted in eight bits, so most are skipped"
        call.complain("truncated-count", message, f"gather at most {most:,} {call.T} elements in one call")
    step = gather_elements(call, call.src, call.srcBaseAddr)
    if call.has("count") and is_atlas_a2(call):
        last_lanes = (call.count - 1) % (REPEAT // call.T.itemsize) + 1
        leave_mask(call, (1 << last_lanes) - 1 if call.count else None)
        if call.count:
            expect_normal_mode(call)
    return step


def gather_elements(call: Call, tensor: LocalTensor, base: int) -> Step:
    lanes = Lanes(call, call.T.itemsize)
    offsets = _read_offsets(call, lanes, call.srcOffset)
    src = call.read(tensor, _indices(call, offsets, tensor, base, call.T.itemsize))
    dst = lanes.write(call.dst)
    forbid_overlap(call, dst, src)
    return lambda core: dst.store(src.load())


@instruction(
    *_indexed_forms("Scatter", "dst", "uint8_t srcRepStride"),
    pipe=Pipe.V,
    dtypes=DTypes(
        "",
        ascend950=_ALL_WIDTHS,
        ascend310p="float16 float32 uint16 uint32",
        ascend310b=f"{_WITHOUT_BFLOAT16} int8 uint8",
    ),
)
def scatter(call: Call) -> Step:
    lanes = Lanes(call, call.T.itemsize)
    offsets, src = _read_offsets(call, lanes, call.dstOffset), lanes.read(call.src)
    index = _indices(call, offsets, call.dst, call.dstBaseAddr, call.T.itemsize)
    if len(np.unique(index)) < len(index):
        call.complain("ub-bounds", "Scatter's dstOffset holds one offset twice, so either element may be kept")
    dst = call.write(call.dst, index)
    return lambda core: dst.store(src.load())


def read_blocks(call: Call, tensor: LocalTensor, offsets: Access) -> Access:
    """The blocks at the given byte offsets, one after another."""
    per_block = BLOCK // tensor.dtype.itemsize
    blocks = _indices(call, offsets, tensor, 0, BLOCK)
    return call.read(tensor, (blocks[:, None] * per_block + np.arange(per_block)).ravel())


@instruction(
    f"""template <typename T> void Gatherb({DST}, {SRC}, const LocalTensor<uint32_t>& offset, uint8_t repeatTime,
    const GatherRepeatParams& repeatParams)""",
    pipe=Pipe.V,
    dtypes=DTypes("uint16 uint32", ascend950=_ALL_WIDTHS, ascend310b=f"{COPYABLE} int8 uint8 int64", ascend310p=""),
)
def gather_blocks(call: Call) -> Step:
    per_block, strides = BLOCK // call.T.itemsize, (call.repeatParams.dstBlkStride or 1, call.repeatParams.dstRepStride)
    if is_atlas_a2(call):
        call.set_registers(mask=FULL_MASK)
    src = read_blocks(call, call.src, call.read(call.offset, 8 * call.repeatTime))
    dst = call.write(
        call.dst,
        strided(call.dst, call.repeatTime, 8 * per_block, strides),
        flow=lambda offsets, marks: np.maximum(np.repeat(offsets, per_block), marks),
    )
    forbid_overlap(call, dst, src)
    return lambda core: dst.store(src.load())


class KeptCount:
    """How many elements the last GatherMask kept."""

    value = 0


@instruction(
    *(
        f"""template <{types}, GatherMaskMode mode = GatherMaskMode::VERSION_V2> void GatherMask({DST},
        const LocalTensor<T>& src0, {pattern} src1Pattern, bool reduceMode, uint32_t mask,
        const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt)"""
        for types, pattern in (("typename T, typename U", "const LocalTensor<U>&"), ("typename T", "uint8_t"))
    ),
    pipe=Pipe.V,
    dtypes=DTypes(COPYABLE, ascend950=f"{COPYABLE} int8 uint8", ascend310p=_WITHOUT_BFLOAT16),
)
def gather_mask(call: Call) -> Step:
    options, count = call.gatherMaskParams, call.rsvdCnt
    if call.has("U") and call.soc.isa != "ascend950" and np.dtype(f"u{call.T.itemsize}") != call.U:
        message = f"GatherMask of {call.T} does not take a pattern of {call.U}"
        # The chip takes the lanes' width from the pattern's type.
        is_wrong = (np.uint16 == call.U) != (call.T.itemsize == 2)
        advice = f"use ReinterpretCast<uint{8 * call.T.itemsize}_t>() on it"
        call.complain("unsupported", message, advice, severity="error" if is_wrong else "warning")
    strides = options.src0BlockStride, options.src0RepeatStride
    length = call.mask if call.reduceMode else None
    step = keep_lanes(call, call.src1Pattern, options.repeatTimes, length, strides, options.src1RepeatStride)
    call.set_registers(counter_mode=False)
    if is_atlas_a2(call):
        # The number stays in the register, as bits, even if reduceMode had no use for it.
        call.set_registers(mask=call.mask)
    elif call.reduceMode:
        call.set_registers(mask=FULL_MASK)
    call.cleanup.append(lambda core: count.assign(core.unit(KeptCount).value))
    return step


def keep_lanes(
    call: Call, pattern: LocalTensor | int, repeats: int, length: int | None, strides: Strides, pattern_stride: int
) -> Step:
    """Packs the lanes of src0 that the pattern keeps into dst. `length` is a repeat's, in counter mode."""
    total = None
    if length is None:
        length = REPEAT // call.T.itemsize
    elif call.soc.isa == "ascend310p":
        total, length = length, REPEAT // call.T.itemsize
        repeats = ceil_div(total, length)
    else:
        # In counter mode the chip runs the first repeat even if it is asked for none.
        repeats = max(repeats, 1)
    layout = strided(call.src0, repeats, length, strides)
    if total is not None:
        layout = layout[:total] if isinstance(layout, np.ndarray) else total
    src = call.read(call.src0, layout)
    repeat, lane = np.divmod(np.arange(src.count), max(length, 1))
    counted: list[Access] = []
    if isinstance(pattern, LocalTensor):
        call.volatile()
        nbytes = ceil_div(length, 8)
        bytes_ = pattern.view(np.uint8)
        bits = call.read(bytes_, strided(bytes_, repeats, nbytes, (1, pattern_stride)))
        place = repeat * nbytes * 8 + lane
        kept = np.flatnonzero(unpack_bits(bits.load())[place])
        counted.append(bits)
    elif pattern in _PATTERNS and (pattern, call.soc.isa) != (7, "ascend310p"):
        first, step = _PATTERNS[pattern]
        kept = np.flatnonzero(lane % step == first)
    else:
        call.unsupported(f"{call.name} has no built-in pattern {pattern} on {call.soc.name}")

    def flow(marks: Array, pattern_marks: Array | None = None) -> Array:
        return marks[kept] if pattern_marks is None else np.maximum(marks[kept], pattern_marks[place[kept] // 8])

    dst = call.write(call.dst, len(kept), flow=flow)
    call.write_register("count", counted)
    for access in counted if call.has("rsvdCnt") else ():
        call.returns(access)

    def run(core: Core) -> None:
        dst.store(src.load()[kept])
        core.unit(KeptCount).value = len(kept)

    return run
