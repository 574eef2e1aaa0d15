"""How a cube core serves the Matmul calls of its block's vector cores: messages one way, and flags the other."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from opsrepo.device.core import Core, Signal
from opsrepo.device.isa.matmul.multiplier import Multiplier
from opsrepo.device.isa.matmul.objects import Objects
from opsrepo.device.isa.matmul.stages import Wait, Work, serve_as
from opsrepo.device.isa.sync.parcels import hand_over, receive
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.pipes import Pipe
from opsrepo.device.topology import CUBE
from opsrepo.device.values import Site

Request = Callable[[Core], Work[object] | None]
"""What the cube core is to do."""


class Message(NamedTuple):
    sender: int
    name: str
    site: Site
    signal: Signal
    request: Request


@dataclass
class Exchange:
    """One block's."""

    messages: deque[Message] = field(default_factory=deque)
    flags: defaultdict[tuple[int, int], deque[Signal]] = field(default_factory=lambda: defaultdict(deque))
    """By vector core and object: as often as the cube core has set it, and that core has not waited."""
    arrivals: defaultdict[int, deque[Signal]] = field(default_factory=lambda: defaultdict(deque))
    """By vector core, for a product that both take part in."""
    served: dict[tuple[int, int], Multiplier] = field(default_factory=dict)
    """By vector core and object."""
    gone: set[int] = field(default_factory=set)
    holder: tuple[int, Site] | None = None
    """The vector core that alone is served, and the call that made it so."""
    turns: defaultdict[int, list[Site]] = field(default_factory=lambda: defaultdict(list))
    """By vector core: its calls of IterateAll with one operand under IBShare."""

    def next_message(self) -> Message | None:
        return next((each for each in self.messages if not self.holder or each.sender == self.holder[0]), None)


class _Exchanges(dict[int, Exchange]):
    def __missing__(self, block: int) -> Exchange:
        return self.setdefault(block, Exchange())


def exchange_of(core: Core) -> Exchange:
    return core.context.shared(_Exchanges)[core.place.block]


def clients_of(core: Core) -> range:
    return range(len(core.context.topology.vector_cores_of(core.place.block)))


def _signal(core: Core, pipe: Pipe) -> Signal:
    core.signal_cores(signal := Signal(), pipe)
    return signal


def _consume(core: Core, signals: deque[Signal], waiting_for: str) -> Work[None]:
    if core.context.launch.addresses_only:
        return
    if not signals:
        yield Wait(lambda: bool(signals), lambda: _why_held(core) or waiting_for)
    core.wait_for_cores(signal := signals.popleft())
    receive(core, signal)
    core.context.notify("cores_met", [core])


def post(core: Core, request: Request, pipe: Pipe = Pipe.MTE3) -> None:
    """A message is a copy to global memory. So it follows earlier copies, and the next one waits until it has left."""
    if pipe is Pipe.MTE3:
        core.wait(Pipe.MTE3, Pipe.S, "message")
        core.drain(Pipe.MTE3)
        core.signal(Pipe.MTE3, Pipe.S, "message")
    message = Message(core.place.sub_block, core.plan.name, core.plan.site, _signal(core, pipe), request)
    hand_over(core, message.signal, pipe, core.context.topology.cube_cores_of(core.place.block))
    exchange_of(core).messages.append(message)


def serve(core: Core) -> Work[None]:
    exchange, sender, own_site = exchange_of(core), None, core.plan.site
    objects = core.unit(Objects)
    while remaining := [each for each in clients_of(core) if each not in exchange.gone]:
        while (message := exchange.next_message()) is None:
            serve_as(core, "REGIST_MATMUL_OBJ", exchange.holder[1] if exchange.holder else own_site)
            yield Wait(lambda: exchange.next_message() is not None, partial(_why_idle, core, remaining[0]))
        exchange.messages.remove(message)
        exchange.holder, objects.client = None, message.sender
        serve_as(core, message.name, message.site)
        if message.sender != sender:
            # The chip may serve the two in either order, so one's past is not handed on to the other.
            core.context.shared(CoreClocks).forget(core)
        sender = message.sender
        core.wait_for_cores(message.signal)
        receive(core, message.signal)
        if (work := message.request(core)) is not None:
            yield from work
    _check_turns(core, exchange)


def _why_idle(core: Core, absent: int) -> str:
    return _why_held(core) or (
        "the cube core serves Matmul calls until its vector cores leave REGIST_MATMUL_OBJ's scope, "
        f"and {_name_of(core, absent)} never does: it must not return before the macro"
    )


def _why_held(core: Core) -> str:
    holder = exchange_of(core).holder
    if holder is None or (core.place.kind is not CUBE and holder[0] == core.place.sub_block):
        return ""
    name, where = _name_of(core, holder[0]), core.context.findings.where(holder[1])
    return f"since {where} the cube core serves only {name}, which must call End before it waits for other cores"


def _name_of(core: Core, client: int) -> str:
    topology = core.context.topology
    return topology.name(topology.vector_cores_of(core.place.block)[client])


def hold(cube: Core, mm: Multiplier) -> None:
    """After a synchronous Iterate, or a GetTensorC, the Atlas A2 listens only to that vector core."""
    if not mm.settings.is_950:
        exchange_of(cube).holder = mm.client, cube.plan.site


def _check_turns(cube: Core, exchange: Exchange) -> None:
    """The cube core takes these calls from its two vector cores in turn, the first one first."""
    first, second = exchange.turns[0], exchange.turns[1]
    if len(clients_of(cube)) > 1 and len(first) - len(second) not in (0, 1):
        serve_as(cube, "IterateAll", max(first, second, key=len)[-1])
        message = f"with IBShare a block's vector cores take turns, but they call IterateAll {len(first)} and"
        cube.complain("deadlock", f"{message} {len(second)} times", "make up the difference with fakeMsg")


def raise_flag(core: Core, place: int, clients: range) -> None:
    """It rises when the Fixpipe is done."""
    signal, vectors = _signal(core, Pipe.FIX), core.context.topology.vector_cores_of(core.place.block)
    hand_over(core, signal, Pipe.FIX, vectors[clients.start : clients.stop])
    for client in clients:
        exchange_of(core).flags[client, place].append(signal)


def await_flag(core: Core, place: int) -> Work[None]:
    waiting_for = (
        f"{core.plan.name} waits for a result that the cube core never announces: "
        "an asynchronous call does so only with waitIterateAll or waitIterateBatch"
    )
    yield from _consume(core, exchange_of(core).flags[core.place.sub_block, place], waiting_for)


def arrive(core: Core, pipe: Pipe) -> None:
    """The cube core's next `await_arrivals` for this core follows the pipe's earlier work."""
    exchange_of(core).arrivals[core.place.sub_block].append(_signal(core, pipe))


def await_arrivals(core: Core, clients: range) -> Work[None]:
    for client in clients:
        waiting_for = (
            f"this Matmul is shared by a block's vector cores, and number {client} never calls {core.plan.name}"
        )
        yield from _consume(core, exchange_of(core).arrivals[client], waiting_for)
