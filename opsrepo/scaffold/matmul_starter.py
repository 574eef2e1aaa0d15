"""What a generated kernel does that multiplies its first two inputs on the cube unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError
from opsrepo.scaffold.starter import Output, Starter, is_float
from opsrepo.scaffold.starter_shapes import StarterShapes, Words

_WAY_OUT = "Change the prototype, or leave out --kind."


@dataclass(frozen=True)
class MatmulStarter(Starter):
    @classmethod
    def of(cls, definition: OperatorDefinition, shape_texts: Sequence[str]) -> "MatmulStarter":
        factors, results = definition.inputs[:2], definition.outputs
        is_plain = all(each.presence == "required" and {*each.formats} == {"ND"} for each in factors + results)
        if (len(factors), len(results)) != (2, 1) or not is_plain or definition.in_place_names:
            raise UsageError(
                f"--kind matmul needs two required inputs first, and one output of its own, all in ND. {_WAY_OUT}"
            )
        a, b, y = *factors, *results
        if a.dtypes != b.dtypes or not (is_float(a) and is_float(y)):
            raise UsageError(
                f"--kind matmul needs {a.name} and {b.name} to have the same dtypes, and those and the dtypes of "
                f"{y.name} to be float32, float16 or bfloat16. {_WAY_OUT}"
            )

        def usual(given: Mapping[str, Words]) -> dict[str, Words]:
            left, right = given.get(a.name), given.get(b.name)
            m, k = left if left and len(left) == 2 else ("M", right[0] if right else "K")
            n = right[-1] if right else "N"
            # The limits are those of the tiling function.
            limits = {name: [ends] for name, ends in ((n, "..65535"), (k, "1..65535")) if name.isidentifier()}
            shapes = {each.name: [n] for each in definition.inputs}
            return shapes | {a.name: [m, k], b.name: [k, n], y.name: [m, n]} | limits

        starter = cls(definition, StarterShapes(definition, shape_texts, usual))
        left, right, result = map(starter.shapes.words, (a, b, y))
        is_product = len(left) == len(right) == 2 and left[1] == right[0] and result == [left[0], right[1]]
        if not is_product or "..." in (*left, *right):
            raise UsageError(f"--kind matmul needs shapes like {a.name}=M,K, {b.name}=K,N and {y.name}=M,N.")
        return starter

    @property
    def bias(self) -> Parameter | None:
        """The third input, if the cube unit can start each sum from it."""
        for each in self.definition.inputs[2:3]:
            is_row = self.shapes.words(each) == self.shapes.words(self.definition.inputs[1])[1:]
            if is_row and each.presence == "required" and {dtype.name for dtype in each.dtypes} == {"float32"}:
                return each
        return None

    @property
    def changes_dtype(self) -> bool:
        return self.definition.outputs[0].dtypes != self.definition.inputs[0].dtypes

    @property
    def zeroed(self) -> list[Output]:
        return []

    @property
    def summary(self) -> str:
        a, b = (each.name for each in self.definition.inputs[:2])
        return f"{self.definition.outputs[0].name} = LeakyRelu({a} @ {b}{f' + {self.bias.name}' if self.bias else ''})"
