"""Makes the one call that a user asked for, or a typical one, from what is declared or learned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opsrepo.api.built import BuiltOperator
from opsrepo.shapes.named import NamedShapes, Shape
from opsrepo.verify.cases.case import Case
from opsrepo.verify.search import spelling
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.learning.families import Family, Learned, learn
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.request import read_request

_ROOMY_SHAPE = (8, 2048)
"""That of the tutorials, whose tilings accept sizes that their kernels cannot split."""


def asked_for(maker: CaseMaker, column: int, learned: Learned) -> Choice:
    """In the first family that holds the request, and that the operator does not refuse it in."""
    families = [*learned.families, *(each.named for each in learned.single_calls)]
    choices = [replace(each, reason="asked for") for each in _matching(maker, column, families)]
    answers = maker.probe(choices) if len(choices) > 1 else []
    return next((each for each, answer in zip(choices, answers, strict=False) if not answer.refusal), choices[0])


def _matching(maker: CaseMaker, column: int, families: Sequence[Family]) -> Iterator[Choice]:
    request = maker.request
    fixed = (member for members in request.shapes.values() for member in members)
    shape = max(fixed, key=len, default=()) if request.shape is None else request.shape
    found = False
    for shapes in (request.shapes, {}):
        for named in sorted(families, key=lambda each: each is not None and _disagrees(each, maker)):
            if named is None:
                choice: Choice | None = Choice(column, shape)
            else:
                main = next(iter(named.tensors))
                has_shape = request.shape is not None or (not shapes and request.shapes)
                stated = {main: (request.shapes.get(main) or (shape,) * len(named.tensors[main]))} if has_shape else {}
                choice = _matched(maker, column, named, {**stated, **shapes})
            if choice:
                found = True
                yield choice
        if found:
            return
    yield Choice(column, shape)


def _disagrees(named: NamedShapes, maker: CaseMaker) -> bool:
    given = maker.request.attributes
    return any(given.get(name, value) != value for name, value in named.attributes.items()) or bool(
        given.keys() - named.attributes.keys()
    )


def _matched(maker: CaseMaker, column: int, named: NamedShapes, shapes: dict[str, tuple[Shape, ...]]) -> Choice | None:
    if (extents := named.match(shapes)) is None:
        return None
    # What is learned of its values must not depend on the one point.
    free = named.pinned({})
    if (point := named.pinned(extents).pinned_point) is None:
        point = named.point({**free.extents(maker.habits(column, free).shape), **extents})
    if not free.allows(point) or any(shapes.get(name, each) != each for name, each in free.shapes(point).items()):
        return None
    return Choice(column, point, named=replace(free, hint=point))


def typical(maker: CaseMaker, column: int, learned: Learned) -> Choice:
    """A roomy one if the operator takes it, or else any that it does."""
    if not learned.families:
        return replace(learned.single_calls[0], column=column, reason="asked for")
    usual = maker.usual(column, maker.searched(learned.families[0]))
    roomy = [] if maker.request.shapes and usual.is_plain else [usual.at(_ROOMY_SHAPE), usual.at(_ROOMY_SHAPE[1:])]
    accepted = (
        each
        for each in roomy
        if each and (each.shape == _ROOMY_SHAPE or not usual.is_plain) and maker.probe([each])[0].tiling
    )
    return replace(next(accepted, usual), reason="asked for")


def case_for(
    operator: BuiltOperator,
    shapes: Sequence[str] = (),
    dtype: str | None = None,
    seed: int = 0,
    attributes: Sequence[str] = (),
) -> Case:
    """One case from the texts of --shape, --dtype and --attr. By default: the first column, and a shape it takes."""
    request = read_request(operator, None, shapes, attributes)
    maker = CaseMaker(operator, None, seed, request)
    column = spelling.select_columns(operator.definition, dtype)[0]
    choose = asked_for if request.is_one_call(operator.definition) else typical
    return maker.case(choose(maker, column, learn(maker, [column], None)[0]))
