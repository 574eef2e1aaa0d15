"""unitFlag: a bit for each fractal of L0C, which orders Mmad and Fixpipe in place of M_FIX and FIX_M flags.

Mmad waits until the bit is clear, and Fixpipe until it is set. A value of 3 then flips it, and 2 leaves it.
"""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access
from opsrepo.device.values import Site

L0C_FRACTAL_BYTES = 1024
_KEEPS, _FLIPS = 2, 3


class UnitFlags:
    def __init__(self) -> None:
        self.full: dict[int, Site] = {}
        """The fractals whose bit is set, with the Mmad that set it."""
        self.senders: dict[int, int] = {}
        """For each fractal that has been flipped, the first fractal of the instruction that did so last."""


def heed_unit_flag(call: Call, value: int, l0c: Access) -> None:
    if value not in (0, _KEEPS, _FLIPS):
        call.complain("truncated-count", f"{call.name}'s unitFlag is {value}, and must be 0, 2 or 3")
    if value not in (_KEEPS, _FLIPS):
        return
    starts, length = l0c.runs()
    starts = starts + l0c.start - Space.L0C.start
    reached = starts[:, None] + np.append(np.arange(0, length, L0C_FRACTAL_BYTES), length - 1)
    fractals: list[int] = np.unique(reached // L0C_FRACTAL_BYTES).tolist()
    own, other = (Pipe.M, Pipe.FIX) if l0c.writes else (Pipe.FIX, Pipe.M)
    site, flipped = call.plan.site, dict.fromkeys(fractals, fractals[0])

    def wait(core: Core) -> None:
        flags = core.unit(UnitFlags)
        if l0c.writes and not flags.full.keys().isdisjoint(fractals):
            where = core.context.findings.where(next(flags.full[each] for each in fractals if each in flags.full))
            message = f"{call.name} with unitFlag waits for a part of L0C that no Fixpipe has drained"
            core.complain("event", message, f"it was filled at {where}", "drain all of that, with a unitFlag of 3")
        elif not l0c.writes and not flags.full.keys() >= flipped.keys():
            message = f"{call.name} with unitFlag waits for a part of L0C that no Mmad has released"
            core.complain("event", message, "the last Mmad on it needs a unitFlag of 3")
        for sender in set(map(flags.senders.get, fractals)):
            core.wait(other, own, ("unit", sender))

    def flip(core: Core) -> None:
        flags = core.unit(UnitFlags)
        flags.senders.update(flipped)
        if l0c.writes:
            flags.full.update(dict.fromkeys(fractals, site))
        else:
            for each in fractals:
                flags.full.pop(each, None)
        core.signal(own, other, ("unit", fractals[0]))

    call.order_before.append(wait)
    if value == _FLIPS:
        call.order_after.append(flip)
