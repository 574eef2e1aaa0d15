"""Flags between cores. Each core counts each flag, which goes up when all the senders of a group have set it."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Signal, Suspended
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.isa.sync.parcels import hand_over, receive
from opsrepo.device.isa.sync.synchronisation import check_cores_can_meet, one_pipe
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.topology import CUBE

FLAG_IDS = 16

_ALL_ALIKE, _SIBLINGS, _OTHER_KIND, _ONE_PAIR = 0, 1, 2, 4
_FROM_A2 = DTypes("*", ascend310b="", ascend310p="")


@dataclass(eq=False)
class _Round:
    """One rise of one flag."""

    senders: range
    receivers: range
    set_by: set[int] = field(default_factory=set)
    signal: Signal = field(default_factory=Signal)


@dataclass
class _Flags:
    sets: Counter[tuple[int, int, range, range]] = field(default_factory=Counter)
    """By core, flag, senders and receivers."""
    open: dict[tuple[int, range, range, int], _Round] = field(default_factory=dict)
    """By flag, senders, receivers and number, until all have set it."""
    risen: defaultdict[tuple[int, int], deque[_Round]] = field(default_factory=lambda: defaultdict(deque))
    """By the core that may wait, and flag."""


def _is_between_two(call: Call) -> bool:
    """In this mode a cube core has a second set of ids, for its second vector core."""
    return call.get("modeId") == _ONE_PAIR and call.soc.isa == "ascend950"


def _own_flag(call: Call, core: Core) -> int:
    ids = FLAG_IDS * (2 if _is_between_two(call) and core.index in call.context.topology.cube_cores else 1)
    call.check_range("flagId", call.flagId, 0, ids - 1)
    return int(call.flagId % ids)


def _groups(call: Call, core: Core) -> tuple[range, range]:
    """The senders and the receivers."""
    topology, mode = call.context.topology, call.modeId
    vectors, cubes = topology.vector_cores_of(core.place.block), topology.cube_cores_of(core.place.block)
    if mode == _ALL_ALIKE:
        return topology.alike(core.index), topology.alike(core.index)
    if mode == _SIBLINGS and len(vectors) > 1 and core.index in vectors:
        return vectors, vectors
    if mode == _OTHER_KIND and vectors and cubes:
        return (cubes, vectors) if core.index in cubes else (vectors, cubes)
    if _is_between_two(call) and vectors and cubes:
        own = range(core.index, core.index + 1)
        return own, (vectors[call.flagId // FLAG_IDS % 2 :][:1] if core.index in cubes else cubes)
    needs = {
        _SIBLINGS: "is emulated only on the vector cores of KERNEL_TYPE_MIX_AIC_1_2",
        _OTHER_KIND: "is between cube and vector cores, and this launch does not have both",
    }
    call.unsupported(f"CrossCoreSetFlag's mode {mode} {needs.get(mode, 'is not emulated')}")


@instruction(
    "template <uint8_t modeId, pipe_t pipe> void CrossCoreSetFlag(uint16_t flagId)", pipe=Pipe.S, dtypes=_FROM_A2
)
def set_flag(call: Call) -> Step:
    context, sender = call.context, call.volatile()
    senders, receivers = _groups(call, sender)
    flag = _own_flag(call, sender) % FLAG_IDS + FLAG_IDS * sender.place.sub_block * _is_between_two(call)
    pipe = one_pipe(call, call.pipe)
    if pipe is Pipe.S:
        call.complain("event", "CrossCoreSetFlag cannot be issued on PIPE_S")
    if call.modeId == _ALL_ALIKE:
        check_cores_can_meet(call, len(senders), in_hardware=True)

    def run(core: Core) -> None:
        flags = context.shared(_Flags)
        flags.sets[core.index, flag, senders, receivers] += 1
        key = (flag, senders, receivers, flags.sets[core.index, flag, senders, receivers])
        this = flags.open.setdefault(key, _Round(senders, receivers))
        this.set_by.add(core.index)
        if core.index in receivers:
            context.notify("cross_core_flag_owed", core, flag, core.index)
        core.signal_cores(this.signal, pipe)
        hand_over(core, this.signal, pipe, receivers)
        context.notify("cross_core_flag_set", core, pipe, flag)
        if len(this.set_by) == len(senders):
            del flags.open[key]
            for receiver in receivers:
                flags.risen[receiver, flag].append(this)
                if receiver not in senders:
                    context.notify("cross_core_flag_owed", core, flag, receiver)

    return run


def _waiting_pipe(call: Call) -> Pipe:
    """Only ascend950 heeds the pipe that is named. Here its cube cores do not."""
    pipe = Pipe.__members__.get(str(call.get("pipe")).removeprefix("PIPE_"), Pipe.S)
    kind = call.context.core_kind
    return pipe if call.soc.isa == "ascend950" and kind is not CUBE and pipe in kind.pipes else Pipe.S


@instruction(
    "template <uint8_t modeId = 0, pipe_t pipe = PIPE_S> void CrossCoreWaitFlag(uint16_t flagId)",
    pipe=Pipe.S,
    dtypes=_FROM_A2,
)
def wait_flag(call: Call) -> Step:
    context, flag = call.context, _own_flag(call, call.volatile())
    index, flags = call.volatile().index, context.shared(_Flags)
    risen, pipe = flags.risen[index, flag], _waiting_pipe(call)

    def absent() -> str:
        this = next((each for key, each in flags.open.items() if key[0] == flag and index in each.receivers), None)
        if this is None or (index in this.senders and index not in this.set_by):
            who = "no core has set for it" if context.topology.cube_cores else "this core has not set itself"
            return f"CrossCoreWaitFlag waits for flag {flag}, which {who}"
        missing = context.topology.spell([each for each in this.senders if each not in this.set_by])
        return f"only {len(this.set_by)} of {len(this.senders)} cores set flag {flag} for this wait; missing: {missing}"

    def go_on(core: Core) -> None:
        this = risen.popleft()
        context.notify("cross_core_flag_awaited", core, flag)
        core.wait_for_cores(this.signal, pipe)
        receive(core, this.signal)
        context.notify("cores_met", [core])

    def run(core: Core) -> None:
        if not risen:
            raise Suspended(lambda: bool(risen), absent, go_on)
        go_on(core)

    return run
