"""Pools that a kernel writes itself, with EXTERN_IMPL_BUFPOOL. It says where each block lies, and which queue has it.

A block is known by its pool and its number there. Queues that are given the same block share its state.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from opsrepo.device.call import Call
from opsrepo.device.core import Buffer, Core
from opsrepo.device.declarations import internal_bookkeeping
from opsrepo.device.findings import Fault
from opsrepo.device.isa.positions import UB_POSITIONS
from opsrepo.device.isa.sync.pools import Pool, drop_buffers, empty_pool, place_buffer, pool_of
from opsrepo.device.isa.sync.queues import Queue, Queues, queue_kind
from opsrepo.device.plan import Step
from opsrepo.device.values import round_up

_FIRST_QUEUE = 1 << 31
"""Above the handles of other queues, since one that still lacks a block is not among them."""


@dataclass(eq=False)
class _Block:
    start: int
    end: int
    queued: Buffer | None = None
    """What it is to queues. A TBuf has a Buffer of its own, which is always in use."""


@dataclass(eq=False)
class _OwnQueue:
    handle: int
    numbers: range
    position: str
    make: Callable[[Core, list[Buffer]], Queue]


@dataclass(eq=False)
class _OwnPool:
    memory: Pool
    was_reset: bool = False
    blocks: dict[int, _Block] = field(default_factory=dict)
    queues: list[_OwnQueue] = field(default_factory=list)


@dataclass
class _OwnPools:
    pools: dict[int, _OwnPool] = field(default_factory=dict)
    next_queue: int = _FIRST_QUEUE


def _check_position(call: Call, position: str) -> None:
    if position not in UB_POSITIONS:
        call.unsupported(f"a pool of the kernel's own is emulated only in UB, and not at TPosition::{position}")


def _find(core: Core, block: int, count: int = 1) -> tuple[_OwnPool, int]:
    """The pool and number of a TBufHandle that GetBufHandle gave, which is the first of `count`."""
    handle, number = divmod(block, 2**32)
    pool = core.unit(_OwnPools).pools.get(handle)
    if pool is None:
        raise Fault("queue", "this block's handle is not from a pool that InitBufPool has given memory")
    if pool.memory.is_reset:
        empty_pool(core, pool.memory)
        pool.memory.is_reset, pool.was_reset = False, True
    if number + count > (room := pool.memory.capacity):
        message = f"this is block {number + count - 1} of a pool that has room for {room}"
        core.complain("queue", message, "the last argument of EXTERN_IMPL_BUFPOOL says how many")
    if not pool.memory.on_drop:
        pool.memory.on_drop.append(lambda: _forget(core, pool))
    return pool, number


def _forget(core: Core, pool: _OwnPool) -> None:
    queues = core.unit(Queues)
    for each in pool.queues:
        queues.pop(each.handle, None)
        queues.unfinished.pop(each.handle, None)
    pool.blocks, pool.queues = {}, []


def _equip(core: Core, pool: _OwnPool, queue: _OwnQueue) -> None:
    queues = core.unit(Queues)
    if absent := [number for number in queue.numbers if number not in pool.blocks]:
        queues.unfinished[queue.handle] = f"InitBufHandle was not called for block {absent[0]} of its pool"
        return
    buffers = []
    for block in (pool.blocks[number] for number in queue.numbers):
        block.queued = block.queued or place_buffer(core, pool.memory, queue.position, block.start, block.end, True)
        buffers.append(block.queued)
    queues.setdefault(queue.handle, queue.make(core, buffers)).buffers = buffers


def _check_inside(core: Core, pool: _OwnPool, block: _Block) -> None:
    start, end = pool.memory.start, pool.memory.end
    if start <= block.start and block.end <= end:
        return
    message = f"this block is bytes {block.start:,} to {block.end:,} of UB, but its pool is {start:,} to {end:,}"
    if pool.was_reset and block.end <= end - start:
        advice = "Reset makes GetCurAddr 0: call InitBufPool again, or SetCurAddr"
        core.complain("ub-bounds", message, advice, severity="warning")
    else:
        core.complain("ub-overflow", message)


@internal_bookkeeping("uint32_t AdoptPool(uint32_t pool, AscendC::TPosition position, uint32_t capacity)")
def adopt_pool(call: Call) -> Step:
    """Gives the address at which it starts."""
    handle, capacity = call.pool, call.capacity
    _check_position(call, call.position)

    def run(core: Core) -> None:
        memory = pool_of(core, handle)
        memory.capacity = capacity
        core.unit(_OwnPools).pools[handle] = _OwnPool(memory)
        core.reply(memory.start)

    return run


@internal_bookkeeping(
    """uint32_t InitStartBufHandle(uint64_t first, uint8_t num, AscendC::TPosition source, AscendC::TPosition target,
    int32_t depth)"""
)
def start_queue(call: Call) -> Step:
    first, count = call.first, call.num
    position, make_queue = queue_kind(call)
    _check_position(call, position)

    def run(core: Core) -> None:
        (pool, number), own = _find(core, first, count), core.unit(_OwnPools)
        queue = _OwnQueue(own.next_queue, range(number, number + count), position, make_queue)
        own.next_queue += 1
        pool.queues.append(queue)
        _equip(core, pool, queue)
        core.reply(queue.handle)

    return run


@internal_bookkeeping(
    "void InitBufHandle(uint64_t first, uint32_t index, uint64_t block, uint32_t address, uint32_t len)"
)
def place_block(call: Call) -> Step:
    handle, start, end = call.block, call.address, call.address + round_up(call.len)
    call.check_range("len", call.len, 1, 2**31)
    if call.index and handle == call.first:
        handle += call.index
        call.complain(
            "queue",
            f"InitBufHandle is given the queue's first handle for its block {call.index}",
            "the documentation does so too, but the toolkit's headers ignore the index, and set the first block again",
            "pass each block's own handle from GetBufHandle",
            severity="warning",
        )

    def run(core: Core) -> None:
        pool, number = _find(core, handle)
        if (old := pool.blocks.get(number)) and old.queued:
            drop_buffers(core, pool.memory, [old.queued])
        pool.blocks[number] = _Block(start, end)
        _check_inside(core, pool, pool.blocks[number])
        for queue in pool.queues:
            if number in queue.numbers:
                _equip(core, pool, queue)

    return run


@internal_bookkeeping("Buffer ViewBlock(uint64_t first, uint8_t num, AscendC::TPosition position)")
def view_block(call: Call) -> Step:
    """The buffer for a TBuf, or none if the block has no place yet."""
    first, position = call.first, call.position
    _check_position(call, position)
    if call.num != 1:
        call.complain("queue", f"InitStartBufHandle gives a TBuf {call.num} blocks, but a TBuf has one")

    def run(core: Core) -> None:
        pool, number = _find(core, first)
        block = pool.blocks.get(number)
        reply = place_buffer(core, pool.memory, position, block.start, block.end, False).reply if block else (0, 0)
        core.result[0], core.result[1] = reply

    return run
