"""Turns the arguments of an aclnn call, as libnnopbase encodes them, into operands and attribute values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_CODE, DTYPE_BY_NAME, DType
from opsrepo.model.formats import FORMAT_NAMES, PLAIN_FORMATS
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.executor import select_column
from opsrepo.runtime.operand import Operand, converted, row_major_strides, specs_of
from opsrepo.runtime.status import CallError, Status

Encoded = Sequence[tuple[int, Any]]
"""The kind and the value of each argument of one role."""


class Kind(IntEnum):
    """OpsrepoKind of sdk/acl/include/opsrepo/aclnn_call.h."""

    TENSOR = 0
    TENSOR_LIST = 1
    SCALAR = 2
    SCALAR_LIST = 3
    LIST_INT = 4
    LIST_FLOAT = 5
    LIST_BOOL = 6
    INT = 7
    FLOAT = 8
    BOOL = 9
    STRING = 10
    DATA_TYPE = 11
    NUMBERS = 12


_ARRAY_DTYPES = {Kind.LIST_INT: "int64", Kind.LIST_FLOAT: "float32", Kind.LIST_BOOL: "bool"}


@dataclass(frozen=True)
class AclnnCall:
    column: int
    inputs: list[list[Operand]]
    outputs: list[list[Operand]]
    attributes: list[Any]


def decode_call(definition: OperatorDefinition, inputs: Encoded, outputs: Encoded, attributes: Encoded) -> AclnnCall:
    parameters = definition.parameters
    encoded = [*_padded(definition, "inputs", inputs), *_padded(definition, "outputs", outputs)]
    operands = [
        _operands(parameter, Kind(kind), value) for parameter, (kind, value) in zip(parameters, encoded, strict=True)
    ]
    by_name = {parameter.name: members for parameter, members in zip(parameters, operands, strict=True)}
    for parameter, members in zip(parameters, operands, strict=True):
        if isinstance(parameter.converted_to, DType):
            _convert(members, parameter.converted_to)
        elif parameter.converted_to and by_name.get(parameter.converted_to):
            _convert(members, by_name[parameter.converted_to][0].spec.dtype)
    arrays = [position for position, (kind, _) in enumerate(encoded) if kind in _ARRAY_DTYPES]
    column = select_column(definition, specs_of(operands), arrays)
    for position in arrays:
        _convert(operands[position], parameters[position].dtypes[column])
    given = zip(definition.attributes, _padded(definition, "attributes", attributes), strict=True)
    values = [_attribute(attribute, Kind(kind), value) for attribute, (kind, value) in given]
    return AclnnCall(column, operands[: len(definition.inputs)], operands[len(definition.inputs) :], values)


def _padded(definition: OperatorDefinition, role: str, given: Encoded) -> Encoded:
    """A later version of an operator may add optional parameters that an older program does not pass."""
    missing = len(getattr(definition, role)) - len(given)
    if missing < 0:
        raise CallError(
            Status.PARAM_INVALID,
            f"the program passes {len(given)} {role}, but the installed {definition.type} has "
            f"{len(given) + missing}. Build the program against that package; `opsrepo which` names it.",
        )
    return [*given, *[(Kind.TENSOR, None)] * missing]


def _convert(members: list[Operand], dtype: DType) -> None:
    members[:] = [replace(member, spec=converted(member.spec, dtype)) for member in members]


def require_live(name: str, value: Any) -> None:
    if value is None:
        raise CallError(Status.PARAM_NULLPTR, f"'{name}' is null, but it is required.")
    if value == "destroyed":
        raise CallError(Status.PARAM_INVALID, f"'{name}' was destroyed already, or never created.")


def _operands(parameter: Parameter, kind: Kind, value: Any) -> list[Operand]:
    name = parameter.name
    if value is None and parameter.presence == "optional":
        return []
    require_live(name, value)
    if kind in _ARRAY_DTYPES:
        array = np.array(value, _ARRAY_DTYPES[kind])
        return [Operand(TensorSpec(DTYPE_BY_NAME[array.dtype.name], array.shape, value=array.tobytes()))]
    if kind == Kind.TENSOR:
        return [decode_tensor(name, value)]
    if kind == Kind.SCALAR:
        return [Operand(decode_scalar(name, value))]
    for index, member in enumerate(value):
        require_live(f"{name}[{index}]", member)
    if kind == Kind.TENSOR_LIST:
        return [decode_tensor(f"{name}[{index}]", member) for index, member in enumerate(value)]
    scalars = [decode_scalar(name, member) for member in value]
    dtype = scalars[0].dtype if scalars else parameter.dtypes[0]
    joined = b"".join(converted(scalar, dtype).value or b"" for scalar in scalars)
    return [Operand(TensorSpec(dtype, (len(scalars),), value=joined))]


def decode_dtype(name: str, code: int) -> DType:
    if code not in DTYPE_BY_CODE:
        raise CallError(Status.PARAM_INVALID, f"'{name}' has the data type {code}, which is no aclDataType.")
    return DTYPE_BY_CODE[code]


def decode_scalar(name: str, fields: Mapping[str, Any]) -> TensorSpec:
    return TensorSpec(decode_dtype(name, fields["dtype"]), (1,), value=bytes.fromhex(fields["bytes"]))


def decode_tensor(name: str, fields: Mapping[str, Any]) -> Operand:
    shape = tuple(fields["shape"])
    if any(extent < 0 for extent in shape) or fields["offset"] < 0:
        raise CallError(Status.PARAM_INVALID, f"'{name}' has a negative offset or extent: {list(shape)}.")
    if fields["format"] not in FORMAT_NAMES:
        raise CallError(Status.PARAM_INVALID, f"'{name}' has the format {fields['format']}, which is no aclFormat.")
    layout = FORMAT_NAMES[fields["format"]]
    # For plain formats the storage shape only describes the allocation that the view looks into.
    storage_shape = None if layout in PLAIN_FORMATS else tuple(fields["storage_shape"]) or None
    spec = TensorSpec(decode_dtype(name, fields["dtype"]), shape, layout, storage_shape)
    return Operand(spec, fields["address"], tuple(fields["strides"]) or None, fields["offset"])


def encode_shapes(shapes: Mapping[int, tuple[int, ...]]) -> list[dict[str, Any]]:
    """New shapes for the program's aclTensors, which are given by handle."""
    return [{"handle": handle, "shape": shape, "strides": row_major_strides(shape)} for handle, shape in shapes.items()]


def _attribute(attribute: Attribute, kind: Kind, value: Any) -> Any:
    if value is None and not attribute.required:
        return attribute.default
    if value is None or kind != Kind.STRING:
        require_live(attribute.name, value)
    if kind.name.lower() != attribute.type:
        raise CallError(
            Status.PARAM_INVALID,
            f"'{attribute.name}' is passed as {kind.name.lower()}, but the installed operator takes {attribute.type}.",
        )
    return value


def flat_index(counts: Sequence[int], parameter: int, member: int) -> int:
    """The place of a list's member among all tensors. `counts` has the number of tensors of each parameter."""
    if parameter >= len(counts) or member >= counts[parameter]:
        raise CallError(Status.PARAM_INVALID, f"the executor has no member {member} of a parameter {parameter}.")
    return sum(counts[:parameter]) + member
