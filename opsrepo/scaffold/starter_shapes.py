"""The shapes of a generated operator: for its golden file, its example and its shape inference."""

import re
from collections.abc import Callable, Mapping, Sequence

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError
from opsrepo.shapes.expression import LEAD
from opsrepo.shapes.named import Pattern, Shape
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.shapes.writing import declaration

Words = list[str]
"""The extents of a shape, as --shape spells them."""
Usual = Callable[[Mapping[str, Words]], Mapping[str, Words]]
"""From the shapes that were given, the shapes and ranges for what was left out."""

# With more than two names, longer rows would make a matrix of two of them too large.
_POINTS = {False: ((8, 2048), (8, 64)), True: ((3, 333), (37, 50, 101))}
"""By whether they are ragged: the extents for up to two names, and for more."""


class StarterShapes:
    def __init__(self, definition: OperatorDefinition, texts: Sequence[str] = (), usual: Usual | None = None) -> None:
        """`texts` are the values of --shape. Without `usual`, an input that they leave out has the main shape."""
        self._definition = definition
        for text in (text for text in texts if "=" not in text):
            raise UsageError(f"--shape {text}: name the tensor, as in --shape x=M,N.")
        entries = [Entry("shape", name.strip(), value) for name, _, value in (each.partition("=") for each in texts)]
        parameters = {each.name: each for each in definition.parameters}
        of_tensors = [each for each in entries if each.name in parameters]
        given = read_named(definition, of_tensors).tensors if of_tensors else {}
        if usual:
            rest = usual({name: members[0].words for name, members in given.items() if members})
        else:
            main = read_named(definition, entries).main.words if entries else [LEAD]
            rest = {each.name: main for each in definition.inputs}
        for name, words in rest.items():
            if all(name != entry.name for entry in entries):
                is_list = name in parameters and parameters[name].presence == "dynamic"
                entries.append(Entry("shape", name, "+".join([",".join(words) or "scalar"] * (1 + is_list))))
        self._named = read_named(definition, entries) if entries else None

    @property
    def declaration(self) -> str:
        return declaration([self._named]) if self._named else ""

    def pattern(self, parameter: Parameter) -> Pattern | None:
        members = self._named.tensors.get(parameter.name) if self._named else None
        return members[0] if members else None

    def words(self, parameter: Parameter) -> Words:
        return pattern.words if (pattern := self.pattern(parameter)) else ["none"]

    def in_example(self, parameter: Parameter, ragged: bool = False) -> tuple[Shape, ...]:
        """One shape for each member: none if it is left out, and several for a list."""
        named, inputs = self._named, self._definition.inputs
        if named is None:
            return ((1,),)
        few, many = _POINTS[ragged]
        count = len(named.names) + named.has_lead
        point = (*many, *many[-1:] * count)[:count] if count > 2 else few[-1:] if count == 1 > named.has_lead else few
        shapes = named.shapes(named.fit(point) or named.trial_points()[0])
        if parameter.name in shapes:
            return shapes[parameter.name]
        # As the generated shape inference has it.
        return shapes[inputs[0].name][:1] if inputs and inputs[0].presence != "optional" else ((1,),)

    def inference(self, output: Parameter) -> list[str]:
        """C++ statements that append the extents of an output to `shape`."""
        pattern = self.pattern(output)
        assert pattern is not None
        assert self._named is not None
        if len({*self._named.tensors[output.name]}) > 1:
            raise UsageError(
                f"--shape {output.name}: genop gives all members of a list output one shape. Make them alike."
            )
        lines = []
        for name in dict.fromkeys(name for each in pattern.extents for name in each.names):
            source, holder = self._holder(name, output)
            from_end = len(holder.words) - holder.words.index(name)
            lines.append(f"const int64_t dim{name} = {source}->GetDim({source}->GetDimNum() - {from_end});")
        if pattern.has_lead:
            source, holder = self._holder(LEAD, output)
            loop = f"for (size_t i = 0; i + {len(holder.extents)} < {source}->GetDimNum(); ++i)"
            lines.append(f"{loop} shape.AppendDim({source}->GetDim(i));")
        return [*lines, *(f"shape.AppendDim({_in_cpp(each.text)});" for each in pattern.extents)]

    def _holder(self, word: str, output: Parameter) -> tuple[str, Pattern]:
        for index, parameter in enumerate(self._definition.inputs):
            if parameter.presence == "required" and (pattern := self.pattern(parameter)) and word in pattern.words:
                return f"context->GetRequiredInputShape({index})", pattern
        raise UsageError(f"--shape {output.name}: no required input has {word} by itself, so it cannot be inferred.")


def _in_cpp(text: str) -> str:
    text = re.sub(r"\b(?!m(?:in|ax)\()[^\W\d]\w*", r"dim\g<0>", text.replace("//", "/"))
    while (changed := re.sub(r"\b(min|max)\(((?:[^()]|\([^()]*\))*)\)", r"std::\1<int64_t>({\2})", text)) != text:
        text = changed
    return text
