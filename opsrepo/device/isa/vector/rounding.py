"""Exact conversion between element types, in each of Cast's rounding modes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.isa.vector import tiny_floats
from opsrepo.device.values import COMPLEX32, HIFLOAT8, INT4, Array

_PARTS: dict[np.dtype[Any], np.dtype[Any]] = {
    COMPLEX32: np.dtype(np.float16),
    np.dtype(np.complex64): np.dtype(np.float32),
}


def _ties_away(values: Array) -> Array:
    whole = np.trunc(values)
    rounded: Array = np.where(np.abs(values - whole) >= 0.5, whole + np.copysign(1, values), whole)
    return rounded


TO_INTEGRAL: dict[str, Callable[[Array], Array]] = {
    "CAST_NONE": np.rint,
    "CAST_RINT": np.rint,
    "CAST_FLOOR": np.floor,
    "CAST_CEIL": np.ceil,
    "CAST_ROUND": _ties_away,
    "CAST_TRUNC": np.trunc,
}


def convert(
    values: Array, target: np.dtype[Any], mode: str, saturates: bool | None = None, keeps_nan: bool = False
) -> Array:
    """Unless `saturates` says otherwise, integer results saturate, and floating ones overflow as IEEE 754 says.

    Saturation takes NaN as 0, but for the float8 types with `keeps_nan`. Types of four bits come one to a byte.
    """
    if values.dtype in _PARTS:
        parts = np.ascontiguousarray(values).view(_PARTS[values.dtype])
        return convert(parts, _PARTS[target], mode, saturates).view(target)
    if values.dtype in tiny_floats.TINY_FLOATS:
        return tiny_floats.decode(values).astype(target)
    if target in tiny_floats.TINY_FLOATS:
        return _to_tiny_float(values.astype(np.float64), target, mode, bool(saturates), keeps_nan)
    if not _is_integer(target):
        result = _to_float(values, target, mode)
        return saturated(result) if saturates and target.itemsize == 2 else result
    if not _is_integer(values.dtype):
        values = TO_INTEGRAL[mode](values.astype(np.float64 if values.itemsize == 8 else np.float32))
    if saturates is False and not (values.dtype.kind == "i" and values.itemsize < target.itemsize):
        return _wrap(values, target)
    return _saturate(values, target)


def saturated(values: Array) -> Array:
    """Infinities become the largest finite numbers, and NaN becomes 0."""
    largest = 65504.0 if values.dtype == np.float16 else 2.0**128 - 2.0**120
    return np.nan_to_num(values.astype(np.float32), posinf=largest, neginf=-largest).astype(values.dtype)


def _to_float(values: Array, target: np.dtype[Any], mode: str) -> Array:
    source = values.dtype
    if _is_integer(source):
        if target.itemsize == 8:
            return _round_integers(values, mode)
        if source.itemsize <= 4 and target == np.float32 and mode in ("CAST_NONE", "CAST_RINT"):
            return values.astype(target)
        return _narrow(_to_double(values), target, mode)
    if source == target:
        # Adding zero turns -0 into +0, as the chip does.
        integral: Array = (TO_INTEGRAL[mode](values.astype(np.float32)) + 0).astype(target)
        return integral
    if source.itemsize < target.itemsize or (source.itemsize == 4 and mode in ("CAST_NONE", "CAST_RINT")):
        return values.astype(target)
    return _narrow(values.astype(np.float64), target, mode)


def _to_tiny_float(exact: Array, target: np.dtype[Any], mode: str, saturates: bool, keeps_nan: bool) -> Array:
    if target == tiny_floats.E8M0:
        return tiny_floats.exponents(exact)
    sizes, codes = tiny_floats.ladder(target, saturates)
    magnitude = np.fmin(np.abs(exact), sizes[-1])
    below = np.minimum(np.searchsorted(sizes, magnitude, "right"), len(sizes) - 1) - 1
    excess, gap = 2 * (magnitude - sizes[below]), sizes[below + 1] - sizes[below]
    up = _rounds_up(mode, excess, gap, below & 1 == 1, np.signbit(exact)) | (excess == 2 * gap)
    keeps_nan = not saturates or (keeps_nan and target != HIFLOAT8)
    return tiny_floats.with_sign(codes[below + up], exact, target, keeps_nan)


def _round_integers(values: Array, mode: str) -> Array:
    """To doubles, which hold 53 bits."""
    magnitude = np.abs(values).astype(np.uint64)
    dropped = np.frexp((magnitude >> 53).astype(np.float64))[1].astype(np.uint64)
    kept = magnitude >> dropped
    up = _rounds_up(mode, 2 * (magnitude - (kept << dropped)), 1 << dropped, kept & 1 == 1, values < 0)
    rounded: Array = np.copysign(np.ldexp((kept + up).astype(np.float64), dropped.astype(np.int32)), values)
    return rounded


def _wrap(values: Array, target: np.dtype[Any]) -> Array:
    """Keeps the low bits. Infinities still saturate."""
    if _is_integer(values.dtype):
        return values.astype(np.int8).astype(target) if target == INT4 else values.astype(target)
    finite = np.isfinite(values)
    low_bits = np.fmod(np.where(finite, values, 0).astype(np.float64), 2.0**64)
    whole = np.abs(low_bits).astype(np.uint64)
    return np.where(finite, _wrap(np.where(low_bits < 0, -whole, whole), target), _saturate(values, target))


def _is_integer(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" or dtype == INT4


def _saturate(values: Array, target: np.dtype[Any]) -> Array:
    low, high = (-8, 7) if target == INT4 else (int(np.iinfo(target).min), int(np.iinfo(target).max))
    if values.dtype.kind in "iu":
        limits = np.iinfo(values.dtype)
        clipped: Array = np.clip(values, max(low, int(limits.min)), min(high, int(limits.max))).astype(target)
        return clipped
    values = values.astype(np.float64 if values.itemsize == 8 else np.float32)
    # high + 1 is a power of two, which a float holds exactly although it may not hold `high`.
    result = np.where((values >= float(low)) & (values < float(high + 1)), values, 0).astype(target)
    result[values >= float(high + 1)] = high
    result[values < float(low)] = low
    return result


def _to_double(values: Array) -> Array:
    """Exact up to 2**53. Beyond it the lost bits leave a sticky one, so that a later rounding is still right."""
    if values.dtype.itemsize < 8:
        return values.astype(np.float64)
    sticky = values >> 12 << 12 | np.where(values & 0xFFF, 0x800, 0).astype(values.dtype)
    wide: Array = np.where((values >= 2**53) | (values <= -(2**53)), sticky, values).astype(np.float64)
    return wide


def _narrow(exact: Array, target: np.dtype[Any], mode: str) -> Array:
    """Finds the two neighbours of each magnitude in the target type, and picks one."""
    bits_type = np.dtype(f"u{target.itemsize}")
    magnitude, negative = np.abs(exact), np.signbit(exact)
    near = magnitude.astype(target)
    below = near.view(bits_type) - (near.astype(np.float64) > magnitude)
    low = below.view(target).astype(np.float64)
    high = (below + 1).view(target).astype(np.float64)
    # Past the largest finite number, the next neighbour is as far above as the last one is below.
    gap = np.where(np.isinf(high), low - (below - 1).view(target).astype(np.float64), high - low)
    up = _rounds_up(mode, 2 * (magnitude - low), gap, below & 1 == 1, negative)
    sign = negative.astype(bits_type) << (8 * target.itemsize - 1)
    result: Array = ((below + up) | sign).view(target)
    return result


def _rounds_up(mode: str, excess: Array, gap: Array, odd: Array, negative: Array) -> Any:
    """Whether a magnitude goes to its upper neighbour. `excess` is twice its distance from the lower one."""
    if mode in ("CAST_NONE", "CAST_RINT"):
        return (excess > gap) | ((excess == gap) & odd)
    if mode == "CAST_ROUND":
        return excess >= gap
    away: Any = {"CAST_FLOOR": negative, "CAST_CEIL": ~negative, "CAST_TRUNC": False, "CAST_ODD": ~odd}[mode]
    return (excess > 0) & away
