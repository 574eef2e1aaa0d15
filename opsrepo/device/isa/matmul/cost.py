"""Estimates the cycles that a part of a Matmul takes on the pipes before the Fixpipe."""

from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.matmul.settings import Operand, Settings, Tiling
from opsrepo.device.isa.matmul.tiles import Shape, Tile
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe


def estimated_work(settings: Settings, t: Tiling, share: Shape, tile: Tile) -> dict[Pipe, int]:
    """Bytes for the pipes that copy, and cycles for the cube: one for each pair of fractals, and two for floats."""
    (m, n, k), dtype = map(len, tile), settings.a.dtype
    down, across = ceil_div(m, t.baseM), ceil_div(n, t.baseN)

    def from_global(operand: Operand, nbytes: int, tiles: int, depth: int, uses: int, step: int, part: float) -> int:
        """What does not stay in L1 is loaded again for each step along the other axis."""
        stays = tiles * ceil_div(share.k, t.baseK) <= depth
        return 0 if operand.space is Space.L1 else round(nbytes * part * (1 if stays else ceil_div(uses, step)))

    all_down, all_across = ceil_div(share.m, t.baseM), ceil_div(share.n, t.baseN)
    a, b = settings.a.bytes_of(m * k), settings.b.bytes_of(k * n)
    return {
        Pipe.MTE2: from_global(settings.a, a, all_down, t.depthA1, all_across, t.stepN, across / all_across)
        + from_global(settings.b, b, all_across, t.depthB1, all_down, t.stepM, down / all_down),
        Pipe.MTE1: a * across + b * down,
        Pipe.M: ceil_div(m, SIDE) * ceil_div(n, SIDE) * ceil_div(k, c0_of(dtype)) * (2 if dtype.itemsize == 4 else 1),
    }
