"""Pad and UnPad: to and from rows of whole blocks."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, padded, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms, supported
from opsrepo.device.isa.highlevel.lanewise import DST_SRC
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array

MOVABLE = supported("int16 uint16 float16 int32 uint32 float32")

struct("PadParams", "uint16_t leftPad; uint16_t rightPad; int32_t padValue")
struct("UnPadParams", "uint16_t leftPad; uint16_t rightPad")


@instruction(
    *forms("Pad", "typename T", f"{DST_SRC}, const PadParams& padParams, {TMP}, const PadTiling& tiling"),
    pipe=Pipe.V,
    dtypes=MOVABLE,
)
def pad(call: Call) -> Step | None:
    """Rows of whole blocks keep their width. leftPad does nothing to them, and rightPad starts at srcOriWidth."""
    api, rows, width = Composite(call), call.tiling.srcHeight, call.tiling.srcWidth
    left, right, pitch = call.padParams.leftPad, call.padParams.rightPad, padded(width, call.srcTensor)
    # Packages from before that field have none.
    kept = (getattr(call.tiling, "srcOriWidth", 0) or width - right) if width == pitch else width
    left = 0 if width == pitch else left
    if not rows or kept <= 0 or left + kept + right > pitch:
        message = f"{left} and {right} columns do not fit around {rows:,} rows of {kept:,}"
        raise refuse(call, message, f"a padded row has {pitch:,} elements at most; the shape comes from PadTilingFunc")
    source, value = api.read(call.srcTensor, rows, width), np.array(call.padParams.padValue).astype(call.T)
    if width != pitch:
        api.whole_blocks("padded width", left + width + right, call.dstTensor)
        api.work("Pad", source)
    api.write(call.dstTensor, rows, pitch)

    def fill(x: Array, padding: Any) -> Array:
        result = np.full((rows, pitch), padding, x.dtype)
        result[:, left : left + width] = x
        result[:, left + kept : left + kept + right] = padding
        return result

    return api.step(lambda x: fill(x, value), flow=lambda marks: fill(marks, 0), in_place=True, exact=True)


@instruction(
    *forms("UnPad", "typename T", f"{DST_SRC}, const UnPadParams& unPadParams, {TMP}, const UnPadTiling& tiling"),
    pipe=Pipe.V,
    dtypes=MOVABLE,
)
def unpad(call: Call) -> Step | None:
    """leftPad is documented to have no effect."""
    api, rows, width, right = Composite(call), call.tiling.srcHeight, call.tiling.srcWidth, call.unPadParams.rightPad
    if not rows or right >= width:
        raise refuse(call, f"rightPad of {right} leaves nothing of {rows:,} rows of {width:,}")
    call.check_range("rightPad", right, 1, padded(1, call.srcTensor) - 1)
    api.whole_blocks("width", width, call.srcTensor)
    api.read(call.srcTensor, rows, width - right, pitch=width)
    api.work_bytes(0)
    api.write(call.dstTensor, rows, width - right)
    return api.step(lambda x: x, in_place=True, exact=True)
