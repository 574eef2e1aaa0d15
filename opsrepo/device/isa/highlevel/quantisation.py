"""Quantisation by tensor and by channel. Each step is rounded to the type that the documentation gives it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import enum, instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, padded, refuse
from opsrepo.device.isa.highlevel.forms import FLOATS, REUSE, TMP, config, forms, supported
from opsrepo.device.isa.highlevel.lanewise import highest
from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, INT4, Array, LocalTensor, round_up


def _with_scalars(function: Callable[..., Array], *parameters: Any) -> Callable[..., Array]:
    """Of `parameters`, the tensors are read and the numbers are not."""

    def applied(source: Array, *tensors: Array) -> Array:
        loaded = iter(tensors)
        return function(source, *(next(loaded) if isinstance(each, LocalTensor) else each for each in parameters))

    return applied


_QUANT_CONFIG = config(
    "AscendQuantConfig",
    "uint32_t calcCount; uint32_t offsetCount; uint32_t scaleCount; uint32_t workLocalSize",
    "ASCEND_QUANT_DEFAULT_CFG",
)


@instruction(
    *(
        signature
        for parameters in (
            "float scale, float offset, ?uint32_t calCount",
            "T:scaleTensor, T offset",
            "T:scaleTensor, T offset, uint32_t scaleCount, uint32_t calCount",
            "T:scaleTensor, T:offsetTensor",
            "T:scaleTensor, T:offsetTensor, uint32_t scaleCount, uint32_t offsetCount, uint32_t calCount",
        )
        for signature in forms(
            "AscendQuant", f"{REUSE}, {_QUANT_CONFIG}", f"int8_t:dstTensor, T:srcTensor, {TMP}, {parameters}"
        )
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def quantise(call: Call) -> Step | None:
    fixed, by_channel = call.config, call.has("scaleTensor")
    is_fixed = fixed.calcCount and (fixed.scaleCount if by_channel else fixed.workLocalSize)
    count = fixed.calcCount if is_fixed else call.get("calCount", call.srcTensor.size)
    columns = count
    if by_channel:
        columns = fixed.scaleCount if is_fixed else call.get("scaleCount", call.scaleTensor.size)
        if not columns or count % columns:
            raise refuse(call, f"{count:,} elements are not whole rows of its {columns:,} scales")
        if not is_fixed and call.get("offsetCount", columns) != columns:
            raise refuse(call, f"offsetCount is {call.offsetCount:,}, but its scaleCount is {columns:,}")
    parameters = [call.get(f"{name}Tensor") or call.get(name) for name in ("scale", "offset")]
    api, shape = Composite(call), (count // max(columns, 1), columns)
    if by_channel:
        api.whole_blocks("scaleCount", columns, call.dstTensor)
    api.read(call.srcTensor, *shape)
    api.work_bytes(2 * columns, failing=64)
    api.write(call.dstTensor, *shape)
    for tensor in (each for each in parameters if isinstance(each, LocalTensor)):
        api.read(tensor, columns)
        if call.T.name == "float32" and api.on_a2:
            # It is narrowed to half where it lies.
            api.spoil_places(tensor, -(-columns // 2))

    def compute(*operands: Any) -> Array:
        x, scale, offset = (np.asarray(each).astype(np.float16) for each in operands)
        return convert(x * scale + offset, call.dstTensor.dtype, "CAST_RINT")

    return api.step(_with_scalars(compute, *parameters), in_place=True, flow=highest, exact=True)


enum("DeQuantMode", "DEQUANT_WITH_SINGLE_ROW DEQUANT_WITH_MULTI_ROW")
struct("DequantParams", "uint32_t m; uint32_t n; uint32_t calCount", constructors=())
_DEQUANT = "typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW"
_DEQUANT_OPERANDS = "dstT:dstTensor, int32_t:srcTensor"


@instruction(
    *forms("AscendDequant", _DEQUANT, f"{_DEQUANT_OPERANDS}, scaleT:deqScale, {TMP}, DequantParams params"),
    *forms("AscendDequant", _DEQUANT, f"{_DEQUANT_OPERANDS}, scaleT deqScale, {TMP}, DequantParams params"),
    *forms("AscendDequant", _DEQUANT, f"{_DEQUANT_OPERANDS}, scaleT:deqScale, {TMP}, ?uint32_t calCount"),
    pipe=Pipe.V,
    dtypes=supported(
        "float16:uint64 float32:float32 float32:bfloat16 bfloat16:bfloat16 bfloat16:float32",
        of="dstT:scaleT",
        ascend310p="float16:uint64 float32:float32",
    ),
)
def dequantise(call: Call) -> Step | None:
    dst, scale = call.dstTensor, call.deqScale
    is_packed = call.scaleT == np.uint64
    if is_packed and not isinstance(scale, LocalTensor):
        call.unsupported("AscendDequant takes uint64 scales only in a tensor")
    if call.has("params"):
        rows, columns, used = call.params.m, call.params.n, call.params.calCount
        if not 1 <= used <= columns:
            raise refuse(call, f"calCount is {used:,}, outside the range 1..{columns:,} that its rows allow")
        if call.mode == "DEQUANT_WITH_SINGLE_ROW" and rows == 1 and padded(used, dst) == used and columns % used == 0:
            rows, columns = columns // used, used
        count = rows * columns
    else:
        # A row is as long as the scales, and calCount counts the source's elements.
        columns = used = scale.size
        count = call.get("calCount", call.srcTensor.size)
        if not columns or call.srcTensor.size % columns or not 1 <= count <= call.srcTensor.size:
            message = f"srcTensor has {call.srcTensor.size:,} elements, its deqScale {columns:,}"
            raise refuse(call, message, "the source must be whole rows of scales, and calCount within it")
    api = Composite(call)
    api.whole_blocks("n", columns, call.srcTensor)
    places = api.grid(call.srcTensor, count)
    api.read(call.srcTensor, count)
    scale_bytes = round_up(4 * used, BLOCK)
    api.work_bytes(scale_bytes + 4 * count, failing=scale_bytes + 4 * columns)
    if is_packed:
        # The low half of each holds a float.
        api.read(scale.view(np.float32), index=2 * np.arange(used))
    elif isinstance(scale, LocalTensor):
        api.read(scale, used)
    pitch, column = padded(columns, dst), places % columns
    api.write(dst, count, index=None if pitch == columns else places // columns * pitch + column)

    def along_rows(values: Array, beyond: int) -> Any:
        """The columns after calCount are converted too, but not scaled."""
        row = np.full(columns, beyond, values.dtype)
        row[:used] = values
        return row[column]

    def compute(x: Array, factor: Any) -> Any:
        return x.astype(np.float32) * along_rows(np.asarray(factor).astype(np.float32), 1)

    def flow(x: Array, *factors: Array) -> Any:
        return highest(x, *(along_rows(each, 0) for each in factors))

    return api.step(_with_scalars(compute, scale), flow=flow, exact=True)


struct(
    "AntiQuantShapeInfo",
    "uint32_t offsetHeight; uint32_t offsetWidth; uint32_t scaleHeight; uint32_t scaleWidth",
    constructors=(),
)
_ANTI_QUANT = "typename InputDataType, typename OutputDataType, bool isTranspose"
_ANTI_QUANT_TAIL = "uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}"
_CARRIED = "[[derived]] ShapeInfo carried = scale.GetShapeInfo()"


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
        ascend950="int8:float16 int8:bfloat16",
    ),
)
def anti_quantise(call: Call) -> Step | None:
    is_packed = call.src.dtype == INT4
    count = call.src.nbytes * (2 if is_packed else 1)
    if not call.k or count % call.k:
        raise refuse(call, f"src has {count:,} elements, which is no multiple of its k, {call.k:,}")
    shape = (count // call.k, call.k) if call.isTranspose else (call.k, count // call.k)
    api, parameters = Composite(call), [call.get("offset", 0), call.scale]
    if call.isTranspose and call.k % BLOCK:
        call.complain("misaligned", f"AscendAntiQuant's k is {call.k:,}, but when transposed it must be whole blocks")
    if is_packed:
        source = api.read(call.src.view(np.int8), index=api.grid(call.dst, *shape) // 2)
    else:
        source = api.read(call.src, *shape)
    if call.dst.dtype != np.float16:
        api.work("AscendAntiQuant", source)
    groups = _group_shape(call, shape) if isinstance(call.scale, LocalTensor) else shape
    for tensor in (each for each in parameters if isinstance(each, LocalTensor)):
        api.read(tensor, *groups)
    api.write(call.dst, *shape)
    wide = np.float16 if call.dst.dtype == np.float16 else np.float32

    def spread(values: Array) -> Array:
        axis = int(call.isTranspose)
        return np.repeat(values, shape[axis] // values.shape[axis], axis) if values.ndim else values

    def compute(x: Array, *operands: Any) -> Array:
        if is_packed:
            x = np.where(np.arange(count).reshape(shape) % 2, x, x << 4) >> 4
        offset, scale = (spread(np.asarray(each).astype(wide)) for each in operands)
        result: Array = (x.astype(wide) + offset) * scale
        return result

    return api.step(_with_scalars(compute, *parameters), flow=lambda *marks: highest(*map(spread, marks)), exact=True)


def _group_shape(call: Call, shape: tuple[int, int]) -> tuple[int, int]:
    """That of the scales and offsets: the source's, but for k, which is cut into equal groups."""
    given = call.shapeInfo.scaleHeight, call.shapeInfo.scaleWidth
    height, width = given if all(given) else call.carried.shape[:2]
    if not height or not width:
        raise refuse(call, "scale has no shape", "pass an AntiQuantShapeInfo, or call SetShapeInfo on the scale")
    offsets = call.shapeInfo.offsetHeight, call.shapeInfo.offsetWidth
    if call.has("offset") and all(offsets) and offsets != (height, width):
        raise refuse(call, f"offset has the shape {list(offsets)}, but its scale has {[height, width]}")
    groups, channels = (width, height) if call.isTranspose else (height, width)
    if call.k % groups or channels != shape[not call.isTranspose]:
        raise refuse(call, f"scale has the shape {[height, width]}, which does not suit a source of {list(shape)}")
    return height, width
