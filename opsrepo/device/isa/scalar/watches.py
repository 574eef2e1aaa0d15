"""CheckLocalMemoryIA: four registers, each of which forbids some kinds of access to a range of UB.

checks/watched_ub.py holds the kernel to them.
"""

from dataclasses import dataclass

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, instruction, struct
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, Site

_REGISTERS = 4
_LAST_BLOCK = 2**16 - 1
_KINDS = [f"is{unit}{way}" for unit in ("Scalar", "Vector", "Mte") for way in ("Read", "Write")]

struct(
    "CheckLocalMemoryIAParam",
    f"""uint8_t enableBit; uint32_t startAddr; uint32_t endAddr; {"; ".join(f"bool {kind}" for kind in _KINDS)};
    bool isEnable; uint32_t reserved""",
    constructors=[f"enableBit startAddr endAddr {' '.join(_KINDS)} isEnable"],
)


@dataclass(frozen=True)
class Watch:
    start: int
    end: int
    kinds: frozenset[str]
    """Such as "isVectorWrite"."""
    site: Site


class Watches(dict[int, Watch]):
    """Those of a core that are on, by register."""


@instruction(
    "void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams)",
    pipe=Pipe.S,
    dtypes=DTypes("*", ascend950=""),
    bookkeeping=True,
)
def set_watch(call: Call) -> Step:
    params = call.checkParams
    # GetPhyAddr gives an address of the host's here. UB starts at a multiple of 4 GiB, so the low part is the chip's.
    after, last = (address % (2**32 // BLOCK) for address in (params.startAddr, params.endAddr))
    call.check_range("enableBit", params.enableBit, 0, _REGISTERS - 1)
    call.check_range("startAddr", after, 0, _LAST_BLOCK)
    call.check_range("endAddr", last, 0, _LAST_BLOCK)
    kinds = frozenset(kind for kind in _KINDS if getattr(params, kind))
    watch = Watch((after + 1) * BLOCK, (last + 1) * BLOCK, kinds, call.plan.site)

    def run(core: Core) -> None:
        if params.isEnable:
            core.unit(Watches)[params.enableBit] = watch
        else:
            core.unit(Watches).pop(params.enableBit, None)

    return run
