"""ascend950's loop mode: two outer loops around every copy in one direction between global memory and UB."""

from typing import NamedTuple

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.plan import Access, Rows, Strided
from opsrepo.device.values import GlobalTensor, Site, Tensor

REGISTERS = {"OUT_TO_UB": "inward_loops", "UB_TO_OUT": "outward_loops"}
_DIRECTIONS = {(Space.GM, Space.UB): "OUT_TO_UB", (Space.UB, Space.GM): "UB_TO_OUT"}


class Loops(NamedTuple):
    """The outer loop comes first. Strides are in bytes."""

    sizes: tuple[int, int]
    global_strides: tuple[int, int]
    local_strides: tuple[int, int]
    site: Site


def loops_of(call: Call, dst: Tensor, src: Tensor) -> Loops | None:
    direction = _DIRECTIONS.get((space_of(src), space_of(dst)))
    if direction is None or call.soc.isa != "ascend950" or not call.context.may_issue("SetLoopModePara"):
        return None
    loops: Loops | None = call.register(REGISTERS[direction], None)
    return loops


def looped(tensor: Tensor, rows: Rows, loops: Loops | None) -> tuple[Tensor, Rows | Strided]:
    """The first two arguments of `call.read` or `call.write`. Either way, the last two axes are rows and bytes."""
    if loops is None:
        return tensor, rows
    strides = loops.global_strides if isinstance(tensor, GlobalTensor) else loops.local_strides
    return tensor.view(np.uint8), Strided((*loops.sizes, rows.count, rows.nbytes), (*strides, rows.pitch, 1))


def check_overlap(call: Call, target: Access, loops: Loops) -> None:
    assert isinstance(target.layout, Strided)
    if target.layout.overlaps_itself():
        message = f"the loops of {call.name} write some bytes more than once, and any of the values may stay"
        set_at = (
            f"the loop mode was set at {call.context.findings.where(loops.site)}, and lasts until ResetLoopModePara"
        )
        call.complain("ub-bounds" if target.is_local else "gm-bounds", message, set_at, severity="warning")
