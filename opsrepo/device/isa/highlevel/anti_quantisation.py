"""AscendAntiQuant: integers back to floats, with a scale and an offset for the tensor, a channel or a group."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms, supported
from opsrepo.device.isa.highlevel.lanewise import highest
from opsrepo.device.isa.highlevel.quantisation import with_scalars
from opsrepo.device.isa.vector.tiny_floats import TINY_FLOATS, decode
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, INT4, NIBBLES, REPEAT, Array, LocalTensor

_Shape = tuple[int, int]
_LONGEST_STRIDE = 255 * BLOCK // 2
"""In 16-bit elements."""

struct(
    "AntiQuantShapeInfo",
    "uint32_t offsetHeight; uint32_t offsetWidth; uint32_t scaleHeight; uint32_t scaleWidth",
    constructors=(),
)
_ANTI_QUANT = "typename InputDataType, typename OutputDataType, bool isTranspose"
_ANTI_QUANT_TAIL = "uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}"
_CARRIED = "[[derived]] ShapeInfo carried = scale.GetShapeInfo()"
BY_POWERS_OF_TWO = forms(
    "AscendAntiQuant",
    _ANTI_QUANT,
    f"OutputDataType:dst, InputDataType:src, fp8_e8m0_t:scale, {TMP}, {_ANTI_QUANT_TAIL}, {_CARRIED}, "
    "[[derived]] bool byPowersOfTwo = true",
)
"""Only ascend950 has that type. The last parameter tells these forms apart from the others."""


@instruction(
    *(
        signature
        for parameters in (
            f"OutputDataType:offset, OutputDataType:scale, {TMP}, {_ANTI_QUANT_TAIL}, {_CARRIED}",
            f"OutputDataType:scale, uint8_t:sharedTmpBuffer, {_ANTI_QUANT_TAIL}, {_CARRIED}",
            f"OutputDataType offset, OutputDataType scale, {TMP}, {_ANTI_QUANT_TAIL}",
            f"OutputDataType scale, uint8_t:sharedTmpBuffer, {_ANTI_QUANT_TAIL}",
        )
        for signature in forms("AscendAntiQuant", _ANTI_QUANT, f"OutputDataType:dst, InputDataType:src, {parameters}")
    ),
    pipe=Pipe.V,
    dtypes=supported(
        "int8:float16 int8:bfloat16 int4:float16 int4:bfloat16",
        of="InputDataType:OutputDataType",
        ascend310p="int8:float16",
        ascend950=" ".join(
            f"{name}:float16 {name}:bfloat16" for name in ("int8", "hifloat8", "float8_e4m3fn", "float8_e5m2")
        ),
    ),
)
def anti_quantise(call: Call) -> Step | None:
    is_packed, is_tiny = call.src.dtype in NIBBLES, call.src.dtype in TINY_FLOATS
    count = call.src.nbytes * (2 if is_packed else 1)
    if not call.k or count % call.k:
        raise refuse(call, f"src has {count:,} elements, which is no multiple of its k, {call.k:,}")
    shape = (count // call.k, call.k) if call.isTranspose else (call.k, count // call.k)
    api, parameters = Composite(call), [call.get("offset", 0), call.scale]
    if call.isTranspose and call.k % BLOCK:
        call.complain("misaligned", f"AscendAntiQuant's k is {call.k:,}, but when transposed it must be whole blocks")
    if is_packed:
        api.read(call.src.view(np.int8), index=api.grid(call.dst, *shape) // 2)
    else:
        api.read(call.src, *shape)
    if isinstance(call.scale, LocalTensor):
        groups = (_channels_in_rows if call.isTranspose else _channels_in_columns)(api, shape)
        for tensor in (each for each in parameters if isinstance(each, LocalTensor)):
            api.read(tensor, *groups)
    elif call.dst.dtype != np.float16:
        api.work_bytes(4 * count)
    api.write(call.dst, *shape)
    wide = np.float16 if call.dst.dtype == np.float16 and not is_tiny else np.float32

    def spread(values: Array) -> Array:
        axis = int(call.isTranspose)
        return np.repeat(values, shape[axis] // values.shape[axis], axis) if values.ndim else values

    def compute(x: Array, *operands: Any) -> Array:
        if is_packed:
            x = np.where(np.arange(count).reshape(shape) % 2, x, x << 4) >> 4
        if is_tiny:
            x = decode((x & 15).view(call.src.dtype) if is_packed else x)
        offset, scale = (spread(np.asarray(each).astype(wide)) for each in operands)
        result: Array = (x.astype(wide) + offset) * scale
        return result

    return api.step(with_scalars(compute, *parameters), flow=lambda *marks: highest(*map(spread, marks)), exact=True)


def _channels_in_columns(api: Composite, shape: _Shape) -> _Shape:
    """Takes the work space, and returns the shape of the scales that are used. A bfloat16 goes through floats."""
    call, (rows, columns), is_half = api.call, shape, api.call.dst.dtype == np.float16
    strip = 0 if is_half else 8 * call.scale.size + REPEAT * rows
    in_strips = api.on_a2 and call.has("offset") and api.room >= strip
    if not is_half:
        api.work_bytes(strip if in_strips else 8 * columns, failing=0 if in_strips else 8 * columns)
    # Halves in strips are widened all at once, so only their own rows must be aligned.
    row_bytes = 2 * columns if is_half and in_strips else call.src.nbytes // rows
    if rows > 1 and row_bytes % BLOCK:
        call.complain("misaligned", f"AscendAntiQuant's rows of {columns:,} are not whole {BLOCK}-byte blocks")
    if in_strips and rows > 1:
        call.check_range("row length", columns, 0, _LONGEST_STRIDE)
    if api.on_a2 and call.has("offset"):
        return _without_groups(call, shape, (1, columns), needs_shape=not in_strips)
    return _group_shape(call, shape)


def _channels_in_rows(api: Composite, shape: _Shape) -> _Shape:
    """The Atlas A2 spreads each row's scale over a block if it can, and else reads one scale after the other."""
    call, (rows, columns), is_half = api.call, shape, api.call.dst.dtype == np.float16
    blocks = BLOCK * rows * (2 if call.has("offset") else 1)
    spreads = columns <= _LONGEST_STRIDE and api.room >= blocks if is_half else columns <= 2040 and not columns % 64
    if not (api.on_a2 and spreads):
        if not is_half:
            api.work_bytes(4 * columns)
        return _group_shape(call, shape)
    api.fixed_work_bytes(blocks if is_half else (2 * BLOCK + REPEAT) * call.scale.size)
    if is_half and rows % 8:
        message = f"AscendAntiQuant has {rows:,} rows, but on {call.soc.name} it fetches their scales only in eights"
        call.complain("truncated-count", message, "pad the rows, or pass an empty sharedTmpBuffer")
    return _without_groups(call, shape, (rows, 1), needs_shape=is_half or call.src.dtype == INT4)


