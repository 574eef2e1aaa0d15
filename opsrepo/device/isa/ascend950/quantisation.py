"""Quantisation by a policy, which says what part of a matrix each scale and offset serves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import enum, instruction, on_ascend950, struct
from opsrepo.device.isa.highlevel import anti_quantisation
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms
from opsrepo.device.isa.highlevel.lanewise import highest
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.isa.vector.rounding import TO_INTEGRAL, convert
from opsrepo.device.isa.vector.saturation import cast_saturation
from opsrepo.device.isa.vector.tiny_floats import E4M3, E5M2, TINY_FLOATS, decode
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BFLOAT16, HIFLOAT8, NIBBLES, Array, LocalTensor

_POLICIES = "PER_TENSOR PER_CHANNEL PER_TOKEN PER_GROUP"
_COMBINED = "PER_CHANNEL_PER_GROUP PER_TOKEN_PER_GROUP"
_NARROW = "int8 hifloat8 float8_e4m3fn float8_e5m2 float4_e2m1fn float4_e1m2"
_WIDE = "float16 bfloat16 float32"
_OPERANDS = "DstT:dstTensor, SrcT:srcTensor"
_EITHER = "[[live]] const ScaleT& scale, [[live]] const OffsetT& offset"
_DEDUCED = "typename DstT, typename SrcT, typename ScaleT, typename OffsetT"
_NAMED = "typename DstT, typename SrcT, typename ScaleT"

for _name, _fields in (
    ("Quantize", "RoundMode roundMode = RoundMode::CAST_RINT;"),
    ("AntiQuantize", ""),
    ("Dequantize", ""),
):
    enum(f"{_name}Policy", _POLICIES, base="int32_t")
    struct(f"{_name}Config", f"{_name}Policy policy; bool hasOffset; {_fields} int32_t kDim = 1", constructors=())
    struct(f"{_name}Params", "uint32_t m; uint32_t n; uint32_t groupSize", constructors=())
for _name in ("AscendQuant", "AscendAntiQuant", "AscendDeQuant"):
    _own = _POLICIES.removeprefix("PER_TENSOR PER_CHANNEL " * (_name == "AscendDeQuant"))
    enum(f"{_name}Policy", f"{_own} {_COMBINED}", base="int32_t")
    struct(f"{_name}Param", "uint32_t m; uint32_t n; uint32_t calCount; uint32_t groupSize", constructors=())
struct("AscendAntiQuantConfig", "bool hasOffset; bool isTranspose; int32_t kDim = 1", constructors=())
struct("AscendDeQuantConfig", "bool hasOffset; int32_t kDim = 1", constructors=())


def _pairs(sources: str, targets: str) -> str:
    return " ".join(f"{source}:{target}" for source in sources.split() for target in targets.split())


def _groups(call: Call, rows: int, columns: int) -> tuple[int, int]:
    """The rows and the columns that share a scale."""
    policy, size = call.get("policy") or call.config.policy, call.params.groupSize
    if policy == "PER_GROUP":
        if not size or size % 32 or call.config.kDim not in (0, 1):
            rule = "they must be a positive multiple of 32, and 0 or 1"
            raise refuse(call, f"groupSize is {size:,} and its kDim {call.config.kDim}", rule)
        return (1, size) if call.config.kDim else (size, 1)
    if policy in _COMBINED.split() or getattr(call.config, "isTranspose", False):
        call.unsupported(f"opsrepo does not emulate {call.name} with {policy if 'GROUP' in policy else 'isTranspose'}")
    if isinstance(call.scale, LocalTensor) == (policy == "PER_TENSOR"):
        call.unsupported(f"{call.name} takes a scalar scale with PER_TENSOR, and a tensor with the other policies")
    return {"PER_TENSOR": (rows, columns), "PER_CHANNEL": (rows, 1), "PER_TOKEN": (1, columns)}[policy]


def _plan(call: Call, function: Callable[..., Array], has_offset: bool) -> Step | None:
    """`function` takes the source, the scale and the offset, spread over the matrix. Four-bit types come unpacked."""
    api, columns, call.heeds_saturation = Composite(call), call.params.n, True
    rows = call.params.calCount // max(columns, 1) if hasattr(call.params, "calCount") else call.params.m
    height, width = (max(size, 1) for size in _groups(call, rows, columns))
    unpacks, packs = call.SrcT in NIBBLES, call.DstT in NIBBLES
    for tensor, is_packed, declare in ((call.srcTensor, unpacks, api.read), (call.dstTensor, packs, api.write)):
        if rows > 1:
            api.whole_blocks("n", columns >> is_packed, tensor)
        declare(tensor.view(np.uint8) if is_packed else tensor, rows, columns >> is_packed)
    parameters = [call.scale, call.offset if has_offset else np.zeros((), np.float32)]
    for tensor in (each for each in parameters if isinstance(each, LocalTensor)):
        api.read(tensor, ceil_div(rows, height), ceil_div(columns, width))

    def spread(arrays: tuple[Array, ...], scalar: Callable[[Array], Any]) -> list[Any]:
        loaded, places = iter(arrays), np.ix_(np.arange(rows) // height, np.arange(columns) // width)
        return [next(loaded)[places] if isinstance(each, LocalTensor) else scalar(each) for each in parameters]

    def compute(x: Array, *arrays: Array) -> Array:
        x = np.stack([x & 15, x >> 4], -1).reshape(rows, -1).view(call.SrcT) if unpacks else x
        result = function(_as_float(x), *map(_as_float, spread(arrays, np.asarray)))
        return result.view(np.uint8)[:, ::2] | result.view(np.uint8)[:, 1::2] << 4 if packs else result

    def flow(x: Array, *marks: Array) -> Any:
        joined = highest(np.repeat(x, 1 + unpacks, 1), *spread(marks, lambda _: np.uint8(0)))
        return joined.reshape(rows, -1, 1 + packs).max(-1)

    return api.step(compute, flow=flow, exact=True)


def _as_float(values: Array) -> Array:
    if values.dtype == np.uint64:
        # The low half of such a scale holds a float.
        return values.astype(np.uint32).view(np.float32)
    return decode(values) if values.dtype in TINY_FLOATS else values.astype(np.float32)


@instruction(
    *forms(
        "Quantize",
        f"const QuantizeConfig& config, {_DEDUCED}",
        f"{_OPERANDS}, {TMP}, {_EITHER}, const QuantizeParams& params",
    ),
    *(
        form
        for offset in ("ScaleT:offset", "[[live]] ScaleT offset")
        for form in forms(
            "AscendQuant",
            f"{_NAMED}, bool isReuseSource = false, const AscendQuantConfig& config, const AscendQuantPolicy& policy",
            f"{_OPERANDS}, {TMP}, ScaleT:scale, {offset}, const AscendQuantParam& params",
        )
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950(_pairs(_WIDE, _NARROW), of="SrcT:DstT"),
)
def quantise(call: Call) -> Step | None:
    """A rounding mode that the type lacks gives way to its default."""
    target, mode = call.DstT, call.config.roundMode
    if target == HIFLOAT8 and mode == "CAST_HYBRID":
        call.unsupported("opsrepo does not emulate CAST_HYBRID, whose rounding is not documented", "use CAST_ROUND")
    mode = (
        "CAST_ROUND"
        if target == HIFLOAT8
        else "CAST_RINT"
        if target in (E4M3, E5M2) or mode not in TO_INTEGRAL
        else mode
    )
    saturation = cast_saturation(call, target)

    def compute(x: Array, scale: Array, offset: Array) -> Array:
        scaled = (x * scale).astype(BFLOAT16) if target in NIBBLES else x * scale + offset
        return convert(scaled, target, mode, *saturation)

    return _plan(call, compute, call.config.hasOffset and target not in NIBBLES)


def _widening_forms(name: str, older: str, types: str) -> list[str]:
    return [
        *forms(
            name,
            f"const {name}Config& config, {_DEDUCED}",
            f"{_OPERANDS}, {_EITHER}, {TMP}, const {name}Params& params",
        ),
        *forms(
            older,
            f"{_NAMED}, const {types}Config& config, const {types}Policy& policy",
            f"{_OPERANDS}, ScaleT:scale, ScaleT:offset, {TMP}, const {types}Param& params",
        ),
    ]


@instruction(
    *_widening_forms("AntiQuantize", "AscendAntiQuant", "AscendAntiQuant"),
    pipe=Pipe.V,
    dtypes=on_ascend950(_pairs(_NARROW, _WIDE), of="SrcT:DstT"),
)
def anti_quantise(call: Call) -> Step | None:
    return _plan(
        call, lambda x, scale, offset: (x + offset) * scale, call.config.hasOffset and call.SrcT not in NIBBLES
    )


@instruction(
    *_widening_forms("Dequantize", "AscendDequant", "AscendDeQuant"),
    pipe=Pipe.V,
    dtypes=on_ascend950(_pairs("int32 float32", _WIDE), of="SrcT:DstT"),
)
def dequantise(call: Call) -> Step | None:
    if call.config.hasOffset:
        call.unsupported(f"{call.name}'s hasOffset is reserved", "set it to false")
    return _plan(call, lambda x, scale, _: x * scale, has_offset=False)


instruction(
    *anti_quantisation.BY_POWERS_OF_TWO,
    pipe=Pipe.V,
    dtypes=on_ascend950(_pairs("float4_e2m1fn float4_e1m2", "float16 bfloat16"), of="InputDataType:OutputDataType"),
)(anti_quantisation.anti_quantise)
