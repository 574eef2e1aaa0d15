"""Turns one known call into named shapes. Equal extents suggest shared names."""

import itertools
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opsrepo.api.arrays import array_type, numpy_type
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.shapes.expression import LEAD
from opsrepo.shapes.named import NamedShapes, Shape
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.verify.search.learning.known_calls import KnownCall

_AXIS_NAMES = {1: "N", 2: "MN", 3: "BMN"}
_NAMES_AXES = re.compile("axi|axe|dim|perm|^d$", re.IGNORECASE)
"""Such numbers depend on the rank, and not on the extents."""
_MOST_NAMES = 12
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(frozen=True)
class Reading:
    """One way to read the call."""

    named: NamedShapes
    is_safe: bool
    """Whether it claims no more than that other extents are legal too."""


def is_whole_in_every_column(parameter: Parameter) -> bool:
    return all(numpy_type(dtype) and array_type(dtype).kind in "iu" for dtype in parameter.dtypes)


class CallReader:
    def __init__(
        self, definition: OperatorDefinition, known: KnownCall, by_value: Collection[int], states_outputs: bool
    ) -> None:
        """`states_outputs` is for an operator whose outputs nothing else gives as the call does."""
        self.definition, self.known = definition, known
        call = known.call
        self.inputs = {p.name: [s.shape for s in each] for p, each in zip(definition.inputs, call.inputs, strict=True)}
        outputs = zip(definition.outputs, call.outputs, strict=True) if states_outputs else ()
        self.outputs = {p.name: [s.shape for s in each] for p, each in outputs if p.name not in self.inputs}
        data = [p for at, p in enumerate(definition.inputs) if at not in by_value and self.inputs[p.name]]
        self._main = max(data, key=lambda each: math.prod(self.inputs[each.name][0]), default=None)
        self.shape = self.inputs[self._main.name][0] if self._main else ()
        self.held: dict[str, Sequence[float] | None] = {}
        """The inputs that steer the operator, and so keep their shape and their elements."""
        self.indices: dict[str, tuple[float, float]] = {}
        for at, parameter in enumerate(definition.inputs):
            is_index = is_whole_in_every_column(parameter) and not (
                self._main and parameter.dtypes == self._main.dtypes
            )
            elements, shapes = known.elements[at], self.inputs[parameter.name]
            is_small = elements is not None and len(elements) <= len(self.shape) and shapes != [self.shape]
            if at in by_value or (is_index and is_small):
                self.held[parameter.name] = elements if is_index or not self._main else None
            elif is_index and (ends := known.ranges[at]):
                self.indices[parameter.name] = ends
        values = zip(definition.attributes, call.attributes, strict=False)
        self.attributes = {a.name: value for a, value in values if value is not None and not _same(value, a.default)}

    def exact(self) -> NamedShapes:
        """The call itself, with random values in its ranges."""
        shapes = {**self.inputs, **self.outputs}
        entries = [_shape_entry(name, [[*map(str, shape)] for shape in members]) for name, members in shapes.items()]
        entries += [Entry("attr", name, value) for name, value in self.attributes.items()]
        for at, parameter in enumerate(self.definition.inputs):
            if parameter.name in self.held and (elements := self.known.elements[at]):
                entries.append(Entry("elements", parameter.name, _listed(elements)))
            elif ends := self.known.ranges[at]:
                entries.append(Entry("range", parameter.name, _listed(ends)))
        return read_named(self.definition, entries, "example")

    def readings(self, with_ranges: bool = False) -> list[Reading]:
        """The widest first. `with_ranges` keeps every input to the call's own range of values."""
        if self._main is None:
            return []
        rank = len(self.shape)
        names = list(_AXIS_NAMES.get(rank, _LETTERS[:rank]))
        shared = [names[self.shape.index(extent)] if extent > 1 else "1" for extent in self.shape]
        found: dict[NamedShapes, bool] = {}
        is_rigid = False
        for axes, widens in ((names, True), (names, False), (shared, False)):
            if written := _Writer(self, axes, with_ranges).entries(widens):
                entries, is_rigid = written
                named = read_named(self.definition, entries, "example")
                extents = named.match(self.inputs)
                if extents is not None and extents.keys() >= {*named.names}:
                    named = replace(named, hint=named.point(extents))
                    found.pop(named, None)
                    found[named] = axes == shared and not (widens or is_rigid)
        scaled = [self._scaled(names)] if is_rigid or (not found and self.outputs) else []
        return [*(Reading(each, False) for each in scaled if each), *(Reading(*each) for each in found.items())]

    def _scaled(self, factors: Sequence[str]) -> NamedShapes | None:
        """Each axis times a factor, in the shapes and in all that has a number for each axis: a slice then grows."""

        def times(numbers: Sequence[float], name: str = "") -> list[str]:
            if len(numbers) != len(factors) or _NAMES_AXES.search(name) or re.search("strid|step", name):
                return [*map(str, numbers)]
            return [f"{n}*{factor}" if n > 0 else str(n) for n, factor in zip(numbers, factors, strict=True)]

        entries = [
            _shape_entry(name, [[*map(str, shape)] if name in self.held else times(shape) for shape in members])
            for name, members in {**self.inputs, **self.outputs}.items()
        ]
        entries += [Entry("shape", factor, "1..") for factor in factors]
        entries += [Entry("elements", name, ",".join(times(each, name))) for name, each in self.held.items() if each]
        entries += [Entry("range", name, _listed(ends)) for name, ends in self.indices.items()]
        for name, value in self.attributes.items():
            is_list = isinstance(value, list) and value and all(type(each) is int for each in value)
            entries.append(Entry("attr", name, f"[{','.join(times(value, name))}]" if is_list else value))
        return replace(read_named(self.definition, entries, "example"), hint=(1,) * len(factors)) if factors else None


