"""The eight ids that each pair of pipes has for its flags. AllocEventID and the queues take the lowest free one."""

from dataclasses import dataclass

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Event
from opsrepo.device.declarations import internal_bookkeeping
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.topology import CUBE

EVENT_IDS = 8
BIT_FOR = [~taken & taken + 1 for taken in range((1 << EVENT_IDS) - 1)] + [0]
"""The lowest free id for each value of `Event.taken`, or 0."""


def event_name(source: Pipe, target: Pipe) -> str:
    return f"{source.name}_{target.name}"


class EventIds(dict[str, Event]):
    def __missing__(self, name: str) -> Event:
        return self.setdefault(name, Event(name))

    def reset(self) -> None:
        for event in self.values():
            event.taken = event.allocated = 0


class _NoIds(Event):
    """Stands in where a queue needs no id."""

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, 0 if name == "taken" else value)


class NoEventIds(EventIds):
    def __missing__(self, name: str) -> Event:
        return self.setdefault(name, _NoIds(name))


MUTEXES = 28
"""Four more are the system's. Those that are given out are the bits of the event "mutex"."""


def queues_use_mutexes(core: Core) -> bool:
    """Then each of a queue's buffers has a mutex, and never takes an event id."""
    return core.context.soc.isa == "ascend950" and core.place.kind is not CUBE


def take_mutex(core: Core) -> int:
    """The lowest free one, which may be past the last."""
    ids = core.unit(EventIds)["mutex"]
    bit = ~ids.taken & ids.taken + 1
    ids.taken |= bit
    return bit.bit_length() - 1


def release_mutex(core: Core, mutex: int) -> None:
    core.unit(EventIds)["mutex"].taken &= ~(1 << mutex)


@dataclass
class PresetFlags:
    """A TPipe on a cube core takes the first ids of M_MTE1, and sets them for the first loads into L0 to wait on."""

    untouched: int = 0
    awaited: int = 0
    """The TPipe waits for these at its end, so the kernel must have set them again."""


_PRESET = 0b111


def set_flags_for_matmul(core: Core) -> None:
    if core.place.kind is CUBE:
        event = core.unit(EventIds)["M_MTE1"]
        event.taken = event.allocated = core.unit(PresetFlags).untouched = _PRESET


def await_flags_for_matmul(core: Core) -> None:
    preset = core.unit(PresetFlags)
    for number in range(_PRESET.bit_length()):
        if preset.awaited >> number & 1:
            core.unit(EventIds)["M_MTE1"].raised &= ~(1 << number)
            core.wait(Pipe.M, Pipe.MTE1, number)
    preset.untouched = preset.awaited = 0


def _lowest_free(event: Event) -> int:
    if not (bit := BIT_FOR[event.taken]):
        advice = "ReleaseEventID gives one back. A queue's buffer holds one while it is enqueued, or freed"
        raise Fault("event", f"all {EVENT_IDS} ids of {event.name} are taken", advice)
    return bit


def take_for_queue(core: Core, event: Event) -> int:
    bit = _lowest_free(event)
    event.taken |= bit
    if event.raised & bit:
        _clash(core, event, bit, "an earlier SetFlag")
    return bit


def raise_flag(core: Core, event: Event, bit: int) -> None:
    if event.taken & ~event.allocated & bit:
        _clash(core, event, bit, "a queue's EnQue or FreeTensor")
    event.raised |= bit


def _clash(core: Core, event: Event, bit: int, other: str) -> None:
    number = bit.bit_length() - 1
    core.complain(
        "event",
        f"{core.plan.name} sets {event.name} id {number}, which {other} has set and nothing has awaited",
        "either wait may then pass too early, or hang: take the id from AllocEventID, which queues respect",
        severity="warning",
    )


@internal_bookkeeping("int8_t FindEventID(AscendC::HardEvent event, bool reserve)")
def find_event_id(call: Call) -> Step:
    event, reserve = call.event, call.reserve

    def run(core: Core) -> None:
        ids = core.unit(EventIds)[event]
        bit = _lowest_free(ids)
        if reserve:
            ids.taken |= bit
            ids.allocated |= bit
        core.reply(bit.bit_length() - 1)

    return run


@internal_bookkeeping("void ReleaseEventID(AscendC::HardEvent event, int8_t id)")
def release_event_id(call: Call) -> Step:
    event, others = call.event, ~(1 << call.id % 64)

    def run(core: Core) -> None:
        ids = core.unit(EventIds)[event]
        ids.taken &= others
        ids.allocated &= others

    return run
