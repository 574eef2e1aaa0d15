"""The workload of a part of a Matmul, on the pipes before the Fixpipe."""

from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.matmul.matrices import Matrix
from opsrepo.device.isa.matmul.settings import Operand, Settings, Tiling
from opsrepo.device.isa.matmul.tiles import Shape, Tile
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.workload import Workload


def estimated_work(
    settings: Settings, t: Tiling, share: Shape, tile: Tile, a: Matrix | float, b: Matrix
) -> dict[Pipe, Workload]:
    (m, n, k), dtype = map(len, tile), settings.a.dtype
    down, across = ceil_div(m, t.baseM), ceil_div(n, t.baseN)
    all_down, all_across = ceil_div(share.m, t.baseM), ceil_div(share.n, t.baseN)
    steps, a_bytes, b_bytes = (
        down * across * ceil_div(k, t.baseK),
        settings.a.bytes_of(m * k),
        settings.b.bytes_of(k * n),
    )

    def loads(tiles: int, depth: int, uses: int, step: int) -> float:
        """How often an operand is loaded, for each use. What does not stay in L1 comes again at each step."""
        return (1 if tiles * ceil_div(share.k, t.baseK) <= depth else ceil_div(uses, step)) / uses

    def rows(operand: Operand, matrix: Matrix | float, nbytes: float, extents: tuple[int, int]) -> tuple[float, int]:
        """`extents` are those of one load: down, and across."""
        if operand.space is Space.L1 or not isinstance(matrix, Matrix):
            return 0, 1
        length = operand.bytes_of(extents[matrix.transposed] * matrix.group or extents[not matrix.transposed])
        return nbytes / length, length

    depth_a, depth_b = (min(max(step, 1) * t.baseK, k) for step in (t.stepKa, t.stepKb))
    bursts = (
        rows(settings.a, a, a_bytes * across * loads(all_down, t.depthA1, all_across, t.stepN), (t.baseM, depth_a)),
        rows(settings.b, b, b_bytes * down * loads(all_across, t.depthB1, all_down, t.stepM), (depth_b, t.baseN)),
    )
    to_l0 = Workload(l0_loads=2 * steps, l0a_bytes=a_bytes * across, l0b_bytes=b_bytes * down)
    # With one buffer in L1, each load waits until the last has gone on to L0.
    takes_turns = t.depthA1 <= t.stepKa * t.stepM and t.depthB1 <= t.stepKb * t.stepN
    to_l1 = to_l0._replace(awaited_loads=down * across * (ceil_div(k, depth_a) - 1)) if takes_turns else Workload()
    pairs = ceil_div(m, SIDE) * ceil_div(n, SIDE) * ceil_div(k, c0_of(dtype)) * (2 if dtype.itemsize == 4 else 1)
    return {
        Pipe.MTE2: to_l1._replace(bursts=tuple(each for each in bursts if each[0])),
        Pipe.MTE1: to_l0,
        Pipe.M: Workload(fractal_pairs=pairs),
        Pipe.S: Workload(matmul_steps=steps),
    }
