"""Copy and Brcb: moves within UB that the vector unit makes."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction, struct
from opsrepo.device.isa.operands import COPYABLE, forbid_chaining, forbid_overlap, is_atlas_a2
from opsrepo.device.isa.vector.elementwise import DST, SRC
from opsrepo.device.isa.vector.lanes import Lanes, strided, vector_forms
from opsrepo.device.isa.vector.masks import FULL_MASK, in_counter_mode
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK

struct(
    "CopyRepeatParams",
    "uint16_t dstStride = 1; uint16_t srcStride = 1; uint16_t dstRepeatSize = 8; uint16_t srcRepeatSize = 8",
)
struct(
    "BrcbRepeatParams",
    """uint16_t dstBlkStride = 1; uint16_t dstRepStride = 8; uint32_t blockNumber = 8; uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1; uint8_t src0RepStride = 8; uint8_t src1RepStride = 8; bool repeatStrideMode;
    bool strideSizeMode""",
    constructors=["dstBlkStride dstRepStride"],
)

# Kernels for the other chips have a Copy with a count of their own, so there ours must not take part in overloading.
_ON_950 = "typename T, bool isSetMask = true, std::enable_if_t<sizeof(T) && __NPU_ARCH__ == 3510, int> = 0"


@instruction(
    f"template <{_ON_950}> void Copy({DST}, {SRC}, int32_t count)",
    *vector_forms("Copy", f"{DST}, {SRC}", "const CopyRepeatParams& copyParams")[1:],
    pipe=Pipe.V,
    dtypes=DTypes(COPYABLE, ascend950="*", ascend310p=""),
)
def copy(call: Call) -> Step | None:
    call.heeds_saturation = call.soc.isa == "ascend950"
    lanes = Lanes(call, call.T.itemsize)
    if lanes.is_count_form:
        if call.soc.isa != "ascend950":
            call.unsupported(f"{call.soc.name} has no Copy with a count", "use DataCopy, or give a mask and repeats")
        source = lanes.read(call.src)
        return lanes.map(np.copy, lanes.write(call.dst), [source])
    options = call.copyParams
    call.check_range("dstRepeatSize", options.dstRepeatSize, 0, 4095)
    call.check_range("srcRepeatSize", options.srcRepeatSize, 0, 4095)
    to, start = (options.dstStride, options.dstRepeatSize), (options.srcStride, options.srcRepeatSize)
    if not in_counter_mode(call):
        source = lanes.read(call.src, start)
        return lanes.map(np.copy, lanes.write(call.dst, to), [source])
    # For Copy alone, the counter is the length of each repeat, and repeatTime still counts.
    src = call.read(call.src, strided(call.src, call.repeatTime, lanes.count, start))
    dst = call.write(call.dst, strided(call.dst, call.repeatTime, lanes.count, to))
    return lambda core: dst.store(src.load())


@instruction(
    f"template <typename T> void Brcb({DST}, {SRC}, uint8_t repeatTime, const BrcbRepeatParams& repeatParams)",
    pipe=Pipe.V,
    dtypes=DTypes(
        COPYABLE,
        ascend950=f"{COPYABLE} int8 uint8 int64 uint64",
        ascend310p=COPYABLE.replace("bfloat16 ", ""),
        ascend310b="",
    ),
)
def broadcast_to_blocks(call: Call) -> Step:
    options = call.get("repeatParams", call)
    per_block = BLOCK // call.T.itemsize
    if options.dstBlkStride == 0:
        call.complain("ub-bounds", f"{call.name}'s dst has a block stride of 0, so its blocks overwrite each other")
    if call.soc.isa == "ascend310p":
        call.clobber_scratch()
    if call.name == "Brcb" and is_atlas_a2(call):
        call.set_registers(mask=FULL_MASK)
    src = call.read(call.src, 8 * call.repeatTime)
    layout = strided(call.dst, call.repeatTime, 8 * per_block, (options.dstBlkStride, options.dstRepStride))
    dst = call.write(call.dst, layout, flow=lambda marks: np.repeat(marks, per_block))
    # The documentation forbids it outright, but a repeat has read its eight elements before it writes.
    forbid_overlap(call, dst, src, severity="warning")
    forbid_chaining(call, dst, src, call.repeatTime)
    return lambda core: dst.store(np.repeat(src.load(), per_block))
