"""Reads named shapes. A malformed or contradictory declaration is an error that shows its place."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from opsrepo.model.attributes import attribute_value
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.shapes.expression import LEAD, Expression, Malformed, read_expressions
from opsrepo.shapes.named import Formula, Limit, NamedShapes, Origin, Pattern

Kind = Literal["shape", "attr", "range", "elements"]
"""Each is also an option of `check`."""
MAX_NAMES = 16

_PARTS = ("tensors", "limits", "attributes", "ranges", "elements", "pins")
_LIMIT = re.compile(r"(?:([0-9]{0,18})\.\.([0-9]{0,18}))?(?::([0-9]{1,18}))?")


@dataclass(frozen=True)
class Entry:
    """One statement. A "shape" is a tensor's, or else the extents that a name may have."""

    kind: Kind
    name: str
    value: Any
    """Text, except for an attribute's constant."""
    place: str = ""
    """For messages."""

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.place or f'--{self.kind} {self.name}={self.value}'}: {problem}")


def read_named(definition: OperatorDefinition, entries: Sequence[Entry], origin: Origin = "declared") -> NamedShapes:
    reader = _Reader(definition)
    for entry in entries:
        try:
            reader.read(entry)
        except Malformed as error:
            raise entry.error(f"{error}.\n    {error.text}\n    {' ' * error.column}^") from None
    return replace(reader.result(entries), origin=origin)


