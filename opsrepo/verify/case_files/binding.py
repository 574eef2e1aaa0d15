"""Matches a listed case with an operator's definition."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opsrepo.api.arguments import signature
from opsrepo.api.arrays import array_type
from opsrepo.model.attributes import attribute_value
from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.executor import select_column
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.case_files.listed import ListedCase, ListedTensor
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.compare import DEFAULT_TOLERANCES, Tolerance
from opsrepo.verify.cases.values import Values

MSOPST_THRESHOLD = (0.01, 0.05)
_INPUT_SUFFIX = "_in__"
"""Marks a key of `attributes` as an input's value, where the name alone would be taken for something else."""

Entries = Sequence[Sequence[ListedTensor]]


@dataclass(frozen=True)
class BoundCase:
    case: Case
    tolerances: Sequence[Tolerance | None]
    unused: Sequence[str]
    """Attributes that the operator does not have."""


def bind(listed: ListedCase, definition: OperatorDefinition, seed: int, memory_limit: int) -> BoundCase:
    """Raises CallError if the operator does not take the case's dtypes, and UsageError if the case is malformed."""
    given = {name.removesuffix(_INPUT_SUFFIX): value for name, value in listed.attributes.items()}
    inputs = _by_parameter(definition, definition.inputs, listed.inputs)
    outputs = _by_parameter(definition, definition.outputs, listed.outputs)
    for index, parameter in enumerate(definition.inputs):
        if given.get(parameter.name) is not None:
            inputs[index] = [_with_value(parameter, inputs[index], given[parameter.name])]
    for parameter, members in zip(definition.parameters, [*inputs, *outputs], strict=True):
        lacks_shape = (
            parameter in definition.inputs
            and parameter not in definition.outputs
            and None in (m.shape for m in members)
        )
        if lacks_shape or (not members and parameter.presence != "optional"):
            raise UsageError(f"it gives no shape for '{parameter.name}'. The operator is {signature(definition)}.")
    first = next((members[0].shape for members in inputs if members), None) or ()
    specs = [[_spec(tensor, first) for tensor in members] for members in (*inputs, *outputs)]
    attributes = [_attribute(definition, each, given.get(each.name)) for each in definition.attributes]
    # ttk gives any format to a parameter that is only ND, since such a kernel goes by the stored shape.
    any_format = [at for at, each in enumerate(definition.parameters) if {*each.formats} == {"ND"}]
    column = select_column(definition, specs, any_format=() if listed.is_msopst else any_format)
    call = OperatorCall(column, specs[: len(inputs)], specs[len(inputs) :], attributes)
    values = [[_values(tensor, memory_limit) for tensor in members] for members in inputs]
    known = all(tensor.shape is not None for members in outputs for tensor in members)
    names = {each.name for each in definition.inputs} | {each.name for each in definition.attributes}
    case = Case(listed.name, call, values, seed, known, compares_flat=known and not listed.is_msopst)
    return BoundCase(case, list(_tolerances(listed, outputs)), sorted(given.keys() - names))


def _by_parameter(
    definition: OperatorDefinition, parameters: Sequence[Parameter], entries: Entries
) -> list[list[ListedTensor]]:
    """By name if every tensor has the name of a parameter, such as x or x0; else in order."""
    tensors = [tensor for members in entries for tensor in members]

    def owner(tensor: ListedTensor) -> Parameter | None:
        numbered = (p for p in parameters if p.presence == "dynamic" and re.fullmatch(rf"{p.name}\d+", tensor.name))
        return next((p for p in parameters if p.name == tensor.name), next(numbered, None))

    if tensors and all(map(owner, tensors)):
        grouped = [[tensor for tensor in tensors if owner(tensor) is parameter] for parameter in parameters]
    else:
        grouped = [list(members) for members in entries]
        lists = [index for index, parameter in enumerate(parameters) if parameter.presence == "dynamic"]
        if len(lists) == 1 and (surplus := len(grouped) - len(parameters)) > 0:
            span = slice(lists[0], lists[0] + surplus + 1)
            grouped[span] = [[tensor for members in grouped[span] for tensor in members]]
        grouped += [[] for _ in parameters[len(grouped) :]]
    too_many = any(len(m) > 1 and p.presence != "dynamic" for p, m in zip(parameters, grouped, strict=False))
    if too_many or any(grouped[len(parameters) :]):
        side = "inputs" if parameters is definition.inputs else "outputs"
        raise UsageError(f"it gives {len(tensors)} {side}, but the operator is {signature(definition)}.")
    return grouped[: len(parameters)]