def _without_groups(call: Call, shape: _Shape, channels: _Shape, needs_shape: bool) -> _Shape:
    """For the methods that take the first scales for those of the channels, whatever shape they have."""
    if (needs_shape or all(_given_shape(call))) and _group_shape(call, shape) != channels:
        message = f"on {call.soc.name}, this form of AscendAntiQuant ignores groups: it uses one scale for each channel"
        call.complain("unsupported", message, "call it once for each group")
    return channels


def _given_shape(call: Call) -> _Shape:
    given = call.shapeInfo.scaleHeight, call.shapeInfo.scaleWidth
    height, width = given if all(given) else call.carried.shape[:2]
    return height, width


def _group_shape(call: Call, shape: _Shape) -> _Shape:
    """That of the scales and offsets: the source's, but for k, which is cut into equal groups."""
    height, width = _given_shape(call)
    if not height or not width:
        raise refuse(call, "scale has no shape", "pass an AntiQuantShapeInfo, or call SetShapeInfo on the scale")
    offsets = call.shapeInfo.offsetHeight, call.shapeInfo.offsetWidth
    if call.has("offset") and all(offsets) and offsets != (height, width):
        raise refuse(call, f"offset has the shape {list(offsets)}, but its scale has {[height, width]}")
    groups, channels = (width, height) if call.isTranspose else (height, width)
    if call.k % groups or channels != shape[not call.isTranspose]:
        raise refuse(call, f"scale has the shape {[height, width]}, which does not suit a source of {list(shape)}")
    return height, width
