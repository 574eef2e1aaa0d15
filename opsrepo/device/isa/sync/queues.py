"""TPipe, TBufPool, TQue and TBuf: who has which piece of UB, and the flags that queues set on the way."""

import functools
import itertools
from collections import deque
from dataclasses import dataclass, field

from opsrepo.device.call import Call, no_memory
from opsrepo.device.core import Buffer, Core
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.positions import POSITIONS, UB_POSITIONS
from opsrepo.device.isa.scalar.system import init_soc_state
from opsrepo.device.isa.sync.event_ids import EventIds, event_name
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.routes import queue_pipes
from opsrepo.device.values import round_up

MAX_BUFFERS = 64
MAX_POOL_BUFFERS = 16
_POSITION_CODES = {name: code for code, name in POSITIONS.items()}

_bookkeeping = functools.partial(instruction, pipe=Pipe.S, namespace=INTERNAL, bookkeeping=True)

Pair = tuple[Pipe, Pipe]


def _space(position: str) -> Space:
    return Space.GM if position == "GM" else SPACE_OF_POSITION.get(position, Space.UB)


def _refuse_cube(position: str) -> None:
    if position not in UB_POSITIONS:
        raise Fault("unsupported", f"buffers at TPosition::{position} are for the cube unit, which is not emulated")


def _pipes(source: str, target: str) -> Pair:
    """The one pair that EnQue and DeQue order. It follows from the memories alone, and not from the positions in UB."""
    pipes = queue_pipes(_space(source), _space(target))
    if pipes is None:
        raise Fault("unsupported", f"opsrepo has no queue from TPosition::{source} to TPosition::{target}")
    return pipes


@dataclass(eq=False)
class _Pool:
    start: int
    end: int
    top: int
    capacity: int = MAX_BUFFERS
    buffers: list[Buffer] = field(default_factory=list)
    queues: list[int] = field(default_factory=list)
    is_reset: bool = False
    """A TBufPool's buffers outlive its Reset, until it gives out others."""


@dataclass(eq=False, slots=True)
class _Queue:
    release: Pair
    """The flag that FreeTensor sets: EnQue's, the other way round."""
    release_event: str
    depth: int
    buffers: list[Buffer]
    turn: int = 0
    pending: deque[tuple[Buffer, int, Pair]] = field(default_factory=deque)


class _Queues(dict[int, _Queue]):
    """By handle. Three instructions in four are a queue's, so their steps make as few calls as they can."""

    def __missing__(self, handle: int) -> _Queue:
        message = "this queue has no buffers"
        raise Fault("queue", message, "InitBuffer was not called for it, or its TPipe was reset since")


@dataclass
class _Allocator:
    pools: dict[int, _Pool] = field(default_factory=dict)
    has_pipe: bool = False
    arrays: dict[int, Buffer] = field(default_factory=dict)
    """The `__ubuf__` arrays. They last as long as the kernel, and a TPipe gives out what lies above them."""


def _pool(core: Core, handle: int) -> _Pool:
    pools = core.unit(_Allocator).pools
    if handle == 0 and 0 not in pools:
        pools[0] = _Pool(0, core.context.soc.ub_bytes, 0)
    if handle not in pools:
        raise Fault("queue", "this TBufPool has no memory: InitBufPool was not called for it")
    return pools[handle]


def _free_handle(taken: dict[int, _Pool] | dict[int, _Queue] | dict[int, Buffer]) -> int:
    return next(handle for handle in itertools.count(len(taken) + (0 not in taken)) if handle not in taken)


def _set_top(core: Core, handle: int, top: int) -> None:
    if handle == 0 and (arrays := core.unit(_Allocator).arrays):
        top = max(top, *(array.end for array in arrays.values()))
    _pool(core, handle).top = top
    if handle == 0:
        # High-level APIs work in what the TPipe has not given out, and their plans must follow it.
        core.registers["free_ub"] = top


