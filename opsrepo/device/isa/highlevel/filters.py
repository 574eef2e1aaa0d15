"""SelectWithBytesMask and DropOut. A mask's rows may be longer than the data's; the rest of each is ignored."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms, supported
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, REPEAT, Array, LocalTensor, round_up

for _name in ("SelectWithBytesMaskShapeInfo", "DropOutShapeInfo"):
    struct(_name, "uint32_t firstAxis; uint32_t srcLastAxis; uint32_t maskLastAxis")

_MASKS = "bool int8 uint8 int16 uint16 int32 uint32"


@instruction(
    *(
        signature
        for name in ("Select", "SelectWithBytesMask")
        for sources in ("T:src0, [[live]] T src1", "[[live]] T src0, T:src1")
        for signature in forms(
            name,
            "typename T, typename U, bool isReuseMask = true",
            f"T:dst, {sources}, U:mask, uint8_t:sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info",
        )
    ),
    pipe=Pipe.V,
    dtypes=supported(
        " ".join(f"{data}:{mask}" for data in ("float16", "float32") for mask in _MASKS.split()), of="T:U"
    ),
)
def select_with_bytes_mask(call: Call) -> Step | None:
    """Zero picks src0, which is the reverse of the basic Select."""
    api, rows, columns, pitch = Composite(call), call.info.firstAxis, call.info.srcLastAxis, call.info.maskLastAxis
    if pitch < columns:
        raise refuse(call, f"maskLastAxis is {pitch:,}, less than its srcLastAxis of {columns:,}")
    tensor_first = isinstance(call.src0, LocalTensor)
    tensor, scalar = (call.src0, call.src1) if tensor_first else (call.src1, call.src0)
    api.whole_blocks("srcLastAxis", columns, tensor)
    api.whole_blocks("maskLastAxis", pitch, call.mask)
    if tensor.size < rows * columns and api.on_a2:
        message = f"{call.name}'s {tensor.name} has a size of {tensor.size:,}, but its shape has {rows * columns:,}"
        call.complain("truncated-count", message, "the chip goes by the size, and leaves the rest of dst as it was")
    api.read(tensor, rows, columns)
    # The mask is closed up if it has gaps, and then widened to half, 32 elements or more at a time.
    closed = (pitch != columns and not call.isReuseMask) * round_up(rows * columns * call.U.itemsize, BLOCK)
    api.work_bytes(closed + 2 * rows * columns, failing=closed + REPEAT + 64, least=closed + 1024)
    mask = api.read(call.mask.view(f"u{call.U.itemsize}"), rows, columns, pitch=pitch)
    api.write(call.dst, rows, columns)
    if call.isReuseMask and pitch != columns:
        api.spoil(mask)
    return api.step(
        lambda x, picks: np.where((picks == 0) == tensor_first, x, scalar),
        flow=lambda x, picks: np.maximum(picks, x * ((mask.load() == 0) == tensor_first)),
        in_place=True,
        exact=True,
    )


@instruction(
    *forms(
        "DropOut",
        "typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0",
        f"T:dstLocal, T:srcLocal, uint8_t:maskLocal, {TMP}, float keepProb, const DropOutShapeInfo& info",
    ),
    pipe=Pipe.V,
    dtypes=supported(ascend950="float16 bfloat16 float32"),
)
def drop_out(call: Call) -> Step | None:
    """Modes 1 and 2 have a byte of mask for each element, and 3 and 4 a bit. Only 1 and 4 have gaps between rows."""
    api, rows, columns, pitch = Composite(call), call.info.firstAxis, call.info.srcLastAxis, call.info.maskLastAxis
    mode, keep = call.dropOutMode, float(call.keepProb)
    in_bits = mode in (3, 4) if mode else pitch < columns
    width = -(-columns // 8) if in_bits else columns
    if mode > 4 or pitch < width:
        raise refuse(call, f"mask has {pitch:,} bytes a row, which does not fit {columns:,} elements in mode {mode}")
    api.whole_blocks("srcLastAxis", columns, call.srcLocal)
    api.read(call.srcLocal, rows, columns)
    if in_bits:
        api.fixed_work_bytes(0 if call.isInitBitMode else REPEAT)
    else:
        widened = 2 if call.T.itemsize == 2 else 6
        api.work_bytes(widened * rows * columns, failing=widened * 32, least=2 * REPEAT)
    pitch = width if mode in (2, 3) else pitch
    if (mode in (1, 4) or pitch != width) and rows > 1 and api.on_a2:
        # The gaps are closed with a stride in blocks.
        api.whole_blocks("maskLastAxis", pitch, call.maskLocal)
    mask = api.read(call.maskLocal, rows, width, pitch=pitch)
    api.write(call.dstLocal, rows, columns)
    if pitch != width:
        api.spoil(mask)

    def bits() -> Array:
        return np.unpackbits(mask.load(), 1, columns, "little")

    def flow(x: Array, picks: Array) -> Any:
        return np.maximum(x * bits(), picks.repeat(8, 1)[:, :columns]) if in_bits else np.maximum(x, picks)

    # A byte is a factor: 2 doubles its element, and 0 does not hide a NaN.
    return api.step(
        lambda x, picks: (np.where(bits(), x, 0) if in_bits else x * picks) / keep, flow=flow, in_place=True
    )
