"""How a cube core serves the Matmul calls of its block's vector cores: messages one way, and flags the other."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from opsrepo.device.core import Core, Signal
from opsrepo.device.isa.matmul.multiplier import Multiplier
from opsrepo.device.isa.matmul.stages import Wait, Work, serve_as
from opsrepo.device.isa.sync.parcels import hand_over, receive
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.pipes import Pipe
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
        yield Wait(lambda: bool(signals), waiting_for)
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
    messages, topology = exchange.messages, core.context.topology
    while remaining := [each for each in clients_of(core) if each not in exchange.gone]:
        if not messages:
            serve_as(core, "REGIST_MATMUL_OBJ", own_site)
            absent = topology.name(topology.vector_cores_of(core.place.block)[remaining[0]])
            yield Wait(
                lambda: bool(messages),
                f"the cube core serves Matmul calls until its vector cores leave REGIST_MATMUL_OBJ's scope, "
                f"and {absent} never does: it must not return before the macro",
            )
        message = messages.popleft()
        serve_as(core, message.name, message.site)
        if message.sender != sender:
            # The chip may serve the two in either order, so one's past is not handed on to the other.
            core.context.shared(CoreClocks).seen.pop(core.index, None)
        sender = message.sender
        core.wait_for_cores(message.signal)
        receive(core, message.signal)
        if (work := message.request(core)) is not None:
            yield from work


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
