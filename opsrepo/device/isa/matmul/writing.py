"""The stages from L0C to C."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import SIDE
from opsrepo.device.isa.cube.quantisation import MODES, has_bad_scale, modes_for, quantise
from opsrepo.device.isa.matmul.buffers import work_space
from opsrepo.device.isa.matmul.callbacks import call_back
from opsrepo.device.isa.matmul.computing import write_to_l0c
from opsrepo.device.isa.matmul.matrices import Block, Matrix
from opsrepo.device.isa.matmul.multiplier import Multiplier
from opsrepo.device.isa.matmul.objects import MISUSE
from opsrepo.device.isa.matmul.settings import lacking
from opsrepo.device.isa.matmul.stages import Stage, Work, hand_back
from opsrepo.device.isa.matmul.sums import WHOLE, Sums
from opsrepo.device.isa.matmul.tiling_rules import SUM_BYTES
from opsrepo.device.isa.movement.atomics import atomic_mode
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.isa.sync.parcels import sender
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, Array, round_up

ADD = 1
_ATOMICS = {ADD: "SetAtomicAdd", 2: "SetAtomicMax", 3: "SetAtomicMin"}


def write(core: Core, mm: Multiplier, sums: Sums, c: Matrix, atomic: int, sequential: bool) -> Work[None]:
    """`c` is the whole matrix, or has the tile at its start if `sequential`."""
    rows, columns, _ = sums.tile
    place = (range(len(rows)), range(len(columns))) if sequential else (rows, columns)
    if "C" in mm.settings.callbacks:
        yield from _write_by_callback(core, mm, sums, c.block(*place), atomic)
    else:
        words = yield from _quantisation_words(core, mm, sums)
        core.order(Pipe.M, Pipe.FIX)
        for part in (
            _halves(mm, c, *place) if mm.settings.splits_results else [_Part(c.block(*place), WHOLE, mm.receiver)]
        ):
            core.drain(Pipe.FIX)
            yield Stage(Pipe.FIX, partial(_store, mm, sums, part, atomic, words))
    if atomic:
        core.registers["atomic_operation"] = ""
    hand_back(core, Pipe.FIX, Pipe.M)


class _Part(NamedTuple):
    block: Block
    of_tile: tuple[slice, slice]
    receiver: int


def _halves(mm: Multiplier, c: Matrix, rows: range, columns: range) -> Iterator[_Part]:
    """Both go to the same place in their cores' UB."""
    if c.group or c.transposed or space_of(c.tensor) is not Space.UB:
        lacking("a result that two vector cores share, unless it is ND and in UB")
    by_columns = mm.settings.policy == "SplitNMatmulPolicy"
    if by_columns and (rows.start or columns.start):
        raise Fault(MISUSE, "SplitNMatmulPolicy needs a share that is one base tile")
    cut = columns if by_columns else rows
    half = ceil_div(len(cut), 2)
    for receiver, own in enumerate((slice(half), slice(half, None))):
        placed = range(cut.start // 2, cut.start // 2 + len(cut[own]))
        if placed and by_columns:
            yield _Part(c._replace(pitch=c.pitch // 2).block(rows, placed), (slice(None), own), receiver)
        elif placed:
            yield _Part(c.block(placed, columns), (own, slice(None)), receiver)


def _atomic_registers(core: Core, mm: Multiplier, atomic: int) -> None:
    if atomic in _ATOMICS:
        operation, dtype = _ATOMICS[atomic], mm.settings.c.dtype
        core.registers.update(atomic_operation=operation, atomic_dtype=dtype, atomic_site=core.plan.site)


def _store(mm: Multiplier, sums: Sums, part: _Part, atomic: int, words: Array | None, call: Call) -> Step:
    settings, dtype, block = mm.settings, mm.settings.c.dtype, part.block
    _atomic_registers(call.volatile(), mm, atomic)
    target = sums.write(call, block, part=part.of_tile)
    if block.layout.count > 1 and block.layout.pitch < block.layout.nbytes:
        message = f"{call.name} writes some of C twice, because its original shape is smaller than this core's share"
        call.complain(MISUSE, message, "that shape comes from the tiling, or from SetOrgShape")
    mode = atomic_mode(call, target)
    send = sender(call, target, part.receiver) if target.space is Space.UB else None

    def run(core: Core) -> None:
        assert sums.values is not None
        values = block.stored(
            quantise(sums.values, dtype, settings.soc, words, settings.options.enableRelu)[part.of_tile]
        )
        if send:
            send(core, np.ascontiguousarray(values).view(np.uint8))
        elif mode is None:
            target.load().view(dtype)[...] = values
        else:
            place = target.load().view(mode[1])
            place[...] = mode[0](place, np.ascontiguousarray(values).view(mode[1]))

    return run


def _quantisation_words(core: Core, mm: Multiplier, sums: Sums) -> Work[Array | None]:
    settings, is_set = mm.settings, mm.quant_word is not None or "quantTensor" in mm.given
    modes = modes_for(mm.sum_dtype, settings.c.dtype, settings.soc)
    if not modes:
        message = f"Matmul does not make {settings.c.dtype} from {settings.a.dtype} on {settings.soc.name}"
        raise Fault("unsupported", message)
    is_plain = any(name == "NoQuant" or MODES[name].words == "none" for name in modes)
    # Where no scale is needed, only products of 8-bit floats heed one.
    if is_plain and not (is_set and settings.a.dtype.itemsize == 1 and mm.sum_dtype.kind == "f"):
        return None
    if not is_set:
        message = f"this Matmul makes {settings.c.dtype} from {settings.a.dtype}, and has no scale"
        raise Fault(MISUSE, message, "call SetQuantScalar or SetQuantVector first")
    if mm.quant_word is not None:
        words = np.array([mm.quant_word], np.uint64)
    else:
        words = yield from _load_words(core, mm, sums)
    if has_bad_scale(words):
        core.complain(MISUSE, "one of this Matmul's scales is infinite, NaN or subnormal", about="scale")
    return words


def _load_words(core: Core, mm: Multiplier, sums: Sums) -> Work[Array]:
    tensor, found = mm.given["quantTensor"].tensor, list[Array]()
    if mm.settings.options.isPartialOutput and mm.settings.is_950:
        lacking("a quantisation vector with isPartialOutput")

    def plan(call: Call) -> Step:
        load: Callable[[], Array] = sums.read(call, row.block(range(1), sums.tile.columns), "columns")
        return lambda core: found.append(load().copy())

    row = Matrix(tensor, np.dtype(np.uint64), 0)
    if space_of(tensor) is Space.GM:
        core.order(Pipe.FIX, Pipe.MTE2)
        yield Stage(Pipe.MTE2, plan)
        core.order(Pipe.MTE2, Pipe.FIX)
    else:
        yield Stage(Pipe.FIX, plan)
    return found[0]


def _write_by_callback(core: Core, mm: Multiplier, sums: Sums, block: Block, atomic: int) -> Work[None]:
    if "quantTensor" in mm.given or mm.quant_word is not None:
        lacking("a DataCopyOut callback with quantisation")
    t, c, (rows, columns, _) = mm.tiling, block.matrix, sums.tile
    local = work_space(core, "CO1", round_up(len(rows), SIDE) * round_up(len(columns), SIDE) * SUM_BYTES)
    yield from write_to_l0c(core, mm, sums, local)
    core.order(Pipe.M, Pipe.FIX)
    core.drain(Pipe.FIX)
    _atomic_registers(core, mm, atomic)
    bursts = (ceil_div(len(columns), SIDE), len(rows) * SIDE * SUM_BYTES // BLOCK)
    stride, width = (c.pitch * SIDE * c.dtype.itemsize // BLOCK, 0) if c.group else (c.pitch, len(columns))
    place = (rows.start // t.baseM, columns.start // t.baseN)
    yield call_back(mm, "C", local, c.tensor.offset, *place, *bursts, stride, width)
