"""The two-phase aclnn function of an operator. It passes on the operator's type and arguments, and nothing else."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError
from opsrepo.model.names import CPP_KEYWORDS, lower_camel_case, snake_case

_TYPES = {
    "TENSOR": "aclTensor *",
    "TENSOR_LIST": "aclTensorList *",
    "SCALAR": "const aclScalar *",
    "SCALAR_LIST": "const aclScalarList *",
    "INT_ARRAY": "const aclIntArray *",
    "FLOAT_ARRAY": "const aclFloatArray *",
    "BOOL_ARRAY": "const aclBoolArray *",
    "INT": "int64_t ",
    "FLOAT": "double ",
    "BOOL": "bool ",
    "STRING": "char *",
}
_ATTRIBUTE_KINDS = {
    "int": "INT",
    "float": "FLOAT",
    "bool": "BOOL",
    "string": "STRING",
    "list_int": "INT_ARRAY",
    "list_float": "FLOAT_ARRAY",
    "list_bool": "BOOL_ARRAY",
}
_RESERVED = CPP_KEYWORDS | {"workspaceSize", "executor", "arguments"}


@dataclass(frozen=True)
class Argument:
    role: str
    kind: str
    name: str
    declaration: str | None
    """None for the output side of a tensor that is updated in place, and for what only a later version takes."""

    @property
    def address(self) -> str:
        return f"&{self.name}" if self.kind in ("INT", "FLOAT", "BOOL") else self.name


@dataclass(frozen=True)
class AclnnApi:
    definition: OperatorDefinition
    inner: bool = False
    """An inner function serves the operator's hand-written one, and its header is not installed."""
    package: Path | None = None
    """The .run file to name when the operator is not installed."""
    version: int = 0
    """It leaves out the inputs and attributes whose `Version()` is higher."""

    @classmethod
    def each_version(cls, definition: OperatorDefinition, inner: bool = False) -> list["AclnnApi"]:
        versions = {0, *(each.version for each in definition.inputs), *(each.version for each in definition.attributes)}
        return [cls(definition, inner, version=version) for version in sorted(versions)]

    @property
    def function(self) -> str:
        return f"aclnn{'Inner' if self.inner else ''}{self.definition.type}{f'V{self.version}' if self.version else ''}"

    @property
    def stem(self) -> str:
        ending = f"_v{self.version}" if self.version else ""
        return f"aclnn{'Inner' if self.inner else ''}_{snake_case(self.definition.type)}{ending}"

    def header(self) -> str:
        return render("aclnn.h.j2", api=self)

    def source(self) -> str:
        return render("aclnn.cpp.j2", api=self, install=self.package and shlex.quote(str(self.package)))

    def first_phases(self) -> dict[str, list[Argument]]:
        """Each GetWorkspaceSize function with its arguments. Values that tiling reads may also come as tensors."""
        phases = {f"{self.function}GetWorkspaceSize": _arguments(self, values_as_arrays=True)}
        if any(parameter.value_depend for parameter in self.definition.inputs):
            phases[f"{self.function}TensorGetWorkspaceSize"] = _arguments(self, values_as_arrays=False)
        return phases


def _arguments(api: AclnnApi, values_as_arrays: bool) -> list[Argument]:
    definition = api.definition
    in_place = definition.in_place_names
    reshaped = any(output.shape_depends_on_compute for output in definition.outputs)
    arguments: list[Argument] = []
    references: dict[str, Argument] = {}

    def add(role: str, kind: str, name: str, const: bool = False) -> None:
        name = "".join(c if c.isascii() and c.isalnum() else "_" for c in name)
        name = f"_{name}" if name[:1].isdigit() else name
        while name in _RESERVED or any(name == argument.name for argument in arguments):
            name += "_"
        arguments.append(Argument(role, kind, name, f"{'const ' if const else ''}{_TYPES[kind]}{name}"))

    def add_parameter(role: str, parameter: Parameter, name: str) -> None:
        kind = _kind(parameter, values_as_arrays and role == "INPUT")
        is_const = kind == "TENSOR_LIST" or (kind == "TENSOR" and not reshaped)
        if parameter.name in in_place:
            name, is_const = f"{name}Ref", False
        add(role, kind, name + ("Optional" if parameter.presence == "optional" else ""), is_const)

    for parameter in definition.inputs:
        if parameter.version > api.version:
            arguments.append(Argument("INPUT", "TENSOR", "NULL", None))
        else:
            add_parameter("INPUT", parameter, lower_camel_case(parameter.name))
        references[parameter.name] = arguments[-1]
    for attribute in definition.attributes:
        kind = _attribute_kind(definition, attribute)
        if attribute.version > api.version:
            # A null of any kind selects the default.
            arguments.append(Argument("ATTRIBUTE", "TENSOR", "NULL", None))
            continue
        nullable = not attribute.required and "*" in _TYPES[kind]
        add("ATTRIBUTE", kind, lower_camel_case(attribute.name) + ("Optional" if nullable else ""))
    for parameter in definition.outputs:
        if parameter.name in in_place:
            reference = references[parameter.name]
            arguments.append(Argument("OUTPUT", reference.kind, reference.name, None))
        else:
            several = len(definition.outputs) > 1
            add_parameter("OUTPUT", parameter, f"{lower_camel_case(parameter.name)}Out" if several else "out")
    return arguments


def _kind(parameter: Parameter, values_as_arrays: bool) -> str:
    if parameter.passed_as != "tensor":
        return parameter.passed_as.upper()
    if parameter.presence == "dynamic":
        return "TENSOR_LIST"
    if parameter.value_depend and values_as_arrays:
        name = parameter.dtypes[0].name
        return "BOOL_ARRAY" if name == "bool" else "INT_ARRAY" if "int" in name else "FLOAT_ARRAY"
    return "TENSOR"


def _attribute_kind(definition: OperatorDefinition, attribute: Attribute) -> str:
    if attribute.type not in _ATTRIBUTE_KINDS:
        raise UsageError(
            f"{definition.type}: attribute '{attribute.name}' has type {attribute.type}, which a generated aclnn "
            "function cannot take. Change its type, or set ACLNNTYPE aclnn_exclude and write the function."
        )
    return _ATTRIBUTE_KINDS[attribute.type]
