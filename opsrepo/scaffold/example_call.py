"""The arguments with which a generated example calls an operator's aclnn function, in its first column of dtypes."""

from dataclasses import dataclass
from typing import Any

from opsrepo.codegen.prototype import literal
from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.scaffold.starter_shapes import StarterShapes

_ARRAYS = {"list_int": ("Int", "int64_t"), "list_float": ("Float", "float"), "list_bool": ("Bool", "bool")}
_SPECIAL_FLOATS = {
    "float16": ("aclFloat16", "aclFloatToFloat16", "aclFloat16ToFloat"),
    "bfloat16": ("uint16_t", "ToBfloat16", "FromBfloat16"),
}
_ZEROS = {"int": 0, "float": 0.0, "bool": False, "string": "", "list_int": [0]}
_NAMED_FORMATS = ("ND", "NCHW", "NHWC", "HWCN", "NC1HWC0", "FRACTAL_Z", "FRACTAL_NZ", "NCDHW", "NDHWC")


@dataclass(frozen=True)
class ExampleTensor:
    parameter: Parameter
    name: str
    is_output: bool
    dtype: str
    format: str
    shape: str
    stored: str
    store: str
    load: str

    @property
    def variable(self) -> str:
        return f"{self.name}Device"


def example_value(attribute: Attribute) -> Any:
    if attribute.type.startswith("list_"):
        return attribute.default or [_ZEROS[attribute.type.removeprefix("list_")]]
    return _ZEROS[attribute.type] if attribute.default is None else attribute.default


class ExampleCall:
    def __init__(self, definition: OperatorDefinition, shapes: StarterShapes, ragged: bool = False) -> None:
        self._shapes = shapes
        self._ragged = ragged
        self.tensors: list[ExampleTensor] = []
        self.declarations: list[str] = []
        self.arguments: list[str] = []
        self.releases: list[str] = []
        self.uses_bfloat16 = any(each.dtypes[0].name == "bfloat16" for each in definition.parameters)
        in_place = definition.in_place_names
        for parameter in definition.inputs:
            self._add_tensor(parameter, parameter.name in in_place)
        for attribute in definition.attributes:
            self._add_attribute(attribute)
        for parameter in definition.outputs:
            if parameter.name not in in_place:
                self._add_tensor(parameter, True)
        self.values = {each.name: example_value(each) for each in definition.attributes}

    def members(self, *parameters: Parameter) -> list[ExampleTensor]:
        """An output that is updated in place has the input's."""
        return [each for parameter in parameters for each in self.tensors if each.parameter.name == parameter.name]

    def _add_tensor(self, parameter: Parameter, is_output: bool) -> None:
        dtype, layout = parameter.dtypes[0], parameter.formats[0]
        plain = {"float32": "float", "float64": "double"}.get(dtype.name)
        plain = plain or f"{'int' if dtype.name.startswith('int') else 'uint'}{max(dtype.bits, 8)}_t"
        store = f"Convert<{plain}, float>"
        if dtype.name == "bool":
            store = "[](float value) -> uint8_t { return value != 0; }"
        name, is_list = parameter.name, parameter.presence == "dynamic"
        members = [
            ExampleTensor(
                parameter,
                f"{name}_{index}" if is_list else name,
                is_output,
                f"ACL_{dtype.ge_name.removeprefix('DT_')}",
                f"ACL_FORMAT_{layout}" if layout in _NAMED_FORMATS else f"aclFormat({FORMAT_CODES[layout]})",
                literal(list(shape)),
                *_SPECIAL_FLOATS.get(dtype.name, (plain, store, f"Convert<float, {plain}>")),
            )
            for index, shape in enumerate(self._shapes.in_example(parameter, self._ragged))
        ]
        self.tensors += members
        if not members:
            self.arguments.append(f"/* {name} */ nullptr")
            return
        argument, kind = ", ".join(f"{each.variable}.tensor" for each in members), "Tensor"
        if is_list:
            self.declarations += [
                f"aclTensor* {name}Members[] = {{{argument}}};",
                f"aclTensorList* {name}List = aclCreateTensorList({name}Members, {len(members)});",
            ]
            argument, kind = f"{name}List", "TensorList"
        self.arguments.append(argument)
        self.releases.append(f"aclDestroy{kind}({argument});")

    def _add_attribute(self, attribute: Attribute) -> None:
        name, value = attribute.name, example_value(attribute)
        if attribute.type in _ARRAYS:
            kind, element = _ARRAYS[attribute.type]
            self.declarations += [
                f"const {element} {name}Values[] = {literal(value)};",
                f"acl{kind}Array* {name}Array = aclCreate{kind}Array({name}Values, {len(value)});",
            ]
            self.arguments.append(f"{name}Array")
            self.releases.append(f"aclDestroy{kind}Array({name}Array);")
        elif attribute.type == "string":
            self.declarations.append(f"char {name}Text[] = {literal(value)};")
            self.arguments.append(f"{name}Text")
        else:
            self.arguments.append(f"/* {name} */ {literal(value)}")
