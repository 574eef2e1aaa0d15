"""Probes an operator's tiling function for the sizes at which it does something new."""

import math
import struct
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

from opsrepo.api.built import BuiltOperator
from opsrepo.api.tiling_fields import integers
from opsrepo.model.soc import MIB
from opsrepo.model.tiling import Tiling
from opsrepo.runtime.python_api.calls import Answer
from opsrepo.shapes.named import Shape
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.maker import CaseMaker

LARGEST_TENSOR_BYTES = 12 * MIB
"""More than all the cores' UB together, so that even the longest tile is used more than once on each."""
_MAX_PROBES = 700
_MAX_FIELDS = 14
_FEW = 3
"""Counts are told apart up to this. The third round of a loop is the first to reuse one of two buffers."""
_SHORTEST_TILE = 16
_MOST_ROWS = 20_000
"""Kernels often spend several instructions on each row, however short."""
_MANY_ROWS = (101, 128)
"""More than two for each core, with a remainder."""
_RAGGED = 37

Feature = tuple[Hashable, ...]
"""Something that is true of one tiling. Its first item is the kind: key, blocks, loops or fit."""


@dataclass(frozen=True)
class Frame:
    """A family of shapes with one free extent."""

    before: Shape = ()
    after: Shape = ()
    repeats: int = 1

    def shape(self, extent: int) -> Shape:
        return (*self.before, *[extent] * self.repeats, *self.after)

    def largest_extent(self, usual: Choice, size: int) -> int:
        """With which no tensor has more than `size` elements."""
        if usual.is_plain:
            return int((size // math.prod(self.before + self.after)) ** (1 / self.repeats))
        axis, start = len(self.before), usual.at(self.shape(1)) or usual
        extent = start.grown(axis, size + 1).shape[axis]
        is_too_large = start.with_extent(axis, extent).size > size
        return max(min(extent - is_too_large, _MOST_ROWS if self.after else extent), 1)


def tiling_numbers(operator: BuiltOperator, tiling: Tiling) -> dict[str, int]:
    """The fields that are whole numbers; or each 32-bit word, where the struct is not known."""
    if (fields := operator.fields(tiling)) is not None:
        return dict(integers(fields))
    words = struct.unpack_from(f"={len(tiling.data) // 4}I", tiling.data)
    return {f"word {index}": word for index, word in enumerate(words)}


class SizeMap:
    """What tiling does along one frame, for one column."""

    def __init__(self, maker: CaseMaker, usual: Choice, frame: Frame) -> None:
        self.frame = frame
        self.answers: dict[int, Answer] = {}
        self._maker, self._usual, column = maker, usual, usual.column
        self._features: dict[int, set[Feature]] = {}
        self._numbers: dict[int, dict[str, int]] = {}
        self._names: list[str] = []
        widest = max(parameter.dtypes[column].bits for parameter in maker.operator.definition.parameters)
        self.largest = frame.largest_extent(usual, LARGEST_TENSOR_BYTES * 8 // widest)
        steps = (
            2**power * quarters // 4 + odd
            for power in range(4, 24)
            for quarters, odd in ((4, 0), (5, 1), (6, 0), (7, 3))
        )
        self.ladder = sorted(
            {extent for extent in (*range(1, 17), *steps, self.largest) if 1 <= extent <= self.largest}
        )
        self._infers = True
        self.probe(self.ladder)
        # Where outputs only repeat the main shape, inference would double the cost of every probe for nothing.
        shapes = (
            (self.choice(n).main_shape, s.shape)
            for n, each in self.answers.items()
            for m in each.call.outputs
            for s in m
        )
        self._infers = any(main != output for main, output in shapes)

    @property
    def outline(self) -> Hashable:
        """Equal for columns that tiling treats alike, apart from their keys' numbers."""
        tilings = [self.answers[extent].tiling for extent in self.ladder]
        keys = list(dict.fromkeys(tiling.key for tiling in tilings if tiling))
        return (
            self._usual.named,
            self.frame,
            tuple(tiling and (keys.index(tiling.key), tiling.block_dim, tiling.data) for tiling in tilings),
        )

    def choice(self, extent: int) -> Choice:
        return self._usual.at(self.frame.shape(extent)) or self._usual

    def probe(self, extents: Iterable[int]) -> None:
        new = [each for each in dict.fromkeys(extents) if 1 <= each <= self.largest and each not in self.answers]
        answers = self._maker.probe([*map(self.choice, new)], self._infers)
        for extent, answer in zip(new, answers, strict=True):
            self.answers[extent] = answer
            self._numbers[extent] = tiling_numbers(self._maker.operator, answer.tiling) if answer.tiling else {}

    def explore(self, candidates: Iterable[int]) -> None:
        """Narrows down, to the element, where each feature is first seen."""
        names = dict.fromkeys(name for numbers in self._numbers.values() for name in numbers)
        values = {name: {numbers.get(name) or 0 for numbers in self._numbers.values()} for name in names}
        varying_first = sorted(names, key=lambda name: len(values[name]) == 1)
        self._names = [name for name in varying_first if max(values[name]) > 1][:_MAX_FIELDS]
        self.probe([*candidates, *self._round_sizes()])
        while len(self.answers) < _MAX_PROBES:
            firsts = set(self.first_seen().values())
            gaps = [(low, high) for low, high in pairwise(sorted(self.answers)) if high in firsts and high - low > 1]
            if not gaps:
                break
            self.probe((low + high) // 2 for low, high in gaps)

    def first_seen(self) -> dict[Feature, int]:
        first: dict[Feature, int] = {}
        for extent in sorted(self.answers):
            if extent not in self._features:
                self._features[extent] = set(self._features_at(extent))
            for feature in self._features[extent] - first.keys():
                first[feature] = extent
        return first

    def tile_lengths(self) -> list[int]:
        """The values that fields settle at for large sizes."""
        top = [self._numbers[extent] for extent in self.ladder if self._numbers[extent]][-3:]
        settled = (
            (value for name, value in top[0].items() if all(each.get(name) == value for each in top)) if top else ()
        )
        return sorted({value for value in settled if _SHORTEST_TILE <= value <= self.largest})

    def most_blocks(self) -> int:
        return max((answer.tiling.block_dim for answer in self.answers.values() if answer.tiling), default=1)

    def nearest(self, extent: int) -> Answer:
        return self.answers.get(extent) or self.answers[min(self.ladder, key=lambda known: abs(known - extent))]

    def _round_sizes(self) -> Iterator[int]:
        """Whole multiples of the lengths that tiling chose nearby, which a ladder of sizes would miss."""
        for extent in self.ladder[17::8]:
            for value in (self._numbers[extent].get(name, 0) for name in self._names):
                if _SHORTEST_TILE <= value < extent:
                    yield extent // value * value

    def _features_at(self, extent: int) -> Iterator[Feature]:
        answer = self.answers[extent]
        if answer.tiling is None:
            yield "key", "fault" if answer.errors else "refused", *(finding.line for finding in answer.errors)
            return
        key, blocks, size = answer.tiling.key, answer.tiling.block_dim, self.choice(extent).size
        yield "key", key, min(blocks, 2)
        yield "blocks", blocks
        numbers = {name: self._numbers[extent].get(name, 0) for name in self._names}
        for name, value in numbers.items():
            if 0 <= value <= _FEW:
                yield "loops" if value > 1 else "fit", key, name, value, min(blocks, 2)
        lengths = {name: value for name, value in numbers.items() if value >= _SHORTEST_TILE}
        lengths |= {"size": size, "share": -(-size // max(blocks, 1))}
        lengths |= {} if self._usual.is_plain else {"extent": extent}
        for (long, length), (short, piece) in permutations(lengths.items(), 2):
            if length > piece and short in numbers:
                yield "loops", key, long, short, min(-(-length // piece), _FEW)
                yield "fit", long, short, length % piece == 0, min(blocks, 2)


def frames(maker: CaseMaker, usual: Choice) -> Sequence[Frame]:
    """One is enough for an operator whose tiling looks only at the number of elements."""
    if not usual.is_plain:
        return list(dict.fromkeys(_each_dimension(maker, usual)))
    accepted = usual.shape
    if len(accepted) > 1:
        return Frame(accepted[:-1]), Frame((), accepted[1:]), Frame(accepted[:-2], (), 2)
    flat, *folded = maker.probe([replace(usual, shape=shape) for shape in ((3570,), (3, 1190), (210, 17))])
    if all(answer.tiling in (None, flat.tiling) for answer in folded):
        return (Frame(),)
    return Frame(), Frame((3,)), Frame((), (17,))


def _each_dimension(maker: CaseMaker, usual: Choice) -> Iterator[Frame]:
    """Each on its own. Then the last with many rows, and the first with ragged ones, since faults need both."""
    point = usual.shape
    free = [axis for axis in range(len(point)) if any(usual.with_extent(axis, n) != usual for n in (1, 2**20))]
    yield from (Frame(point[:axis], point[axis + 1 :]) for axis in reversed(free))
    for varied, other, extents in ((-1, 0, _MANY_ROWS), (0, -1, [_RAGGED])) if len(free) > 1 else ():
        choices = [usual.with_extent(free[other], extent) for extent in extents]
        taken = (each.shape for each, answer in zip(choices, maker.probe(choices), strict=True) if answer.tiling)
        if start := next(taken, None):
            yield Frame(start[: free[varied]], start[free[varied] + 1 :])
