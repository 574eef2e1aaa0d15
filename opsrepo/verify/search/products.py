"""What a search does for operators that multiply matrices: which dimensions are summed over, and data that suits."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from opsrepo.shapes.named import NamedShapes, Point, Shape
from opsrepo.verify.cases.values import Values

_TYPICAL_SUM = 4
"""As large as ordinary values, so that a bias shows however long the sum, and an activation is not saturated."""
_WHOLE_SUM = 2600
"""Times a scale of 4, six times this still fits a float16."""
_EXTENTS = ((17, 33, 49), (130, 70, 270), (270, 300, 130), (256, 128, 512), (520, 40, 610), (40, 1100, 50))
"""Rows, terms and columns. Faults in a product's tails and loops need several of them at once."""
_BATCH = 3
_LARGEST = 1 << 21


@dataclass(frozen=True)
class Product:
    summed: frozenset[str]
    factors: frozenset[str]
    """The inputs that are multiplied."""
    rows: str
    columns: str

    def terms(self, named: NamedShapes, point: Point) -> int:
        return math.prod(named.extents(point)[name] for name in self.summed)

    def points(self, named: NamedShapes, usual: Point) -> Iterator[Point]:
        for rows, terms, columns in _EXTENTS:
            others = {name: min(named.extents(usual)[name], _BATCH) for name in named.names}
            chosen = {self.rows: rows, min(self.summed): terms, self.columns: columns}
            point = named.fit(named.point({**named.extents(usual), **others, **chosen}))
            if point and named.size(point) <= _LARGEST:
                yield point


def find_product(
    named: NamedShapes, inputs: Sequence[str], usual: Point, outputs_at: Callable[[Point], list[Shape] | None]
) -> Product | None:
    """Two inputs each have a dimension of their own, and share one that the first output does not follow."""
    free = named.pinned({})
    names = {
        name: [each for pattern in named.tensors[name] for extent in pattern.extents for each in extent.names]
        for name in inputs
        if name in named.tensors
    }

    def is_summed(name: str) -> bool:
        extents = free.extents(usual)
        other = free.fit(free.point({**extents, name: 2 * extents[name]}))
        before, after = (outputs_at(usual), outputs_at(other)) if other and other != usual else (None, None)
        return bool(before and after and before[0] == after[0])

    for (left, ours), (right, theirs) in itertools.combinations(names.items(), 2):
        rows, columns = [n for n in ours if n not in theirs], [n for n in theirs if n not in ours]
        summed = frozenset(filter(is_summed, {*ours} & {*theirs})) if rows and columns else None
        if summed and not (is_summed(rows[-1]) or is_summed(columns[-1])):
            return Product(summed, frozenset((left, right)), rows[-1], columns[-1])
    return None


def factor_values(usual: Values, terms: int, is_whole: bool, planted: Sequence[float] = ()) -> Values:
    """Narrowed so that sums stay small. A NaN or an infinity may stop the cube unit, so none is planted."""
    # The sum of n products of two numbers from -r to r is typically r * r * sqrt(n) / 3.
    reach = math.sqrt(3 * (_WHOLE_SUM if is_whole else _TYPICAL_SUM) / math.sqrt(max(terms, 1)))
    reach = min(max(int(reach), 1) if is_whole else reach, usual.high)
    values = replace(usual, low=-reach, high=reach) if usual.low == -usual.high else usual
    return replace(values, planted=tuple(filter(math.isfinite, planted)))
