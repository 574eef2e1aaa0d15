"""Padding, and its gradient."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opsrepo.runtime.opdev.built_in.arguments import integers_of, require
from opsrepo.runtime.opdev.recorder import Recorder
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import Array

_MODES: dict[str, Any] = {"reflect": "reflect", "symmetric": "symmetric", "edge": "edge", "circular": "wrap"}
"""NumPy's name for each but "constant"."""


def _pairs(widths: Sequence[int], paired: bool) -> list[tuple[int, int]]:
    """A before and an after for each axis. Unless `paired`, all the befores come first."""
    half = len(widths) // 2
    return list(zip(*((widths[::2], widths[1::2]) if paired else (widths[:half], widths[half:])), strict=True))


def _resized(x: Tensor, paddings: Tensor, paired: bool = True, sign: int = 1) -> list[int]:
    widths = integers_of("Pad", paddings)
    require(len(widths) == 2 * len(x.shape), f"Pad needs two widths for each axis of {x}, not {widths}")
    shape = [extent + sign * sum(pair) for extent, pair in zip(x.shape, _pairs(widths, paired), strict=True)]
    require(min(shape, default=0) >= 0, f"Pad cannot pad {x} by {widths}")
    return shape


def _padded(x: Array, paddings: Array, mode: str, paired: bool, value: Any = 0) -> Array:
    """A negative width cuts."""
    pairs = _pairs(paddings.ravel().tolist(), paired)
    grown = np.maximum(pairs, 0)
    if mode.lower() == "constant":
        x = np.pad(x, grown, constant_values=value)
    elif mode.lower() in _MODES:
        x = np.pad(x, grown, _MODES[mode.lower()])
    else:
        raise ValueError(f"there is no mode {mode!r}")
    return x[tuple(slice(max(-before, 0), after if after < 0 else None) for before, after in pairs)]


@level0("Pad")
def pad(recorder: Recorder, x: Tensor, paddings: Tensor) -> Tensor:
    """With zeros."""
    widths = integers_of("Pad", paddings)
    require(len(widths) == 2 * len(x.shape) and min(widths, default=0) >= 0, f"Pad cannot pad {x} by {widths}")
    return recorder.apply("Pad", [x, paddings], x.dtype, _resized(x, paddings))


@level0("PadV3")
def pad_by_mode(
    recorder: Recorder, x: Tensor, paddings: Tensor, value: Tensor | None, mode: str, paired: bool
) -> Tensor:
    return recorder.apply("PadV3", [x, paddings, value], x.dtype, _resized(x, paddings, paired), mode, paired)


kernel("Pad", shape=_resized)(lambda out, x, paddings: _padded(x, paddings, "constant", True))
kernel("MirrorPad", shape=lambda x, paddings, mode: _resized(x, paddings))(
    lambda out, x, paddings, mode: _padded(x, paddings, mode, True)
)


@kernel("PadV3", shape=lambda x, paddings, *rest: _resized(x, paddings, rest[-1]), optional="value")
def _pad_by_mode(out: Tensor, x: Array, paddings: Array, value: Array | None, mode: str, paired: bool) -> Array:
    return _padded(x, paddings, mode, paired, 0 if value is None else value.item())


@kernel("PadV3Grad", shape=lambda x, paddings, mode, paired: _resized(x, paddings, paired, -1))
def _pad_gradient(out: Tensor, gradient: Array, paddings: Array, mode: str, paired: bool) -> Array:
    """Each element goes back to the one that it was copied from."""
    origins = _padded(np.arange(out.size).reshape(out.shape), paddings, mode, paired, out.size)
    sums = np.zeros(out.size + 1, gradient.dtype)
    np.add.at(sums, origins.ravel(), gradient.ravel())
    return sums[:-1]
