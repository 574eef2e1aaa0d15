"""TPipe, TBufPool and TBuf: who has which piece of a core's memories."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from opsrepo.device.call import Call, no_cube_unit
from opsrepo.device.core import Buffer, Core
from opsrepo.device.declarations import internal_bookkeeping
from opsrepo.device.findings import Fault
from opsrepo.device.isa.positions import POSITIONS, UB_POSITIONS
from opsrepo.device.isa.scalar.system import init_soc_state
from opsrepo.device.isa.sync.event_ids import EventIds, await_flags_for_matmul, set_flags_for_matmul
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space
from opsrepo.device.plan import Step
from opsrepo.device.values import round_up
from opsrepo.model.soc import Soc

MAX_BUFFERS = 64
MAX_POOL_BUFFERS = 16
_POSITION_CODES = {name: code for code, name in POSITIONS.items()}

LAYOUT = "layout"
"""The register that holds `Core.layout`, for plans that depend on where the buffers lie."""


def space_for(position: str, soc: Soc) -> Space:
    """Where buffers at this position lie."""
    space = SPACE_OF_POSITION[position]
    if position not in UB_POSITIONS and soc.unified_cores:
        raise no_cube_unit(f"this buffer is at TPosition::{position}", soc)
    if position not in UB_POSITIONS and space is Space.UB:
        raise Fault("unsupported", f"{soc.name} has no local memory at TPosition::{position}")
    return space


@dataclass(eq=False)
class Pool:
    start: int
    end: int
    top: int
    capacity: int = MAX_BUFFERS
    buffers: list[Buffer] = field(default_factory=list)
    on_drop: list[Callable[[], object]] = field(default_factory=list)
    """Each forgets something that is made of these buffers, such as a queue."""
    is_reset: bool = False
    """A TBufPool's buffers outlive its Reset, until it gives out others."""
    space: Space = Space.UB


@dataclass
class _Allocator:
    pools: dict[int, Pool] = field(default_factory=dict)
    has_pipe: bool = False
    rests_taken: set[Space] = field(default_factory=set)
    """By an extern array, or a LocalMemAllocator, which starts where the arrays end."""
    arrays: dict[int, Buffer] = field(default_factory=dict)
    """Such as `__ubuf__` ones. They last as long as the kernel, and a TPipe gives out what lies above them."""
    late_arrays: dict[int, Buffer] = field(default_factory=dict)
    """Those that are reached when the rest of UB is taken. They lie at its end, in place of the threads' cache."""
    cube_tops: dict[Space, int] = field(default_factory=dict)
    """How far the TPipe has given out the memories other than UB."""
    lent: int = 0
    """How much of its cube core's L1 a block's vector cores have taken."""

    def end_of_arrays(self, space: Space = Space.UB) -> int:
        return max((array.end for array in self.arrays.values() if array.space is space), default=space.start)


def pool_of(core: Core, handle: int) -> Pool:
    pools = core.unit(_Allocator).pools
    if handle == 0 and 0 not in pools:
        pools[0] = Pool(0, core.context.soc.ub_bytes, 0)
    if handle not in pools:
        raise Fault("queue", "this TBufPool has no memory: InitBufPool was not called for it")
    return pools[handle]


def free_handle(taken: Mapping[int, object]) -> int:
    return next(handle for handle in itertools.count(len(taken) + (0 not in taken)) if handle not in taken)


def _set_top(core: Core, handle: int, top: int) -> None:
    if handle == 0:
        top = max(top, core.unit(_Allocator).end_of_arrays())
        # High-level APIs work in what the TPipe has not given out, and their plans must follow it.
        core.registers["free_ub"] = top
    pool_of(core, handle).top = top


def _top(core: Core, space: Space) -> int:
    """The TPipe's."""
    allocator = core.unit(_Allocator)
    return pool_of(core, 0).top if space is Space.UB else allocator.cube_tops.get(space, allocator.end_of_arrays(space))


def _cut(core: Core, handle: int, nbytes: int, space: Space) -> tuple[int, int]:
    pool = pool_of(core, handle)
    if not handle and space is not Space.UB:
        start = _top(core, space)
        end = core.unit(_Allocator).cube_tops[space] = start + round_up(nbytes)
        return start, end
    if space is not pool.space:
        raise Fault("queue", f"this TBufPool is in {pool.space}, and cannot give out {space}")
    if pool.is_reset:
        empty_pool(core, pool)
        if old := pool.start - space.start:
            message = f"this TBufPool was reset, so it gives out memory from byte 0 of {space}, and not from {old:,}"
            core.complain("ub-bounds", message, "keep the buffers, or call InitBufPool again", severity="warning")
        pool.start, pool.end, pool.top, pool.is_reset = space.start, pool.end - old, space.start, False
    start = pool.top
    _set_top(core, handle, start + round_up(nbytes))
    if handle and pool.top > pool.end:
        core.complain(
            "ub-overflow", f"buffers take {pool.top - pool.start:,} bytes of a pool of {pool.end - pool.start:,}"
        )
    return start, pool.top


