"""The checks that operations share, and the conversion of operands whose dtype an operation lacks."""

from collections.abc import Callable
from typing import Any

from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.values import Array
from opsrepo.dsl.support import dtypes_of
from opsrepo.dsl.target import current
from opsrepo.dsl.tensor import DslError, Tensor, filled, is_float, is_scalar, numpy_dtype

_STAND_INS = {
    "int8": ("float16",),
    "uint8": ("float16",),
    "int32": ("float32", "float16"),
    "float32": ("float16",),
}
"""The first that the operation takes is used."""
_PROMOTED = ("int8", "int32", "float16", "float32")


def require_tensor(operation: str, value: object) -> Tensor:
    if not isinstance(value, Tensor):
        advice = " Make a tensor of a scalar with broadcast." * is_scalar(value)
        raise DslError(f"{operation} takes a tensor, but was given {value!r:.80}.{advice}")
    return value


def require_dtype(operation: str, dtype: str) -> None:
    if dtype not in (taken := dtypes_of(operation)):
        raise DslError(f"{operation} does not take {dtype} on {current().soc}. It takes {', '.join(taken)}.")


def require_one_shape(operation: str, first: Tensor, *others: Tensor) -> None:
    for other in others:
        if other.shape != first.shape:
            raise DslError(f"{operation} needs one shape, but was given {first} and {other}. Call broadcast first.")


def converted(tensor: Tensor, dtype: str, mode: str | None = None) -> Tensor:
    """Unless `mode` says otherwise, a float is rounded to nearest, but truncated into an integer wider than a byte."""
    target = numpy_dtype(dtype)
    rounding = mode or ("CAST_NONE" if is_float(dtype) or target.itemsize == 1 else "CAST_TRUNC")

    def function(values: Array) -> Array:
        if dtype == "bool" or values.dtype.kind == "b" or values.dtype == target:
            return values.astype(target)
        return convert(values, target, rounding)

    return Tensor("cast", tensor.shape, dtype, [tensor], function)


def lanewise(operation: str, function: Callable[..., Any], *operands: object, dtype: str | None = None) -> Tensor:
    """The result of `function` on tensors of one shape and dtype. Scalars among the operands take that dtype."""
    tensors = [require_tensor(operation, each) for each in operands if not is_scalar(each)]
    require_one_shape(operation, *tensors)
    given = _common_dtype(operation, tensors)
    used = next((each for each in (given, *_STAND_INS.get(given, ())) if each in dtypes_of(operation)), given)
    require_dtype(operation, used)
    inputs = [
        filled(each, used) if not isinstance(each, Tensor) else each if each.dtype == used else converted(each, used)
        for each in operands
    ]
    meant = next((each.stands_for for each in tensors if each.stands_for), given)
    result = Tensor(operation, tensors[0].shape, dtype or used, inputs, function)
    result.stands_for = None if dtype or meant == used else meant
    if used == "float16" and given in ("float32", "int32"):
        result.warning = f"{operation} has no {given} on {current().soc}, so it computes in float16"
    return result


def promoting(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Under its older name an operation takes tensors of several dtypes, and operators of that time rely on it."""

    def older(*arguments: Any, **options: Any) -> Any:
        numbers = [each for each in arguments if isinstance(each, Tensor) and each.dtype in _PROMOTED]
        if len({each.dtype for each in numbers}) < 2:
            return operation(*arguments, **options)
        widest = max((each.dtype for each in numbers), key=_breadth)
        widened = {each: converted(each, widest) for each in numbers if each.dtype != widest}
        result = operation(*(widened.get(a, a) if isinstance(a, Tensor) else a for a in arguments), **options)
        if result.dtype == widest:
            result.stands_for = numbers[0].stands_for or numbers[0].dtype
        return result

    return older


def _breadth(dtype: str) -> tuple[bool, int]:
    return is_float(dtype), numpy_dtype(dtype).itemsize


def _common_dtype(operation: str, tensors: list[Tensor]) -> str:
    """A tensor that was converted for an earlier operation still goes with the dtype that it had."""
    if set.intersection(*({each.dtype, each.stands_for or each.dtype} for each in tensors)):
        return max((each.dtype for each in tensors), key=_breadth)
    listed = " and ".join(map(str, tensors))
    raise DslError(f"{operation} needs one dtype, but was given {listed}. Call cast_to first.")
