"""What a generated kernel does that works along the last axis: a row-wise operator, or a reduction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError
from opsrepo.scaffold.starter import Output, Starter, is_float
from opsrepo.scaffold.starter_shapes import StarterShapes, Words
from opsrepo.shapes.expression import LEAD

_FIELDS = ("rows", "rowLength", "rowsPerCore")
_SENT_AS = {"float": "float", "int": "int64_t", "bool": "bool"}


@dataclass(frozen=True)
class SentAttribute:
    """One that the tiling data carries to the kernel."""

    attribute: Attribute
    index: int
    field: str
    type: str


@dataclass(frozen=True)
class RowStarter(Starter):
    """One number is computed from each row of the first input. Outputs that cannot hold it, or the row, are zeros."""

    reduces: bool

    @classmethod
    def of(cls, definition: OperatorDefinition, shape_texts: Sequence[str], reduces: bool) -> "RowStarter":
        flag = f"--kind {'reduction' if reduces else 'rowwise'}"
        for side, parameters in (("input", definition.inputs), ("output", definition.outputs)):
            if not (parameters and parameters[0].presence == "required" and is_float(parameters[0])):
                raise UsageError(
                    f"{flag} needs a first {side} that is required, and of float32, float16 or bfloat16. "
                    "Change the prototype, or leave out --kind."
                )
        for each in (each for each in definition.outputs if each.presence == "dynamic"):
            raise UsageError(f"{flag} cannot write the list {each.name}. Change the prototype, or leave out --kind.")
        x, y = definition.inputs[0], definition.outputs[0]

        def usual(given: Mapping[str, Words]) -> dict[str, Words]:
            *lead, last = given.get(x.name) or (LEAD, "N")
            if last == LEAD:
                raise UsageError(f"{flag} works along the last axis. Name it, as in --shape {x.name}=...,N.")
            shapes = {each.name: [last] for each in definition.inputs}
            shapes |= {each.name: [*lead, "1"] for each in definition.outputs if each.name not in shapes}
            shapes |= dict.fromkeys([x.name, *[y.name] * (not reduces)], [*lead, last])  # noqa: RUF024
            return shapes | ({last: ["1.."]} if last.isidentifier() else {})

        starter = cls(definition, StarterShapes(definition, shape_texts, usual), reduces)
        if not (starter.is_per_row(y) if reduces else starter.is_whole(y)):
            wanted = "one element for each row" if reduces else "the shape"
            raise UsageError(f"{flag} needs {y.name} to have {wanted} of {x.name}. Leave out --shape {y.name}.")
        return starter

    @property
    def x(self) -> Parameter:
        return self.definition.inputs[0]

    def is_whole(self, parameter: Parameter) -> bool:
        return self.shapes.words(parameter) == self.shapes.words(self.x)

    def is_one_row(self, parameter: Parameter) -> bool:
        return self.shapes.words(parameter) == self.shapes.words(self.x)[-1:]

    def is_per_row(self, parameter: Parameter) -> bool:
        lead = self.shapes.words(self.x)[:-1]
        return self.shapes.words(parameter) in (lead, [*lead, "1"])

    @property
    def per_row(self) -> list[Output]:
        """Those that get the row's number."""
        others = self.outputs if self.reduces else self.outputs[1:]
        return [
            each for each in others if each.is_certain and is_float(each.parameter) and self.is_per_row(each.parameter)
        ]

    @property
    def zeroed(self) -> list[Output]:
        return [each for each in self.outputs[1:] if each not in self.per_row]

    @cached_property
    def bound(self) -> dict[str, Parameter]:
        """The parameters that get a GlobalTensor, by the entry function's name for them."""
        inputs = zip(self.arguments, self.definition.inputs, strict=False)
        named = {name: each for name, each in inputs if each.presence != "dynamic"}
        return named | {each.argument: each.parameter for each in self.outputs}

    @property
    def sent(self) -> list[SentAttribute]:
        return [
            SentAttribute(each, index, each.name + "Attr" * (each.name in _FIELDS), _SENT_AS[each.type])
            for index, each in enumerate(self.definition.attributes)
            if each.type in _SENT_AS
        ]

    @property
    def summary(self) -> str:
        x = self.x.name
        number = f"sum({x})" if self.reduces else f"1 / sqrt(mean({x} * {x}) + 1e-6)"
        results = [] if self.reduces else [f"{self.outputs[0].parameter.name} = {x} {number.removeprefix('1 ')}"]
        results += [f"{each.parameter.name} = {number}" for each in self.per_row]
        return ", ".join([*results, *(f"{each.parameter.name} = 0" for each in self.zeroed)]) + ", for each row"
