"""Lists the cases worth running, and keeps as many as the effort allows."""

import itertools
import math
import random
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from opsrepo.files import read_text
from opsrepo.runtime.python_api.calls import Answer
from opsrepo.shapes.named import Formula, NamedShapes, Point
from opsrepo.toolchain.cpp_text import code_only
from opsrepo.verify.search import roles
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.sizes import Frame, SizeMap, frames

BUDGET = 3400
"""For all columns together, in the units of `_cost`. It is no time, so that every machine runs the same cases."""
_COLUMN_COST = 200
"""What probing a column takes, with the cases that always run."""
_LEAST_BUDGET = 400
_SHARE_OF_NAMED_SHAPES = 2
"""They have several dimensions to search."""
_SHARE_OF_OTHER_FAMILIES = 4
_COLUMNS_OF_OTHER_FAMILIES = 2
_BLOCK_BITS = 256
_RANKS = ((3, 5), (1, 37), (37, 1), (33, 65), (2, 3, 7), (2, 3, 4, 5), (2, 3, 1, 5, 3), (2, 1, 2, 1, 2, 1, 2, 3))
_PRIMES = (127, 257, 1021, 4099, 8191, 65537, 131071, 524287)
_ROUND = (64, 128, 256, 1000, 1024, 2048, 4096, 15015, 16384, 65536, 720720)
_NUMBER = re.compile(r"(?<![\w.])([1-9]\d{1,6})[uUlL]*(?![\w.])")
_MAX_CONSTANTS = 12
_LARGEST_FOR_VALUES = 1 << 18
NEW_KEY = "the first size with its key"
"""Such a case runs whatever it costs."""
WHOLE_PRODUCT = "several tiles along each dimension of a product"

Sized = tuple[int, str]
"""An extent, and the reason for trying it."""


