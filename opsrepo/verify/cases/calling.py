"""How a reference is called, as ttk calls it, and how its results are read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np

from opsrepo.api.arrays import Array, is_complex
from opsrepo.api.built import Arrays
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.soc import Soc
from opsrepo.project.operator import Operator
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.user_code import Function, parameters_of, takes

COMPLEX32 = "complex32"


class Subject(Protocol):
    """The operator that a reference is for."""

    @property
    def definition(self) -> OperatorDefinition: ...

    @property
    def soc(self) -> Soc: ...

    @property
    def source(self) -> Operator: ...


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Input functions draw from NumPy's global generator, and a replay must get the same data."""
    state = np.random.get_state()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(state)


def _split(array: Array) -> Array:
    """A copy. As in ttk, a complex32 is two float16 along one more dimension."""
    return array.copy()[..., None].view(np.float16) if array.dtype.name == COMPLEX32 else array.copy()


def joined(array: Array, dtype: np.dtype[Any]) -> Array:
    if dtype.name != COMPLEX32 or is_complex(array.dtype) or array.shape[-1:] != (2,):
        return array
    return np.ascontiguousarray(array, np.float16).view(dtype)[..., 0]


def both_sides(operator: Subject, actual: Arrays, expected: Arrays) -> list[Any]:
    pairs = (pair for side in (actual, expected) for pair in zip(operator.definition.outputs, side, strict=True))
    return [one_or_list(parameter, list(map(_split, members))) for parameter, members in pairs]


def called(
    function: Function,
    operator: Subject,
    call: OperatorCall,
    inputs: Arrays,
    case_name: str,
    more: Mapping[str, Any] | None = None,
) -> Any:
    definition = operator.definition
    arguments = arguments_of(definition, inputs, lambda _, array: _split(array))
    attributes = attributes_of(definition, call)
    places = [each for each in parameters_of(function).values() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    while arguments and arguments[-1] is None and len(arguments) > len(places):
        arguments.pop()
    # A function may name an attribute's parameter as it likes, if it keeps the definition's order.
    for place, name in zip(places[len(arguments) :], list(attributes), strict=False):
        if place.name in attributes or place.default is not place.empty:
            break
        arguments.append(attributes.pop(name))
    keywords = {**_facts(operator, call, case_name), **(more or {}), **attributes}
    taken = {place.name for place in places[: len(arguments)]}
    return function(*arguments, **{n: v for n, v in keywords.items() if n not in taken and takes(function, n)})


def arguments_of(
    definition: OperatorDefinition, inputs: Arrays, convert: Callable[[Parameter, Array], Any]
) -> list[Any]:
    return [
        one_or_list(parameter, [convert(parameter, array) for array in members])
        for parameter, members in zip(definition.inputs, inputs, strict=True)
    ]


def one_or_list(parameter: Parameter, members: list[Any]) -> Any:
    return members if parameter.presence == "dynamic" else members[0] if members else None


def attributes_of(definition: OperatorDefinition, call: OperatorCall) -> dict[str, Any]:
    values = (*call.attributes, *[None] * len(definition.attributes))
    return {a.name: a.default if v is None else v for a, v in zip(definition.attributes, values, strict=False)}


def _facts(operator: Subject, call: OperatorCall, case_name: str) -> dict[str, Any]:
    """The keywords that golden functions of ops-math may read."""
    definition, soc = operator.definition, operator.soc
    facts: dict[str, Any] = {"testcase_name": case_name, "full_soc_version": soc.chip}
    facts["short_soc_version"] = soc.short_name
    for side, parameters, specs in (
        ("input", definition.inputs, call.inputs),
        ("output", definition.outputs, call.outputs),
    ):
        for fact, member in (
            ("dtypes", "dtype"),
            ("ori_shapes", "shape"),
            ("formats", "format"),
            ("ori_formats", "format"),
        ):
            told = (
                [s.shape if member == "shape" else str(getattr(call.as_seen(s), member)) for s in each]
                for each in specs
            )
            facts[f"{side}_{fact}"] = list(map(one_or_list, parameters, told))
    return facts


def flattened(entries: Sequence[Any]) -> Iterator[Any]:
    for entry in entries:
        is_tensor_list = isinstance(entry, list | tuple) and entry and all(hasattr(each, "shape") for each in entry)
        yield from entry if is_tensor_list else [entry]


def numeric(entry: Any) -> Array:
    array = np.asarray(entry.float() if str(getattr(entry, "dtype", "")) == "torch.bfloat16" else entry)
    if array.dtype.kind in "OSU":
        raise TypeError(f"a {type(entry).__name__} holds no numbers")
    return array


def rounded(array: Array, dtype: np.dtype[Any]) -> Array:
    array = joined(array, dtype)
    if array.dtype.kind == "c" and not is_complex(dtype) and dtype.kind != "b" and np.any(np.abs(array.imag) > 0):
        raise TypeError(f"{dtype} cannot hold its imaginary parts")
    return array.astype(dtype)
