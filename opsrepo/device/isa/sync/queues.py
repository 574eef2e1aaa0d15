"""TQue and TQueBind: whose turn it is to use each buffer, and the flags that are set on the way."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from opsrepo.device.call import Call, no_memory
from opsrepo.device.core import Buffer, Core, Event
from opsrepo.device.declarations import internal_bookkeeping
from opsrepo.device.findings import Fault
from opsrepo.device.isa.positions import UB_POSITIONS
from opsrepo.device.isa.sync.event_ids import (
    BIT_FOR,
    MUTEXES,
    EventIds,
    NoEventIds,
    event_name,
    queues_use_mutexes,
    release_mutex,
    take_for_queue,
    take_mutex,
)
from opsrepo.device.isa.sync.pools import add_buffer, await_release, free_handle, pool_of, space_for
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.routes import queue_pipes

Pair = tuple[Pipe, Pipe]


def _space(position: str) -> Space:
    return Space.GM if position in ("GM", "CO2") else SPACE_OF_POSITION.get(position, Space.UB)


def _pipes(source: str, target: str) -> Pair:
    """The one pair that EnQue and DeQue order. It follows from the memories alone, and not from the positions in UB."""
    pipes = queue_pipes(_space(source), _space(target))
    if pipes is None:
        raise Fault("unsupported", f"opsrepo has no queue from TPosition::{source} to TPosition::{target}")
    return pipes


@dataclass(eq=False, slots=True)
class Queue:
    release: Pair
    """The flag that FreeTensor sets: EnQue's, the other way round."""
    release_event: Event
    events: EventIds
    """The core's."""
    depth: int
    buffers: list[Buffer]
    turn: int = 0
    pending: deque[tuple[Buffer, int, Pair]] = field(default_factory=deque)


class Queues(dict[int, Queue]):
    """By handle. Three instructions in four are a queue's, so their steps make as few calls as they can."""

    def __init__(self) -> None:
        self.unfinished: dict[int, str] = {}
        """What is lacking, for those that a pool of the kernel's own has begun."""

    def __missing__(self, handle: int) -> Queue:
        if handle in self.unfinished:
            raise Fault("queue", "one of this queue's buffers has no memory", self.unfinished[handle])
        message = "this queue has no buffers"
        raise Fault("queue", message, "InitBuffer was not called for it, or its TPipe was reset since")


def queue_kind(call: Call) -> tuple[str, Callable[[Core, list[Buffer]], Queue]]:
    """The position of the buffers, and what makes the queue from them. It reads `source`, `target` and `depth`."""
    position = call.target if call.source == "GM" or call.target not in (*UB_POSITIONS, "GM", "CO2") else call.source
    space_for(position, call.soc)
    source, target = _pipes(call.source, call.target)
    release_event, depth = event_name(target, source), call.depth

    def make_queue(core: Core, buffers: list[Buffer]) -> Queue:
        events = core.unit(NoEventIds if queues_use_mutexes(core) else EventIds)
        return Queue((target, source), events[release_event], events, depth, buffers)

    return position, make_queue


@internal_bookkeeping(
    """uint32_t InitQueue(uint32_t pool, AscendC::TPosition source, AscendC::TPosition target, int32_t depth,
    uint8_t num, uint32_t len)"""
)
def init_queue(call: Call) -> Step:
    pool, count, nbytes = call.pool, call.num, call.len
    position, make_queue = queue_kind(call)

    def run(core: Core) -> None:
        queues = core.unit(Queues)
        handle = free_handle(queues)
        buffers = [add_buffer(core, pool, position, nbytes, queued=True) for _ in range(count)]
        queues[handle] = make_queue(core, buffers)
        pool_of(core, pool).on_drop.append(lambda: queues.pop(handle))
        if queues_use_mutexes(core):
            _take_mutexes(core, pool, count)
        core.reply(handle)

    return run


def _take_mutexes(core: Core, pool: int, count: int) -> None:
    for _ in range(count):
        mutex = take_mutex(core)
        pool_of(core, pool).on_drop.append(partial(release_mutex, core, mutex))
        if mutex == MUTEXES:
            message = f"each of a queue's buffers needs a mutex, and all {MUTEXES} are taken"
            core.complain("event", message, "use fewer buffers, or TBufs", severity="warning")


@internal_bookkeeping("Buffer AllocTensor(uint32_t queue)")
def alloc_tensor(call: Call) -> Step:
    handle, site, listeners = call.queue, call.plan.site, call.context.listeners["queue_awaited"]

    def run(core: Core) -> None:
        queue = core.unit(Queues)[handle]
        buffers = queue.buffers
        for _ in buffers:
            buffer = buffers[queue.turn]
            queue.turn = (queue.turn + 1) % len(buffers)
            if buffer.state == "free":
                break
        else:
            raise _none_free(core, queue)
        buffer.state, buffer.changed_at = "held", site
        if buffer.release:
            for listener in listeners:
                listener(core, buffer.release[0], buffer.release[1], buffer)
            buffer.release = None
            buffer.event.taken &= ~buffer.event_bit
        core.result[0], core.result[1] = buffer.reply

    return run


