"""Cast, and arithmetic, comparison and logic on broadcast operands."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.model.dtype import DTYPE_BY_NAME, DType
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.opdev.built_in.arguments import on_host, require
from opsrepo.runtime.opdev.recorder import Launch, Recorder, broadcast_shape
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.type_rules import promote
from opsrepo.runtime.opdev.values import Array

_BOOL = DTYPE_BY_NAME["bool"]
_NATURAL = -1.0
"""As a base, it means e."""


def _divide(x: Array, y: Array) -> Any:
    """Integers round toward zero, and do not pass through a float."""
    return (x - np.fmod(x, y)) // y if x.dtype.kind in "iu" and y.dtype.kind in "iu" else x / y


_UNARY: dict[str, Callable[[Array], Any]] = {
    "Abs": np.abs,
    "Acos": np.arccos,
    "Acosh": np.arccosh,
    "Asin": np.arcsin,
    "Asinh": np.arcsinh,
    "Atan": np.arctan,
    "Atanh": np.arctanh,
    "Ceil": np.ceil,
    "Cos": np.cos,
    "Cosh": np.cosh,
    "Erf": np.vectorize(math.erf, otypes=[np.float64]),
    "Expm1": np.expm1,
    "Floor": np.floor,
    "Invert": np.invert,
    "Log1p": np.log1p,
    "Neg": np.negative,
    "Reciprocal": lambda x: 1 / x,
    "Rsqrt": lambda x: 1 / np.sqrt(x),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Sign": np.sign,
    "Sin": np.sin,
    "Sinh": np.sinh,
    "Sqrt": np.sqrt,
    "Square": np.square,
    "Tan": np.tan,
    "Tanh": np.tanh,
    "Trunc": np.trunc,
}
_UNARY_TESTS: dict[str, Callable[[Array], Any]] = {
    "IsFinite": np.isfinite,
    "IsInf": np.isinf,
    "IsNan": np.isnan,
    "LogicalNot": np.logical_not,
}
_BINARY: dict[str, Callable[[Array, Array], Any]] = {
    "Add": np.add,
    "Atan2": np.arctan2,
    "BitwiseAnd": np.bitwise_and,
    "BitwiseOr": np.bitwise_or,
    "BitwiseXor": np.bitwise_xor,
    "Div": _divide,
    "FloorDiv": np.floor_divide,
    "FloorMod": np.mod,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Mod": np.fmod,
    "Mul": np.multiply,
    "Pow": np.power,
    "RealDiv": _divide,
    "RightShift": np.right_shift,
    "Sub": np.subtract,
}
_BINARY_TESTS: dict[str, Callable[[Array, Array], Any]] = {
    "Equal": np.equal,
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "Less": np.less,
    "LessEqual": np.less_equal,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "NotEqual": np.not_equal,
}


def _common_dtype(name: str, x: Tensor, y: Tensor) -> DType:
    """Some kernels take float32 beside a 16-bit float. Any other mix needs a Cast first, as on the chip."""
    mixed = {x.dtype.name, y.dtype.name} in ({"float32", "float16"}, {"float32", "bfloat16"})
    require(x.dtype == y.dtype or mixed, f"{name} is given {x} and {y}. Cast them to one type first")
    return promote(x.dtype, y.dtype)


def _declare_unary(name: str, compute: Callable[[Array], Any], result: DType | None) -> None:
    def function(recorder: Recorder, x: Tensor) -> Tensor:
        return recorder.apply(name, [x], result or x.dtype, x.shape)

    level0(name)(function)
    kernel(name, elementwise=True)(lambda out, x: compute(x))


def _declare_binary(name: str, compute: Callable[[Array, Array], Any], result: DType | None) -> None:
    def function(recorder: Recorder, x: Tensor, y: Tensor) -> Tensor:
        dtype = _common_dtype(name, x, y)
        return recorder.apply(name, [x, y], result or dtype, broadcast_shape(name, [x, y]))

    level0(name)(function)
    kernel(name, elementwise=True)(lambda out, x, y: compute(x, y))


for _name, _unary in (_UNARY | _UNARY_TESTS).items():
    _declare_unary(_name, _unary, _BOOL if _name in _UNARY_TESTS else None)
for _name, _binary in (_BINARY | _BINARY_TESTS).items():
    _declare_binary(_name, _binary, _BOOL if _name in _BINARY_TESTS else None)


@level0("Cast", "CastOnlyForConvBackward")
def cast(recorder: Recorder, x: Tensor, dtype: DType) -> Tensor:
    require(dtype.bits, f"Cast cannot turn {x} into {dtype}")
    return x if x.dtype == dtype else recorder.apply("Cast", [x], dtype, x.shape, dtype)


kernel("Cast", elementwise=True)(lambda out, x, truncate=False: x)


@level0("Exp")
def exp(recorder: Recorder, x: Tensor) -> Tensor:
    return recorder.apply("Exp", [x], x.dtype, x.shape, _NATURAL, 1.0, 0.0)


@kernel("Exp", elementwise=True)
def _exp(out: Tensor, x: Array, base: float = _NATURAL, scale: float = 1, shift: float = 0) -> Any:
    return np.exp(scale * x + shift) if base == _NATURAL else np.power(base, scale * x + shift)


@level0("Log")
def log(recorder: Recorder, x: Tensor, base: float, scale: float, shift: float) -> Tensor:
    return recorder.apply("Log", [x], x.dtype, x.shape, base, scale, shift)


@kernel("Log", elementwise=True)
def _log(out: Tensor, x: Array, base: float = _NATURAL, scale: float = 1, shift: float = 0) -> Any:
    return np.log(scale * x + shift) / (1 if base == _NATURAL else math.log(base))


@level0("Muls")
def scaled(recorder: Recorder, x: Tensor, factor: float) -> Tensor:
    return recorder.apply("Muls", [x], x.dtype, x.shape, factor)


@level0("Axpy")
def add_scaled(recorder: Recorder, x: Tensor, y: Tensor, factor: float) -> Tensor:
    return recorder.apply("Axpy", [x, y], _common_dtype("Axpy", x, y), broadcast_shape("Axpy", [x, y]), factor)


@level0("SelectV2")
def select(recorder: Recorder, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    inputs = [condition, x, y]
    return recorder.apply("SelectV2", inputs, _common_dtype("SelectV2", x, y), broadcast_shape("SelectV2", inputs))


@level0("MaskedFill")
def masked_fill(recorder: Recorder, x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    return recorder.apply("MaskedFill", [x, mask, value], x.dtype, broadcast_shape("MaskedFill", [x, mask]))


@level0("Threshold")
def threshold(recorder: Recorder, x: Tensor, limit: TensorSpec, value: TensorSpec) -> Tensor:
    return recorder.apply("ThresholdV2", [x, on_host(recorder, limit), on_host(recorder, value)], x.dtype, x.shape)


def _in_place(recorder: Recorder, op_type: str, inputs: list[Tensor], output: Tensor, *attributes: float) -> Tensor:
    fits = broadcast_shape(op_type, inputs) == output.shape
    require(fits, f"{op_type}Inplace cannot put the result of {' and '.join(map(str, inputs))} into {output}")
    recorder.ai_core(Launch(op_type, inputs, [output], attributes))
    return output


@level0("AddInplace")
def add_in_place(recorder: Recorder, x: Tensor, y: Tensor) -> Tensor:
    """Into y."""
    return _in_place(recorder, "Add", [x, y], y)


@level0("AxpyInplace")
def add_scaled_in_place(recorder: Recorder, x: Tensor, y: Tensor, factor: float) -> Tensor:
    """Into y."""
    return _in_place(recorder, "Axpy", [x, y], y, factor)


@level0("MulsInplace")
def scale_in_place(recorder: Recorder, x: Tensor, factor: float) -> Tensor:
    return _in_place(recorder, "Muls", [x], x, factor)


kernel("MaskedFill", elementwise=True)(lambda out, x, mask, value: np.where(mask, value.reshape(()), x))
kernel("ThresholdV2", elementwise=True)(lambda out, x, limit, value: np.where(x <= limit, value, x))
kernel("Muls", elementwise=True)(lambda out, x, factor: x * factor)
kernel("Axpy", elementwise=True)(lambda out, x, y, factor: x + factor * y)
kernel("SelectV2", elementwise=True)(lambda out, condition, x, y: np.where(condition, x, y))
kernel("ClipByValue", "ClipByValueV2", elementwise=True)(lambda out, x, low, high: np.minimum(np.maximum(x, low), high))
kernel("Real", elementwise=True)(lambda out, x: x.real)
kernel("Round", elementwise=True)(lambda out, x, decimals=0: np.round(x, decimals))
