"""Floats of eight bits or fewer. Each has so few values that a table of them converts both ways."""

import functools
from typing import Any

import ml_dtypes
import numpy as np

from opsrepo.device.values import FLOAT4_E1M2, FLOAT4_E2M1, HIFLOAT8, Array

E4M3, E5M2 = np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)
E8M0 = np.dtype(ml_dtypes.float8_e8m0fnu)
TINY_FLOATS = (E4M3, E5M2, E8M0, HIFLOAT8, FLOAT4_E2M1, FLOAT4_E1M2)

_BEYOND = {E4M3: (480, 0x7F), E5M2: (65536, 0x7C), HIFLOAT8: (49152, 0x6F)}
"""The number that would follow the largest, and the code that overflow gives instead. The others always saturate."""
_NAN = {E4M3: 0x7F, E5M2: 0x7F, HIFLOAT8: 0x80}


def decode(values: Array) -> Array:
    """As float32. Those of four bits come one to a byte."""
    return _table(values.dtype).take(values.view(np.uint8), mode="wrap")


@functools.cache
def _table(dtype: np.dtype[Any]) -> Array:
    if dtype == HIFLOAT8:
        return _hifloats()
    if dtype == FLOAT4_E1M2:
        return np.concatenate([np.arange(8) / 4, np.arange(8) / -4], dtype=np.float32)
    return np.arange(16 if dtype == FLOAT4_E2M1 else 256, dtype=np.uint8).view(dtype).astype(np.float32)


def _hifloats() -> Array:
    """After the sign, a prefix says how many bits the exponent has. That has a sign, and a hidden leading 1."""
    sizes = np.zeros(128, np.float32)
    sizes[1:8] = 2.0 ** np.arange(-22, -15)
    for first, exponent_bits, fraction_bits in ((8, 0, 3), (16, 1, 3), (32, 2, 3), (64, 3, 2), (96, 4, 1)):
        field, fraction = np.divmod(np.arange(1 << exponent_bits + fraction_bits), 1 << fraction_bits)
        leading = (1 << exponent_bits) // 2
        exponent = np.where(field < leading, leading + field, -field)
        sizes[first : first + len(field)] = (1 + fraction / 2**fraction_bits) * 2.0**exponent
    sizes[sizes.argmax()] = np.inf
    return np.concatenate([sizes, [np.nan], -sizes[1:]], dtype=np.float32)


@functools.cache
def ladder(dtype: np.dtype[Any], saturates: bool) -> tuple[Array, Array]:
    """The magnitudes in rising order, and their codes. Unless it saturates, the last rung is overflow."""
    table = _table(dtype)
    sizes = table[: len(table) // 2].astype(np.float64)
    codes = np.argsort(sizes)[: np.isfinite(sizes).sum()]
    if saturates or dtype not in _BEYOND:
        return sizes[codes], codes.astype(np.uint8)
    size, code = _BEYOND[dtype]
    return np.append(sizes[codes], size), np.append(codes, code).astype(np.uint8)


def with_sign(codes: Array, values: Array, dtype: np.dtype[Any], keeps_nan: bool) -> Array:
    """Completes the codes of magnitudes. hifloat8 has no -0: that code is its NaN."""
    negative = np.signbit(values) & ((codes != 0) | (dtype != HIFLOAT8))
    signed = codes | negative.astype(np.uint8) * np.uint8(len(_table(dtype)) // 2)
    result: Array = np.where(np.isnan(values), np.uint8(_NAN.get(dtype, 0) * keeps_nan), signed).view(dtype)
    return result


def exponents(values: Array) -> Array:
    """As float8_e8m0fnu, which drops the sign and the fraction. So an infinity becomes NaN."""
    result: Array = (values.astype(np.float32).view(np.uint32) >> 23).astype(np.uint8).view(E8M0)
    return result