class _Writer:
    def __init__(self, reader: CallReader, axes: Sequence[str], with_ranges: bool) -> None:
        self._reader, self._axes, self._shape, self._with_ranges = reader, axes, reader.shape, with_ranges
        self._extents = {name: extent for name, extent in zip(axes, self._shape, strict=True) if name != "1"}
        self._is_rigid = False
        """Whether numbers that may depend on the extents had to be kept as they are."""

    def entries(self, widens: bool) -> tuple[list[Entry], bool] | None:
        reader = self._reader
        tensors = {
            name: [[*map(str, shape)] if name in reader.held else self._words(shape) for shape in members]
            for name, members in reader.inputs.items()
        }
        for name, members in reader.outputs.items():
            tensors[name] = [self._words(shape, is_output=True) for shape in members]
            for words, shape in zip(tensors[name], members, strict=True):
                times, rest = divmod(math.prod(shape), math.prod(self._shape))
                if "" in words and (rest or self._reader.held):
                    return None
                if "" in words:
                    words[:] = ["*".join([str(times), *self._axes])]
        others = [*self._attributes(), *self._values()]
        if widens:
            steers = any(map(_NAMES_AXES.search, (*reader.attributes, *reader.held)))
            mentioned = {
                word
                for each in others
                for word in re.findall(r"[A-Z]", str(each.value))
                if each.kind != "attr" or each.value != reader.attributes[each.name]
            }
            if steers or not self._widen(tensors, mentioned):
                return None
        limits = [Entry("shape", name, f"{extent}..") for name, extent in self._extents.items() if self._is_rigid]
        return [*(_shape_entry(*each) for each in tensors.items()), *limits, *others], self._is_rigid

    def _words(self, shape: Shape, is_output: bool = False) -> list[str]:
        if shape == self._shape:
            return list(self._axes)
        # Extents are matched by place, as broadcasting or a shared start would, and then by value alone.
        offsets = (len(self._shape) - len(shape), 0)
        offset = max(
            offsets,
            key=lambda by: sum(self._shape[by + at :][:1] == (n,) for at, n in enumerate(shape) if by + at >= 0),
        )
        return [self._word(extent, offset + at, is_output) for at, extent in enumerate(shape)]

    def _word(self, extent: int, place: int, is_output: bool) -> str:
        """Empty for an output's extent that follows from no names."""
        if extent == 1:
            return "1"
        if 0 <= place < len(self._shape) and self._shape[place] == extent:
            return self._axes[place]
        if word := self._named(extent):
            return word
        if is_output:
            pairs = itertools.combinations_with_replacement(self._extents.items(), 2)
            return next((f"{a}+{b}" for (a, m), (b, n) in pairs if m + n == extent), "") or self._product(extent)
        if len(self._extents) >= _MOST_NAMES:
            return str(extent)
        name = next(letter for letter in "KPQRSTUVW" + _LETTERS if letter not in (*self._extents, *self._axes))
        self._extents[name] = extent
        return name

    def _named(self, extent: float) -> str:
        return next((name for name, each in self._extents.items() if each == extent), "")

    def _product(self, extent: float) -> str:
        """Of neighbouring axes."""
        spans = itertools.combinations(range(len(self._shape) + 1), 2)
        return next(("*".join(self._axes[a:b]) for a, b in spans if math.prod(self._shape[a:b]) == extent), "")

    def _numbers(self, name: str, numbers: Sequence[float]) -> str:
        """Those that spell the main shape, or its size, follow it."""
        if _NAMES_AXES.search(name) and all(abs(each) <= len(self._shape) for each in numbers):
            return _listed(numbers)
        if tuple(numbers) == self._shape and math.prod(self._shape) > len(self._shape):
            return ",".join(self._axes)
        if len(numbers) == 1 and numbers[0] == math.prod(self._shape) > len(self._shape):
            return "*".join(self._axes)
        self._is_rigid |= any(numbers)
        return _listed(numbers)

    def _attributes(self) -> Iterator[Entry]:
        types = {each.name: each.type for each in self._reader.definition.attributes}
        for name, value in self._reader.attributes.items():
            if types[name] == "list_int" and (text := self._numbers(name, value)) != _listed(value):
                yield Entry("attr", name, f"[{text}]")
            elif (
                types[name] == "int"
                and value > max(len(self._shape), 3)
                and (word := self._named(value) or self._product(value))
            ):
                yield Entry("attr", name, word)
            else:
                yield Entry("attr", name, value)

    def _values(self) -> Iterator[Entry]:
        reader = self._reader
        for at, name in enumerate(reader.inputs):
            if elements := reader.held.get(name):
                yield Entry("elements", name, self._numbers(name, elements))
            elif ends := reader.indices.get(name):
                axes = [axis for axis, extent in zip(self._axes, self._shape, strict=True) if extent > ends[1] >= 1]
                axes = list(dict.fromkeys(axes))
                is_index = axes and ends[0] >= 0 and reader.definition.inputs[at].dtypes[0].bits >= 32
                limit = axes[0] if len(axes) == 1 else f"min({','.join(axes)})"
                yield Entry("range", name, f"0,{limit}-1" if is_index else _listed(ends))
            elif self._with_ranges and (known := reader.known.ranges[at]):
                yield Entry("range", name, _listed(known))

    def _widen(self, tensors: dict[str, list[list[str]]], mentioned: Collection[str]) -> bool:
        """Puts LEAD for the longest start of the main shape that the tensors have either whole or not at all."""
        members = [words for each in tensors.values() for words in each]
        for length in range(len(self._axes), 0, -1) if not self._is_rigid else ():
            lead = list(self._axes[:length])
            rests = [words[length:] if words[:length] == lead else words for words in members]
            if not {*lead} & {*mentioned, *(name for rest in rests for name in re.findall("[A-Z]", ",".join(rest)))}:
                for words in (each for each in members if each[:length] == lead):
                    words[:length] = [LEAD]
                return True
        # One row may stand for many.
        alike = [words for words in members if words == list(self._axes)]
        if len(self._axes) > 1 or any(words not in alike for name in self._reader.outputs for words in tensors[name]):
            return False
        for words in alike:
            words.insert(0, LEAD)
        return True


def _shape_entry(name: str, members: Sequence[Sequence[str]]) -> Entry:
    texts = (",".join(f"({word})" if "+" in word else word for word in words) or "scalar" for words in members)
    return Entry("shape", name, "+".join(texts) or "none")


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(str(each) if isinstance(each, int) else f"{each:.7g}" for each in numbers)


def _same(value: Any, default: Any) -> bool:
    """A float may have passed through 32 bits."""
    is_float = isinstance(value, float) and isinstance(default, float)
    return math.isclose(value, default, rel_tol=1e-6) if is_float else bool(value == default)
