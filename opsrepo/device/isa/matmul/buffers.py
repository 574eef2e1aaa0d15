"""The memory that a cube core's Matmul objects take from its TPipe. All of them work in the same place."""

from dataclasses import dataclass, field

import numpy as np

from opsrepo.device.core import Buffer, Core
from opsrepo.device.isa.sync.pools import add_buffer, pool_of
from opsrepo.device.memory.spaces import SPACE_OF_POSITION
from opsrepo.device.values import LocalTensor, round_up


@dataclass
class Room:
    taken: dict[str, list[Buffer]] = field(default_factory=dict)
    """By position. A later object that needs more adds one."""


def reserve(core: Core, position: str, nbytes: int) -> None:
    taken = core.unit(Room).taken
    if not taken:
        pool_of(core, 0).on_drop.append(taken.clear)
    buffers = taken.setdefault(position, [])
    # More than the memory holds has been reported as a fault of the tiling.
    nbytes = min(nbytes, SPACE_OF_POSITION[position].size(core.context.soc))
    if (more := nbytes - sum(each.end - each.start for each in buffers)) > 0:
        buffers.append(add_buffer(core, 0, position, more, queued=False))


def reserve_l0(core: Core) -> None:
    """Matmul works in the whole of L0A and L0B, over any earlier buffers, and leaves no room for later ones."""
    for position in ("A2", "B2"):
        space = SPACE_OF_POSITION[position]
        ends = [each.end for each in core.buffers.values() if each.space is space]
        if (left := space.in_window(core.context.soc).stop - max(ends, default=space.start)) > 0:
            add_buffer(core, 0, position, left, queued=False)


def work_space(core: Core, position: str, nbytes: int) -> LocalTensor:
    """The first bytes of what was taken; or of the whole memory, for those that Matmul takes as its own."""
    space = SPACE_OF_POSITION[position]
    whole = space.in_window(core.context.soc)
    start, end = whole.start, whole.stop
    if position in ("A1", "CO1"):
        buffers = core.unit(Room).taken.get(position)
        start, end = (min(buffers[0].start, end), min(buffers[0].end, end)) if buffers else (start, start)
    size = min(round_up(nbytes), end - start)
    return LocalTensor(f"work space in {space}", np.dtype(np.uint8), start, size, position, raw=True)
