"""What checkers and the profiler see of a launch. They know footprints and events, and no instruction."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, ClassVar, Literal

from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Plan, Step

if TYPE_CHECKING:
    from opsrepo.device.core import Buffer, Core, Signal
    from opsrepo.device.machine import Machine


class Observer:
    """Made anew for each launch. Override what you need: an event that nobody overrides costs nothing.

    One core runs at a time, until it ends or waits for others. During an event, `core.plan` is its cause.
    """

    hears_queues: ClassVar[bool] = True
    """Whether `signalled` and `awaited` are also called for the flags of queues, which are most flags."""
    on_retrace: ClassVar[Literal["skip", "run"] | None] = None
    """What a core that retraces another does with this observer's steps; see retrace.py. With None, no core does.

    "skip" suits one that looks only at plans, buffers, flags and the distances between addresses in one allocation.
    "run" suits one that needs no buffers, registers, flags or barriers.
    """

    def __init__(self, machine: "Machine") -> None:
        self.machine = machine

    def before(self, plan: Plan) -> Step | None:
        """Called once for each distinct call. The step that it returns runs before every execution, on any core."""
        return None

    def after(self, plan: Plan) -> Step | None:
        return None

    def core_started(self, core: "Core") -> None:
        pass

    def core_suspended(self, core: "Core") -> None:
        pass

    def core_resumed(self, core: "Core") -> None:
        pass

    def core_finished(self, core: "Core") -> None:
        pass

    def cores_met(self, cores: "list[Core]") -> None:
        """These go on together from a SyncAll, or one goes on from a wait for other cores."""

    def cores_signalled(self, core: "Core", pipe: Pipe, signal: "Signal") -> None:
        """What the pipe has been given, and all that this is ordered after, precedes each wait for the signal."""

    def cores_awaited(self, core: "Core", signal: "Signal") -> None:
        pass

    def cross_core_flag_set(self, core: "Core", pipe: Pipe, flag: int) -> None:
        pass

    def cross_core_flag_awaited(self, core: "Core", flag: int) -> None:
        pass

    def buffer_added(self, core: "Core", buffer: "Buffer") -> None:
        pass

    def buffer_dropped(self, core: "Core", buffer: "Buffer") -> None:
        """Its TPipe or pool was reset or destroyed."""

    def signalled(self, core: "Core", source: Pipe, target: Pipe, token: Hashable) -> None:
        """A flag that fires once the source pipe's earlier work is done. `token` is an event id or a queue's Buffer."""

    def awaited(self, core: "Core", source: Pipe, target: Pipe, token: Hashable) -> None:
        """The target pipe's later work waits for the flag with the same pipes and token."""

    def drained(self, core: "Core", pipe: Pipe | None) -> None:
        """A barrier in one pipe, or in all of them."""

    def cache_cleaned(self, core: "Core", address: int | None) -> None:
        """The scalar cache's line that holds `address`, or all of them, was written back and dropped."""

    def launch_finished(self) -> None:
        """Every core ran to its end."""
