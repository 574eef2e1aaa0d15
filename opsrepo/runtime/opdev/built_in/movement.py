"""Operators that fill, repeat or rearrange elements."""

from collections.abc import Sequence
from itertools import accumulate, zip_longest
from typing import Any

import numpy as np

from opsrepo.model.dtype import DType
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.opdev.built_in.arguments import axes_of, host_integers, integers_of, on_host, require
from opsrepo.runtime.opdev.recorder import Launch, Recorder
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import Array
from opsrepo.runtime.status import CallError, Status


def _into(recorder: Recorder, op_type: str, inputs: Sequence[Tensor], output: Tensor) -> Tensor:
    recorder.ai_core(Launch(op_type, inputs, [output]))
    return output


@level0("Fill")
def fill(recorder: Recorder, dims: Tensor, value: Tensor, shape: list[int]) -> Tensor:
    require(value.size == 1 and min(shape, default=0) >= 0, f"Fill cannot make {shape} of {value}")
    return _into(recorder, "Fill", [dims, value], recorder.program.allocate(value.dtype, shape))


@kernel("Fill", shape=lambda dims, value: integers_of("Fill", dims))
def _fill(out: Tensor, dims: Array, value: Array) -> Array:
    return np.broadcast_to(value.reshape(()), out.shape)


@level0("ZerosLike")
def zeros_like(recorder: Recorder, x: Tensor) -> Tensor:
    return recorder.apply("ZerosLike", [x.reshaped(x.shape)], x.dtype, x.shape)


@level0("OnesLike")
def ones_like(recorder: Recorder, x: Tensor) -> Tensor:
    return recorder.apply("OnesLike", [x.reshaped(x.shape)], x.dtype, x.shape)


kernel("ZerosLike", elementwise=True)(lambda out, x: np.zeros_like(x))
kernel("OnesLike", elementwise=True)(lambda out, x: np.ones_like(x))
kernel("TensorMove", elementwise=True)(lambda out, x: x)


def _broadcast(recorder: Recorder, op_type: str, x: Tensor, shape: Sequence[int]) -> Tensor:
    pairs = zip_longest(reversed(x.shape), reversed(shape), fillvalue=1)
    fits = len(x.shape) <= len(shape) and all(wanted >= 0 and extent in (1, wanted) for extent, wanted in pairs)
    require(fits, f"{op_type} cannot broadcast {x} to {list(shape)}")
    return recorder.apply(op_type, [x, host_integers(recorder, shape)], x.dtype, shape)


@level0("BroadcastTo")
def broadcast_to(recorder: Recorder, x: Tensor, target: list[int] | Tensor, shape: Tensor | None = None) -> Tensor:
    """(x, shape), or (x, y, shape) to write into y."""
    if isinstance(target, list):
        return _broadcast(recorder, "BroadcastTo", x, target)
    return _into(recorder, "BroadcastTo", [x, shape or host_integers(recorder, target.shape)], target)


@level0("Expand")
def expand(recorder: Recorder, x: Tensor, shape: list[int]) -> Tensor:
    return _broadcast(recorder, "Expand", x, _expanded(x, shape))


def _expanded(x: Tensor, shape: Sequence[int]) -> list[int]:
    """An extent of -1 keeps that of x."""
    aligned = (*[-1] * (len(shape) - len(x.shape)), *x.shape)
    return [old if new == -1 else new for new, old in zip(shape, aligned, strict=False)]


@kernel("BroadcastTo", "Expand", shape=lambda x, shape: _expanded(x, integers_of("BroadcastTo", shape)))
def _broadcast_to(out: Tensor, x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, out.shape)


@level0("Tile")
def tile(recorder: Recorder, x: Tensor, repeats: list[int]) -> Tensor:
    require(min(repeats, default=0) >= 0, f"Tile is given the negative repeats {repeats}")
    shape = [extent * count for extent, count in zip_longest(reversed(x.shape), reversed(repeats), fillvalue=1)]
    return recorder.apply("Tile", [x, host_integers(recorder, repeats)], x.dtype, shape[::-1])


kernel("Tile")(lambda out, x, repeats: np.tile(x, repeats))


@level0("Transpose")
def transpose(recorder: Recorder, x: Tensor, target: list[int] | Tensor, axes: Tensor | None = None) -> Tensor:
    """(x, axes), or (x, y, axes) to write into y."""
    if isinstance(target, Tensor):
        require(axes, "Transpose is given no axes")
        return _into(recorder, "Transpose", [x, axes or target], target)
    order = axes_of("Transpose", target, len(x.shape))
    require(len(order) == len(x.shape), f"Transpose is given axes {target} for {x}")
    return recorder.apply("Transpose", [x, host_integers(recorder, order)], x.dtype, [x.shape[axis] for axis in order])


kernel("Transpose", "TransposeV2", shape=lambda x, axes: [x.shape[i] for i in integers_of("Transpose", axes)])(
    lambda out, x, axes: np.transpose(x, axes)
)