def _none_free(core: Core, queue: Queue) -> Fault:
    where = core.context.findings.where
    return Fault(
        "queue",
        f"AllocTensor finds none of the queue's {len(queue.buffers)} buffers free, and would wait for ever",
        *(f"one is {buffer.state} since {where(buffer.changed_at or buffer.site)}" for buffer in queue.buffers[:4]),
        "call FreeTensor first, or give InitBuffer more buffers",
    )


def _misuse(core: Core, message: str, buffer: Buffer) -> None:
    where = core.context.findings.where(buffer.changed_at or buffer.site)
    core.complain("queue", message, f"it is {buffer.state} since {where}")


@internal_bookkeeping(
    """void EnQue(uint32_t queue, const AscendC::LocalTensor<uint8_t>& tensor, int32_t tag, AscendC::TPosition source,
    AscendC::TPosition target)"""
)
def enqueue(call: Call) -> Step:
    handle, number, tag, site = call.queue, call.tensor.buffer, call.tag % 2**32, call.plan.site
    pipes = source, target = _pipes(call.source, call.target)
    event, listeners = event_name(source, target), call.context.listeners["queue_signalled"]

    def run(core: Core) -> None:
        queue, buffer = core.unit(Queues)[handle], core.buffers.get(number)
        if buffer is None:
            raise no_memory("EnQue's operand")
        if buffer.state != "held":
            _misuse(core, f"EnQue of a tensor that is already {buffer.state}", buffer)
        if len(queue.pending) >= queue.depth > 0:
            message = f"EnQue on a queue that is full: its depth is {queue.depth}"
            core.complain("queue", message, "call DeQue first, or raise the depth in the TQue's template arguments")
        buffer.state, buffer.changed_at = "enqueued", site
        ids = buffer.event = queue.events[event]
        if (bit := BIT_FOR[ids.taken]) and not ids.raised:
            buffer.event_bit, ids.taken = bit, ids.taken | bit
        else:
            buffer.event_bit = take_for_queue(core, ids)
        queue.pending.append((buffer, tag, pipes))
        for listener in listeners:
            listener(core, source, target, buffer)

    return run


@internal_bookkeeping("Buffer DeQue(uint32_t queue)")
def dequeue(call: Call) -> Step:
    handle, site, listeners = call.queue, call.plan.site, call.context.listeners["queue_awaited"]

    def run(core: Core) -> None:
        pending = core.unit(Queues)[handle].pending
        if not pending:
            raise Fault("queue", "DeQue on an empty queue", "each DeQue needs an EnQue before it")
        buffer, core.result[2], (source, target) = pending.popleft()
        buffer.event.taken &= ~buffer.event_bit
        buffer.state, buffer.changed_at = "held", site
        for listener in listeners:
            listener(core, source, target, buffer)
        core.result[0], core.result[1] = buffer.reply

    return run


@internal_bookkeeping("void FreeTensor(uint32_t queue, const AscendC::LocalTensor<uint8_t>& tensor)")
def free_tensor(call: Call) -> Step:
    handle, number, site, listeners = (
        call.queue,
        call.tensor.buffer,
        call.plan.site,
        call.context.listeners["queue_signalled"],
    )

    def run(core: Core) -> None:
        queue, buffer = core.unit(Queues)[handle], core.buffers.get(number)
        if buffer is None:
            raise no_memory("FreeTensor's operand")
        if buffer.state != "held":
            twice = buffer.state == "free"
            _misuse(core, f"FreeTensor of a tensor that is {'already free' if twice else 'still in its queue'}", buffer)
        elif buffer not in queue.buffers:
            core.complain("queue", "FreeTensor of a tensor that is not this queue's", severity="warning")
        if buffer.queued:
            if buffer.state != "free":
                ids = buffer.event = queue.release_event
                if (bit := BIT_FOR[ids.taken]) and not ids.raised:
                    buffer.event_bit, ids.taken = bit, ids.taken | bit
                else:
                    buffer.event_bit = take_for_queue(core, ids)
            buffer.state, buffer.changed_at = "free", site
            source, target = buffer.release = queue.release
            for listener in listeners:
                listener(core, source, target, buffer)

    return run


@internal_bookkeeping("int32_t GetTensorCountInQue(uint32_t queue)")
def count_in_queue(call: Call) -> Step:
    handle = call.queue
    return lambda core: core.reply(len(core.unit(Queues)[handle].pending))


@internal_bookkeeping("bool HasIdleBuffer(uint32_t queue)")
def has_idle_buffer(call: Call) -> Step:
    handle = call.queue
    return lambda core: core.reply(any(buffer.state == "free" for buffer in core.unit(Queues)[handle].buffers))


@internal_bookkeeping("void FreeAllEvent(uint32_t queue)")
def free_all_events(call: Call) -> Step:
    handle = call.queue

    def run(core: Core) -> None:
        for buffer in core.unit(Queues)[handle].buffers:
            await_release(core, buffer)

    return run
