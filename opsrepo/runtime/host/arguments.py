"""Tensors and attributes as tiling and inference contexts are given them, and as messages name them."""

from collections.abc import Callable, Sequence
from typing import Any

from opsrepo.model.definition import Attribute, AttributeType, OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.model.tensor import MAX_RANK, Specs, TensorSpec

_SIMPLE_TYPES: dict[str, Callable[[Any], Any]] = {"int": int, "float": float, "bool": bool, "string": str}

ABSENT = object()
"""Ends a list of attributes: host code is not given the rest, even where they have defaults."""


def encode_tensor(spec: TensorSpec) -> dict[str, Any]:
    storage_shape = spec.shape if spec.storage_shape is None else spec.storage_shape
    if spec.room is not None:
        storage_shape = (spec.room,)
    if max(len(spec.shape), len(storage_shape)) > MAX_RANK:
        raise UsageError(f"a tensor has {len(spec.shape)} dimensions; host code sees at most {MAX_RANK}.")
    return {
        "dtype": spec.dtype.code,
        "shape": [*map(int, spec.shape)],
        "storage_shape": [*map(int, storage_shape)],
        "format": FORMAT_CODES[spec.format],
        "storage_format": FORMAT_CODES[spec.format],
        "value": None if spec.value is None else spec.value.hex(),
        "strides": [*map(int, spec.strides or ())],
    }


def undeclared_attribute(value: Any) -> Attribute:
    """Hand-written aclnn code may pass attributes that the definition does not list. Tiling reads them by position."""
    is_list = isinstance(value, list | tuple)
    sample = next(iter(value), 0) if is_list else value
    kinds: list[tuple[Any, AttributeType, AttributeType]] = [
        (bool, "bool", "list_bool"),
        (float, "float", "list_float"),
        (str, "string", "string"),
        (list | tuple, "list_int", "list_list_int"),
        (object, "int", "list_int"),
    ]
    kind = next(many if is_list else one for python_type, one, many in kinds if isinstance(sample, python_type))
    return Attribute("(undeclared)", kind, required=True)


def encode_attribute(definition: OperatorDefinition, attribute: Attribute, value: Any) -> dict[str, Any]:
    value = attribute.default if value is None else value
    if value is None:
        raise UsageError(f"{definition.type} needs a value for its attribute '{attribute.name}'.")
    try:
        return {"type": attribute.type, "value": _converted(attribute.type, value)}
    except (TypeError, ValueError, OverflowError):
        problem = f"attribute '{attribute.name}' of {definition.type} has type {attribute.type}"
        raise UsageError(f"{problem}, and cannot hold {value!r}.") from None


def _converted(kind: str, value: Any) -> Any:
    if isinstance(value, str) != (kind == "string"):
        raise TypeError
    if kind.startswith("list_"):
        return [_converted(kind.removeprefix("list_"), item) for item in value]
    converted = _SIMPLE_TYPES[kind](value)
    if kind in ("int", "bool") and (converted != value or not -(2**63) <= converted < 2**63):
        raise ValueError
    return converted


def describe_call(definition: OperatorDefinition, inputs: Specs, values: Sequence[Any]) -> str:
    words = [
        f"{parameter.name}={' '.join(map(str, tensors))}"
        for parameter, tensors in zip(definition.inputs, inputs, strict=False)
        if tensors
    ]
    for attribute, value in zip(definition.attributes, values, strict=True):
        words.append(f"{attribute.name}={attribute.default if value is None else value!r}")
    return ", ".join(words) or "no inputs"