def _cut(core: Core, handle: int, nbytes: int) -> tuple[int, int]:
    pool = _pool(core, handle)
    if pool.is_reset:
        _drop_buffers(core, pool)
        if pool.start:
            message = f"this TBufPool was reset, so it gives out memory from byte 0 of UB, and not from {pool.start:,}"
            core.complain("ub-bounds", message, "keep the buffers, or call InitBufPool again", severity="warning")
        pool.start, pool.end, pool.top, pool.is_reset = 0, pool.end - pool.start, 0, False
    start = pool.top
    _set_top(core, handle, start + round_up(nbytes))
    if handle and pool.top > pool.end:
        core.complain(
            "ub-overflow", f"buffers take {pool.top - pool.start:,} bytes of a pool of {pool.end - pool.start:,}"
        )
    return start, pool.top


def _add_buffer(core: Core, handle: int, position: str, nbytes: int, queued: bool) -> Buffer:
    _refuse_cube(position)
    start, end = _cut(core, handle, nbytes)
    if end >= 2**31 or len(core.buffers) >= 2**15:
        raise Fault("ub-overflow", f"buffers take {end:,} bytes, but UB has {core.context.soc.ub_bytes:,}")
    buffer = Buffer(_free_handle(core.buffers), start, end, position, core.plan.site, queued)
    buffer.state = "free" if queued else "held"
    buffer.reply = (start | (end - start) << 32, buffer.id | _POSITION_CODES[position] << 16)
    core.buffers[buffer.id] = buffer
    core.layout = hash((core.layout, buffer.reply))
    pool = _pool(core, handle)
    pool.buffers.append(buffer)
    if len(pool.buffers) == pool.capacity + 1:
        advice = [f"its second template argument says how many, up to {MAX_POOL_BUFFERS}"] if handle else []
        owner = "this TBufPool" if handle else "a TPipe"
        core.complain("queue", f"{owner} has room for {pool.capacity} buffers, and this is one more", *advice)
    core.context.notify("buffer_added", core, buffer)
    return buffer


@_bookkeeping("void OpenPipe()")
def open_pipe(call: Call) -> Step:
    # The constructor has no line. Init() leaves the settings alone.
    if not call.plan.site.line:
        init_soc_state(call)

    def run(core: Core) -> None:
        allocator = core.unit(_Allocator)
        # A second TPipe starts again at offset 0, over the first one's buffers.
        if allocator.has_pipe and _pool(core, 0).top > max((each.end for each in allocator.arrays.values()), default=0):
            site = _pool(core, 0).buffers[0].site if _pool(core, 0).buffers else core.plan.site
            message = "a second TPipe is made while the one that holds this buffer is alive, and reuses its memory"
            core.context.findings.add("queue", site, message, "call Destroy on the first, or share one TPipe")
        _set_top(core, 0, 0)
        core.unit(EventIds).reset()
        allocator.has_pipe = True

    return run


def _await_release(core: Core, buffer: Buffer) -> None:
    if buffer.release:
        core.wait(*buffer.release, buffer)
        core.unit(EventIds).taken[buffer.event] &= ~buffer.event_bit
        buffer.release = None


def _drop_buffers(core: Core, pool: _Pool) -> None:
    for buffer in pool.buffers:
        core.context.notify("buffer_dropped", core, buffer)
        del core.buffers[buffer.id]
    for queue in pool.queues:
        del core.unit(_Queues)[queue]
    pool.buffers, pool.queues = [], []
    core.layout = hash(tuple(buffer.reply for buffer in core.buffers.values()))


@_bookkeeping("void ResetPool(uint32_t pool, bool barrier, bool destroy)")
def reset_pool(call: Call) -> Step:
    """Reset waits only for the flags that FreeTensor set, whatever `barrier` says."""
    handle, barrier, destroy = call.pool, call.barrier and call.destroy, call.destroy
    if not handle and not destroy:
        init_soc_state(call)

    def run(core: Core) -> None:
        allocator, pool = core.unit(_Allocator), _pool(core, handle)
        for buffer in pool.buffers:
            _await_release(core, buffer)
        if handle:
            pool.is_reset = True
            return
        if barrier:
            core.drain()
        for each in allocator.pools.values():
            if each is pool or (each.is_reset and each.buffers):
                _drop_buffers(core, each)
        _set_top(core, 0, 0)
        core.unit(EventIds).reset()
        allocator.has_pipe &= not destroy

    return run