def _cut_from_top(core: Core, nbytes: int) -> tuple[int, int]:
    """A vector core's buffer in its cube core's L1. Its sibling's lies beside it."""
    allocator, size, l1 = core.unit(_Allocator), round_up(nbytes), Space.L1.size(core.context.soc)
    allocator.lent += size * core.place.sub_blocks
    if allocator.lent > l1:
        raise Fault("ub-overflow", f"a block's buffers in TSCM take {allocator.lent:,} bytes, but L1 has {l1:,}")
    start = Space.L1.start + l1 - allocator.lent + size * core.place.sub_block
    return start, start + size


def place_buffer(core: Core, pool: Pool, position: str, start: int, end: int, queued: bool) -> Buffer:
    if end >= 2**31 or len(core.buffers) >= 2**15:
        space = SPACE_OF_POSITION[position]
        message = f"buffers take {end - space.start:,} bytes, but {space} has {space.size(core.context.soc):,}"
        raise Fault("ub-overflow", message)
    buffer = Buffer(free_handle(core.buffers), start, end, position, core.plan.site, queued)
    buffer.state = "free" if queued else "held"
    buffer.reply = (start | (end - start) << 32, buffer.id | _POSITION_CODES[position] << 16)
    core.buffers[buffer.id] = buffer
    core.layout = core.registers[LAYOUT] = hash((core.layout, buffer.reply))
    pool.buffers.append(buffer)
    core.context.notify("buffer_added", core, buffer)
    return buffer


def add_buffer(core: Core, handle: int, position: str, nbytes: int, queued: bool) -> Buffer:
    pool, space = pool_of(core, handle), space_for(position, core.context.soc)
    is_lent = queued and position == "TSCM" and space not in core.place.kind.spaces
    start, end = _cut_from_top(core, nbytes) if is_lent else _cut(core, handle, nbytes, space)
    buffer = place_buffer(core, pool, position, start, end, queued)
    if len(pool.buffers) == pool.capacity + 1:
        advice = [f"its second template argument says how many, up to {MAX_POOL_BUFFERS}"] if handle else []
        owner = "this TBufPool" if handle else "a TPipe"
        core.complain("queue", f"{owner} has room for {pool.capacity} buffers, and this is one more", *advice)
    return buffer


@internal_bookkeeping("void OpenPipe()")
def open_pipe(call: Call) -> Step:
    # The constructor has no line. Init() leaves the settings alone.
    if not call.plan.site.line:
        init_soc_state(call)

    def run(core: Core) -> None:
        allocator, pool = core.unit(_Allocator), pool_of(core, 0)
        # A second TPipe starts again at offset 0, over the first one's buffers.
        if allocator.has_pipe and (pool.top > allocator.end_of_arrays() or pool.buffers):
            site = pool.buffers[0].site if pool.buffers else core.plan.site
            message = "a second TPipe is made while the one that holds this buffer is alive, and reuses its memory"
            core.context.findings.add("queue", site, message, "call Destroy on the first, or share one TPipe")
        _set_top(core, 0, 0)
        allocator.cube_tops.clear()
        allocator.lent = 0
        core.unit(EventIds).reset()
        set_flags_for_matmul(core)
        allocator.has_pipe = True

    return run


def await_release(core: Core, buffer: Buffer) -> None:
    if buffer.release:
        core.context.notify("queue_awaited", core, *buffer.release, buffer)
        buffer.event.taken &= ~buffer.event_bit
        buffer.release = None


def empty_pool(core: Core, pool: Pool) -> None:
    for forget in pool.on_drop:
        forget()
    pool.on_drop = []
    drop_buffers(core, pool, pool.buffers.copy())


def drop_buffers(core: Core, pool: Pool, buffers: list[Buffer]) -> None:
    for buffer in buffers:
        core.context.notify("buffer_dropped", core, buffer)
        del core.buffers[buffer.id]
        pool.buffers.remove(buffer)
    core.layout = core.registers[LAYOUT] = hash(tuple(buffer.reply for buffer in core.buffers.values()))


