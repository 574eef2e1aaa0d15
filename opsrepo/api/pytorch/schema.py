"""An operator's definition as a schema of PyTorch."""

import json
import keyword
import math
from collections.abc import Sequence
from typing import Any

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter

_ATTRIBUTE_TYPES = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "string": "str",
    "list_int": "int[]",
    "list_float": "float[]",
    "list_bool": "bool[]",
    "list_list_int": "int[][]",
}


def argument_name(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def is_numbers(definition: OperatorDefinition, parameter: Parameter) -> bool:
    """As in its aclnn function, such an input is no tensor, so its values are known when a model is compiled."""
    is_values = parameter.passed_as != "tensor" or (parameter.value_depend and parameter.presence != "dynamic")
    return bool(is_values) and parameter.name not in definition.in_place_names


def returned(definition: OperatorDefinition) -> list[Parameter]:
    """PyTorch lets an operator change a tensor or return it, but not both."""
    return [output for output in definition.outputs if output.name not in definition.in_place_names]


def schema_text(definition: OperatorDefinition) -> str:
    """(Tensor x, Tensor? bias=None, *, float alpha=1.0) -> Tensor"""
    inputs = definition.inputs
    words = [
        f"{_input_type(definition, each, index)} {argument_name(each.name)}" + "=None" * _are_optional(inputs[index:])
        for index, each in enumerate(inputs)
    ]
    words += ["*", *map(_attribute, definition.attributes)] if definition.attributes else []
    results = ["Tensor[]" if output.presence == "dynamic" else "Tensor" for output in returned(definition)]
    return joined(words, results)


def joined(words: Sequence[str], results: Sequence[str]) -> str:
    return f"({', '.join(words)}) -> {results[0] if len(results) == 1 else '(' + ', '.join(results) + ')'}"


def _are_optional(parameters: Sequence[Parameter]) -> bool:
    return all(each.presence == "optional" for each in parameters)


def _input_type(definition: OperatorDefinition, parameter: Parameter, index: int) -> str:
    if not is_numbers(definition, parameter):
        kind = f"Tensor(a{index}!)" if parameter.name in definition.in_place_names else "Tensor"
        kind += "[]" * (parameter.presence == "dynamic")
    elif parameter.passed_as == "scalar":
        kind = "Scalar"
    else:
        kind = "SymInt[]" if all("int" in dtype.name for dtype in parameter.dtypes) else "Scalar[]"
    return kind + "?" * (parameter.presence == "optional")


def _attribute(attribute: Attribute) -> str:
    kind, name = _ATTRIBUTE_TYPES[attribute.type], argument_name(attribute.name)
    if attribute.required and attribute.default is None:
        return f"{kind} {name}"
    literal = _literal(attribute.default)
    # None takes the definition's default.
    return f"{kind}? {name}=None" if literal is None else f"{kind} {name}={literal}"


def _literal(value: Any) -> str | None:
    """None for what a schema cannot spell."""
    if isinstance(value, list | tuple):
        items = [None if isinstance(each, list | tuple) else _literal(each) for each in value]
        return None if None in items else f"[{', '.join(map(str, items))}]"
    if isinstance(value, str):
        return json.dumps(value) if value.isascii() and value.isprintable() else None
    return None if value is None or not math.isfinite(value) else repr(value)
