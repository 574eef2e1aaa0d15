"""Seeded input data."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

from opsrepo.api.arrays import Array, array_type, is_complex
from opsrepo.model.tensor import TensorSpec

_WIDE_OCTAVES = 20
_float_info: Any = ml_dtypes.finfo


@dataclass(frozen=True)
class Values:
    """How to fill one tensor. The range is cut to what the dtype holds."""

    low: float = -2
    high: float = 2
    distribution: str = "uniform"
    """One of DISTRIBUTIONS."""
    planted: tuple[float, ...] = ()
    """Put at the start, each `repeat` times over, in rounds, until `rounds` are done."""
    repeat: int = 1
    rounds: int = 1
    nonzero: bool = False
    """For integers, which may be divisors."""
    exact: Any = None
    """The elements themselves."""

    def make(self, spec: TensorSpec, seed: tuple[int, ...]) -> Array:
        """With one seed, a shorter tensor is the start of a longer one, so shrinking a case keeps its data."""
        dtype = array_type(spec.dtype)
        shape = spec.shape if spec.storage_shape is None else spec.storage_shape
        with np.errstate(all="ignore"):
            if self.exact is not None:
                given = np.asarray(self.exact).astype(dtype)
                return given.reshape(shape) if given.size == spec.size else np.resize(given, shape)
            flat = self._drawn(dtype, spec.size, np.random.default_rng(seed))
            if self.planted:
                planted = np.tile(np.repeat(_cast_each(self.planted, dtype), self.repeat), self.rounds)
                flat[: planted.size] = planted[: flat.size]
        return flat.reshape(shape)

    def _drawn(self, dtype: np.dtype[Any], count: int, random: np.random.Generator) -> Array:
        if is_complex(dtype):
            return self._drawn(np.dtype(f"f{dtype.itemsize // 2}"), 2 * count, random).view(dtype)
        least, most = limits(dtype)
        if self.low == self.high or math.isnan(self.low) or math.isnan(self.high):
            return np.full(count, _cast_each((self.low,), dtype)[0], dtype)
        low, high = (min(max(bound, least), most) for bound in sorted((self.low, self.high)))
        if dtype.kind in "iub" and self.distribution == "uniform":
            whole = random.integers(math.floor(low), math.floor(high), count, dtype, endpoint=True)
            if self.nonzero and dtype.kind != "b":
                whole[whole == 0] = high
            return np.asarray(whole)
        return DISTRIBUTIONS[self.distribution](random, low, high, count).astype(dtype, copy=False)


def limits(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.kind == "b":
        return 0, 1
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return float(_float_info(dtype).min), float(_float_info(dtype).max)


def special_values(dtype: np.dtype[Any]) -> tuple[float, ...]:
    least, most = limits(dtype)
    if dtype.kind in "iub":
        return tuple(dict.fromkeys((0, 1, max(-1, least), most, least)))
    return 0.0, -0.0, 1.0, -1.0, float(_float_info(dtype).smallest_normal), math.inf, -math.inf, math.nan


def _cast_each(numbers: tuple[float, ...], dtype: np.dtype[Any]) -> Array:
    if dtype.kind in "iub":
        least, most = limits(dtype)
        return np.array([0 if each != each else int(min(max(each, least), most)) for each in numbers], dtype)
    return np.array(numbers, np.float64).astype(dtype)


def _between(fraction: Array, low: float, high: float) -> Array:
    return np.asarray(fraction * high + (1 - fraction) * low)


def _uniform(random: np.random.Generator, low: float, high: float, count: int) -> Array:
    if max(-low, high) > 1e30:
        return _between(random.random(count), low, high)
    drawn = random.random(count, np.float32)
    drawn *= high - low
    drawn += low
    return drawn


def _wide(random: np.random.Generator, low: float, high: float, count: int) -> Array:
    """Every magnitude is as likely, up to the end of the range."""
    signed = _uniform(random, -1 if low < 0 else 0, 1, count)
    return np.asarray(np.sign(signed) * high * np.exp2(-_WIDE_OCTAVES * np.abs(signed)))


def _softmax(values: Array) -> Array:
    grown = np.exp(values - values.max(initial=-np.inf))
    return np.asarray(grown / grown.sum())


DISTRIBUTIONS: dict[str, Callable[[np.random.Generator, float, float, int], Array]] = {
    "uniform": _uniform,
    "wide": _wide,
    "normal": lambda random, low, high, count: _between(random.normal(0.5, 1 / 6, count).clip(0, 1), low, high),
    "laplace": lambda random, low, high, count: _between(random.laplace(0.5, 1 / 10, count).clip(0, 1), low, high),
    "beta": lambda random, low, high, count: _between(random.beta(2, 2, count), low, high),
    "triangular": lambda random, low, high, count: _between(random.triangular(0, 0.5, 1, count), low, high),
    "relu": lambda *arguments: np.maximum(_uniform(*arguments), 0),
    "sigmoid": lambda *arguments: 1 / (1 + np.exp(-_uniform(*arguments))),
    "softmax": lambda *arguments: _softmax(_uniform(*arguments)),
    "tanh": lambda *arguments: np.tanh(_uniform(*arguments)),
}
