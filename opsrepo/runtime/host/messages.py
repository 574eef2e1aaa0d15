"""Tensors and attributes for operator code that runs in this process, and so can be given addresses."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from opsrepo.model.dtype import DType
from opsrepo.model.errors import UsageError
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.model.prototype import Prototype
from opsrepo.model.tensor import TensorSpec

_ITEM_TYPES: dict[str, Any] = {"int": int, "type": int, "bool": bool, "float": int | float, "string": str}


def describe_tensor(spec: TensorSpec) -> dict[str, Any]:
    """The address is that of `spec.value`, which must outlive the call."""
    return {
        "dtype": spec.dtype.code,
        "shape": spec.shape,
        "format": FORMAT_CODES[spec.format],
        "address": None if spec.value is None else np.frombuffer(spec.value, np.uint8).ctypes.data,
        "size": 0 if spec.value is None else spec.nbytes,
    }


def describe_attributes(prototype: Prototype, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    described = []
    for attribute in prototype.attributes:
        if (value := values.get(attribute.name)) is not None:
            try:
                described.append(
                    {"name": attribute.name, "type": attribute.type, "value": _item(attribute.type, value)}
                )
            except TypeError:
                problem = f"attribute '{attribute.name}' of {prototype.type} has type {attribute.type}"
                raise UsageError(f"{problem}, and cannot hold {value!r}.") from None
    return described


def _item(kind: str, value: Any) -> Any:
    if kind.startswith("list_") and not isinstance(value, str):
        return [_item(kind.removeprefix("list_"), item) for item in value]
    if kind == "tensor" and isinstance(value, TensorSpec):
        return describe_tensor(value)
    value = value.code if isinstance(value, DType) else value
    if not isinstance(value, _ITEM_TYPES.get(kind, ())):
        raise TypeError
    return value
