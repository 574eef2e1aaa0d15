"""Copies that the kernel does itself, through MatmulCallBackFunc.

A callback is given these words: which it is (0 for C, 1 for A, 2 for B); the start and the size of its local tensor;
the global address; the two words of the user's; the tile's row and column; then its own parameters.
"""

from collections.abc import Callable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.matmul.buffers import work_space
from opsrepo.device.isa.matmul.matrices import Block, Matrix
from opsrepo.device.isa.matmul.multiplier import Multiplier
from opsrepo.device.isa.matmul.settings import bytes_of
from opsrepo.device.isa.matmul.stages import CallBack, Stage, Work, hand_back, take_over
from opsrepo.device.isa.matmul.tiles import cut
from opsrepo.device.memory.access import space_of
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, LocalTensor, round_up


def call_back(mm: Multiplier, role: str, local: LocalTensor, address: int, *parameters: int) -> CallBack:
    start = local.offset - space_of(local).start
    return CallBack(mm.place, ["CAB".index(role), start, local.nbytes, address, *mm.user_words, *parameters])


def load_by_callback(core: Core, mm: Multiplier, name: str, matrix: Matrix, rows: range, columns: range) -> Work[Array]:
    """The callback puts each piece in L1 as NZ. A piece is a base tile, or with the MDL template a whole step."""
    t, is_a = mm.tiling, name == "A"
    bases = (t.baseM, t.baseK) if is_a else (t.baseK, t.baseN)
    steps = ((t.stepM, t.stepKa) if is_a else (t.stepKb, t.stepN)) if mm.settings.options.doMultiDataLoad else (1, 1)
    extents = (mm.share.m, mm.share.k) if is_a else (mm.share.k, mm.share.n)
    down, across = (
        [piece for piece in cut(range(extent), base * step) if _common(piece, wanted)]
        for extent, base, step, wanted in zip(extents, bases, steps, (rows, columns), strict=True)
    )
    bands = []
    for band in down:
        parts: list[Array] = []
        for piece in across:
            height, width = (len(piece), len(band)) if matrix.transposed else (len(band), len(piece))
            group = c0_of(matrix.dtype)
            pitch = round_up(height, max(group, SIDE) if matrix.transposed == is_a else SIDE)
            local = work_space(core, "A1", bytes_of(pitch * round_up(width, group), matrix.dtype))
            take_over(core, Pipe.MTE1, Pipe.MTE2)
            place = (band.start // bases[0], piece.start // bases[1], len(band), len(piece))
            yield call_back(mm, name, local, matrix.tensor.offset, *place)
            core.order(Pipe.MTE2, Pipe.MTE1)
            used = _common(band, rows), _common(piece, columns)
            inside = (_from(used[0], band.start), _from(used[1], piece.start))
            block = Matrix(local._replace(name=name), matrix.dtype, pitch, group, matrix.transposed).block(*inside)
            yield Stage(Pipe.MTE1, _taking(block, parts))
            hand_back(core, Pipe.MTE1, Pipe.MTE2)
        bands.append(np.hstack(parts))
    return np.vstack(bands)


def _taking(block: Block, parts: list[Array]) -> Callable[[Call], Step]:
    def plan(call: Call) -> Step:
        # The next piece takes this one's place, so what it holds must be followed now.
        call.returns(access := call.read(block.tensor, block.layout))
        return lambda core: parts.append(block.values(access.load()).copy())

    return plan


def _common(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def _from(part: range, origin: int) -> range:
    return range(part.start - origin, part.stop - origin)
