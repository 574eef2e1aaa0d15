"""Reading and writing elements by index. An index that is out of range fails the second phase."""

import numpy as np

from opsrepo.runtime.opdev.built_in.arguments import axes_of, host_integers, require
from opsrepo.runtime.opdev.recorder import Launch, Recorder
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import Array


@level0("GatherV2", "GatherV3")
def gather(recorder: Recorder, x: Tensor, axis: int, indices: Tensor, batch_axes: int, negative: bool) -> Tensor:
    (axis,) = axes_of("GatherV2", axis, len(x.shape))
    fits = 0 <= batch_axes <= axis and x.shape[:batch_axes] == indices.shape[:batch_axes]
    require(fits, f"GatherV2 cannot take the first {batch_axes} axes of {x} and {indices} for a batch")
    shape = (*x.shape[:axis], *indices.shape[batch_axes:], *x.shape[axis + 1 :])
    return recorder.apply(
        "GatherV2", [x, indices, host_integers(recorder, [axis])], x.dtype, shape, batch_axes, negative
    )


@level0("GatherV2WithImplMode")
def gather_in_mode(
    recorder: Recorder, x: Tensor, axis: int, indices: Tensor, mode: int, batch_axes: int, negative: bool
) -> Tensor:
    return gather(recorder, x, axis, indices, batch_axes, negative)


@kernel("GatherV2", "GatherV3")
def _gather(out: Tensor, x: Array, indices: Array, axis: Array, batch_axes: int = 0, negative: bool = False) -> Array:
    x = np.atleast_1d(x)
    if not negative:
        _refuse_negative(indices)
    along = axis.item() % x.ndim - batch_axes
    return np.array([np.take(x[batch], indices[batch], along) for batch in np.ndindex(x.shape[:batch_axes])])


@level0("GatherElements")
def gather_elements(recorder: Recorder, x: Tensor, axis: int, indices: Tensor) -> Tensor:
    (axis,) = axes_of("GatherElements", axis, len(x.shape))
    return recorder.apply("GatherElements", [x, indices], x.dtype, indices.shape, axis)


@kernel("GatherElements")
def _gather_elements(out: Tensor, x: Array, indices: Array, axis: int) -> Array:
    places: list[Array] = list(np.indices(np.atleast_1d(indices).shape))
    places[axis] = np.atleast_1d(indices)
    return np.asarray(np.atleast_1d(x)[tuple(places)])


def _refuse_negative(indices: Array) -> None:
    """NumPy would count them from the end."""
    if (indices < 0).any():
        raise IndexError(f"index {indices.min()} is negative")


def _update(
    recorder: Recorder, op_type: str, x: Tensor, indices: Tensor, updates: Tensor, shape: tuple[int, ...]
) -> Tensor:
    require(indices.dtype.name in ("int32", "int64"), f"{op_type} needs int32 or int64 indices, not {indices}")
    fits = updates.dtype == x.dtype and (updates.shape or (1,)) == (shape or (1,))
    require(fits, f"{op_type} needs updates of {x.dtype}{list(shape)}, not {updates}")
    recorder.ai_core(Launch(op_type, [x, indices, updates], [x], [False]))
    return x


@level0("ScatterUpdate")
def scatter_rows(recorder: Recorder, x: Tensor, indices: Tensor, updates: Tensor, locking: bool) -> Tensor:
    """In place."""
    return _update(recorder, "ScatterUpdate", x, indices, updates, (*indices.shape, *x.shape[1:]))


@level0("ScatterNdAdd")
def scatter_add(recorder: Recorder, x: Tensor, indices: Tensor, updates: Tensor, locking: bool) -> Tensor:
    """In place. The last axis of `indices` holds a place in x."""
    *places, depth = indices.shape or (1,)
    return _update(recorder, "ScatterNdAdd", x, indices, updates, (*places, *x.shape[depth:]))


@kernel("ScatterUpdate")
def _scatter_rows(out: Tensor, x: Array, indices: Array, updates: Array, locking: bool = False) -> Array:
    _refuse_negative(indices)
    result = x.copy()
    result[indices] = updates
    return result


@kernel("ScatterNdAdd")
def _scatter_add(out: Tensor, x: Array, indices: Array, updates: Array, locking: bool = False) -> Array:
    _refuse_negative(indices)
    result = x.copy()
    np.add.at(result, tuple(np.moveaxis(indices, -1, 0)), updates)
    return result
