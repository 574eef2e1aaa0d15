"""Flags between vector cores. A flag fires for a group once each of its cores has set it, and each may then wait."""

from collections import Counter
from dataclasses import dataclass, field

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Signal, Suspended
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.synchronisation import check_cores_can_meet, one_pipe, spell_cores
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

FLAG_IDS = 16

_ALL_CORES, _SIBLINGS = 0, 1
_FROM_A2 = DTypes("*", ascend310b="", ascend310p="")


@dataclass(eq=False)
class _Round:
    """One firing of one flag."""

    group: range
    setters: set[int] = field(default_factory=set)
    signal: Signal = field(default_factory=Signal)

    @property
    def has_fired(self) -> bool:
        return len(self.setters) == len(self.group)


@dataclass
class _Rounds:
    open: dict[tuple[int, range, int], _Round] = field(default_factory=dict)
    """By flag, group and number, until they fire."""


@dataclass
class _OwnFlags:
    counts: Counter[tuple[int, range]] = field(default_factory=Counter)
    unawaited: dict[int, list[tuple[_Round, Pipe]]] = field(default_factory=dict)


@instruction(
    "template <uint8_t modeId, pipe_t pipe> void CrossCoreSetFlag(uint16_t flagId)", pipe=Pipe.S, dtypes=_FROM_A2
)
def set_flag(call: Call) -> Step:
    machine, flag = call.machine, call.flagId % FLAG_IDS
    index = call.volatile().index
    if call.modeId not in (_ALL_CORES, _SIBLINGS):
        call.unsupported(f"CrossCoreSetFlag's mode {call.modeId} is for the cube unit, which is not emulated")
    call.check_range("flagId", call.flagId, 0, FLAG_IDS - 1)
    pipe = one_pipe(call, call.pipe)
    if pipe is Pipe.S:
        call.complain("event", "CrossCoreSetFlag cannot be issued on PIPE_S")
    group = range(machine.core_count)
    if call.modeId == _SIBLINGS:
        if machine.vector_cores_per_block == 1:
            call.unsupported("CrossCoreSetFlag's mode 1 is emulated only for KERNEL_TYPE_MIX_AIC_1_2")
        group = range(index - index % 2, index - index % 2 + 2)
    check_cores_can_meet(call, len(group), in_hardware=True)

    def run(core: Core) -> None:
        own = core.unit(_OwnFlags)
        own.counts[flag, group] += 1
        rounds, key = machine.shared(_Rounds).open, (flag, group, own.counts[flag, group])
        this = rounds.setdefault(key, _Round(group))
        this.setters.add(core.index)
        if this.has_fired:
            del rounds[key]
        own.unawaited.setdefault(flag, []).append((this, pipe))
        core.signal(pipe, Pipe.S, this)
        core.signal_cores(this.signal, pipe)
        machine.notify("cross_core_flag_set", core, pipe, flag)

    return run


@instruction(
    "template <uint8_t modeId = 0, pipe_t pipe = PIPE_S> void CrossCoreWaitFlag(uint16_t flagId)",
    pipe=Pipe.S,
    dtypes=_FROM_A2,
)
def wait_flag(call: Call) -> Step:
    """Holds up every pipe, as on Atlas A2."""
    machine, flag = call.machine, call.flagId % FLAG_IDS
    unawaited = call.volatile().unit(_OwnFlags).unawaited.get(flag)
    call.check_range("flagId", call.flagId, 0, FLAG_IDS - 1)
    if not unawaited:
        raise Fault("deadlock", f"CrossCoreWaitFlag waits for flag {flag}, which this core has not set itself")
    this, pipe = unawaited[0]

    def absent() -> str:
        missing = spell_cores([index for index in this.group if index not in this.setters])
        return f"only {len(this.setters)} of {len(this.group)} cores set flag {flag} for this wait; missing: {missing}"

    def go_on(core: Core) -> None:
        core.wait(pipe, Pipe.S, this)
        core.wait_for_cores(this.signal)
        machine.notify("cores_met", [core])

    def run(core: Core) -> None:
        del unawaited[0]
        machine.notify("cross_core_flag_awaited", core, flag)
        if not this.has_fired:
            raise Suspended(lambda: this.has_fired, absent, go_on)
        go_on(core)

    return run
