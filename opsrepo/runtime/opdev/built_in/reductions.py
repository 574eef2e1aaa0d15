"""Reductions over a list of axes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsrepo.runtime.opdev.built_in.arguments import axes_of, host_integers, integers_of, require
from opsrepo.runtime.opdev.recorder import Launch, Recorder
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import Array

_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "ReduceAll": np.all,
    "ReduceAny": np.any,
    "ReduceMax": np.max,
    "ReduceMean": np.mean,
    "ReduceMin": np.min,
    "ReduceProd": np.prod,
    "ReduceSum": np.sum,
}
_FUNCTION_NAMES = {"ReduceSum": "ReduceSumOp"}


def _reduced(x: Tensor, axes: Sequence[int], keep: bool) -> list[int]:
    return [1 if axis in axes else extent for axis, extent in enumerate(x.shape) if keep or axis not in axes]


def _declare(op_type: str, reduce: Callable[..., Any]) -> None:
    def function(recorder: Recorder, x: Tensor, axes: list[int], keep: bool, empty_is_none: bool = False) -> Tensor:
        """No axes means all of them, unless `empty_is_none`."""
        chosen = axes_of(op_type, axes, len(x.shape)) or ([] if empty_is_none else range(len(x.shape)))
        if not x.shape or not chosen:
            return x
        return recorder.apply(op_type, [x, host_integers(recorder, chosen)], x.dtype, _reduced(x, chosen, keep), keep)

    def shape(x: Tensor, axes: Tensor, keep: bool = False, empty_is_none: bool = False) -> list[int]:
        chosen = axes_of(op_type, integers_of(op_type, axes), len(x.shape))
        return _reduced(x, chosen if chosen or empty_is_none else range(len(x.shape)), keep)

    def compute(out: Tensor, x: Array, axes: Array, keep: bool = False, empty_is_none: bool = False) -> Any:
        return reduce(np.atleast_1d(x), tuple(axes.tolist()) if axes.size or empty_is_none else None)

    level0(_FUNCTION_NAMES.get(op_type, op_type))(function)
    kernel(op_type, shape=shape)(compute)


for _op_type, _reduce in _REDUCTIONS.items():
    _declare(_op_type, _reduce)


@level0("Cumsum")
def running_sum(recorder: Recorder, x: Tensor, axis: Tensor, exclusive: bool = False, reverse: bool = False) -> Tensor:
    return recorder.apply("Cumsum", [x, axis], x.dtype, x.shape, exclusive, reverse)


@kernel("Cumsum")
def _running_sum(out: Tensor, x: Array, axis: Array, exclusive: bool = False, reverse: bool = False) -> Array:
    ordered = np.moveaxis(np.atleast_1d(x), axis.item(), 0)[:: -1 if reverse else 1]
    if exclusive:
        ordered = np.concatenate([np.zeros_like(ordered[:1]), ordered[:-1]])
    return np.moveaxis(np.cumsum(ordered, 0)[:: -1 if reverse else 1], 0, axis.item())


@level0("Dot")
def dot(recorder: Recorder, x: Tensor, y: Tensor) -> Tensor:
    require(len(x.shape) == 1 and x.shape == y.shape, f"Dot needs two vectors of one length, not {x} and {y}")
    require(x.dtype == y.dtype, f"Dot is given {x} and {y}. Cast them to one type first")
    return recorder.apply("Dot", [x, y], x.dtype, [])


kernel("Dot")(lambda out, x, y: np.dot(x, y))


def _variance_shape(x: Tensor, axes: list[int], correction: int, keep: bool, with_mean: bool = True) -> list[int]:
    return _reduced(x, axes_of("ReduceVar", axes, len(x.shape)) or range(len(x.shape)), keep)


@level0("ReduceVar")
def variance(
    recorder: Recorder, x: Tensor, axes: list[int], correction: int, keep: bool, with_mean: bool
) -> list[Tensor]:
    """The variance and the mean."""
    outputs = [recorder.program.allocate(x.dtype, _variance_shape(x, axes, correction, keep)) for _ in range(2)]
    recorder.ai_core(Launch("ReduceVar", [x], outputs, [axes, correction, keep, with_mean]))
    return outputs


@kernel("ReduceVar", shape=_variance_shape, outputs=2)
def _variance(out: list[Tensor], x: Array, axes: list[int], correction: int, *flags: bool) -> list[Array]:
    x, along = np.atleast_1d(x), tuple(axes) or None
    mean = np.mean(x, along, keepdims=True)
    return [np.sum(np.abs(x - mean) ** 2, along, keepdims=True) / max(x.size // mean.size - correction, 0), mean]
