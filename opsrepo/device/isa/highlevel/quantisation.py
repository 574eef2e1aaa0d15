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
from opsrepo.device.values import BLOCK, Array, LocalTensor, round_up


def with_scalars(function: Callable[..., Array], *parameters: Any) -> Callable[..., Array]:
    """Of `parameters`, the tensors are read and the numbers are not."""

    def applied(source: Array, *tensors: Array) -> Array:
        loaded = iter(tensors)
        return function(source, *(next(loaded) if isinstance(each, LocalTensor) else each for each in parameters))

    return applied


_COUNTS = "calcCount offsetCount scaleCount workLocalSize"
_QUANT_CONFIG = config(
    "AscendQuantConfig",
    """uint32_t calcCount; uint32_t offsetCount; uint32_t scaleCount; uint32_t workLocalSize; bool hasOffset;
    int32_t kDim = 1; RoundMode roundMode = RoundMode::CAST_RINT""",
    "ASCEND_QUANT_DEFAULT_CFG",
    constructors=[
        _COUNTS,
        f"{_COUNTS} hasOffset kDim roundMode",
        "hasOffset kDim roundMode",
        "hasOffset kDim",
        "hasOffset",
    ],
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

    return api.step(with_scalars(compute, *parameters), in_place=True, flow=highest, exact=True)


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

    return api.step(with_scalars(compute, scale), flow=flow, exact=True)
