"""What a user has said about the calls to make, in options or in `__shapes__`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from opsrepo.api.built import BuiltOperator
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.shapes.named import NamedShapes, Shape
from opsrepo.shapes.reading import Entry, Kind, read_named
from opsrepo.shapes.table import declared_in, entries_for
from opsrepo.verify.cases.golden_file import GOLDEN_FILE
from opsrepo.verify.cases.reference import Reference
from opsrepo.verify.search import spelling

Range = tuple[float, float]


@dataclass(frozen=True)
class Request:
    shape: Shape | None = None
    """With one, nothing is searched: it is the only case of each column."""
    shapes: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)
    """For every case. So are `attributes`, `ranges` and `elements`."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Range] = field(default_factory=dict)
    elements: Mapping[str, Sequence[float]] = field(default_factory=dict)
    declared: Sequence[NamedShapes] | None = None
    """In place of the golden file's."""

    def fixes_every_input(self, definition: OperatorDefinition) -> bool:
        return bool(self.shapes) and all(parameter.name in self.shapes for parameter in definition.inputs)

    def is_one_call(self, definition: OperatorDefinition) -> bool:
        is_pinned = self.declared and all(each.pinned_point is not None for each in self.declared)
        return self.shape is not None or self.fixes_every_input(definition) or bool(is_pinned)


def golden_entries(operator: BuiltOperator, reference: Reference | None) -> list[list[Entry]]:
    """Those of the reference's own file, or else of the operator's golden.py."""
    paths = (reference and reference.file, operator.source.folder / GOLDEN_FILE)
    found = (declared_in(path, operator.definition) for path in paths if path and path.is_file())
    return next(filter(None, found), [])


def read_request(operator: BuiltOperator, reference: Reference | None, *texts: Sequence[str]) -> Request:
    """`texts` are the values of --shape, and perhaps of --attr, --range and --elements."""
    definition = operator.definition
    constant: dict[Kind, list[str]] = {"shape": [], "attr": [], "range": [], "elements": []}
    entries = []
    for kind, text in ((kind, text) for kind, each in zip(constant, texts, strict=False) for text in each):
        name, _, value = text.partition("=")
        if spelling.uses_names(definition, kind, name.strip(), value):
            entries.append(Entry(kind, name.strip(), value))
        else:
            constant[kind].append(text)
    shape, shapes = spelling.parse_shapes(definition, constant["shape"])
    return _with_entries(
        operator,
        reference,
        entries,
        Request(
            shape,
            shapes,
            spelling.parse_attributes(definition, constant["attr"]),
            spelling.parse_ranges(definition, constant["range"]),
            spelling.parse_elements(definition, constant["elements"]),
        ),
    )


def request_from_table(
    operator: BuiltOperator, reference: Reference | None, table: Mapping[str, Any], shape: Shape | None
) -> Request:
    """A dictionary like `__shapes__`. A tuple of shapes fixes a tensor's members."""

    def is_fixed(value: Any) -> bool:
        return isinstance(value, tuple | list) and all(isinstance(each, tuple | list) for each in value)

    fixed = {name: tuple(map(tuple, value)) for name, value in table.items() if is_fixed(value)}
    entries = [
        entry
        for name, value in table.items()
        if name not in fixed
        for entry in entries_for(operator.definition, name, value, f"shapes[{name!r}]")
    ]
    return _with_entries(operator, reference, entries, Request(shape, fixed))


def _with_entries(
    operator: BuiltOperator, reference: Reference | None, entries: Sequence[Entry], request: Request
) -> Request:
    """Named shapes for tensors replace the golden file's. Anything less is added to those."""
    definition = operator.definition
    if not entries:
        return request
    tensors = {parameter.name for parameter in definition.parameters}
    if not any(each.kind == "shape" and each.name in tensors for each in entries):
        tables = golden_entries(operator, reference) or [[]]
        replaced = {(each.kind, each.name) for each in entries if each.kind != "shape" or not each.value.isdigit()}
        kept = ([each for each in table if (each.kind, each.name) not in replaced] for table in tables)
        return replace(request, declared=[read_named(definition, [*each, *entries]) for each in kept])
    fixed = [Entry("shape", name, spelling.members_text(members)) for name, members in request.shapes.items()]
    named = read_named(definition, [*entries, *fixed])
    if request.shape is not None:
        main = next(iter(named.tensors))
        if (extents := named.match({main: [request.shape] * len(named.tensors[main])})) is None:
            raise UsageError(
                f"--shape {spelling.shape_text(request.shape)} contradicts {main}={','.join(named.main.words)} and "
                "its dimensions. Leave it out, or fix a dimension, as in --shape N=64."
            )
        named = named.pinned(extents)
    return replace(request, shapes={}, declared=[named])
