"""One core waits for one other, through a flag in global memory: IBSet and IBWait, and the chain of blocks.

The flags are kept here, and not in that memory.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Signal, Suspended
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.sync.synchronisation import check_cores_can_meet
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step
from opsrepo.device.values import BLOCK

_SOCS = DTypes("*", ascend310b="")
_WORKSPACES = "const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace"


@dataclass
class _Flags:
    raised: defaultdict[Hashable, deque[Signal]] = field(default_factory=lambda: defaultdict(deque))
    lowered: dict[Hashable, Signal] = field(default_factory=dict)
    """What the last IBWait sent by clearing each flag."""
    chains: set[int] = field(default_factory=set)
    """The addresses that InitDetermineComputeWorkspace was given."""
    going_round: set[int] = field(default_factory=set)
    """Those whose first core has notified the next."""


def _when(core: Core, ready: Callable[[], bool], absent: Callable[[], str], then: Step) -> None:
    core.drain()
    if not ready():
        raise Suspended(ready, absent, then)
    then(core)


def _raise(core: Core, flag: Hashable) -> None:
    signal = Signal()
    core.signal_cores(signal)
    core.context.shared(_Flags).raised[flag].append(signal)


def _lower(core: Core, flag: Hashable) -> None:
    core.wait_for_cores(core.context.shared(_Flags).raised[flag].popleft())
    core.context.notify("cores_met", [core])


def _ib_set(core: Core, flag: int, name: str) -> None:
    """The flag is one bit, so it first waits until the last set has been taken."""
    flags = core.context.shared(_Flags)

    def go_on(core: Core) -> None:
        if flag in flags.lowered:
            core.wait_for_cores(flags.lowered.pop(flag))
        _raise(core, flag)

    _when(core, lambda: not flags.raised[flag], lambda: f"no IBWait takes the previous IBSet for {name}", go_on)


def _ib_wait(core: Core, flag: int, name: str) -> None:
    flags = core.context.shared(_Flags)

    def go_on(core: Core) -> None:
        _lower(core, flag)
        flags.lowered[flag] = Signal()
        core.signal_cores(flags.lowered[flag])

    _when(core, lambda: bool(flags.raised[flag]), lambda: f"no IBSet for {name}, ends this wait", go_on)


def _flag_memory(call: Call, first: int, blocks: int, local_blocks: int) -> Access:
    """Checks the sizes of both workspaces, and spoils the local one."""
    context = call.volatile().context
    check_cores_can_meet(call, len(context.topology.vector_cores), in_hardware=False)
    memory = call.read(call.gmWorkspace.view("u1").skip(first * BLOCK), blocks * BLOCK)
    # The cores' use of these bytes is the synchronisation itself, and no race.
    call.plan.accesses.clear()

    def check_size(core: Core) -> None:
        region = context.tensors.region_near(memory.start, memory.end)
        if region and not region.start <= memory.start <= memory.end <= region.end:
            message = f"{call.name} keeps a flag at {context.tensors.describe(memory.end - BLOCK)}"
            core.complain("gm-bounds", f"{message}, which has {region.end - region.start:,}")

    call.setup += [check_size, lambda core: core.drain()]
    call.clobber(call.ubWorkspace, local_blocks * BLOCK)
    return memory


@instruction(
    *(
        f"template <bool isAIVOnly = true> void {name}({_WORKSPACES}, int32_t blockIdx, int32_t eventID)"
        for name in ("IBSet", "IBWait")
    ),
    pipe=Pipe.S,
    dtypes=_SOCS,
)
def pair_flag(call: Call) -> Step:
    cores = len(call.context.topology.vector_cores)
    call.check_range("blockIdx", call.blockIdx, 0, cores - 1)
    memory = _flag_memory(call, cores * call.eventID + call.blockIdx, 1, 1)

    def run(core: Core) -> None:
        if memory.load()[:4].any():
            message = f"{call.name}'s flag in gmWorkspace was not zeroed"
            core.complain("deadlock", message, "it may hang, or let a core through too early", severity="warning")
        act = _ib_set if call.name == "IBSet" else _ib_wait
        act(core, memory.start, f"block {call.blockIdx}, event {call.eventID}")

    return run


@instruction(
    *(f"void {name}({_WORKSPACES})" for name in ("InitDetermineComputeWorkspace", "WaitPreBlock", "NotifyNextBlock")),
    pipe=Pipe.S,
    dtypes=_SOCS,
)
def chain(call: Call) -> Step:
    cores = len(call.context.topology.vector_cores)
    memory = _flag_memory(call, 0, cores, cores + 1)

    def run(core: Core) -> None:
        flags = core.context.shared(_Flags)
        if call.name == "InitDetermineComputeWorkspace":
            flags.chains.add(memory.start)
            core.drain()
        elif memory.start not in flags.chains:
            raise Fault("deadlock", f"{call.name}'s gmWorkspace was not given to InitDetermineComputeWorkspace")
        elif call.name == "NotifyNextBlock":
            core.drain()
            _raise(core, (memory.start, core.index))
            flags.going_round.add(memory.start)
        elif core.index or memory.start in flags.going_round:
            # The first core's later waits are for the last one, which clears the flags.
            flag = (memory.start, (core.index - 1) % cores)
            absent = f"core {flag[1]} has no NotifyNextBlock for this WaitPreBlock"
            _when(core, lambda: bool(flags.raised[flag]), lambda: absent, lambda core: _lower(core, flag))
        else:
            core.drain()

    return run
