"""The calls that one set of named shapes stands for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from opsrepo.model.tensor import MAX_RANK
from opsrepo.shapes.expression import LEAD, Expression, Extents, Number

Shape = tuple[int, ...]
Point = tuple[int, ...]
"""Picks one call: the extents that LEAD stands for, then one for each name."""
Origin = Literal["declared", "example", "guess"]

_NUDGES = 64


@dataclass(frozen=True)
class Pattern:
    has_lead: bool
    extents: tuple[Expression, ...]

    @property
    def words(self) -> list[str]:
        return [LEAD] * self.has_lead + [each.text for each in self.extents]

    @property
    def is_constant(self) -> bool:
        return not self.has_lead and not any(each.names for each in self.extents)

    def shape(self, extents: Extents) -> Shape:
        return (*(extents[LEAD] if self.has_lead else ()), *(_whole(each.value(extents)) for each in self.extents))


@dataclass(frozen=True)
class Limit:
    """The extents that a name may have: multiples of `step`."""

    low: int = 0
    high: int | None = None
    step: int = 1

    def nearest(self, extent: int) -> int:
        raised = -(-max(extent, self.low) // self.step) * self.step
        return raised if self.high is None else min(raised, self.high // self.step * self.step)


@dataclass(frozen=True)
class Formula:
    """The value of an attribute that follows the extents."""

    items: tuple[Expression, ...]
    is_list: bool
    is_whole: bool

    def value(self, extents: Extents) -> Any:
        values = [(_whole if self.is_whole else float)(each.value(extents)) for each in self.items]
        return values if self.is_list else values[0]


@dataclass(frozen=True, eq=False)
class NamedShapes:
    """Tensors that it does not mention are left to whoever makes the call."""

    tensors: Mapping[str, tuple[Pattern, ...]]
    """The members of each. The first is the main input, whose shape has the most extents."""
    limits: Mapping[str, Limit] = field(default_factory=dict)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, tuple[Expression, ...]] = field(default_factory=dict)
    elements: Mapping[str, tuple[Expression, ...]] = field(default_factory=dict)
    pins: Extents = field(default_factory=dict)
    """The names, and perhaps LEAD, that do not vary."""
    origin: Origin = "declared"
    hint: Point | None = None
    """One that is known to be legal, or that was asked for."""

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        parts = self.tensors, self.limits, self.ranges, self.elements, self.pins
        attributes = {name: each if isinstance(each, Formula) else repr(each) for name, each in self.attributes.items()}
        return tuple(frozenset(part.items()) for part in (*parts, attributes))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NamedShapes) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern for members in self.tensors.values() for pattern in members]

    @cached_property
    def main(self) -> Pattern:
        return self.patterns[0]

    @cached_property
    def names(self) -> tuple[str, ...]:
        in_shapes = (name for pattern in self.patterns for each in pattern.extents for name in each.names)
        return tuple(dict.fromkeys((*in_shapes, *self.limits)))

    @cached_property
    def has_lead(self) -> bool:
        return any(pattern.has_lead for pattern in self.patterns)

    @cached_property
    def is_plain(self) -> bool:
        """Whether a point is simply the main shape, of any rank."""
        return not self.names and not self.pins and self.main == Pattern(True, ())

    @property
    def pinned_point(self) -> Point | None:
        """Its only point, if nothing is left to vary."""
        is_fixed = all(name in self.pins for name in (*self.names, *[LEAD] * self.has_lead))
        return self.point(self.pins) if is_fixed else None

    def extents(self, point: Point) -> dict[str, Any]:
        rank = len(point) - len(self.names)
        return {LEAD: point[:rank], **dict(zip(self.names, point[rank:], strict=True))}

    def point(self, extents: Extents) -> Point:
        return (*extents.get(LEAD, ()), *(extents[name] for name in self.names))

    def shapes(self, point: Point) -> dict[str, tuple[Shape, ...]]:
        extents = self.extents(point)
        return {name: tuple(each.shape(extents) for each in members) for name, members in self.tensors.items()}

    def main_shape(self, point: Point) -> Shape:
        return self.main.shape(self.extents(point))

    def size(self, point: Point) -> int:
        """Of its largest tensor."""
        if self.is_plain:
            return math.prod(point)
        return max(math.prod(shape) for members in self.shapes(point).values() for shape in members)

    def attribute_values(self, point: Point) -> dict[str, Any]:
        extents = self.extents(point)
        return {name: v.value(extents) if isinstance(v, Formula) else v for name, v in self.attributes.items()}

    def numbers(self, expressions: Sequence[Expression], point: Point) -> list[int | float]:
        values = (each.value(self.extents(point)) for each in expressions)
        return [float(value) if isinstance(value, Fraction) else value for value in values]

    def fit(self, point: Point) -> Point | None:
        """The nearest that the limits allow and that gives whole extents. None if it has the wrong length."""
        rank = len(point) - len(self.names)
        if rank < 0 or (rank and not self.has_lead):
            return None
        extents = self._limited(self.extents(point))
        if self.allows(self.point(extents)):
            return self.point(extents)
        nudged = (
            self.point(self._limited({**extents, **{name: extents[name] + more for name in names}}))
            for more in range(1, _NUDGES + 1)
            for names in (*([name] for name in self.names), self.names)
        )
        return next(filter(self.allows, nudged), None)

    def _limited(self, extents: Extents) -> dict[str, Any]:
        return {**extents, **{name: limit.nearest(extents[name]) for name, limit in self.limits.items()}, **self.pins}

    def allows(self, point: Point) -> bool:
        try:
            shapes = [shape for members in self.shapes(point).values() for shape in members]
            self.attribute_values(point)
            ranges = [self.numbers(ends, point) for ends in self.ranges.values()]
            for items in self.elements.values():
                self.numbers(items, point)
        except ArithmeticError:
            return False
        return all(ends[0] <= ends[-1] for ends in ranges) and all(
            min(shape, default=0) >= 0 and len(shape) <= MAX_RANK and math.prod(max(n, 1) for n in shape) < 2**63
            for shape in shapes
        )

    def match(self, shapes: Mapping[str, Sequence[Shape]]) -> dict[str, Any] | None:
        """The extents that give some of its tensors these shapes. None if there are none."""
        pairs: list[tuple[Expression, int]] = []
        found = dict(self.pins)
        for name in (name for name in shapes if name in self.tensors):
            if len(shapes[name]) != len(self.tensors[name]):
                return None
            for pattern, shape in zip(self.tensors[name], shapes[name], strict=True):
                rank = len(shape) - len(pattern.extents)
                if rank < 0 or shape[:rank] != (found.setdefault(LEAD, shape[:rank]) if pattern.has_lead else ()):
                    return None
                pairs += zip(pattern.extents, shape[rank:], strict=True)
        try:
            for expression, extent in sorted(pairs, key=lambda pair: len(pair[0].text) > len("".join(pair[0].names))):
                unknown = [name for name in expression.names if name not in found]
                if len(unknown) == 1:
                    found[unknown[0]] = _solved(expression, unknown[0], found, extent)
                if len(unknown) <= 1 and expression.value(found) != extent:
                    return None
        except ArithmeticError:
            return None
        is_within = all(self.limits[name].nearest(found[name]) == found[name] for name in self.limits.keys() & found)
        return found if is_within else None

    def pinned(self, extents: Extents) -> "NamedShapes":
        return replace(self, pins=extents)

    def trial_points(self) -> list[Point]:
        """Small ones that an operator is likely to take. The first has several rows, and no two extents alike."""
        return list(dict.fromkeys(point for point in map(self.fit, self._trials()) if point is not None))

    def _trials(self) -> Iterator[Point]:
        last = {name for pattern in self.patterns for each in pattern.extents[-1:] for name in each.names}
        leads = ((3,), (8,), (), (2, 3), (2, 2, 4), (2, 2, 2, 4)) if self.has_lead else ((),)
        for inner, outer in (
            ((64, 32, 48, 16), (5, 2, 4, 6)),
            ((256, 128, 384, 512), (16, 32, 48, 64)),
            ((16,), (16,)),
            ((2048, 128, 256), (8, 4, 2)),
            ((128,), (128,)),
            ((64,), (1,)),
            ((2,), (2,)),
            ((1,), (1,)),
        ):
            kinds = [iter(each * len(self.names)) for each in (outer, inner)]
            extents = [next(kinds[name in last]) for name in self.names]
            yield from ((*lead, *extents) for lead in leads)
        if self.hint is not None:
            yield self.hint


def _whole(number: Number) -> int:
    if number != int(number):
        raise ArithmeticError
    return int(number)


def _solved(expression: Expression, name: str, extents: Extents, wanted: int) -> int:
    """Exact where the expression is linear in the name. The caller checks."""
    base = math.lcm(*range(1, 17), 4096)
    low, high = (Fraction(expression.value({**extents, name: extent})) for extent in (base, 2 * base))
    return max(math.ceil(base + (wanted - low) * base / (high - low)), 0)
