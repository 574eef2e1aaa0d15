"""The state of one core, as instructions see it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

import numpy as np

from opsrepo.device.context import LaunchContext
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import Array, Site
from opsrepo.model.finding import Severity

Unit = TypeVar("Unit")


@dataclass(eq=False, slots=True)
class Event:
    """The ids of one HardEvent on one core, a bit for each."""

    name: str
    taken: int = 0
    allocated: int = 0
    """Those of `taken` that no queue holds."""
    raised: int = 0
    """By SetFlag, and not yet awaited."""


_NO_EVENT = Event("")


@dataclass(eq=False, slots=True)
class Buffer:
    """A piece of local memory that InitBuffer gave out."""

    id: int
    start: int
    end: int
    position: str
    site: Site
    queued: bool
    """Whether it belongs to a queue, rather than to a TBuf."""
    state: Literal["free", "held", "enqueued"] = "held"
    changed_at: Site | None = None
    """Where it last changed state."""
    reply: tuple[int, int] = (0, 0)
    """The two words in which a kernel is given it."""
    release: tuple[Pipe, Pipe] | None = None
    """The flag that FreeTensor set, for the next AllocTensor of it to wait on."""
    event: Event = _NO_EVENT
    event_bit: int = 0
    """The event id that its flag holds, from EnQue to DeQue and from FreeTensor to AllocTensor."""

    @property
    def space(self) -> Space:
        return SPACE_OF_POSITION[self.position]


class _UnitFinder(Protocol):
    def __call__(self, kind: type[Unit], /) -> Unit: ...


class _Units(dict[type, Any]):
    def __missing__(self, kind: type) -> Any:
        self[kind] = kind()
        return self[kind]


class Suspended(Exception):
    """Raised by an instruction to stop its core until `ready()`. The kernel then goes on after that instruction."""

    def __init__(
        self,
        ready: Callable[[], bool],
        waiting_for: Callable[[], str],
        on_resume: Step | None = None,
        may_end_by_itself: Callable[[], bool] | None = None,
        site: Site | None = None,
    ) -> None:
        self.ready = ready
        self.on_resume = on_resume
        self.waiting_for = waiting_for
        """Words the deadlock, should there be one."""
        self.may_end_by_itself = may_end_by_itself
        """For a polling loop: whether to let it go on, when no core is ready."""
        self.site = site


class Signal:
    """What cores send to order their past before the future of those that wait for it. Several may send one."""


@dataclass(eq=False)
class Parcel:
    """What one core writes to another's memory, on its way there."""

    plan: Plan
    access: Access
    values: Array
    receiver: int


class Core:
    def __init__(self, context: LaunchContext, index: int, addresses: memoryview, result: memoryview) -> None:
        self.context = context
        self.index = index
        self.place = context.topology.place(index)
        self.plan = Plan("the kernel", Pipe.S, context.source)
        """The instruction that is running, or ran last."""
        self.registers = dict(context.register_defaults)
        """Settings that outlast an instruction, such as the mask. Planners reach them through `Call`."""
        self.buffers: dict[int, Buffer] = {}
        self.layout = 0
        """A hash of where the buffers lie."""
        self.addresses = addresses
        self.result = result
        self.instructions = 0
        self.suspension: Suspended | None = None
        self.relay: Callable[..., Step | None] | None = None
        """While a cube core serves this one: given a planner and its call, it plans a copy into that core's L1."""
        self.unit: _UnitFinder = _Units().__getitem__
        """Gives this core's one `kind()`, made on first use: where a family of instructions keeps its state."""

    @property
    def machine(self) -> LaunchContext:
        """The first release's name for `context`."""
        return self.context

    def reply(self, value: int | np.generic) -> None:
        """Sets the instruction's return value: an integer, or a NumPy scalar of the C++ type."""
        bits = int.from_bytes(value.tobytes(), "little") if isinstance(value, np.generic) else value
        self.result[0] = bits % 2**64

    def complain(
        self, kind: str, message: str, *details: str, severity: Severity = "error", about: Hashable = None
    ) -> None:
        """A finding at the running instruction. The kernel carries on; raise `Fault` to stop it."""
        self.context.findings.add(kind, self.plan.site, message, *details, severity=severity, about=about)

    def signal(self, source: Pipe, target: Pipe, token: Hashable) -> None:
        for listener in self.context.listeners["signalled"]:
            listener(self, source, target, token)

    def wait(self, source: Pipe, target: Pipe, token: Hashable) -> None:
        for listener in self.context.listeners["awaited"]:
            listener(self, source, target, token)

    def order(self, source: Pipe, target: Pipe) -> None:
        """The set and wait that an API does inside itself."""
        self.signal(source, target, None)
        self.wait(source, target, None)

    def signal_cores(self, signal: Signal, pipe: Pipe = Pipe.S) -> None:
        """It is sent when the pipe's earlier work is done."""
        self.context.notify("cores_signalled", self, pipe, signal)

    def wait_for_cores(self, signal: Signal, pipe: Pipe = Pipe.S) -> None:
        """Once all have sent it. The pipe's later work waits, and the scalar unit holds up all the others."""
        self.context.notify("cores_awaited", self, pipe, signal)

    def drain(self, pipe: Pipe | None = None) -> None:
        for listener in self.context.listeners["drained"]:
            listener(self, pipe)