@internal_bookkeeping("void ResetPool(uint32_t pool, bool barrier, bool destroy)")
def reset_pool(call: Call) -> Step:
    """Reset waits only for the flags that FreeTensor set, whatever `barrier` says."""
    handle, barrier, destroy = call.pool, call.barrier and call.destroy, call.destroy
    if not handle and not destroy:
        init_soc_state(call)

    def run(core: Core) -> None:
        allocator, pool = core.unit(_Allocator), pool_of(core, handle)
        for buffer in pool.buffers:
            await_release(core, buffer)
        if handle:
            pool.is_reset = True
            return
        if barrier:
            core.drain()
        for each in allocator.pools.values():
            if each is pool or (each.is_reset and each.buffers):
                empty_pool(core, each)
        _set_top(core, 0, 0)
        allocator.cube_tops.clear()
        allocator.lent = 0
        await_flags_for_matmul(core)
        core.unit(EventIds).reset()
        if not destroy:
            set_flags_for_matmul(core)
        allocator.has_pipe &= not destroy

    return run


@internal_bookkeeping(
    "uint32_t InitBufPool(uint32_t pool, uint32_t len, uint32_t shared)",
    "uint32_t InitBufPool(uint32_t pool, uint32_t len, uint32_t shared, uint32_t capacity)",
    """uint32_t InitBufPool(uint32_t pool, uint32_t len, uint32_t shared, uint32_t capacity,
    AscendC::TPosition position)""",
)
def init_pool(call: Call) -> Step:
    parent, nbytes, shared = call.pool, call.len, call.shared
    capacity = min(call.get("capacity", MAX_POOL_BUFFERS), MAX_POOL_BUFFERS)
    space = space_for(call.get("position", "VECCALC"), call.soc)

    def run(core: Core) -> None:
        if shared and nbytes > (room := pool_of(core, shared).end - pool_of(core, shared).start):
            core.complain("ub-overflow", f"a pool of {nbytes:,} bytes is put in the place of one that has {room:,}")
        start = pool_of(core, shared).start if shared else _cut(core, parent, nbytes, space)[0]
        pools = core.unit(_Allocator).pools
        handle = free_handle(pools)
        pools[handle] = Pool(start, start + round_up(nbytes), start, capacity, space=space)
        core.reply(handle)

    return run


@internal_bookkeeping("Buffer InitBuffer(uint32_t pool, AscendC::TPosition position, uint32_t len)")
def init_buffer(call: Call) -> Step:
    pool, position, nbytes = call.pool, call.position, call.len

    def run(core: Core) -> None:
        core.result[0], core.result[1] = add_buffer(core, pool, position, nbytes, queued=False).reply

    return run


def static_arrays(core: Core) -> list[Buffer]:
    """The `__ubuf__` arrays that have been reached, but not an extern one."""
    allocator = core.unit(_Allocator)
    arrays = (*allocator.arrays.items(), *allocator.late_arrays.items())
    return [array for identity, array in arrays if array.space is Space.UB and identity != Space.UB.start]


def ub_arrays(call: Call) -> tuple[tuple[int, int, int], ...]:
    """The buffer's id, the start and the end of each `__ubuf__` array that has been reached."""
    return call.register("ub_arrays", ())


@internal_bookkeeping("uint32_t EndOfUbArrays()", "uint32_t EndOfArrays(AscendC::TPosition position)")
def end_of_arrays(call: Call) -> Step:
    space = space_for(call.get("position", "VECCALC"), call.soc)

    def run(core: Core) -> None:
        allocator = core.unit(_Allocator)
        allocator.rests_taken.add(space)
        core.reply(allocator.end_of_arrays(space) - space.start)

    return run


@internal_bookkeeping(
    "Buffer PlaceUbArray(uint64_t identity, uint32_t len)",
    "Buffer PlaceArray(uint64_t identity, uint32_t len, AscendC::TPosition position)",
)
def place_array(call: Call) -> Step:
    """An extern array has no length, and takes the rest of its memory."""
    nbytes, position = call.len, call.get("position", "VECCALC")
    space = space_for(position, call.soc)
    identity, end = call.identity if nbytes else space.start, space.in_window(call.soc).stop
    has_simt = call.soc.has_simt

    def run(core: Core) -> None:
        allocator = core.unit(_Allocator)
        arrays = allocator.arrays
        if identity not in arrays and nbytes and space is Space.UB and space in allocator.rests_taken and has_simt:
            arrays = allocator.late_arrays
            if identity not in arrays:
                top = min((each.start for each in arrays.values()), default=end)
                arrays[identity] = place_buffer(
                    core, Pool(0, 0, 0), position, top - round_up(nbytes), top, queued=False
                )
        elif identity not in arrays:
            if space in allocator.rests_taken:
                raise Fault(
                    "unsupported", f"an array in {space} is declared after an extern one, or a LocalMemAllocator"
                )
            if not nbytes:
                allocator.rests_taken.add(space)
            arrays[identity] = add_buffer(core, 0, position, nbytes or max(end - _top(core, space), 0), queued=False)
            pool_of(core, 0).buffers.pop()
            core.registers["ub_arrays"] = tuple((each.id, each.start, each.end) for each in arrays.values())
        core.result[0], core.result[1] = arrays[identity].reply

    return run
