"""Reductions of pairs, blocks and repeats. A count form gives a result for each, and not one for all."""

import functools

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes
from opsrepo.device.isa.c_api.spelling import T, counted, function
from opsrepo.device.isa.vector import reductions
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK

_FLOATS = DTypes("float16 float32")
_REPEATS = "uint8_t repeat, uint16_t dst_repeat_stride, uint16_t src_block_stride, uint16_t src_repeat_stride"


def _reduce(call: Call, unit: str, kind: str, order: str) -> Step | None:
    call.give(dstRepStride=call.get("dstRepStride", 1))
    if unit == "repeat":
        return reductions.reduce_repeats(call, kind, order)
    return reductions.reduce_groups(call, kind, 2 if unit == "pair" else BLOCK // call.T.itemsize)


def _declare(unit: str, kind: str, order: str = "") -> None:
    head = f"{T} asc_{unit}_reduce_{kind}{order and '_'}{order}(__ubuf__ T* dst, __ubuf__ T* src"
    planner = functools.partial(_reduce, unit=unit, kind=kind.upper(), order=order.upper() or "ONLY_VALUE")
    spells = f"WholeReduce{kind.title()}" if unit == "repeat" else ""
    counted(head, _REPEATS, spells=spells, dtypes=_FLOATS)(planner)


for _unit in ("pair", "datablock", "repeat"):
    _declare(_unit, "sum")
for _kind in ("max", "min"):
    _declare("datablock", _kind)
    for _order in ("value_index", "index_value", "only_value", "only_index"):
        _declare("repeat", _kind, _order)


@function(
    *(f"{T} asc_get_reduce_{kind}_cnt(T& val, uint32_t& index)" for kind in ("max", "min")), dtypes=_FLOATS, pipe=Pipe.S
)
def get_extreme(call: Call) -> Step:
    """Unlike GetReduceMaxMinCount, it orders no pipes."""
    call.returns(call.read_register("extreme"))

    def run(core: Core) -> None:
        registers = core.unit(reductions.ReductionRegisters)
        call.val.assign(np.frombuffer(registers.extreme.ljust(8, b"\0"), call.T, 1)[0])
        call.index.assign(registers.index)

    return run
