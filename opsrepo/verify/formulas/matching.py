"""Finds the formula for an operator, by its type and its parameters."""

import inspect
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opsrepo.api.arrays import Array, is_complex
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import folded, snake_case
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.formulas import activations, elementwise, layouts, products, reductions  # noqa: F401
from opsrepo.verify.formulas.table import FORMULAS, Formula

_VARIANT = re.compile(r"(_?v\d*|_custom|_d)$")
_SYNONYMS = {"keepdims": "keep_dims", "keepdim": "keep_dims"} | dict.fromkeys(
    ("axes", "dim", "dims", "dimension", "d", "concat_dim"), "axis"
)
_FACTS = ("out", "undeclared")


def name_for(op_type: str) -> str | None:
    """Sinh, SinhV2 and SinhCustom all give `sinh`. Where words break does not matter."""
    by_letters = {folded(name): name for name in FORMULAS}
    spelling = snake_case(op_type)
    while (letters := folded(spelling)) not in by_letters and _VARIANT.search(spelling):
        spelling = _VARIANT.sub("", spelling)
    return by_letters.get(letters)


def form_for(name: str, definition: OperatorDefinition) -> Formula | None:
    """One that has the operator's inputs and knows all of its attributes, since any could change the meaning."""
    return next((form for form in FORMULAS[name] if _fits(form, definition)), None)


def required_form(name: str, definition: OperatorDefinition) -> Formula:
    if name not in FORMULAS:
        raise UsageError(f"the library has no formula '{name}'.{did_you_mean(name, FORMULAS)}")
    if form := form_for(name, definition):
        return form
    parameters = ", ".join([*(each.name for each in definition.inputs), *(each.name for each in definition.attributes)])
    forms = " or ".join(map(described, FORMULAS[name]))
    raise UsageError(f"library:{name} takes {forms}, but {definition.type} has ({parameters}).")


def described(form: Formula) -> str:
    return f"({', '.join(name for name in inspect.signature(form).parameters if name not in _FACTS)})"


def evaluate(form: Formula, inputs: Sequence[Any], attributes: Mapping[str, Any], call: OperatorCall) -> Any:
    facts = {"out": call.outputs[0][0], "undeclared": call.attributes[len(attributes) :]}
    keywords = {name: facts[name] for name in _FACTS if name in inspect.signature(form).parameters}
    return form(*inputs, **keywords, **{keyword(name): value for name, value in attributes.items()})


def _fits(form: Formula, definition: OperatorDefinition) -> bool:
    signature = inspect.signature(form)
    keywords = [keyword(attribute.name) for attribute in definition.attributes]
    keywords += [name for name in _FACTS if name in signature.parameters]
    places = signature.parameters.values()
    if not set(keywords) <= {place.name for place in places if place.kind == place.KEYWORD_ONLY}:
        return False
    try:
        signature.bind(*definition.inputs, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return len(set(keywords)) == len(keywords) and all(
        (place.annotation == list[Array]) == (parameter.presence == "dynamic")
        for place, parameter in zip(places, definition.inputs, strict=False)
    )


def keyword(attribute: str) -> str:
    name = snake_case(attribute)
    return _SYNONYMS.get(name, name)


def widened(array: Array) -> Array:
    if is_complex(array.dtype):
        return array.astype(np.complex128)
    return array.astype(np.float64 if array.dtype.kind in "fV" else array.dtype)
