"""The operations that change a shape: broadcast and the reductions."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsrepo.device.isa.vector.reductions import tree_sum
from opsrepo.device.values import Array
from opsrepo.dsl.elementwise import Operation, check_mode
from opsrepo.dsl.operands import converted, lanewise, require_dtype, require_tensor
from opsrepo.dsl.tensor import Const, DslError, Extent, Tensor, filled, number_of, read_dtype, read_shape


def broadcast(var: Any, shape: Any, output_dtype: Any = None) -> Tensor:
    extents, dtype = read_shape(shape), output_dtype and read_dtype(output_dtype)
    if not isinstance(var, Tensor):
        usual = "int32" if isinstance(number_of(var), numbers.Integral) else "float16"
        dtype = dtype or (var.dtype if isinstance(var, Const) else usual)
        require_dtype("broadcast", dtype)
        return filled(var, dtype, extents)
    pairs = zip(reversed(var.shape), reversed(extents), strict=False)
    if var.ndim > len(extents) or any(given not in (1, wanted) for given, wanted in pairs):
        raise DslError(f"{var} cannot be broadcast to {extents}: only an extent of 1 can grow.")
    if dtype and dtype != var.dtype:
        var = converted(var, dtype)
    if var.shape == extents:
        return var  # type: ignore[no-any-return]
    require_dtype("broadcast", var.dtype)
    return Tensor("broadcast", extents, var.dtype, [var], lambda values: values, stands_for=var.stands_for)


def read_axes(name: str, rank: int, axis: Any) -> list[int]:
    """Sorted, and counted from the front."""
    axes = list(axis) if np.iterable(axis) else [axis]
    if not all(isinstance(each, numbers.Integral) and -rank <= int(each) < rank for each in axes):
        raise DslError(f"the axis of {name} is {axis!r:.80}. Give whole numbers from {-rank} to {rank - 1}.")
    return sorted({int(each) % rank for each in axes})


def _reduction(name: str, along_last: Callable[[Array], Any]) -> Operation:
    def operation(
        raw_tensor: Tensor, axis: Any, keepdims: bool = False, impl_mode: Any = None, *, priority_flag: Any = None
    ) -> Tensor:
        check_mode(name, priority_flag if impl_mode is None else impl_mode)
        given = require_tensor(name, raw_tensor).shape
        axes = read_axes(name, len(given), axis)
        kept = [Extent(1) if at in axes else extent for at, extent in enumerate(given) if keepdims or at not in axes]
        shape = kept or [Extent(1)]

        def function(values: Array) -> Any:
            rows = np.moveaxis(values, axes, range(-len(axes), 0))
            return along_last(rows.reshape(*shape, -1))

        result = lanewise(name, function, raw_tensor)
        result.shape = shape
        return result

    return operation


def _product(rows: Array) -> Any:
    """`prod` would not round each partial product."""
    return np.multiply.accumulate(rows, axis=-1)[..., -1]


reduce_sum = _reduction("reduce_sum", tree_sum)


def tuple_sum(input_tensor_list: Sequence[Tensor], axis: Any, keepdims: bool = False) -> list[Tensor]:
    return [reduce_sum(each, axis, keepdims) for each in input_tensor_list]


OPERATIONS: dict[str, Callable[..., Any]] = {
    "broadcast": broadcast,
    "reduce_sum": reduce_sum,
    "sum": reduce_sum,
    "tuple_sum": tuple_sum,
    "reduce_prod": _reduction("reduce_prod", _product),
    "reduce_min": _reduction("reduce_min", lambda rows: rows.min(-1)),
    "reduce_max": _reduction("reduce_max", lambda rows: rows.max(-1)),
}
