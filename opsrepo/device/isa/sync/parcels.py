"""Writes to the memory of another core of the block, which ascend950 has: from L0C to UB, and from UB to L1.

Only the running core's memories are in the window. So the data travels as a parcel, and arrives when its core has
waited for the next signal that the sender gives on the same pipe.
"""

from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Parcel, Signal
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access
from opsrepo.device.topology import CUBE
from opsrepo.device.values import Array


class _Post:
    def __init__(self) -> None:
        self.unsignalled: defaultdict[int, list[Parcel]] = defaultdict(list)
        """By the sender."""
        self.carried: WeakKeyDictionary[Signal, list[Parcel]] = WeakKeyDictionary()


def sender(call: Call, target: Access, sub_block: int = 0) -> Callable[[Core, Array], None]:
    """What takes the place of `target.store`."""
    target.is_sent, context, plan = True, call.context, call.plan

    def send(core: Core, values: Array) -> None:
        topology, block = context.topology, core.place.block
        others = topology.vector_cores_of(block) if core.place.kind is CUBE else topology.cube_cores_of(block)
        if sub_block >= len(others):
            message = f"{plan.name} writes the {target.space} of a core that this kernel's type does not start"
            raise Fault("unsupported", message, "use KERNEL_TYPE_MIX_AIC_1_2")
        parcel = Parcel(plan, target, values.copy(), others[sub_block])
        context.shared(_Post).unsignalled[core.index].append(parcel)
        context.notify("parcel_sent", core, parcel)

    return send


def hand_over(core: Core, signal: Signal, pipe: Pipe | None, receivers: range) -> None:
    """With no pipe, the signal follows all of the core's work."""
    post = core.context.shared(_Post)
    waiting = post.unsignalled[core.index]
    for parcel in [each for each in waiting if pipe in (None, each.plan.pipe) and each.receiver in receivers]:
        waiting.remove(parcel)
        post.carried.setdefault(signal, []).append(parcel)


def receive(core: Core, signal: Signal) -> None:
    """The core must be the running one."""
    for parcel in core.context.shared(_Post).carried.get(signal, ()):
        if parcel.receiver == core.index:
            parcel.access.store(parcel.values)
            core.context.notify("parcel_received", core, parcel)
