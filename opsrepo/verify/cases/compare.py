"""Compares an output with what a reference expects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opsrepo.api.arrays import Array, is_complex
from opsrepo.verify.cases import bias

SHOWN_ELEMENTS = 4
_CHUNK = 1 << 18
_OVERFLOW_MARGIN = 4
_SAMPLED = 1024
_TERMS_WITHIN_TOLERANCE = 1024
FEWEST_TO_SCALE = 32


@dataclass(frozen=True)
class Tolerance:
    """An element agrees if |actual - expected| <= atol + rtol * |expected|."""

    rtol: float = 0
    atol: float = 0
    outliers: float = 0
    """The share of elements that may disagree. NaN or infinity against a number is never let through."""
    follows_data: bool = False
    """Whether atol is for values near 1, and is scaled to the typical expected value."""
    either: bool = False
    """Whether the larger of the two terms is the bound, and not their sum."""

    def __str__(self) -> str:
        if not (self.rtol or self.atol or self.outliers):
            return "exact"
        outliers = f", {100 * self.outliers:g}% of elements may differ" if self.outliers else ""
        return f"rtol {self.rtol:.3g}, atol {self.atol:.3g}{outliers}"


DEFAULT_TOLERANCES: Mapping[str, Tolerance] = {
    "float16": Tolerance(2e-3, 1e-3, follows_data=True),
    "bfloat16": Tolerance(1.6e-2, 8e-3, follows_data=True),
    "float32": Tolerance(1e-4, 1e-5, follows_data=True),
    "complex32": Tolerance(2e-3, 1e-3, follows_data=True),
    "complex64": Tolerance(1e-4, 1e-5, follows_data=True),
    "float64": Tolerance(1e-9, 1e-10, follows_data=True),
    "complex128": Tolerance(1e-9, 1e-10, follows_data=True),
}
"""Every other dtype is compared exactly."""


@dataclass(frozen=True)
class Tolerances:
    """The defaults, with a user's overrides by dtype name. The name "" stands for every floating type."""

    rtol: Mapping[str, float] = field(default_factory=dict)
    atol: Mapping[str, float] = field(default_factory=dict)

    def of(self, dtype: str, stated: Tolerance | None = None) -> Tolerance:
        """`stated` is a case file's."""
        tolerance = stated or DEFAULT_TOLERANCES.get(dtype, Tolerance())
        for name in ("", dtype) if dtype in DEFAULT_TOLERANCES else (dtype,):
            if name in self.rtol:
                tolerance = replace(tolerance, rtol=self.rtol[name])
            if name in self.atol:
                tolerance = replace(tolerance, atol=self.atol[name], follows_data=False)
        return tolerance


@dataclass(frozen=True)
class Difference:
    index: int
    """In the flattened output."""
    actual: str
    expected: str


@dataclass(frozen=True)
class Comparison:
    output: str
    total: int
    tolerance: Tolerance
    """As it was applied."""
    wrong: int = 0
    not_numbers: int = 0
    """Those of the wrong elements where only one side is NaN or infinite."""
    last_wrong: int = 0
    largest_error: float = 0
    """Among finite elements."""
    first: tuple[Difference, ...] = ()
    lean: bias.Lean | None = None

    @property
    def agrees(self) -> bool:
        return not self.not_numbers and self.wrong / max(self.total, 1) <= self.tolerance.outliers

    def __str__(self) -> str:
        if not self.wrong:
            return f"all {self.total:,} elements of {self.output} agree"
        start = self.first[0].index
        where = f"at index {start:,}" if self.wrong == 1 else f"between index {start:,} and {self.last_wrong:,}"
        verb = "differs" if self.wrong == 1 else "differ"
        return f"{self.wrong:,} of {self.total:,} elements of {self.output} {verb} from the reference, {where}"


