"""Arithmetic, element by element, with the functions of the device's own instructions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.isa.vector.arithmetic import multiply_add
from opsrepo.device.isa.vector.elementwise import LANE_FUNCTIONS
from opsrepo.dsl.operands import lanewise, require_tensor
from opsrepo.dsl.tensor import DslError, Tensor, is_scalar, number_of

Operation = Callable[..., Tensor]

_relu = LANE_FUNCTIONS["Relu"]
_MODES = ("high_performance", "high_precision", "super_performance")


def _on_tensors(name: str, function: Callable[..., Any], *tensors: object) -> Tensor:
    return lanewise(name, function, *(require_tensor(name, each) for each in tensors))


def _scalar(name: str, value: object) -> object:
    if not is_scalar(value):
        raise DslError(f"{name} takes a number or a tvm.const, but was given {value!r:.80}.")
    return value


def check_mode(name: str, impl_mode: Any) -> None:
    """Every mode gives the correctly rounded result. Older operators pass a number, then called priority_flag."""
    if (
        impl_mode is not None
        and impl_mode not in _MODES
        and not (is_scalar(impl_mode) and number_of(impl_mode) in (0, 1))
    ):
        raise DslError(f"the impl_mode of {name} is {impl_mode!r:.80}. Give high_performance or high_precision.")


def _unary(name: str, function: Callable[..., Any]) -> Operation:
    return lambda raw_tensor: _on_tensors(name, function, raw_tensor)


def _unary_with_mode(name: str, function: Callable[..., Any]) -> Operation:
    def operation(raw_tensor: Tensor, impl_mode: Any = None, *, priority_flag: Any = None) -> Tensor:
        check_mode(name, priority_flag if impl_mode is None else impl_mode)
        return _on_tensors(name, function, raw_tensor)

    return operation


def _binary(name: str, function: Callable[..., Any]) -> Operation:
    return lambda lhs, rhs: _on_tensors(name, function, lhs, rhs)


def _ternary(name: str, function: Callable[..., Any]) -> Operation:
    return lambda tensor_0, tensor_1, tensor_2: _on_tensors(name, function, tensor_0, tensor_1, tensor_2)


def _with_scalar(name: str, function: Callable[..., Any]) -> Operation:
    return lambda raw_tensor, scalar: lanewise(name, function, require_tensor(name, raw_tensor), _scalar(name, scalar))


def vaxpy(lhs: Tensor, rhs: Tensor, scalar: Any) -> Tensor:
    tensors = (require_tensor("vaxpy", each) for each in (lhs, rhs))
    return lanewise("vaxpy", lambda x, y, a: multiply_add(a, x, y), *tensors, _scalar("vaxpy", scalar))


def vlrelu(raw_tensor: Tensor, alpha: Any = 0) -> Tensor:
    return _with_scalar("vlrelu", LANE_FUNCTIONS["LeakyRelu"])(raw_tensor, alpha)


def clip(data: Tensor, max_value: Any, min_value: Any) -> Tensor:
    lesser, greater = LANE_FUNCTIONS["Min"], LANE_FUNCTIONS["Max"]
    operands = require_tensor("clip", data), max_value, min_value
    return lanewise("clip", lambda x, high, low: lesser(greater(x, low), high), *operands)


def _named(name: str, make: Callable[[str, Callable[..., Any]], Operation], function: Any) -> Operation:
    """`function` may be an instruction's name. Python names the operation when it is given the wrong arguments."""
    operation = make(name, LANE_FUNCTIONS[function] if isinstance(function, str) else function)
    operation.__name__ = operation.__qualname__ = name
    return operation


OPERATIONS: dict[str, Operation] = {
    name: _named(name, make, function)
    for make, functions in {
        _unary: {"vexp": "Exp", "vabs": "Abs", "vrelu": "Relu", "vnot": np.invert},
        _unary_with_mode: {"vlog": "Ln", "vsqrt": "Sqrt", "vrsqrt": "Rsqrt", "vrec": "Reciprocal"},
        _with_scalar: {"vadds": "Adds", "vmuls": "Muls", "vmaxs": "Maxs", "vmins": "Mins"},
        _binary: {
            "vadd": "Add",
            "vsub": "Sub",
            "vmul": "Mul",
            "vdiv": "Div",
            "vmax": "Max",
            "vmin": "Min",
            "vand": np.bitwise_and,
            "vor": np.bitwise_or,
            # The chip has no such instruction, so the quotient and the product are rounded too.
            "vmod": lambda x, y: x - np.floor(x / y) * y,
            "vaddrelu": lambda x, y: _relu(x + y),
            "vsubrelu": lambda x, y: _relu(x - y),
        },
        _ternary: {
            "vmla": multiply_add,
            "vmadd": lambda x, y, z: multiply_add(x, z, y),
            "vmaddrelu": lambda x, y, z: _relu(multiply_add(x, z, y)),
        },
    }.items()
    for name, function in functions.items()  # type: ignore[attr-defined]
} | {"vaxpy": vaxpy, "vlrelu": vlrelu, "clip": clip, "round_to": clip}
