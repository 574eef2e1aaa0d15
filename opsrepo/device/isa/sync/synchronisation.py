"""Flags and barriers. Instructions run in program order here, so these only tell observers what orders what."""

import functools
from dataclasses import dataclass, field

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Signal, Suspended
from opsrepo.device.declarations import enum, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.sync.event_ids import EVENT_IDS, EventIds, PresetFlags, event_name, raise_flag
from opsrepo.device.isa.sync.parcels import hand_over, receive
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK

_bookkeeping = functools.partial(instruction, pipe=Pipe.S, bookkeeping=True)

enum("pipe_t", "PIPE_S PIPE_V PIPE_M PIPE_MTE1 PIPE_MTE2 PIPE_MTE3 PIPE_ALL PIPE_FIX=10", namespace="", scoped=False)
enum("event_t", " ".join(f"EVENT_ID{n}" for n in range(EVENT_IDS)), namespace="", scoped=False, base="int32_t")
enum(
    "HardEvent",
    """MTE2_MTE1 MTE1_MTE2 MTE1_M M_MTE1 MTE2_V V_MTE2 MTE3_V V_MTE3 M_V V_M V_V MTE3_MTE1 MTE1_MTE3 MTE1_V MTE2_M
    M_MTE2 V_MTE1 M_FIX FIX_M MTE3_MTE2 MTE2_MTE3 S_V V_S S_MTE2 MTE2_S S_MTE3 MTE3_S MTE2_FIX FIX_MTE2 FIX_S M_S
    FIX_MTE3 MTE1_FIX FIX_MTE1 FIX_FIX MAX""",
)
enum("MemDsbT", "ALL DDR UB SEQ")
enum("CacheLine", "SINGLE_CACHE_LINE ENTIRE_DATA_CACHE")
enum("DcciDst", "CACHELINE_ALL CACHELINE_UB CACHELINE_OUT CACHELINE_ATOMIC")


def one_pipe(call: Call, name: object) -> Pipe:
    pipe = Pipe.__members__.get(str(name).removeprefix("PIPE_"))
    if pipe is None:
        raise Fault("event", f"{call.name} is given {name}, which is not one pipe")
    return pipe


def _flag(call: Call, source: object, target: object, event_id: int | str) -> Step:
    pipes = one_pipe(call, source), one_pipe(call, target)
    number = int(event_id.removeprefix("EVENT_ID")) if isinstance(event_id, str) else event_id
    if not 0 <= number < EVENT_IDS:
        call.complain("event", f"{call.name} uses event id {number}, but a pair of pipes has only 0 to {EVENT_IDS - 1}")
    event, bit = event_name(*pipes), 1 << number % 64

    def set_it(core: Core) -> None:
        raise_flag(core, core.unit(EventIds)[event], bit)
        core.signal(*pipes, number)

    def await_it(core: Core) -> None:
        core.unit(EventIds)[event].raised &= ~bit
        core.wait(*pipes, number)

    sets = call.name in ("SetFlag", "set_flag")

    def mind_preset(core: Core) -> None:
        preset = core.unit(PresetFlags)
        if preset.untouched & bit and not sets:
            preset.awaited |= bit
        else:
            (set_it if sets else await_it)(core)
        preset.untouched &= ~bit

    if not set(pipes) <= set(call.context.core_kind.pipes) and call.context.topology.cube_cores:
        # The toolkit leaves out the flags of the other kind of core.
        return lambda core: None
    return mind_preset if event == "M_MTE1" else set_it if sets else await_it


@_bookkeeping(*(f"template <HardEvent event> void {name}(int32_t eventID)" for name in ("SetFlag", "WaitFlag")))
def flag(call: Call) -> Step:
    source, _, target = call.event.partition("_")
    return _flag(call, source, target, call.eventID)


@_bookkeeping(
    *(f"void {name}(pipe_t source, pipe_t target, int32_t eventID)" for name in ("set_flag", "wait_flag")),
    namespace="",
)
def intrinsic_flag(call: Call) -> Step:
    return _flag(call, call.source, call.target, call.eventID)


@_bookkeeping("void pipe_barrier(pipe_t pipe)", namespace="")
@_bookkeeping("template <pipe_t pipe> void PipeBarrier()")
def pipe_barrier(call: Call) -> Step:
    if call.pipe == "PIPE_S":
        call.complain("event", "a barrier on PIPE_S is illegal: the scalar pipe orders itself")
    pipe = None if call.pipe == "PIPE_ALL" else one_pipe(call, call.pipe)
    return lambda core: core.drain(pipe)


@_bookkeeping("template <MemDsbT memory> void DataSyncBarrier()")
def data_sync_barrier(call: Call) -> Step:
    return lambda core: core.drain()


_CACHE_TEMPLATE = "template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>"


@instruction(
    f"{_CACHE_TEMPLATE} void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst)",
    f"{_CACHE_TEMPLATE} void DataCacheCleanAndInvalid(const LocalTensor<T>& dst)",
    pipe=Pipe.S,
)
def clean_data_cache(call: Call) -> Step | None:
    """Scalar writes reach global memory at once here, so only the checkers have a cache to clean."""
    slot = getattr(call.dst, "slot", None)
    if slot is None:
        return None
    entire = call.entireType == "ENTIRE_DATA_CACHE"
    return lambda core: core.context.notify("cache_cleaned", core, None if entire else core.addresses[slot])