@_bookkeeping(
    "uint32_t InitBufPool(uint32_t pool, uint32_t len, uint32_t shared)",
    "uint32_t InitBufPool(uint32_t pool, uint32_t len, uint32_t shared, uint32_t capacity)",
)
def init_pool(call: Call) -> Step:
    parent, nbytes, shared = call.pool, call.len, call.shared
    capacity = min(call.get("capacity", MAX_POOL_BUFFERS), MAX_POOL_BUFFERS)

    def run(core: Core) -> None:
        if shared and nbytes > (room := _pool(core, shared).end - _pool(core, shared).start):
            core.complain("ub-overflow", f"a pool of {nbytes:,} bytes is put in the place of one that has {room:,}")
        start = _pool(core, shared).start if shared else _cut(core, parent, nbytes)[0]
        pools = core.unit(_Allocator).pools
        handle = _free_handle(pools)
        pools[handle] = _Pool(start, start + round_up(nbytes), start, capacity)
        core.reply(handle)

    return run


@_bookkeeping("Buffer InitBuffer(uint32_t pool, AscendC::TPosition position, uint32_t len)")
def init_buffer(call: Call) -> Step:
    pool, position, nbytes = call.pool, call.position, call.len

    def run(core: Core) -> None:
        core.result[0], core.result[1] = _add_buffer(core, pool, position, nbytes, queued=False).reply

    return run


@_bookkeeping("Buffer PlaceUbArray(uint64_t identity, uint32_t len)")
def place_array(call: Call) -> Step:
    """An extern array has no length, and takes the rest of UB."""
    identity, nbytes, ub_bytes = call.identity if call.len else 0, call.len, call.soc.ub_bytes

    def run(core: Core) -> None:
        arrays, pool = core.unit(_Allocator).arrays, _pool(core, 0)
        if identity not in arrays:
            if 0 in arrays:
                raise Fault("unsupported", "opsrepo needs each __ubuf__ array declared before the extern one")
            arrays[identity] = _add_buffer(core, 0, "VECCALC", nbytes or max(ub_bytes - pool.top, 0), queued=False)
            pool.buffers.pop()
        core.result[0], core.result[1] = arrays[identity].reply

    return run


@_bookkeeping(
    """uint32_t InitQueue(uint32_t pool, AscendC::TPosition source, AscendC::TPosition target, int32_t depth,
    uint8_t num, uint32_t len)"""
)
def init_queue(call: Call) -> Step:
    pool, depth, count, nbytes = call.pool, call.depth, call.num, call.len
    position = call.target if call.source == "GM" or call.target not in (*UB_POSITIONS, "GM") else call.source
    _refuse_cube(position)
    source, target = _pipes(call.source, call.target)

    def run(core: Core) -> None:
        queues = core.unit(_Queues)
        handle = _free_handle(queues)
        buffers = [_add_buffer(core, pool, position, nbytes, queued=True) for _ in range(count)]
        queues[handle] = _Queue((target, source), event_name(target, source), depth, buffers)
        _pool(core, pool).queues.append(handle)
        core.reply(handle)

    return run


@_bookkeeping("Buffer AllocTensor(uint32_t queue)")
def alloc_tensor(call: Call) -> Step:
    handle, site, listeners = call.queue, call.plan.site, call.context.listeners["queue_awaited"]

    def run(core: Core) -> None:
        queue = core.unit(_Queues)[handle]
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
            core.unit(EventIds).taken[buffer.event] &= ~buffer.event_bit
        core.result[0], core.result[1] = buffer.reply

    return run


def _none_free(core: Core, queue: _Queue) -> Fault:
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


