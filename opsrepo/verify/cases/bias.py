"""Errors that all have the same direction, as a wrong rounding mode leaves them. They may be within the tolerance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from opsrepo.api.arrays import Array, is_complex
from opsrepo.model.finding import Finding

KIND = "one-sided"
_SAMPLED = 1 << 14
_FEWEST_ERRORS = 64
_ONE_SIDE = 0.98
_MOST_CASES = 0.9
_CASES_FOR_WIDE_FLOATS = 8
"""In float32, one case leans whenever its elements share a rounded factor, as in a norm or a softmax."""


class Lean(NamedTuple):
    side: str
    """Where nearly all errors lie. Empty if on both sides."""
    cases_needed: int


def lean(actual: Array, expected: Array) -> Lean | None:
    """None if there are too few errors to tell."""
    if actual.dtype.kind == "b" or is_complex(actual.dtype):
        return None
    step = max(actual.size // _SAMPLED, 1) | 1
    with np.errstate(all="ignore"):
        ours, theirs = (each[::step].astype(np.float64) for each in (actual, expected))
        differs = np.isfinite(ours - theirs) & (ours != theirs)
    if np.count_nonzero(differs) < _FEWEST_ERRORS:
        return None
    ours, theirs = ours[differs], theirs[differs]
    sides = {
        "above the reference": ours > theirs,
        "below the reference": ours < theirs,
        "nearer to zero than the reference": np.abs(ours) < np.abs(theirs),
        "further from zero than the reference": np.abs(ours) > np.abs(theirs),
    }
    side = next((side for side, on_it in sides.items() if on_it.mean() >= _ONE_SIDE), "")
    return Lean(side, _CASES_FOR_WIDE_FLOATS if actual.dtype.kind == "f" and actual.itemsize >= 4 else 1)


def warnings(place: Finding, leans: Sequence[tuple[str, str, Lean]]) -> list[Finding]:
    """`leans` has a group of cases, an output and a lean for each comparison that could tell. Most must agree."""
    totals = Counter((group, output) for group, output, _ in leans)
    found: dict[tuple[str, str], list[str]] = {}
    for (group, output, (side, cases_needed)), count in Counter(leans).items():
        if side and count >= max(_MOST_CASES * totals[group, output], cases_needed):
            found.setdefault((output, side), []).append(group)
    advice = "that points to a rounding mode other than to nearest (CAST_RINT), or to an approximation with a bias"
    return [
        replace(
            place,
            severity="warning",
            kind=KIND,
            message=f"the errors of '{output}' all have the same direction, {side}",
            details=(f"with {'; '.join(groups)}", advice),
        )
        for (output, side), groups in found.items()
    ]