@dataclass
class Planner:
    maker: CaseMaker
    effort: float = 1
    _explored: dict[Hashable, tuple[SizeMap, int]] = field(default_factory=dict)

    def plan(
        self, columns: Sequence[int], families: Sequence[NamedShapes | None] = (None,), total: int = 0
    ) -> list[Choice]:
        """Smallest first. `total` counts all the columns that share the budget, if these are only some."""
        budget = self.effort * max(BUDGET / (total or len(columns)) - _COLUMN_COST, _LEAST_BUDGET)
        planned: list[Choice] = []
        for column in columns:
            first, *others = self.families_of(column, families)
            planned += self._family(self.maker.usual(column, first), budget)
            for named in others if column in columns[:_COLUMNS_OF_OTHER_FAMILIES] else ():
                planned += self._family(self.maker.usual(column, named), budget / _SHARE_OF_OTHER_FAMILIES)
        return sorted(planned, key=lambda each: each.size)

    def families_of(self, column: int, families: Sequence[NamedShapes | None]) -> Sequence[NamedShapes | None]:
        """What was learned from one column may not suit another."""
        kept = [
            each
            for each in families
            if each is None or each.origin == "declared" or self.maker.habits(column, each).is_accepted
        ]
        return kept or ([None] if self.maker.habits(column).is_accepted else families[:1])

    def _family(self, usual: Choice, budget: float) -> Iterator[Choice]:
        basics: list[Choice] = []
        for choice in self._basics(usual):
            basics += [choice] * (choice not in basics)
        maps = [self._sizes(usual, frame) for frame in frames(self.maker, usual)]
        new_keys = [
            sizes.choice(n).shape for sizes, _ in maps for kind, n in sizes.first_seen().items() if kind[0] == "key"
        ]
        seen = {choice.shape for choice in basics if choice == replace(usual, shape=choice.shape)}
        for choice in basics:
            is_new_key = choice.shape in new_keys and choice == replace(usual, shape=choice.shape)
            yield replace(choice, reason=NEW_KEY) if is_new_key and choice.size > 1 else choice
        for choice in basics:
            if choice.data != "ordinary":
                yield from self._with_other_keys(choice, [sizes for sizes, _ in maps])
        groups = [
            [(sizes, *sized) for sized in group] for sizes, turn in maps for group in self._groups(usual, sizes, turn)
        ]
        spent = [0.0] * len(groups)
        budget *= 1 if usual.is_plain else _SHARE_OF_NAMED_SHAPES
        # The group that has had least goes next, so cheap cases are many and dear ones are not starved.
        while waiting := [index for index, group in enumerate(groups) if group]:
            index = min(waiting, key=spent.__getitem__)
            sizes, extent, reason = groups[index].pop(0)
            choice = usual.at(sizes.frame.shape(extent), reason=reason) or usual
            if choice.shape in seen or not 1 <= extent <= sizes.largest:
                continue
            seen.add(choice.shape)
            cost = _cost(choice, sizes.nearest(extent))
            if sum(spent) + cost <= budget or reason == NEW_KEY:
                spent[index] += cost
                yield choice

    def _sizes(self, usual: Choice, frame: Frame) -> tuple[SizeMap, int]:
        """Also how many columns had the same tiling before this one."""
        sizes = SizeMap(self.maker, usual, frame)
        known, turn = self._explored.get(sizes.outline, (None, 0))
        if known is None:
            sizes.explore(extent for extent, _ in self._multiples(sizes))
        self._explored[sizes.outline] = known or sizes, turn + 1
        return known or sizes, turn

    def _basics(self, usual: Choice) -> Iterator[Choice]:
        maker, named = self.maker, usual.named
        yield usual
        for point, reason in self._edges(usual).items():
            is_made_up = (
                not point and usual.is_plain and not (named and (named.origin == "declared" or named.hint == ()))
            )
            if choice := usual.at(point, reason=reason, invented="a scalar" * is_made_up):
                yield choice
        if "full" in maker.habits(usual.column, named).roles and "" not in maker.request.ranges:
            yield replace(usual, data="special", reason="zeros, infinities, NaN and integer limits")
            longer = usual.with_extent(len(usual.shape) - 1, 16 * usual.shape[-1]) if usual.shape else usual
            roomy = longer if maker.probe([longer])[0].tiling else usual
            yield replace(roomy, data="wide", reason="small and large magnitudes")
        yield from self._other_attributes(usual)
        yield from self._other_tensors(usual)

    def _edges(self, usual: Choice) -> dict[Point, str]:
        named, point = usual.named, usual.shape
        widths = {parameter.dtypes[usual.column].bits for parameter in self.maker.operator.definition.parameters}
        around_blocks = [max(_BLOCK_BITS // bits, 2) + more for bits in widths for more in (-1, 0, 1)]
        if named is None or named.is_plain:
            lead = point[:-1]
            edges = {(): "a scalar", (*lead, 0): "empty", (3, 0): "empty", (*lead, 1): "one element"}
            edges |= {(*lead, extent): "32 bytes, plus or minus one element" for extent in around_blocks}
            edges |= dict.fromkeys(_RANKS, "several ranks")
        else:
            edges = {(1,) * len(point): "one element"}
            for axis in range(len(point)):
                extents = {0: "empty", 1: "an extent of 1", 2: "an extent of 2"}
                extents |= dict.fromkeys(around_blocks, "32 bytes, plus or minus one element")
                edges |= {(*point[:axis], extent, *point[axis + 1 :]): reason for extent, reason in extents.items()}
            rest = point[len(point) - len(named.names) :]
            edges |= {(*lead[:-1], *rest): "several ranks" for lead in ((1,), *_RANKS)}
        if named and (product := self.maker.habits(usual.column, named).product):
            edges |= dict.fromkeys(product.points(named, point), WHOLE_PRODUCT)
        if named and named.hint is not None and named.size(named.hint) <= _LARGEST_FOR_VALUES:
            edges[named.hint] = "its example's shapes"
        return edges

    def _with_other_keys(self, choice: Choice, maps: Sequence[SizeMap]) -> Iterator[Choice]:
        """Each key is other code, so each gets these values, in the smallest shape that has room for them."""
        smallest: dict[int, Choice] = {}
        for sizes in maps:
            for extent, answer in sorted(sizes.answers.items()):
                other = choice.at(sizes.frame.shape(extent)) or choice
                if answer.tiling and choice.size <= other.size <= _LARGEST_FOR_VALUES:
                    smallest.setdefault(answer.tiling.key, other)
        # A map may be another column's, whose keys have other numbers.
        choices = [choice, *smallest.values()]
        by_key: dict[int | None, Choice] = {}
        for each, answer in zip(choices, self.maker.probe(choices), strict=True):
            by_key.setdefault(answer.tiling.key if answer.tiling else None, each)
        yield from (each for each in by_key.values() if each != choice)

    def _other_attributes(self, usual: Choice) -> Iterator[Choice]:
        maker, reference, named = self.maker, self.maker.reference, usual.named
        deeper = usual.at((3, 5, 7))
        starts = [usual, *([deeper] if deeper and maker.probe([deeper])[0].tiling else [])]
        fixed = {*maker.request.attributes}
        if named:
            fixed |= {
                n for n, each in named.attributes.items() if named.origin == "declared" or isinstance(each, Formula)
            }
        for attribute, value in zip(
            maker.operator.definition.attributes, maker.case(usual).call.attributes, strict=True
        ):
            # An integer often names a mode or a dtype, and only a reference can say whether a value means anything.
            judged = reference.takes(attribute.name) if reference else attribute.type != "int"
            others = roles.other_values(attribute, value) if judged and attribute.name not in fixed else []
            # Both values of a bool are on offer. So is a float near a known one, if a reference can judge it.
            is_offered = attribute.type == "bool" or (attribute.type == "float" and value and reference)
            for other, start in itertools.product(others, starts):
                yield replace(
                    start,
                    attributes={attribute.name: other},
                    reason="another attribute value",
                    speculative=True,
                    invented="" if is_offered else f"an invented {attribute.name}",
                )

    def _other_tensors(self, usual: Choice) -> Iterator[Choice]:
        maker, definition = self.maker, self.maker.operator.definition
        free = [parameter for parameter in definition.parameters if parameter.name not in maker.request.shapes]
        for parameter in free:
            if parameter.presence == "optional" and not (usual.named and usual.named.tensors.get(parameter.name) == ()):
                yield replace(usual, shapes={parameter.name: ()}, reason="an optional left out", speculative=True)
        if not usual.is_plain:
            return
        lists = [p.name for p in free if p.presence == "dynamic" and p.passed_as == "tensor"]
        counts = [a.name for a in definition.attributes if a.type == "int" and a.required]
        for length in (1, 5) if lists and not counts else ():
            shapes = dict.fromkeys(lists, (usual.shape,) * length)
            yield replace(usual, shapes=shapes, reason="another list length", speculative=True)
        parts = zip(definition.inputs, maker.habits(usual.column, usual.named).roles, strict=True)
        full = [p.name for p, role in parts if role == "full" and p in free and p.presence == "required"]
        if len(full) >= 2 and maker.operator.infers_shapes:
            pairs = (((5, 1), (1, 37)), ((1, 37), (5, 1)), ((5, 37), (37,)), ((1,), (5, 37)), ((5, 37), (1,)))
            choices = [
                Choice(
                    usual.column,
                    (5, 37),
                    {full[0]: (a,), full[1]: (b,)},
                    {},
                    "ordinary",
                    "broadcasting",
                    True,
                    usual.named,
                )
                for a, b in pairs
            ]
            # Only an operator whose own inference broadcasts claims to.
            if all(each.inferred and each.call.outputs[0][0].shape == (5, 37) for each in maker.probe(choices)):
                yield from choices

    def _groups(self, usual: Choice, sizes: SizeMap, turn: int) -> list[list[Sized]]:
        """Each in order of importance. Columns that tile alike take turns at the long lists."""
        first, column = sizes.first_seen(), usual.column

        def where(kind: str) -> list[int]:
            return sorted({extent for feature, extent in first.items() if feature[0] == kind})

        keys = [(extent, NEW_KEY) for extent in where("key")]
        blocks = where("blocks")[1:]
        blocks = [*blocks[:1], *blocks[-1:], *_rotated(_spread(blocks[1:-1]), turn)]
        loops = _by_news(first, "loops")
        chance = random.Random(f"{self.maker.seed} {column}")
        anywhere = [int(sizes.largest ** chance.random()) for _ in range(int(24 * self.effort))]
        return [
            [*keys, *_around(where("key"), "next to a change of key")],
            [*_around(loops, "loop counts change")],
            # The kernel may loop over tiles that tiling knows nothing of.
            [(_nearly_full(sizes), "a large size"), (sizes.largest, "a large size")][: 1 + (self.effort > 1)],
            [*_around(_by_news(first, "fit"), "a length divides, or a remainder is 0 or 1")],
            [*_around(blocks, "the number of blocks changes")],
            [*self._sweep(column, chance, counts_rows=bool(sizes.frame.after) and not usual.is_plain)],
            [*self._multiples(sizes)],
            [
                *((extent, "a prime or round size") for pair in zip(_PRIMES, _ROUND, strict=False) for extent in pair),
                *((extent, "a prime or round size") for extent in _ROUND),
                *((extent, "a random size") for extent in anywhere),
            ],
        ]

    def _sweep(self, column: int, chance: random.Random, counts_rows: bool) -> Iterator[Sized]:
        """Every remainder that dealing 32-byte blocks, or rows, to the cores can leave."""
        operator = self.maker.operator
        block = 1 if counts_rows else max(_BLOCK_BITS // operator.definition.parameters[0].dtypes[column].bits, 1)
        cores = operator.soc.kernel_cores
        for count in range(cores + 1, 2 * cores + 1):
            yield count * block - chance.randrange(block), "each remainder of blocks over cores"

    def _multiples(self, sizes: SizeMap) -> Iterator[Sized]:
        tiles, blocks = sizes.tile_lengths(), sizes.most_blocks()
        lengths = [*tiles, *(constant for constant in self._constants if constant not in tiles)]
        reason = "a multiple of {:,}, a number in its tiling or source"
        yield from ((length * factor, reason.format(length)) for factor in (1, 2) for length in lengths)
        # As the last tile of all, once tiles are at their longest.
        yield from ((tile * blocks + n, reason.format(n)) for tile in tiles[-1:] for n in self._constants if n < tile)
        yield from (
            (length * factor, reason.format(length)) for factor in (blocks, 3, 2 * blocks) for length in lengths
        )

    @cached_property
    def _constants(self) -> list[int]:
        """Numbers in the kernel's source, which may be lengths that tiling does not show. Powers of two are known."""
        folder = self.maker.operator.source.folder / "op_kernel"
        texts = (read_text(path) for path in sorted(folder.glob("*")) if path.suffix in (".h", ".hpp", ".cpp"))
        numbers = {int(number) for text in texts for number in _NUMBER.findall(code_only(text))}
        return sorted((number for number in numbers if number.bit_count() > 1), key=lambda n: (n % 8 != 0, n))[
            :_MAX_CONSTANTS
        ]


def _nearly_full(sizes: SizeMap) -> int:
    """One short of whole rounds of tiles on every core: the only size here whose ragged tile ends a long loop."""
    most = sizes.largest // 2
    rounds = [tile * sizes.most_blocks() for tile in sizes.tile_lengths()]
    one_round = max((each for each in rounds if 2 * each <= most), default=1)
    return most // one_round * one_round - 1


def _by_news(first: dict[tuple[Hashable, ...], int], kind: str) -> list[int]:
    """The sizes where features of a kind first appear, those that bring the most first."""
    extents = sorted(extent for feature, extent in first.items() if feature[0] == kind)
    return sorted(dict.fromkeys(extents), key=lambda extent: -extents.count(extent))


def _around(boundaries: Sequence[int], reason: str) -> Iterator[Sized]:
    yield from ((extent, reason) for extent in boundaries)
    yield from ((extent + step, reason) for step in (-1, 1) for extent in boundaries)


def _spread(items: Sequence[int]) -> list[int]:
    """Reordered, so that any start of the list covers the whole range."""
    return [item for _, item in sorted(enumerate(items), key=lambda pair: pair[0] * 0.618034 % 1)]


def _rotated(items: list[int], turn: int) -> Iterable[int]:
    start = turn * len(items) // 3 % max(len(items), 1)
    return items[start:] + items[:start]


def _cost(choice: Choice, answer: Answer) -> float:
    """Roughly the milliseconds that a case takes on a laptop."""
    if answer.tiling is None:
        return 1 + answer.call.nbytes / 1e6
    nbytes = answer.call.nbytes + answer.tiling.workspace_bytes / 8
    rows = 0 if choice.is_plain else math.prod(choice.main_shape[:-1])
    if answer.tiling.tiler_variants:  # each block has a cube core to serve, and the case runs again with a variant
        return 20 + 2 * min(answer.tiling.block_dim, 4096) + nbytes / 1e5
    return 3 + rows / 40 + 0.25 * min(answer.tiling.block_dim, 4096) + math.ceil(nbytes / 1e3) / 250
