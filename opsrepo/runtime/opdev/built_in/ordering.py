"""Sorting, and taking the largest or smallest elements. Equal elements keep their order, and NaN is the largest."""

import numpy as np

from opsrepo.model.dtype import DTYPE_BY_NAME, DType
from opsrepo.runtime.opdev.built_in.arguments import axes_of, host_integers, require
from opsrepo.runtime.opdev.recorder import Launch, Recorder
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import Array

_WITH_WIDE_INDICES = 3510
"""The architecture whose sorting kernels give the dtype of indices that is asked for. The others give int32."""


def _index_dtype(recorder: Recorder, asked: DType) -> DType:
    return asked if recorder.program.session.soc.npu_arch == _WITH_WIDE_INDICES else DTYPE_BY_NAME["int32"]


def _ranked(out: list[Tensor], x: Array, axis: int, descending: bool, first: int = 0) -> list[Array]:
    """The values and their indices, from the rank `first`, as many as the outputs hold."""
    x = np.atleast_1d(x)
    if descending:
        order = x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)
    else:
        order = np.argsort(x, axis, kind="stable")
    order = np.take(order, range(first, first + (out[0].shape or (1,))[axis]), axis)
    return [np.take_along_axis(x, order, axis), order]


def _outputs(recorder: Recorder, name: str, x: Tensor, axis: int, count: int | None, indices: DType) -> list[Tensor]:
    (axis,) = axes_of(name, axis, len(x.shape))
    require(0 <= (count or 0) <= (x.shape or (1,))[axis], f"{name} cannot take {count} along axis {axis} of {x}")
    shape = [count if at == axis and count is not None else extent for at, extent in enumerate(x.shape)]
    return [recorder.program.allocate(dtype, shape) for dtype in (x.dtype, indices)]


@level0("Sort")
def sort(recorder: Recorder, x: Tensor, axis: int, descending: bool, stable: bool, indices: DType) -> list[Tensor]:
    outputs = _outputs(recorder, "Sort", x, axis, None, _index_dtype(recorder, indices))
    recorder.ai_core(Launch("Sort", [x], outputs, [axis, descending, stable]))
    return outputs


@level0("Topk")
def top(
    recorder: Recorder, x: Tensor, count: int, axis: int, largest: bool, is_sorted: bool, indices: DType
) -> list[Tensor]:
    outputs = _outputs(recorder, "Topk", x, axis, count, _index_dtype(recorder, indices))
    recorder.ai_core(Launch("TopKV2", [x, host_integers(recorder, [count])], outputs, [is_sorted, axis, largest]))
    return outputs


@level0("KthValue")
def kth_value(recorder: Recorder, x: Tensor, k: int, axis: int) -> list[Tensor]:
    """The smallest has k = 1. The axis stays."""
    outputs = _outputs(recorder, "KthValue", x, axis, 1, DTYPE_BY_NAME["int64"])
    require(1 <= k <= (x.shape or (1,))[axis], f"KthValue cannot take element {k} along axis {axis} of {x}")
    recorder.ai_core(Launch("KthValue", [x], outputs, [k, axis]))
    return outputs


kernel("Sort", outputs=2)(lambda out, x, axis, descending, stable=False: _ranked(out, x, axis, descending))
kernel("TopKV2", "TopKV3", outputs=2)(lambda out, x, k, is_sorted, axis, largest: _ranked(out, x, axis, largest))
kernel("TopK", outputs=2)(lambda out, x, k, is_sorted, largest, axis: _ranked(out, x, axis, largest))
kernel("KthValue", outputs=2)(lambda out, x, k, axis: _ranked(out, x, axis, False, k - 1))