def check_cores_can_meet(call: Call, count: int, in_hardware: bool) -> None:
    topology, soc = call.context.topology, call.soc
    # A block of a mixed kernel takes a cube core, and its two vector cores with it.
    if topology.needs_cube_cores:
        count, room = call.context.launch.block_dim, soc.cube_cores
    else:
        room = soc.kernel_cores
    if count > room:
        raise Fault(
            "deadlock",
            f"{call.name} waits for {count} blocks, but {soc.name} runs only {room} at once",
            "the blocks that wait never give up their cores; launch no more blocks than there are cores",
        )
    if in_hardware and (kernel_type := call.context.topology.kernel_type) in ("AIV_ONLY", "AIC_ONLY"):
        message = f"{call.name}() needs a MIX kernel type, but this kernel is KERNEL_TYPE_{kernel_type}"
        ratio = "0, 1" if kernel_type == "AIV_ONLY" else "1, 0"
        advice = f"use KERNEL_TYPE_MIX_{kernel_type[:3]}_1_0, or the qualifier __mix__({ratio})"
        call.complain("deadlock", message, advice, severity="warning")


def _check_hardware_barrier(call: Call) -> None:
    topology = call.context.topology
    if not call.isAIVOnly and call.soc.isa == "ascend910b" and not topology.needs_cube_cores:
        kernel = f"KERNEL_TYPE_{topology.kernel_type}" if topology.kernel_type else "a kernel with only vector code"
        message = f"SyncAll<false> waits for the cube cores too, but {kernel} starts none"
        call.complain("deadlock", message, "call SyncAll() instead")


def _check_schedule(call: Call) -> None:
    if call.context.launch.block_dim > 1 and call.context.launch.schedule_mode == 0:
        call.complain(
            "deadlock",
            "SyncAll needs all its blocks to start together, but tiling does not ask for batch mode",
            "with other streams busy, some may never get a core: call context->SetScheduleMode(1)",
            severity="warning",
        )


@dataclass
class _Barrier:
    arrived: dict[Core, Pipe] = field(default_factory=dict)
    """With the pipe that waits."""
    signal: Signal = field(default_factory=Signal)


class _Barriers(dict[tuple[bool, int], _Barrier]):
    """By whether it is the software form, and by the number of cores."""


@instruction(
    "template <bool isAIVOnly = true> void SyncAll()",
    """template <bool isAIVOnly = true> void SyncAll(const GlobalTensor<int32_t>& gmWorkspace,
    const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0)""",
    pipe=Pipe.S,
)
def sync_all(call: Call) -> Step:
    return meet(call)


def meet(call: Call, trigger: Pipe | None = None, waiter: Pipe = Pipe.S) -> Step:
    """With no `trigger`, all of the core's work comes first."""
    context, index = call.context, call.volatile().index
    topology = context.topology
    group = topology.vector_cores if call.isAIVOnly or call.has("gmWorkspace") else topology.cores
    if index not in group:
        return lambda core: core.drain()
    expected = call.get("usedCores") or len(group)
    check_cores_can_meet(
        call, call.get("usedCores") or len(topology.alike(index)), in_hardware=not call.has("gmWorkspace")
    )
    barrier = context.shared(_Barriers).setdefault((call.has("gmWorkspace"), expected), _Barrier())
    signal = barrier.signal
    counters = call.read(call.gmWorkspace.view("u1"), expected * BLOCK) if call.has("gmWorkspace") else None
    # The cores' use of these counters is the barrier itself, and no race.
    call.plan.accesses.clear()
    _check_schedule(call)
    if counters is None:
        _check_hardware_barrier(call)
    else:
        call.setup.append(lambda core: core.drain())
        call.clobber(call.ubWorkspace, expected * BLOCK)

    def absent() -> str:
        here = {core.index for core in barrier.arrived}
        missing = [index for index in group if index not in here]
        names = topology.spell(missing) or "cores that were not launched"
        return f"only {len(here)} of {expected} cores reach this SyncAll; missing: {names}"

    def run(core: Core) -> None:
        core.drain(trigger)
        core.signal_cores(signal, trigger or Pipe.S)
        hand_over(core, signal, trigger, group)
        barrier.arrived[core] = waiter
        if len(barrier.arrived) == expected:
            if counters is not None and counters.load().any():
                message = f"SyncAll counts in the first {counters.count:,} bytes of gmWorkspace, which were not zeroed"
                core.complain("deadlock", message, "it may hang, or let a core through too early", severity="warning")
            for each, pipe in barrier.arrived.items():
                each.wait_for_cores(signal, pipe)
            context.notify("cores_met", list(barrier.arrived))
            barrier.arrived, barrier.signal = {}, Signal()
        raise Suspended(lambda: barrier.signal is not signal, absent, lambda core: receive(core, signal))

    return run
