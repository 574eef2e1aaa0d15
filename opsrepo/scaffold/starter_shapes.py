"""The shapes of a generated operator: for its golden file, its example and its shape inference."""

import re
from collections.abc import Sequence

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError
from opsrepo.shapes.expression import LEAD
from opsrepo.shapes.named import Pattern, Shape
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.shapes.writing import declaration

_EXAMPLE_SHAPE = (8, 2048)
_SHORT_ROW = 64


class StarterShapes:
    def __init__(self, definition: OperatorDefinition, texts: Sequence[str] = ()) -> None:
        """`texts` are the values of --shape. An input that they leave out has the shape of the first that they give."""
        self._definition = definition
        for text in (text for text in texts if "=" not in text):
            raise UsageError(f"--shape {text}: name the tensor, as in --shape x=M,N.")
        entries = [Entry("shape", name.strip(), value) for name, _, value in (each.partition("=") for each in texts)]
        usual = ",".join(read_named(definition, entries).main.words) if entries else LEAD
        entries += [
            Entry("shape", each.name, "+".join([usual or "scalar"] * (1 + (each.presence == "dynamic"))))
            for each in definition.inputs
            if all(each.name != entry.name for entry in entries)
        ]
        self._named = read_named(definition, entries) if entries else None

    @property
    def declaration(self) -> str:
        return declaration([self._named]) if self._named else ""

    def pattern(self, parameter: Parameter) -> Pattern | None:
        members = self._named.tensors.get(parameter.name) if self._named else None
        return members[0] if members else None

    def in_example(self, parameter: Parameter) -> Shape:
        named, inputs = self._named, self._definition.inputs
        if named is None:
            return _EXAMPLE_SHAPE
        # Longer rows would make a matrix of two of them too large.
        shape = _EXAMPLE_SHAPE if len(named.names) <= 2 else (_EXAMPLE_SHAPE[0], *[_SHORT_ROW] * (len(named.names) - 1))
        point = named.fit(shape) or named.trial_points()[0]
        pattern = self.pattern(parameter) or (inputs and self.pattern(inputs[0])) or named.main
        return pattern.shape(named.extents(point))

    def inference(self, output: Parameter) -> list[str]:
        """C++ statements that append the extents of an output to `shape`."""
        pattern = self.pattern(output)
        assert pattern is not None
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
