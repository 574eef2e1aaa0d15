"""The parts that an operator's inputs and attributes can play in a case of a given shape.

A definition does not say that one input is a bias or another a length, so the candidates are tried on the operator.
"""

import functools
import itertools
import math
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from opsrepo.api.arrays import array_type
from opsrepo.model.definition import Attribute, OperatorDefinition
from opsrepo.model.dtype import DType
from opsrepo.shapes.named import Shape

Role = Literal["full", "single", "row", "count", "extents", "first axis", "last axis", "ones", "start", "stop", "step"]
LIST_LENGTH = 2
RANDOM_ROLES = frozenset({"full", "single", "row"})
SIZING_ROLES = frozenset({"count", "extents", "stop"})
_LONGEST_FLOAT_RANGE = 1024


def candidate_roles(
    definition: OperatorDefinition, column: int, by_value: frozenset[int], settled: Mapping[int, Role]
) -> Iterator[tuple[Role, ...]]:
    """The likeliest first. `by_value` is the inputs whose elements host code reads."""
    inputs = definition.inputs
    data = [index for index in range(len(inputs)) if index not in by_value]
    if not data and len(inputs) == 3 and not settled:
        yield from itertools.permutations(("start", "stop", "step"))

    def options(index: int) -> Sequence[Role]:
        parameter = inputs[index]
        if index in settled:
            return (settled[index],)
        if index in data:
            return ("full",) if index == data[0] else ("full", "single", "row")
        whole = array_type(parameter.dtypes[column]).kind in "iu"
        if parameter.passed_as == "scalar":
            return ("single",) if data else ("single", "count")
        if not data:
            return ("extents", "count", "single", "full") if whole else ("single", "count", "full")
        return ("last axis", "first axis", "extents", "ones", "single", "full") if whole else ("single", "full")

    yield from simplest_first([options(index) for index in range(len(inputs))])


def simplest_first(options: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """Every combination, those that leave the most first options in place first."""
    variable = [index for index, each in enumerate(options) if len(each) > 1]
    for count in range(len(variable) + 1):
        for changed in itertools.combinations(reversed(variable), count):
            yield from itertools.product(*(each[1:] if i in changed else each[:1] for i, each in enumerate(options)))


def shape_for(role: Role, shape: Shape) -> Shape:
    if role == "full":
        return shape
    if role == "row":
        return shape[-1:]
    return (len(shape),) if role in ("extents", "ones") else (1,)


def elements_for(role: Role, shape: Shape, dtype: DType, seed: int) -> Any:
    """None for a role whose elements are random."""
    if role in ("start", "stop", "step"):
        return _sequence(math.prod(shape), dtype, seed)[role]
    fixed = {
        "count": math.prod(shape),
        "extents": shape,
        "first axis": 0,
        "last axis": max(len(shape) - 1, 0),
        "ones": 1,
    }
    return fixed.get(role)


@functools.lru_cache(1)
def _sequence(length: int, dtype: DType, seed: int) -> dict[str, float]:
    """A start, a stop and a step that give `length` values, and are exact in the dtype if any are."""
    choose, kind = random.Random(seed * 1_000_003 + length), array_type(dtype)
    if kind.kind in "iub":
        roomy = kind.kind == "i" and 4 * length + 64 < np.iinfo(kind).max
        start, step = (choose.randint(-50, 50), choose.choice((1, 2, 3, -1, -2))) if roomy else (0, 1)
        return {"start": start, "stop": start + length * step, "step": step}
    size = min(choose.choice((1, 0.5, 0.25)), 2.0 ** math.floor(math.log2(_LONGEST_FLOAT_RANGE / max(length, 1))))
    stride = choose.choice((size, size, -size))
    stop = float(np.array((length + choose.randint(-20, 20)) * stride).astype(kind).real)
    return {"start": stop - length * stride, "stop": stop, "step": stride}


class FromShape:
    """An attribute value that follows the case's shape."""

    def __init__(self, role: Role) -> None:
        self.role = role

    def value(self, attribute: Attribute, shape: Shape) -> Any:
        if self.role == "count":
            return math.prod(shape)
        values = {"extents": list(shape), "ones": [1] * len(shape)}.get(self.role, [max(len(shape) - 1, 0)])
        return values if attribute.type == "list_int" else values[0]


def candidate_attributes(definition: OperatorDefinition, settled: Collection[str]) -> Iterator[tuple[Any, ...]]:
    """Defaults where there are any. The others are guessed."""
    has_list = any(parameter.presence == "dynamic" for parameter in definition.parameters)
    last, extents = FromShape("last axis"), FromShape("extents")
    guesses: dict[str, Sequence[Any]] = {
        "int": (*([LIST_LENGTH] if has_list else []), 0, 1, 2, last, FromShape("count")),
        "float": (0.5, 2.0),
        "bool": (False, True),
        "string": ("",),
        "list_int": (last, [0], extents, FromShape("ones")),
    }

    def options(attribute: Attribute) -> Sequence[Any]:
        guessed = guesses.get(attribute.type, ([],))
        if attribute.name in settled:
            return (attribute.default,)
        if attribute.default is None:
            return guessed
        # The default of a required attribute, or an empty list, is often only a placeholder.
        return (attribute.default, *guessed) if attribute.required or attribute.default == [] else (attribute.default,)

    return simplest_first([options(attribute) for attribute in definition.attributes])


def other_values(attribute: Attribute, value: Any) -> list[Any]:
    """Worth trying, once `value` is known to be accepted."""
    if attribute.type == "bool":
        return [not value]
    if attribute.type == "float":
        return [value * 0.75 if value else 0.25, value * 1.5 if value else 2.0]
    if attribute.type == "int":
        return [other for other in (0, 1, -1, 2) if other != value]
    return []
