"""Cast, and the pairs of types and rounding modes that each SoC has."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.isa.vector.elementwise import DST, UNARY_STRIDES
from opsrepo.device.isa.vector.lanes import Lanes, vector_forms
from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.isa.vector.saturation import cast_saturation
from opsrepo.device.isa.vector.tables import Tabulated
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BFLOAT16, INT4, INT4_PAIR, NIBBLES, Array, dtype_name

enum(
    "RoundMode",
    """CAST_NONE CAST_RINT CAST_FLOOR CAST_CEIL CAST_ROUND CAST_TRUNC CAST_ODD CAST_HYBRID CAST_EVEN CAST_ZERO
    UNKNOWN=255""",
)

_NONE = ("CAST_NONE",)
_ROUNDED = ("CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC")
_EITHER = _NONE + _ROUNDED

Modes = dict[str, tuple[str, ...]]
"""From "source:destination" to its rounding modes."""


def _pairs(modes: tuple[str, ...], pairs: str) -> Modes:
    return dict.fromkeys(pairs.split(), modes)


ATLAS_A2_MODES: Modes = {
    "float32:float16": (*_EITHER, "CAST_ODD"),
    **_pairs(_ROUNDED, "float32:bfloat16 float32:int16 float32:int32 float32:int64 float32:float32"),
    **_pairs(_ROUNDED, "float16:int16 float16:int32 bfloat16:int32 int64:float32"),
    **_pairs(_EITHER, "float16:int4 float16:int8 float16:uint8 int16:float16 int32:float32 int32:float16"),
    **_pairs(_NONE, "float16:float32 bfloat16:float32 int4:float16 int8:float16 uint8:float16 int16:float32"),
    **_pairs(_NONE, "int32:int16 int32:int64 int64:int32"),
}
_BY_SOC: dict[str, Modes] = {
    "ascend950": {
        **ATLAS_A2_MODES,
        **_pairs(_ROUNDED, "float16:bfloat16 bfloat16:float16"),
        **_pairs(_NONE, "uint8:uint16 uint8:uint32 int8:int16 int8:int32 uint16:uint8 uint16:uint32 int16:uint8"),
        **_pairs(_NONE, "int16:uint32 int16:int32 uint32:uint8 uint32:uint16 uint32:int16 int32:uint8 int32:uint16"),
        **_pairs(_NONE, "int4:int16 int4:bfloat16 int16:int4 int4x2:int16 int4x2:float16 int4x2:bfloat16 int16:int4x2"),
        **_pairs(_NONE, "float4_e2m1fn:bfloat16 float4_e1m2:bfloat16 float8_e5m2:float32 float8_e4m3fn:float32"),
        **_pairs(_NONE, "hifloat8:float16 hifloat8:float32 complex32:complex64"),
        **_pairs(_ROUNDED, "bfloat16:float4_e2m1fn bfloat16:float4_e1m2 complex64:complex64"),
        **_pairs(_ROUNDED, "int64:float64 float64:float32 float64:bfloat16"),
        **_pairs(("CAST_TRUNC",), "float64:int32 float64:int64"),
        **_pairs(("CAST_RINT",), "float32:float8_e5m2 float32:float8_e4m3fn"),
        **_pairs(("CAST_ROUND",), "float32:hifloat8 float16:hifloat8"),
        "float16:int4x2": _EITHER,
        "complex64:complex32": (*_EITHER, "CAST_ODD"),
    },
    "ascend310p": {
        "float32:float16": (*_NONE, "CAST_ODD"),
        "float16:int16": ("CAST_RINT",),
        **_pairs(_ROUNDED, "float32:int32 float16:int32"),
        **_pairs(_EITHER, "float16:int8 float16:uint8 int32:float16"),
        **_pairs(_NONE, "float16:float32 float16:int4 int8:float16 uint8:float16 int16:float16 int32:float32"),
    },
}


@instruction(
    *vector_forms(
        "Cast", f"{DST}, const LocalTensor<U>& src, RoundMode roundMode", UNARY_STRIDES, "typename T, typename U"
    ),
    pipe=Pipe.V,
    dtypes=DTypes(" ".join(ATLAS_A2_MODES), of="U:T", **{soc: " ".join(modes) for soc, modes in _BY_SOC.items()}),
)
def cast(call: Call) -> Step | None:
    source, target, mode = call.src.dtype, call.dst.dtype, call.roundMode
    names = dtype_name(source), dtype_name(target)
    pair = ":".join(names)
    modes = _BY_SOC.get(call.soc.isa, ATLAS_A2_MODES)[pair]
    if mode == "CAST_HYBRID" and names[1] == "hifloat8":
        call.unsupported("opsrepo does not emulate CAST_HYBRID, whose rounding is not documented", "use CAST_ROUND")
    if mode not in modes and pair != "int32:float16":
        call.unsupported(
            f"Cast from {names[0]} to {names[1]} has no {mode} on {call.soc.name}",
            f"use {' or '.join(modes)}; on the chip such a call can silently do nothing",
        )
    source, target = (INT4 if dtype == INT4_PAIR else dtype for dtype in (source, target))
    lanes = Lanes(call, max(source.itemsize, target.itemsize))
    if pair == "int32:float16":
        src = lanes.read(call.src)
        return lanes.map(_dequantise, lanes.write(call.dst), [src], dequantisation_scale(call))
    call.heeds_saturation = call.soc.isa == "ascend950"
    options = (mode, *cast_saturation(call, target)) if call.heeds_saturation else (mode,)
    if source in NIBBLES or target in NIBBLES:
        return _cast_packed(call, lanes, source, target, options)
    src = lanes.read(call.src)
    if source.itemsize <= 2 and (source, target) != (BFLOAT16, np.float32):
        return lanes.map(_tabulated(source, target, *options), lanes.write(call.dst), [src])
    return lanes.map(convert, lanes.write(call.dst), [src], target, *options)


@functools.cache
def _tabulated(source: np.dtype[Any], target: np.dtype[Any], *options: Any) -> Tabulated:
    return Tabulated(lambda values: convert(values, target, *options), source, target)


def _dequantise(values: Array, scale: float) -> Array:
    return (values * scale).astype(np.float16)


def dequantisation_scale(call: Call) -> float:
    scale = call.register("dequantisation_scale", None)
    if scale is None:
        message = f"{call.name} from int32 to float16 multiplies by the scale of SetDeqScale, which was not called"
        call.complain("uninitialised", message, "call SetDeqScale(half(1)) first, or cast through float")
    return 1.0 if scale is None else scale


@instruction("void SetDeqScale(half scale)", pipe=Pipe.S)
def set_dequantisation_scale(call: Call) -> None:
    call.set_registers(dequantisation_scale=float(call.scale))


def _cast_packed(
    call: Call, lanes: Lanes, source: np.dtype[Any], target: np.dtype[Any], options: Sequence[Any]
) -> Step:
    """Two elements share a byte, the first in its low half."""
    packs = target in NIBBLES
    packed = (call.dst if packs else call.src).view(np.uint8)
    block, repeat = (1, 2) if lanes.is_count_form else lanes.strides(packed)
    repeat_of, lane = lanes.positions()
    nibble = (repeat_of * repeat + lane // 64 * block) * 64 + lane % 64
    if (np.bincount(nibble // 2) == 1).any():
        name = dtype_name(target if packs else source)
        message = f"{call.name} takes {name} elements in pairs, and its count or mask splits one"
        call.complain(
            "truncated-count", message, "the other half of that byte may be converted too", severity="warning"
        )
    shift = (nibble % 2 * 4).astype(np.uint8)
    if not packs:
        src, dst = call.read(packed, nibble // 2), lanes.write(call.dst)
        if source == INT4:
            return lambda core: dst.store((src.load() << 4 - shift).view(np.int8) >> 4)
        return lambda core: dst.store(convert((src.load() >> shift & 0xF).view(source), target, *options))
    src, dst = lanes.read(call.src), call.write(packed, nibble // 2)

    def pack(core: object) -> None:
        nibbles = convert(src.load(), target, *options).view(np.uint8) & 0xF
        memory, index = dst.indexed()
        np.bitwise_and.at(memory, index, 0xF0 >> shift)
        np.bitwise_or.at(memory, index, nibbles << shift)

    return pack