@_bookkeeping(
    """void EnQue(uint32_t queue, const AscendC::LocalTensor<uint8_t>& tensor, int32_t tag, AscendC::TPosition source,
    AscendC::TPosition target)"""
)
def enqueue(call: Call) -> Step:
    handle, number, tag, site = call.queue, call.tensor.buffer, call.tag % 2**32, call.plan.site
    pipes = source, target = _pipes(call.source, call.target)
    event, listeners = event_name(source, target), call.context.listeners["queue_signalled"]

    def run(core: Core) -> None:
        queue, buffer = core.unit(_Queues)[handle], core.buffers.get(number)
        if buffer is None:
            raise no_memory("EnQue's operand")
        if buffer.state != "held":
            _misuse(core, f"EnQue of a tensor that is already {buffer.state}", buffer)
        if len(queue.pending) >= queue.depth > 0:
            message = f"EnQue on a queue that is full: its depth is {queue.depth}"
            core.complain("queue", message, "call DeQue first, or raise the depth in the TQue's template arguments")
        buffer.state, buffer.changed_at = "enqueued", site
        buffer.event, buffer.event_bit = event, core.unit(EventIds).take_for_queue(core, event)
        queue.pending.append((buffer, tag, pipes))
        for listener in listeners:
            listener(core, source, target, buffer)

    return run


@_bookkeeping("Buffer DeQue(uint32_t queue)")
def dequeue(call: Call) -> Step:
    handle, site, listeners = call.queue, call.plan.site, call.context.listeners["queue_awaited"]

    def run(core: Core) -> None:
        pending = core.unit(_Queues)[handle].pending
        if not pending:
            raise Fault("queue", "DeQue on an empty queue", "each DeQue needs an EnQue before it")
        buffer, core.result[2], (source, target) = pending.popleft()
        core.unit(EventIds).taken[buffer.event] &= ~buffer.event_bit
        buffer.state, buffer.changed_at = "held", site
        for listener in listeners:
            listener(core, source, target, buffer)
        core.result[0], core.result[1] = buffer.reply

    return run


@_bookkeeping("void FreeTensor(uint32_t queue, const AscendC::LocalTensor<uint8_t>& tensor)")
def free_tensor(call: Call) -> Step:
    handle, number, site, listeners = (
        call.queue,
        call.tensor.buffer,
        call.plan.site,
        call.context.listeners["queue_signalled"],
    )

    def run(core: Core) -> None:
        queue, buffer = core.unit(_Queues)[handle], core.buffers.get(number)
        if buffer is None:
            raise no_memory("FreeTensor's operand")
        if buffer.state != "held":
            twice = buffer.state == "free"
            _misuse(core, f"FreeTensor of a tensor that is {'already free' if twice else 'still in its queue'}", buffer)
        elif buffer not in queue.buffers:
            core.complain("queue", "FreeTensor of a tensor that is not this queue's", severity="warning")
        if buffer.queued:
            if buffer.state != "free":
                event = buffer.event = queue.release_event
                buffer.event_bit = core.unit(EventIds).take_for_queue(core, event)
            buffer.state, buffer.changed_at = "free", site
            source, target = buffer.release = queue.release
            for listener in listeners:
                listener(core, source, target, buffer)

    return run


@_bookkeeping("int32_t GetTensorCountInQue(uint32_t queue)")
def count_in_queue(call: Call) -> Step:
    handle = call.queue
    return lambda core: core.reply(len(core.unit(_Queues)[handle].pending))


@_bookkeeping("bool HasIdleBuffer(uint32_t queue)")
def has_idle_buffer(call: Call) -> Step:
    handle = call.queue
    return lambda core: core.reply(any(buffer.state == "free" for buffer in core.unit(_Queues)[handle].buffers))


@_bookkeeping("void FreeAllEvent(uint32_t queue)")
def free_all_events(call: Call) -> Step:
    handle = call.queue

    def run(core: Core) -> None:
        for buffer in core.unit(_Queues)[handle].buffers:
            _await_release(core, buffer)

    return run
