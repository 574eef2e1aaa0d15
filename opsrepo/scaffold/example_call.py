"""The arguments with which a generated example calls an operator's aclnn function, in its first column of dtypes."""

from dataclasses import dataclass

from opsrepo.codegen.prototype import literal
from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.scaffold.starter_shapes import StarterShapes

_ARRAYS = {"list_int": ("Int", "int64_t"), "list_float": ("Float", "float"), "list_bool": ("Bool", "bool")}
_SPECIAL_FLOATS = {
    "float16": ("aclFloat16", "aclFloatToFloat16", "aclFloat16ToFloat"),
    "bfloat16": ("uint16_t", "ToBfloat16", "FromBfloat16"),
}
_NAMED_FORMATS = ("ND", "NCHW", "NHWC", "HWCN", "NC1HWC0", "FRACTAL_Z", "FRACTAL_NZ", "NCDHW", "NDHWC")


@dataclass(frozen=True)
class ExampleTensor:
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


class ExampleCall:
    def __init__(self, definition: OperatorDefinition, shapes: StarterShapes) -> None:
        self._shapes = shapes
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

    def _add_tensor(self, parameter: Parameter, is_output: bool) -> None:
        dtype, layout = parameter.dtypes[0], parameter.formats[0]
        plain = {"float32": "float", "float64": "double"}.get(dtype.name)
        plain = plain or f"{'int' if dtype.name.startswith('int') else 'uint'}{max(dtype.bits, 8)}_t"
        store = f"Convert<{plain}, float>"
        if dtype.name == "bool":
            store = "[](float value) -> uint8_t { return value != 0; }"
        tensor = ExampleTensor(
            parameter.name,
            is_output,
            f"ACL_{dtype.ge_name.removeprefix('DT_')}",
            f"ACL_FORMAT_{layout}" if layout in _NAMED_FORMATS else f"aclFormat({FORMAT_CODES[layout]})",
            literal(list(self._shapes.in_example(parameter))),
            *_SPECIAL_FLOATS.get(dtype.name, (plain, store, f"Convert<float, {plain}>")),
        )
        self.tensors.append(tensor)
        argument, kind = f"{tensor.variable}.tensor", "Tensor"
        if parameter.presence == "dynamic":
            self.declarations.append(f"aclTensorList* {parameter.name}List = aclCreateTensorList(&{argument}, 1);")
            argument, kind = f"{parameter.name}List", "TensorList"
        self.arguments.append(argument)
        self.releases.append(f"aclDestroy{kind}({argument});")

    def _add_attribute(self, attribute: Attribute) -> None:
        name, value = attribute.name, attribute.default
        if attribute.type in _ARRAYS:
            kind, element = _ARRAYS[attribute.type]
            values = value or [0]
            self.declarations += [
                f"const {element} {name}Values[] = {literal(values)};",
                f"acl{kind}Array* {name}Array = aclCreate{kind}Array({name}Values, {len(values)});",
            ]
            self.arguments.append(f"{name}Array")
            self.releases.append(f"aclDestroy{kind}Array({name}Array);")
        elif attribute.type == "string":
            self.declarations.append(f"char {name}Text[] = {literal(value or '')};")
            self.arguments.append(f"{name}Text")
        else:
            self.arguments.append(f"/* {name} */ {literal(0 if value is None else value)}")
