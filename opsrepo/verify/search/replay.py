"""The options that make `check` run one case again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from opsrepo.shapes.named import NamedShapes
from opsrepo.shapes.writing import option_words, value_text
from opsrepo.verify.search import spelling
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.maker import CaseMaker

_FLAGS = {"whole": [], "tiling only": ["--tiling-only"], "last core only": ["--last-core"]}


def replay_words(maker: CaseMaker, choice: Choice, is_usual: bool) -> list[str]:
    """`is_usual` says that a run with no options would take the same relation between the shapes first."""
    request, named = maker.request, choice.named
    words = ["--dtype", spelling.column_text(maker.operator.definition, choice.column)]
    shapes, attributes = {**request.shapes, **choice.shapes}, {**request.attributes, **choice.attributes}
    ranges: Mapping[str, Sequence[float]] = request.ranges
    elements = request.elements
    if named and request.declared:
        words += option_words(_pinned(named, choice, shapes, attributes))
    else:
        words += ["--shape", spelling.shape_text(choice.main_shape)]
        if not (is_usual and _follows_from_main_shape(named)):
            shapes = {**_stated_shapes(maker, choice), **shapes}
        if named and (named.origin != "declared" or not (is_usual and _follows_from_main_shape(named))):
            attributes = {**named.attribute_values(choice.shape), **attributes}
            ranges = {**{name: named.numbers(each, choice.shape) for name, each in named.ranges.items()}, **ranges}
            elements = {**{n: named.numbers(each, choice.shape) for n, each in named.elements.items()}, **elements}
    words += _options("--shape", {name: spelling.members_text(members) for name, members in shapes.items()})
    words += _options("--attr", attributes)
    words += [f"--range={name}{'=' if name else ''}{ends[0]},{ends[-1]}" for name, ends in ranges.items()]
    words += _options("--elements", {name: ",".join(map(str, items)) for name, items in elements.items()})
    words += ["--values", choice.data] if choice.data != "ordinary" else []
    words += ["--tiler-variant", str(choice.tiler_variant)] if choice.tiler_variant else []
    return [*words, *_FLAGS[choice.way], "--seed", str(maker.seed)]


def _options(flag: str, values: Mapping[str, Any]) -> Iterator[str]:
    return (word for name, value in values.items() for word in (flag, f"{name}={value_text(value)}"))


def _follows_from_main_shape(named: NamedShapes | None) -> bool:
    if named is None or (named.is_plain and all(each == named.main for each in named.patterns)):
        return True
    return named.origin == "declared" and {*named.names} <= {*named.main.words}


def _stated_shapes(maker: CaseMaker, choice: Choice) -> dict[str, Any]:
    definition, case = maker.operator.definition, maker.case(choice)
    outputs = case.call.outputs if case.outputs_known else ()
    stated = zip(definition.parameters, (*case.call.inputs, *outputs), strict=False)
    return {parameter.name: tuple(spec.shape for spec in members) for parameter, members in stated}


def _pinned(
    named: NamedShapes, choice: Choice, shapes: Mapping[str, Any], attributes: Mapping[str, Any]
) -> NamedShapes:
    """Without what other options state, since it would contradict them."""
    rest = replace(
        named,
        tensors={name: each for name, each in named.tensors.items() if name not in shapes},
        attributes={name: each for name, each in named.attributes.items() if name not in attributes},
    )
    extents = named.extents(choice.shape)
    gone = {*replace(named, limits={}).names} - {*replace(rest, limits={}).names}
    pins = {name: each for name, each in extents.items() if name not in gone and (name in rest.names or rest.has_lead)}
    return replace(rest, limits={name: each for name, each in rest.limits.items() if name not in gone}, pins=pins)
