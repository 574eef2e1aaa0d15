"""Exact conversion between element types, in each of Cast's rounding modes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.values import INT4, Array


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


def convert(values: Array, target: np.dtype[Any], mode: str) -> Array:
    """Integer results saturate, and take NaN as 0. Floating results overflow as IEEE 754 says."""
    source = values.dtype
    if _is_integer(target):
        return _saturate(values if _is_integer(source) else TO_INTEGRAL[mode](values.astype(np.float32)), target)
    if _is_integer(source):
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


def _is_integer(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" or dtype == INT4


def _saturate(values: Array, target: np.dtype[Any]) -> Array:
    low, high = (-8, 7) if target == INT4 else (int(np.iinfo(target).min), int(np.iinfo(target).max))
    if values.dtype.kind in "iu":
        limits = np.iinfo(values.dtype)
        clipped: Array = np.clip(values, max(low, int(limits.min)), min(high, int(limits.max))).astype(target)
        return clipped
    values = values.astype(np.float32)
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
    excess, odd = 2 * (magnitude - low), below & 1 == 1
    if mode in ("CAST_NONE", "CAST_RINT"):
        up = (excess > gap) | ((excess == gap) & odd)
    elif mode == "CAST_ROUND":
        up = excess >= gap
    else:
        away = {"CAST_FLOOR": negative, "CAST_CEIL": ~negative, "CAST_TRUNC": False, "CAST_ODD": ~odd}[mode]
        up = (excess > 0) & away
    sign = negative.astype(bits_type) << (8 * target.itemsize - 1)
    result: Array = ((below + up) | sign).view(target)
    return result
