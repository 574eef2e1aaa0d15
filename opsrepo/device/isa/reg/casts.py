"""Conversions. The wider type sets the number of lanes, and the layout says where in each the narrower one lies."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.isa.reg.forms import MODE, Form, T, U, enum, operation, register_interface
from opsrepo.device.isa.reg.lanewise import any_marks, merges
from opsrepo.device.isa.reg.subnormals import flushed
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Batch, Line, Work, byte_marks, joined, spaced, woven
from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.isa.vector.saturation import cast_saturation
from opsrepo.device.isa.vector.tables import Tabulated
from opsrepo.device.isa.vector.tiny_floats import E8M0
from opsrepo.device.values import BFLOAT16, INT4, INT4_PAIR, NIBBLES, Array, dtype_name

enum("SatMode", "UNKNOWN=-1 NO_SAT SAT")

_FLOAT4 = "float4_e2m1fn float4_e1m2"
TARGETS = {
    "int4x2": "int16 float16 bfloat16",
    "int8": "int16 float16 int32",
    "uint8": "uint16 float16 uint32",
    **dict.fromkeys(_FLOAT4.split(), "bfloat16"),
    "hifloat8": "float16 float32",
    "float8_e8m0fnu": "bfloat16",
    "float8_e5m2": "float32",
    "float8_e4m3fn": "float32",
    "int16": "int4x2 uint8 float16 int32 uint32 float32",
    "uint16": "uint8 uint32",
    "float16": "int4x2 int8 uint8 hifloat8 int16 bfloat16 int32 float32",
    "bfloat16": f"{_FLOAT4} float8_e8m0fnu float16 int32 float32",
    "int32": "uint8 int16 uint16 float32 int64",
    "uint32": "uint8 int16 uint16",
    "float32": "hifloat8 float8_e5m2 float8_e4m3fn int16 float16 bfloat16 int32 int64",
    "int64": "int32 float32",
}
_USUAL = "RINT ROUND FLOOR CEIL TRUNC"
_ROUNDINGS = {
    "float16": f"{_USUAL} ODD NONE",
    "bfloat16:float16": _USUAL,
    **dict.fromkeys(["int8", "uint8", "int4", "int16:float16", "int32:float32"], f"{_USUAL} NONE"),
    **dict.fromkeys(["float8_e5m2", "float8_e4m3fn"], "RINT"),
    "hifloat8": "ROUND",
}
"""By pair, or else by target, where a cast that rounds has other modes than the usual."""
_LAYOUTS = ("ZERO", "ONE", "TWO", "THREE")
_LAYOUT = "RegLayout layout = RegLayout::ZERO"


def _converting(
    line: Line, sources: list[str], function: Callable[[Batch, list[Array]], Array], layout: str, merging: bool = False
) -> Work:
    """A lane is active if the mask's bit for its source is."""
    source, result = line[sources[0]], line["dstReg"]
    is_packed = any(each.dtype in (*NIBBLES, INT4_PAIR) for each in (source, result))
    # Two elements of four bits go together, with two wide ones.
    lanes = VL // 4 if is_packed else min(source.lanes, result.lanes)
    source_step, result_step, size = source.lanes // lanes, result.lanes // lanes, result.dtype.itemsize
    slots = max(source_step, result_step)
    if slots > 1 and layout not in _LAYOUTS[:slots]:
        choices = " or ".join(_LAYOUTS[:slots])
        pair = f"{dtype_name(source.dtype)} to {dtype_name(result.dtype)}"
        line.unsupported(f"{line.name} from {pair} has no RegLayout::{layout}", f"use {choices}")
    slot = _LAYOUTS.index(layout) if slots > 1 else 0
    narrows = result_step > source_step
    taken = slice(None) if narrows else slice(slot, None, source_step)
    bit = slice(0 if narrows else slot * VL // source.lanes, None, VL // lanes)

    def placed(values: Array, active: Array | None) -> Array:
        """`values` has an unsigned integer for each lane, with all that the lane gives."""
        values = values if active is None else values * active
        return spaced(values, result_step, slot).view(UNSIGNED[size]) if narrows else values.view(UNSIGNED[size])

    def active_lanes(batch: Batch) -> Array | None:
        return batch.active(lanes) if bit.start == 0 else batch.bits("mask")[:, bit].view(np.bool_)

    def compute(batch: Batch) -> Array:
        values = function(batch, [batch[name][:, taken] for name in sources])
        values = placed(
            np.ascontiguousarray(values).view(UNSIGNED[values.nbytes // len(values) // lanes]), active_lanes(batch)
        )
        return np.where(batch.chosen(result.lanes), values, batch.bits("dstReg")) if merging else values

    def follow(batch: Batch) -> Array:
        marks = any_marks(sources)(batch)[:, taken].reshape(-1, lanes, source_step if narrows else 1).max(2)
        active = active_lanes(batch)
        marks = np.maximum(marks if active is None else marks * active, batch.mark_bits("mask")[:, bit])
        marks = placed(byte_marks(marks, size if narrows else size * result_step), None)
        if merging:
            marks = np.where(batch.chosen(result.lanes), marks, batch.mark_bits("dstReg"))
            return joined(marks, byte_marks(batch.choice_marks(result.lanes), size))
        return marks

    return Work(compute, follow, reads_results=merging, keeps_lanes=True, is_masked=not merging)


@operation(
    Form(
        f"""template <{T}, {U}, ::opsrepo::reg::CastCode trait = castTrait, typename S, typename V>
        void Cast(S& dstReg, V& srcReg, MaskReg& mask)""",
        types="T:dstReg U:srcReg",
    ),
    dtypes=" ".join(f"{source}:{target}" for source, targets in TARGETS.items() for target in targets.split()),
    of="srcReg:dstReg",
)
def cast(line: Line) -> Work:
    layout, saturation, merging, rounding = _trait(line.trait)
    source, target = (INT4 if line[name].dtype == INT4_PAIR else line[name].dtype for name in ("srcReg", "dstReg"))
    if merging == "UNKNOWN":
        line.unsupported("Cast needs a MaskMergeMode in its trait")
    if merging == "MERGING" and (layout not in ("UNKNOWN", "ZERO") or source in NIBBLES or target in NIBBLES):
        line.unsupported("Cast has MaskMergeMode::MERGING only with RegLayout::ZERO, and for no type of four bits")
    from_integer, to_integer = (each.kind in "iu" or each == INT4 for each in (source, target))
    is_exact = not to_integer and source.itemsize < target.itemsize
    if is_exact or (from_integer and to_integer) or target == E8M0:
        rounding = "CAST_NONE"
    else:
        _check_rounding(line, dtype_name(source), dtype_name(target), rounding)
    saturates, keeps_nan = cast_saturation(line.call, target, saturation != "NO_SAT")
    can_overflow = not is_exact and (source, target) != (np.float16, BFLOAT16)
    function = _converter(source, target, rounding, saturates and can_overflow, keeps_nan)
    return _converting(line, ["srcReg"], lambda batch, sources: function(sources[0]), layout, merging == "MERGING")


def _check_rounding(line: Line, source: str, target: str, rounding: str) -> None:
    modes = [f"CAST_{each}" for each in _ROUNDINGS.get(f"{source}:{target}", _ROUNDINGS.get(target, _USUAL)).split()]
    if rounding == "CAST_HYBRID" and target == "hifloat8":
        line.unsupported("Cast to hifloat8 is not emulated with CAST_HYBRID", "use CAST_ROUND")
    if rounding not in modes:
        line.unsupported(f"Cast from {source} to {target} has no RoundMode::{rounding}", f"it takes {', '.join(modes)}")


def _trait(code: int) -> list[str]:
    names = register_interface().enumerators
    kinds = ("RegLayout", "SatMode", "MaskMergeMode", "RoundMode")
    return [names[kind].get(code >> 8 * place & 0xFF, "UNKNOWN") for place, kind in enumerate(kinds)]


@functools.cache
def _converter(
    source: np.dtype[Any], target: np.dtype[Any], rounding: str, saturates: bool, keeps_nan: bool
) -> Callable[[Array], Array]:
    def plain(values: Array) -> Array:
        return convert(values, target, rounding, saturates, keeps_nan)

    def unpacking(pairs: Array) -> Array:
        bits = pairs.view(np.uint8)
        nibbles = woven(bits & 15, bits >> 4)
        return plain((nibbles << 4).view(np.int8) >> 4 if source == INT4 else nibbles.view(source))

    def packing(values: Array) -> Array:
        nibbles = plain(values).view(np.uint8) & 15
        packed: Array = nibbles[:, ::2] | nibbles[:, 1::2] << 4
        return packed

    if source in NIBBLES or target in NIBBLES:
        return unpacking if source in NIBBLES else packing
    return Tabulated(plain, source, target) if source.itemsize <= 2 and source.kind != "V" else plain


@operation(
    Form(
        f"""template <{T}, {U}, {_LAYOUT}, {MODE}, typename S, typename V>
        void ExpSub(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask)""",
        types="T:dstReg U:srcReg0",
    ),
    dtypes="float32:float16 float32:float32",
    of="dstReg:srcReg0",
    older="FusedExpSub",
)
def exp_of_difference(line: Line) -> Work:
    def function(batch: Batch, sources: list[Array]) -> Array:
        difference = np.subtract(sources[0], sources[1], dtype=np.float32)
        return flushed(np.exp(difference.astype(np.float64)).astype(np.float32))

    return _converting(line, ["srcReg0", "srcReg1"], function, line.layout, merges(line, False))


@operation(
    Form(
        f"""template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, {_LAYOUT}, typename T3,
        typename T4> void MulsCast(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask)""",
        scalar="float",
        types="T0:dstReg T1:srcReg",
    ),
    dtypes="float16:float32",
    of="dstReg:srcReg",
    older="FusedMulsCast",
)
def multiply_and_cast(line: Line) -> Work:
    source, target = line["srcReg"].dtype, line["dstReg"].dtype
    saturates = cast_saturation(line.call, target, False)[0]

    def function(batch: Batch, sources: list[Array]) -> Array:
        return convert(sources[0] * batch.scalar(source), target, "CAST_ROUND", saturates)

    return _converting(line, ["srcReg"], function, line.layout)
