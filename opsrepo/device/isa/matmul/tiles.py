"""The order in which a core's share of C is made."""

from collections.abc import Iterator
from typing import NamedTuple

from opsrepo.device.isa.matmul.settings import ORDER_BY_TILING, Settings, Tiling

_ALONG_M = 0
_MOST_SIDE, _MOST_OPERAND = 1024, 1 << 21
"""Of what is computed at once. They bound the host's memory."""


class Shape(NamedTuple):
    m: int
    n: int
    k: int


class Tile(NamedTuple):
    rows: range
    columns: range
    terms: range


def cut(whole: range, length: int) -> list[range]:
    return [whole[start : start + length] for start in range(0, len(whole), length)]


def _groups(length: int, base: int, step: int) -> list[list[range]]:
    return [cut(group, base) for group in cut(range(length), base * step)]


def base_tiles(settings: Settings, tiling: Tiling, share: Shape) -> Iterator[Tile]:
    """One for each Iterate. Groups of stepM by stepN tiles follow iterateOrder, and within one the other axis leads."""
    order = settings.options.iterateOrder
    bands, columns = _groups(share.m, tiling.baseM, tiling.stepM), _groups(share.n, tiling.baseN, tiling.stepN)
    terms = cut(range(share.k), tiling.baseK if settings.options.isPartialOutput else share.k)
    if (tiling.iterateOrder if order == ORDER_BY_TILING else order) == _ALONG_M:
        places = ((m, n) for across in columns for down in bands for m in down for n in across)
    else:
        places = ((m, n) for down in bands for across in columns for n in across for m in down)
    return (Tile(m, n, k) for m, n in places for k in terms)


def large_tiles(tiling: Tiling, share: Shape) -> list[Tile]:
    """The whole share in few pieces, for when no one can see the order."""
    height, width = (max(_MOST_SIDE // base, 1) * base for base in (tiling.baseM, tiling.baseN))
    return [Tile(m, n, range(share.k)) for m in cut(range(share.m), height) for n in cut(range(share.n), width)]


def spans_of_terms(tile: Tile) -> list[range]:
    # A multiple of every group of NZ.
    return cut(tile.terms, max(_MOST_OPERAND // max(len(tile.rows), len(tile.columns)) // 256, 1) * 256)


def is_left_out(tile: Tile, settings: Settings, tiling: Tiling) -> bool:
    """A triangular policy skips the tiles on the other side of the diagonal."""
    row, column = tile.rows.start // tiling.baseM, tile.columns.start // tiling.baseN
    sides: dict[str, bool] = {"TrianUpperMatmulPolicy": row > column, "TrianLowerMatmulPolicy": row < column}
    return sides.get(settings.policy, False)
