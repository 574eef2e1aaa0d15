"""What a kernel that is generated from a prototype alone does, so that it runs and leaves no output unwritten."""

from dataclasses import dataclass
from functools import cached_property

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DType
from opsrepo.model.names import pascal_case
from opsrepo.scaffold.starter_shapes import StarterShapes

_USED_IN_THE_ENTRY = ("workspace", "tiling", "tiling_data", "tilingData", "pipe", "kernel")


def is_float(parameter: Parameter) -> bool:
    """Whether a kernel can convert each of its dtypes to float32 and back."""
    return all(dtype.name in ("float32", "float16", "bfloat16") for dtype in parameter.dtypes)


@dataclass(frozen=True)
class Output:
    parameter: Parameter
    index: int
    argument: str
    is_certain: bool
    """Whether it is one tensor, at `index` in every call. After an optional or dynamic output, none is."""

    @property
    def size(self) -> str:
        """Its field in the tiling data."""
        return f"sizeOf{pascal_case(self.parameter.name)}" if self.index else "size"


@dataclass(frozen=True)
class Starter:
    """The first output is a copy of the first input, if their dtypes and shapes agree. Any other is zeros."""

    definition: OperatorDefinition
    shapes: StarterShapes

    @cached_property
    def arguments(self) -> list[str]:
        """The entry function's names for the inputs and outputs."""
        names: list[str] = []
        for name in (parameter.name for parameter in self.definition.parameters):
            while name in (*names, *_USED_IN_THE_ENTRY):
                name += "_ref"
            names.append(name)
        return names

    @cached_property
    def outputs(self) -> list[Output]:
        outputs, first = self.definition.outputs, len(self.definition.inputs)
        required = [each.presence == "required" for each in outputs]
        return [
            Output(each, at, self.arguments[first + at], all(required[: at + 1])) for at, each in enumerate(outputs)
        ]

    def dtype_macro(self, argument: str) -> str:
        """For one of `arguments`."""
        index = self.arguments.index(argument)
        name = self.definition.parameters[index].name
        is_second = index >= len(self.definition.inputs) and name in self.definition.in_place_names
        return f"DTYPE_{name.upper()}{'_REF' * is_second}"

    @property
    def leading(self) -> Parameter | None:
        """The input whose shape the outputs get."""
        return next((each for each in self.definition.inputs[:1] if each.presence != "optional"), None)

    @property
    def copied(self) -> Parameter | None:
        leading = self.leading
        if leading and leading.presence == "required" and self.outputs[0].is_certain:
            first = self.outputs[0].parameter
            has_its_shape = self.shapes.pattern(first) in (None, self.shapes.pattern(leading))
            return leading if leading.dtypes == first.dtypes and has_its_shape else None
        return None

    @property
    def zeroed(self) -> list[Output]:
        return self.outputs[1:] if self.copied else self.outputs

    @property
    def summary(self) -> str:
        copy = [f"{self.outputs[0].parameter.name} = {self.copied.name}"] if self.copied else []
        return ", ".join([*copy, *(f"{each.parameter.name} = 0" for each in self.zeroed)])

    def dtypes_by_input(self, output: Parameter) -> dict[DType, DType]:
        """The output's dtype in the first column that has each dtype of the leading input. Empty if it has but one."""
        found: dict[DType, DType] = {}
        if self.leading and len(set(output.dtypes)) > 1:
            for given, result in zip(self.leading.dtypes, output.dtypes, strict=True):
                found.setdefault(given, result)
        return found
