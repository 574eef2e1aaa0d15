"""Finds shape inference that goes wrong at sizes which no case can run, as when it computes in float or in 32 bits."""

from fractions import Fraction

from opsrepo.api.built import BuiltOperator
from opsrepo.model.finding import Finding
from opsrepo.runtime.python_api.calls import Answer
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.source_lines import last_mention

_PERIOD = 2**12 * 45
"""Extents that differ by a multiple of this leave the same remainder by the usual divisors."""
_STEPS = (1, 2, 3, 40)
_EXACT_IN_FLOAT = 2**24


def inference_problem(maker: CaseMaker, choice: Choice, answer: Answer) -> Finding | None:
    """Only extents that lie on a straight line at four smaller sizes are expected to stay on it."""
    operator, extent = maker.operator, max(choice.shape, default=0)
    if extent <= _EXACT_IN_FLOAT or not operator.infers_shapes or answer.errors or maker.case(choice).outputs_known:
        return None
    axis = choice.shape.index(extent)
    smaller = [choice.with_extent(axis, extent % _PERIOD + step * _PERIOD) for step in _STEPS]
    known = maker.probe(smaller, tile=False)
    if answer.unset or not all(each.inferred for each in known) or len({each.shape for each in smaller}) < len(_STEPS):
        return None
    expected = [[spec.shape for spec in members] for members in answer.call.outputs]
    for index, members in enumerate(known[0].call.outputs):
        for member in range(len(members)):
            shapes = [each.call.outputs[index][member].shape for each in known]
            if len(set(map(len, shapes))) > 1:
                return None
            lines = [
                _on_line([each.shape[axis] for each in smaller], values, extent) for values in zip(*shapes, strict=True)
            ]
            if None in lines:
                return None
            expected[index][member] = tuple(each or 0 for each in lines)
    stated = operator.stated_shapes(answer.call)
    for parameter, ours, theirs in zip(operator.definition.outputs, expected, stated, strict=False):
        for wanted, got in zip(ours, theirs, strict=True):
            # A size that tiling turns down, even with the right shapes, never reaches a kernel.
            if (
                tuple(got) != wanted
                and operator.probe([answer.call.with_output_shapes(expected)], infer=False)[0].tiling
            ):
                message = f"shape inference gives '{parameter.name}' the shape {got}, but {list(wanted)} is expected"
                basis = "the expected shape is extrapolated from its results for smaller sizes"
                fix = "fix: compute extents in int64_t; a float holds only 24 bits of one"
                return Finding(*_place(operator), "error", "host-fault", message, (basis, fix))
    return None


def _place(operator: BuiltOperator) -> tuple[str, int]:
    """The last line that sets an extent, since no one call is at fault."""
    sources = (
        [*operator.source.inference_sources, *operator.tree.tiling_sources()] if operator.tree.tiling_sources() else []
    )
    for source in sources:
        if found := last_mention([source], "(SetDim|AppendDim|GetOutputShape)"):
            return found
    return str(operator.tree.folder), 1


def _on_line(places: list[int], values: tuple[int, ...], place: int) -> int | None:
    slope = Fraction(values[1] - values[0], places[1] - places[0])
    *known, wanted = (values[0] + slope * (each - places[0]) for each in (*places, place))
    return int(wanted) if tuple(known) == values and wanted.denominator == 1 and wanted >= 0 else None