def compare(
    name: str,
    actual: Array,
    expected: Array,
    tolerance: Tolerance,
    input_size: int = 1,
    peers: Array | None = None,
    terms: int = 0,
) -> Comparison:
    """The arrays have one dtype and size. `input_size` is the largest input's, which tells a reduction's length.

    `peers` are results for other data of the same kind, which show what is typical where `expected` is too short to.
    `terms` is the contracted length of a matrix product.
    """
    actual, expected = actual.reshape(-1), expected.reshape(-1)
    if tolerance.follows_data:
        # The rounding errors of a sum grow with the root of its length.
        largest_scale = math.sqrt(max(input_size / max(actual.size, 1), terms, 1))
        typical = _typical(expected) if peers is None else _typical(peers, fewest=1)
        # The cube unit adds in float32. A 16-bit result hides that, so its tolerance need not grow.
        drift = math.sqrt(max(terms / _TERMS_WITHIN_TOLERANCE, 1)) if actual.itemsize == 4 else 1
        tolerance = replace(tolerance, atol=tolerance.atol * min(typical, largest_scale) * drift, follows_data=False)
    result = Comparison(name, actual.size, tolerance)
    for start in range(0, actual.size, _CHUNK):
        ours, theirs = actual[start : start + _CHUNK], expected[start : start + _CHUNK]
        if ours.tobytes() == theirs.tobytes():
            continue
        error, excess = errors(ours, theirs, tolerance)
        wrong = np.flatnonzero(excess > 1)
        shown = (Difference(start + int(i), _text(ours, i), _text(theirs, i)) for i in wrong[:SHOWN_ELEMENTS])
        result = replace(
            result,
            wrong=result.wrong + wrong.size,
            not_numbers=result.not_numbers + int(np.isinf(error).sum()),
            last_wrong=start + int(wrong[-1]) if wrong.size else result.last_wrong,
            largest_error=max(result.largest_error, float(error.max(initial=0, where=np.isfinite(error)))),
            first=(*result.first, *shown)[:SHOWN_ELEMENTS],
        )
    return replace(result, lean=bias.lean(actual, expected)) if result.largest_error and result.agrees else result


@dataclass(frozen=True)
class WrongElements:
    output: str
    indices: Array
    """In the flattened output. The other arrays hold the values at these."""
    actual: Array
    expected: Array
    errors: Array


def wrong_elements(comparison: Comparison, actual: Array, expected: Array) -> WrongElements:
    """All those that `comparison` counted."""
    actual, expected = actual.reshape(-1), expected.reshape(-1)
    error, excess = errors(actual, expected, comparison.tolerance)
    wrong = np.flatnonzero(excess > 1)
    return WrongElements(comparison.output, wrong, actual[wrong], expected[wrong], error[wrong])


def errors(actual: Array, expected: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    """For each element: its distance from the expected value, and that as a multiple of what is allowed."""
    with np.errstate(all="ignore"):
        if actual.dtype.kind in "iub":
            # A bool that holds neither 0 nor 1 is wrong, and float64 would round a 64-bit difference away.
            ours, theirs = (each.view(np.uint8) if each.dtype.kind == "b" else each for each in (actual, expected))
            distance = np.maximum(ours, theirs) - np.minimum(ours, theirs)
            error, theirs = distance.view(f"u{distance.itemsize}").astype(np.float64), theirs.astype(np.float64)
        else:
            wide = np.complex128 if is_complex(actual.dtype) else np.float64
            ours, theirs = actual.astype(wide), expected.astype(wide)
            error = np.abs(ours - theirs)
            if not (finite := np.isfinite(error)).all():
                same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
                error = np.where(finite, error, np.where(same, 0, np.inf))
                theirs = np.where(finite, theirs, 0)
        relative = tolerance.rtol * np.abs(theirs)
        allowed = np.maximum(tolerance.atol, relative) if tolerance.either else tolerance.atol + relative
        return error, np.where(error == 0, 0, error / allowed)


def with_early_overflow(actual: Array, expected: Array) -> Array:
    """Accepts an infinity for a value near the dtype's limit, as when sinh is computed through exp."""
    if actual.dtype.kind not in "fV":
        return expected
    with np.errstate(all="ignore"):
        grown = (expected.astype(np.float64) * _OVERFLOW_MARGIN).astype(expected.dtype)
    return np.where(np.isinf(actual) & (actual == grown), actual, expected)


def _typical(expected: Array, fewest: int = FEWEST_TO_SCALE) -> float:
    """A fixed atol would pass anything when the values are tiny, as in a softmax over many elements."""
    sample = np.abs(expected[:: max(expected.size // _SAMPLED, 1) | 1].astype(np.complex128))
    sample = sample[np.isfinite(sample) & (sample > 0)]
    return float(np.median(sample)) if sample.size >= fewest else 1


def _text(array: Array, index: Any) -> str:
    return element_text(array[index : index + 1])


def element_text(element: Array) -> str:
    if element.dtype.kind == "b":
        byte = int(element.view(np.uint8)[0])
        return str(bool(byte)) if byte < 2 else f"{byte:#x}"
    return str(element[0])
