"""The eight ids that each pair of pipes has for its flags. AllocEventID and the queues take the lowest free one."""

from collections import defaultdict

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import internal_bookkeeping
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

EVENT_IDS = 8
_ALL_IDS = (1 << EVENT_IDS) - 1


def event_name(source: Pipe, target: Pipe) -> str:
    return f"{source.name}_{target.name}"


class EventIds:
    """By HardEvent, a bit for each id."""

    def __init__(self) -> None:
        self.taken: defaultdict[str, int] = defaultdict(int)
        self.allocated: defaultdict[str, int] = defaultdict(int)
        """Those of `taken` that no queue holds."""
        self.raised: defaultdict[str, int] = defaultdict(int)
        """By SetFlag, and not yet awaited."""

    def lowest_free(self, event: str) -> int:
        taken = self.taken[event]
        if (bit := ~taken & taken + 1) >> EVENT_IDS:
            advice = "ReleaseEventID gives one back. A queue's buffer holds one while it is enqueued, or freed"
            raise Fault("event", f"all {EVENT_IDS} ids of {event} are taken", advice)
        return bit

    def take_for_queue(self, core: Core, event: str) -> int:
        taken = self.taken[event]
        bit = ~taken & taken + 1 if taken < _ALL_IDS else self.lowest_free(event)
        self.taken[event] = taken | bit
        if self.raised[event] & bit:
            _clash(core, event, bit, "an earlier SetFlag")
        return bit

    def raise_flag(self, core: Core, event: str, bit: int) -> None:
        if self.taken[event] & ~self.allocated[event] & bit:
            _clash(core, event, bit, "a queue's EnQue or FreeTensor")
        self.raised[event] |= bit

    def reset(self) -> None:
        self.taken.clear()
        self.allocated.clear()


def _clash(core: Core, event: str, bit: int, other: str) -> None:
    core.complain(
        "event",
        f"{core.plan.name} sets {event} id {bit.bit_length() - 1}, which {other} has set and nothing has awaited",
        "either wait may then pass too early, or hang: take the id from AllocEventID, which the queues heed",
        severity="warning",
    )


@internal_bookkeeping("int8_t FindEventID(AscendC::HardEvent event, bool reserve)")
def find_event_id(call: Call) -> Step:
    event, reserve = call.event, call.reserve

    def run(core: Core) -> None:
        ids = core.unit(EventIds)
        bit = ids.lowest_free(event)
        if reserve:
            ids.taken[event] |= bit
            ids.allocated[event] |= bit
        core.reply(bit.bit_length() - 1)

    return run


@internal_bookkeeping("void ReleaseEventID(AscendC::HardEvent event, int8_t id)")
def release_event_id(call: Call) -> Step:
    event, others = call.event, ~(1 << call.id % 64)

    def run(core: Core) -> None:
        ids = core.unit(EventIds)
        ids.taken[event] &= others
        ids.allocated[event] &= others

    return run