class _Reader:
    def __init__(self, definition: OperatorDefinition) -> None:
        self._definition = definition
        self._parameters = {each.name: each for each in reversed(definition.parameters)}
        self._parts: dict[str, dict[str, Any]] = {part: {} for part in _PARTS}
        self._entries: dict[tuple[str, str], Entry] = {}
        self._mentions: list[tuple[str, Entry]] = []

    def read(self, entry: Entry) -> None:
        part, value = self._meaning(entry)
        first = self._entries.setdefault((part, entry.name), entry)
        if self._parts[part].setdefault(entry.name, value) != value:
            raise entry.error(f"this contradicts {entry.name}={first.value}. Keep one of them.")

    def _meaning(self, entry: Entry) -> tuple[str, Any]:
        definition, name = self._definition, entry.name
        if entry.kind == "attr":
            return "attributes", self._attribute(entry)
        if entry.kind == "shape":
            if name in self._parameters:
                return "tensors", _members(self._parameters[name], entry)
            return self._limit(entry)
        if name not in (inputs := [each.name for each in definition.inputs]):
            raise entry.error(f"{definition.type} has no input '{name}'.{_choices(name, inputs)}")
        items = self._mentioned(entry)
        if not items or (entry.kind == "range" and len(items) > 2):
            raise entry.error("write LOW,HIGH." if entry.kind == "range" else "write at least one number.")
        return "ranges" if entry.kind == "range" else "elements", items

    def _mentioned(self, entry: Entry) -> tuple[Expression, ...]:
        items = tuple(read_expressions(entry.value))
        self._mentions += [(name, entry) for item in items for name in item.names]
        return items

    def _attribute(self, entry: Entry) -> Any:
        definition = self._definition
        attributes = {each.name: each for each in definition.attributes}
        if (attribute := attributes.get(entry.name)) is None:
            raise entry.error(f"{definition.type} has no attribute '{entry.name}'.{_choices(entry.name, attributes)}")
        if isinstance(entry.value, str) and attribute.type in ("int", "float", "list_int", "list_float"):
            items, is_list = self._mentioned(entry), attribute.type.startswith("list_")
            if not is_list and len(items) != 1:
                raise entry.error(f"'{entry.name}' is one number.")
            return Formula(items, is_list, attribute.type.endswith("int"))
        try:
            return attribute_value(definition, attribute, entry.value)
        except UsageError as error:
            raise entry.error(str(error)) from None

    def _limit(self, entry: Entry) -> tuple[str, Any]:
        text = "".join(entry.value.split())
        if entry.name == LEAD:
            lead = _pattern(text)
            if not lead.is_constant or not all(each.text.isdigit() for each in lead.extents):
                raise entry.error(f"write the extents that {LEAD} stands for, such as 2,3.")
            return "pins", lead.shape({})
        if re.fullmatch(r"[0-9]{1,18}", text):
            return "pins", int(text)
        if not (text and (found := _LIMIT.fullmatch(text))):
            raise entry.error(
                f"{self._no_tensor(entry.name)} For a dimension, write 64, a range such as 1..4096, or 1..4096:16 "
                "for its multiples of 16."
            )
        limit = Limit(int(found[1] or 0), int(found[2]) if found[2] else None, int(found[3] or 1))
        if not limit.step or limit.nearest(0) < limit.low:
            raise entry.error("this range is empty.")
        return "limits", limit

    def _no_tensor(self, name: str) -> str:
        names = dict.fromkeys(each.name for each in self._definition.parameters)
        return f"{self._definition.type} has no tensor '{name}'.{_choices(name, names)}"

    def result(self, entries: Sequence[Entry]) -> NamedShapes:
        parts, inputs = self._parts, {each.name for each in self._definition.inputs}
        tensors = {
            each.name: parts["tensors"][each.name]
            for each in self._definition.parameters
            if each.name in parts["tensors"]
        }

        def weight(name: str) -> tuple[bool, bool, int]:
            pattern = tensors[name][0]
            return not pattern.is_constant, name in inputs, 3 * pattern.has_lead + 2 * len(pattern.extents)

        main = max(filter(tensors.get, tensors), key=weight, default=None)
        if main is None:
            raise entries[0].error(
                self._no_tensor(entries[0].name)
                if entries[0].kind == "shape" and not tensors
                else "give at least one tensor a shape, such as M,N."
            )
        limits, attributes, ranges, elements, pins = (parts[part] for part in _PARTS[1:])
        named = NamedShapes({main: tensors[main], **tensors}, limits, attributes, ranges, elements, pins)
        self._check_names(named)
        if not named.trial_points():
            raise self._entries["tensors", main].error(
                "no extents fit all that is declared. Every extent must be a whole number from 0 up, and every range "
                "must start below its end."
            )
        return named

    def _check_names(self, named: NamedShapes) -> None:
        in_shapes = {*replace(named, limits={}).names, *[LEAD] * named.has_lead}
        for name, entry in self._mentions:
            if name not in named.names:
                raise entry.error(f"no shape has the dimension '{name}'.{_choices(name, named.names)}")
        used = in_shapes | {name for name, _ in self._mentions}
        for (part, name), entry in self._entries.items():
            if part in ("limits", "pins") and name not in used:
                raise entry.error(f"{self._no_tensor(name)} Nor does a shape have such a dimension.")
            if (
                part == "pins"
                and name in named.limits
                and named.limits[name].nearest(named.pins[name]) != named.pins[name]
            ):
                raise entry.error(f"this contradicts {name}={self._entries['limits', name].value}.")
            if part == "tensors" and len(named.names) > MAX_NAMES:
                raise entry.error(f"the shapes have more than {MAX_NAMES} names.")


def _members(parameter: Parameter, entry: Entry) -> tuple[Pattern, ...]:
    if entry.value.strip().lower() == "none":
        if parameter.presence != "optional":
            raise entry.error(f"'{parameter.name}' is not optional.")
        return ()
    # Between a list's members, as in M,N+M,K. There a sum needs brackets.
    texts = re.split(r"\+(?![^()]*\))", entry.value) if parameter.presence == "dynamic" else [entry.value]
    return tuple(map(_pattern, texts))


def _pattern(text: str) -> Pattern:
    if text.strip().lower() == "scalar":
        return Pattern(False, ())
    items = read_expressions(text, may_lead=True)
    has_lead = bool(items) and items[0].text == LEAD
    return Pattern(has_lead, tuple(items[has_lead:]))


def _choices(name: str, known: Iterable[str]) -> str:
    return f"{did_you_mean(name, known)} It has: {', '.join(known) or 'none'}."