def _with_value(parameter: Parameter, members: Sequence[ListedTensor], value: Any) -> ListedTensor:
    tensor = members[0] if members else ListedTensor(parameter.dtypes[0], None)
    if tensor.dtype not in parameter.dtypes:
        # Older files listed no dtype for such an input, and their converted forms repeat a neighbour's.
        tensor = replace(tensor, dtype=parameter.dtypes[0])
    elements = _numbers(value, parameter.name)
    fits = tensor.shape is not None and elements.size in (1, math.prod(tensor.shape))
    return replace(tensor, shape=tensor.shape if fits else elements.shape or (1,), values=Values(exact=value))


def _numbers(value: Any, name: str) -> Any:
    try:
        elements = np.asarray(value)
    except ValueError:
        elements = np.asarray(None)
    if elements.dtype.kind not in "biuf":
        raise UsageError(f"the value of '{name}' is {value!r:.80}, which is no array of numbers.")
    return elements


def _spec(tensor: ListedTensor, guess: tuple[int, ...]) -> TensorSpec:
    shape = guess if tensor.shape is None else tensor.shape
    if tensor.format in PLAIN_FORMATS or tensor.original_shape is None:
        return TensorSpec(tensor.dtype, shape, tensor.format)
    return TensorSpec(tensor.dtype, tensor.original_shape, tensor.format, shape)


def _values(tensor: ListedTensor, memory_limit: int) -> Values:
    count, dtype = math.prod(tensor.shape or ()), array_type(tensor.dtype)
    if tensor.values.exact is not None and (size := _numbers(tensor.values.exact, tensor.name).size) not in (1, count):
        raise UsageError(f"'{tensor.name}' has {size:,} values, but its shape holds {count:,}.")
    if tensor.data_file is None or count * dtype.itemsize > memory_limit:
        return tensor.values
    try:
        if (size := tensor.data_file.stat().st_size) != count * dtype.itemsize:
            raise UsageError(
                f"{tensor.data_file} has {size:,} bytes, but '{tensor.name}' needs {count * dtype.itemsize:,}."
            )
        return Values(exact=np.fromfile(tensor.data_file, dtype))
    except OSError as error:
        raise UsageError(f"{tensor.data_file} cannot be read: {error.strerror}.") from None


def _attribute(definition: OperatorDefinition, attribute: Attribute, value: Any) -> Any:
    if attribute.type == "int" and isinstance(value, str):
        value = int(value) if re.fullmatch(r"-?[0-9]{1,19}", value.strip()) else dtype_named(value).code
    if (typed := attribute_value(definition, attribute, value)) is None:
        raise UsageError(f"it gives no value for the attribute '{attribute.name}' of {definition.type}.")
    return typed


def _tolerances(listed: ListedCase, outputs: Entries) -> Iterator[Tolerance | None]:
    """Integers are compared exactly, unless an msopst case states its own threshold."""
    for index, tensor in enumerate(tensor for members in outputs for tensor in members):
        default = DEFAULT_TOLERANCES.get(tensor.dtype.name)
        if listed.threshold or (listed.is_msopst and default):
            error, share = listed.threshold or MSOPST_THRESHOLD
            # msopst fails a case whose share of wrong elements reaches the threshold.
            yield Tolerance(error, error, math.nextafter(share, 0), either=True)
        elif default and listed.tolerances:
            stated = listed.tolerances[min(index, len(listed.tolerances) - 1)]
            tolerance = replace(
                default, rtol=default.rtol if stated.rtol is None else stated.rtol, outliers=stated.outliers
            )
            yield tolerance if stated.atol is None else replace(tolerance, atol=stated.atol, follows_data=False)
        else:
            yield None