@level0("Slice")
def slice_of(
    recorder: Recorder, x: Tensor, first: list[int] | Tensor, second: list[int] | Tensor, third: Tensor | None = None
) -> Tensor:
    """(x, offsets, size), or (x, y, offsets, size) to write into y. A size of -1 means the rest."""
    if isinstance(first, Tensor) and isinstance(second, Tensor) and third:
        return _into(recorder, "Slice", [x, second, third], first)
    offsets, size = (each if isinstance(each, list) else integers_of("Slice", each) for each in (first, second))
    require(len(offsets) == len(size) == len(x.shape), f"Slice needs an offset and a size for each axis of {x}")
    shape = [extent - at if count == -1 else count for extent, at, count in zip(x.shape, offsets, size, strict=True)]
    inside = all(0 <= at <= at + count <= extent for extent, at, count in zip(x.shape, offsets, shape, strict=True))
    require(inside, f"Slice cannot take {size} at {offsets} from {x}")
    return recorder.apply(
        "Slice", [x, host_integers(recorder, offsets), host_integers(recorder, shape)], x.dtype, shape
    )


def _sliced(x: Tensor, offsets: Tensor, size: Tensor) -> list[int]:
    triples = zip(x.shape, integers_of("Slice", offsets), integers_of("Slice", size), strict=False)
    return [extent - at if count == -1 else count for extent, at, count in triples]


@kernel("Slice", "SliceV2", shape=_sliced)
def _slice(out: Tensor, x: Array, offsets: Array, size: Array) -> Array:
    return x[tuple(slice(at, None if count == -1 else at + count) for at, count in zip(offsets, size, strict=True))]


@level0("ConcatD")
def concatenate(recorder: Recorder, parts: list[Tensor], axis: int, dtype: DType | None = None) -> Tensor:
    require(parts and all(parts) and parts[0].shape, "ConcatD needs tensors that have an axis")
    (axis,) = axes_of("ConcatD", axis, len(parts[0].shape))
    others = {(len(part.shape), part.shape[:axis], part.shape[axis + 1 :]) for part in parts}
    require(len(others) == 1, f"ConcatD cannot join {', '.join(map(str, parts))} along axis {axis}")
    shape = (*parts[0].shape[:axis], sum(part.shape[axis] for part in parts), *parts[0].shape[axis + 1 :])
    return recorder.apply("ConcatD", [parts], dtype or parts[0].dtype, shape, axis)


kernel("ConcatD", "ConcatDV2")(lambda out, parts, axis, count=None: np.concatenate(parts, axis))


@level0("SplitV")
def split(recorder: Recorder, x: Tensor, sizes: list[int], axis: int) -> list[Tensor]:
    (axis,) = axes_of("SplitV", axis, len(x.shape))
    fits = x.shape and sum(sizes) == x.shape[axis] and min(sizes, default=0) >= 0
    require(fits, f"SplitV cannot cut axis {axis} of {x} into {sizes}")
    shapes = ((*x.shape[:axis], size, *x.shape[axis + 1 :]) for size in sizes)
    parts = [recorder.program.allocate(x.dtype, shape, x.format) for shape in shapes]
    inputs = [x, host_integers(recorder, sizes), host_integers(recorder, [axis])]
    recorder.ai_core(Launch("SplitV", inputs, [parts], [len(sizes)]))
    return parts


@level0("SplitVAiCoreSupport")
def can_split(_: Recorder, x: Tensor) -> bool:
    """The built-in SplitV takes every dtype of whole bytes."""
    return x.dtype.bits % 8 == 0


@level0("Arange")
def arange(
    recorder: Recorder, start: TensorSpec, end: TensorSpec, step: TensorSpec, like: Tensor, is_closed: bool
) -> Tensor:
    """`like` gives the dtype and the length."""
    return recorder.apply("Range", [on_host(recorder, each) for each in (start, end, step)], like.dtype, like.shape)


@kernel("Range")
def _range(out: Tensor, start: Array, end: Array, step: Array, is_closed: bool = False) -> Array:
    return np.asarray(start.item() + step.item() * np.arange(out.size))


def _slices(begin: Sequence[int], end: Sequence[int], steps: Sequence[int], *masks: int) -> tuple[Any, ...]:
    """The masks have a bit for each entry: no begin, no end, an ellipsis, a new axis, and a single index."""

    def entry(at: int) -> Any:
        no_begin, no_end, ellipsis, new_axis, single = (mask >> at & 1 for mask in (*masks, *[0] * 5)[:5])
        if ellipsis or new_axis or single:
            return ... if ellipsis else None if new_axis else begin[at]
        return slice(None if no_begin else begin[at], None if no_end else end[at], steps[at])

    return tuple(map(entry, range(len(begin))))


def _strided_shape(x: Tensor, begin: Tensor, end: Tensor, steps: Tensor, *masks: int) -> Sequence[int]:
    bounds = [integers_of("StridedSlice", each) for each in (begin, end, steps)]
    try:
        return tuple(np.shape(np.broadcast_to(0, x.shape)[_slices(bounds[0], bounds[1], bounds[2], *masks)]))
    except (IndexError, ValueError) as error:
        raise CallError(Status.INFERSHAPE_ERROR, f"StridedSlice cannot cut {x}: {error}") from None


@kernel("StridedSlice", shape=_strided_shape)
def _strided_slice(out: Tensor, x: Array, begin: Array, end: Array, steps: Array, *masks: int) -> Any:
    return x[_slices(begin.tolist(), end.tolist(), steps.tolist(), *masks)]


@kernel("SplitV", "SplitV2")
def _split(out: list[Tensor], x: Array, sizes: Array, axis: Array, count: int) -> list[Array]:
    return np.split(x, list(accumulate(part.shape[axis.item()] for part in out))[:-1], axis.item())
