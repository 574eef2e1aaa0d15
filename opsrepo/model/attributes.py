"""The values that an operator's attributes can hold."""

import numbers
from typing import Any

from opsrepo.model.definition import Attribute, OperatorDefinition
from opsrepo.model.errors import UsageError


def attribute_value(definition: OperatorDefinition, attribute: Attribute, value: Any) -> Any:
    """As plain Python data of the attribute's type. None takes the default."""
    if value is None:
        return attribute.default
    try:
        return _typed(attribute.type, value)
    except (TypeError, ValueError, OverflowError):
        problem = f"attribute '{attribute.name}' of {definition.type} has type {attribute.type}"
        raise UsageError(f"{problem}, and cannot hold {value!r}.") from None


def _typed(kind: str, value: Any) -> Any:
    if isinstance(value, str | bytes) != (kind == "string"):
        raise TypeError
    if kind.startswith("list_"):
        items = [value] if isinstance(value, numbers.Number) else value
        return [_typed(kind.removeprefix("list_"), item) for item in items]
    converted: Any = {"int": int, "float": float, "bool": bool, "string": str}[kind](value)
    if kind != "float" and (converted != value or (kind == "int" and not -(2**63) <= converted < 2**63)):
        raise ValueError
    return converted
