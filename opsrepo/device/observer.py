"""What checkers and the profiler see of a launch. They know footprints and events, and no instruction."""

import enum
from collections.abc import Callable, Hashable
from typing import ClassVar

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Buffer, Core, Parcel, Signal
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Plan, Step


class Subject(enum.Enum):
    """What an observer looks at. The less that is, the more work the device can spare."""

    EVERYTHING = enum.auto()
    PROGRAM = enum.auto()
    """Each core by itself: its plans, buffers, flags, and the distances between its addresses in one allocation."""
    DATA = enum.auto()
    """Memory and addresses. No buffers, registers, flags or barriers."""


class Touching(enum.IntEnum):
    """What a call touches. Each includes the one before."""

    NOTHING = 0
    MEMORY = 1
    GLOBAL_MEMORY = 2
    THREADS = 3

    @staticmethod
    def of(plan: Plan) -> "Touching":
        if plan.threads:
            return Touching.THREADS
        for access in plan.accesses:
            if not access.is_local:
                return Touching.GLOBAL_MEMORY
        has_any = plan.accesses or plan.register_accesses or plan.returned or plan.is_scalar
        return Touching.MEMORY if has_any else Touching.NOTHING


class Observer:
    """Made anew for each launch. Override what you need: an event that nobody overrides costs nothing.

    One core runs at a time, until it ends or waits for others. During an event, `core.plan` is its cause.
    """

    hears_queues: ClassVar[bool] = True
    """Whether `signalled` and `awaited` are also called for the flags of queues, which are most flags."""
    subject: ClassVar[Subject] = Subject.EVERYTHING
    wants: Touching = Touching.NOTHING
    """`before` and `after` are called only for calls that touch at least this much, which makes planning quicker."""

    def __init__(self, context: LaunchContext) -> None:
        self.context = context

    @property
    def machine(self) -> LaunchContext:
        """The first release's name for `context`."""
        return self.context

    def before(self, plan: Plan) -> Step | None:
        """Called once for each distinct call. The step that it returns runs before every execution, on any core."""
        return None

    def after(self, plan: Plan) -> Step | None:
        return None

    def core_started(self, core: Core) -> None:
        pass

    def core_suspended(self, core: Core) -> None:
        pass

    def core_resumed(self, core: Core) -> None:
        pass

    def core_finished(self, core: Core) -> None:
        pass

    def cores_met(self, cores: list[Core]) -> None:
        """These go on together from a SyncAll, or one goes on from a wait for other cores."""

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        """What the pipe has been given, and all that this is ordered after, precedes each wait for the signal."""

    def cores_awaited(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        """The pipe's later work waits. The scalar unit holds up all the others."""

    def cross_core_flag_set(self, core: Core, pipe: Pipe, flag: int) -> None:
        pass

    def cross_core_flag_owed(self, core: Core, flag: int, waiter: int) -> None:
        """Because of this core's set, the core with that index has one more wait to make."""

    def cross_core_flag_awaited(self, core: Core, flag: int) -> None:
        pass

    def parcel_sent(self, core: Core, parcel: Parcel) -> None:
        pass

    def parcel_received(self, core: Core, parcel: Parcel) -> None:
        """The core has waited for the sender, and its memory now holds the values."""

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        pass

    def buffer_dropped(self, core: Core, buffer: Buffer) -> None:
        """Its TPipe or pool was reset or destroyed."""

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        """A flag that fires once the source pipe's earlier work is done. `token` is an event id or a queue's Buffer."""

    def awaited(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        """The target pipe's later work waits for the flag with the same pipes and token."""

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        """A barrier in one pipe, or in all of them."""

    def cache_cleaned(self, core: Core, address: int | None) -> None:
        """The scalar cache's line that holds `address`, or all of them, was written back and dropped."""

    def launch_finished(self) -> None:
        """Every core ran to its end."""


ObserverFactory = Callable[[LaunchContext], Observer]
EVENTS = [name for name, value in vars(Observer).items() if callable(value) and name[0] != "_"]
