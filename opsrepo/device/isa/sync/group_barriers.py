"""GroupBarrier: one group of vector cores waits until all of another have arrived.

Each side has a counter in global memory. A core polls the other side's, and then adds one to its own, with a copy.
A counter is kept once for each core that may poll it, 512 bytes apart.
"""

import functools
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Signal, Suspended
from opsrepo.device.declarations import INTERNAL, DTypes, enum, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.sync.synchronisation import check_cores_can_meet
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Rows, Step
from opsrepo.device.values import BLOCK, CACHE_LINE, LocalTensor

_PITCH = 512
_MAX_CORES = 50
_MAX_ROUNDS = 2**20 - 1
_WORD = np.dtype(np.int32)

enum("PipeMode", "SCALAR_MODE MTE3_MODE MAX")

_instruction = functools.partial(
    instruction, namespace=INTERNAL, dtypes=DTypes("", ascend910b="*", ascend910_93="", ascend950="*")
)
_GROUPS = "__gm__ uint8_t* groupWorkspace, uint32_t arriveSize, uint32_t waitSize"


@dataclass
class _Counter:
    """Kept here too, so that memory which was not zeroed gives one warning and no hang."""

    count: int = 0
    left: int = 0
    """What memory held after the last addition."""
    signals: dict[int, Signal] = field(default_factory=dict)
    """Of the last two rounds. No core can lag further."""

    def follow(self, core: Core, found: int) -> None:
        if found == self.left:
            return
        if found:
            message = "a GroupBarrier counts in groupWorkspace, which was not zeroed"
            core.complain("deadlock", message, "it may hang, or let a core through too early", severity="warning")
        else:
            self.count, self.signals = 0, {}
        self.left = found


class _Counters(defaultdict[int, _Counter]):
    """By address."""

    def __init__(self) -> None:
        super().__init__(_Counter)


def _ones(call: Call) -> LocalTensor:
    """The end of UB, where a barrier keeps what its copies add: a block for each core, which starts with a 1."""
    start, end = call.soc.ub_bytes - _MAX_CORES * BLOCK, call.soc.ub_bytes
    return LocalTensor("space at the end of UB", _WORD, start, end - start, buffer_end=end, raw=True)


@_instruction(f"void GroupBarrier({_GROUPS}, AscendC::PipeMode pipeMode)", pipe=Pipe.S)
def make_barrier(call: Call) -> Step:
    if call.pipeMode != "MTE3_MODE":
        call.unsupported(f"GroupBarrier has no {call.pipeMode}", "use PipeMode::MTE3_MODE")
    most = min(len(call.context.topology.vector_cores), _MAX_CORES)
    for name in ("arriveSize", "waitSize"):
        if not 1 <= (size := call.get(name)) <= most:
            raise Fault("deadlock", f"GroupBarrier's {name} is {size:,}, but a group here has 1 to {most} cores")
    check_cores_can_meet(call, max(call.arriveSize, call.waitSize), in_hardware=False)
    ones = call.write(_ones(call), np.arange(_MAX_CORES) * (BLOCK // _WORD.itemsize), sources=())
    ones.undefined = True
    return lambda core: ones.store(1)


@_instruction(f"void PollGroupBarrier({_GROUPS}, bool arrives, uint32_t index, uint32_t round)", pipe=Pipe.S)
def poll(call: Call) -> Step | None:
    """Wait waits for this round's arrivals, and Arrive for the last round's waits. Rounds count from 1."""
    call.volatile()
    name, other = ("Arrive", "Wait") if call.arrives else ("Wait", "Arrive")
    own_size, size = (call.arriveSize, call.waitSize) if call.arrives else (call.waitSize, call.arriveSize)
    for what, value, last in (("index", call.index, own_size - 1), ("round", call.round, _MAX_ROUNDS)):
        if value > last:
            call.complain("truncated-count", f"{name}'s {what} is {value:,}, but the last is {last:,}")
    rounds = call.round - call.arrives
    needed: int = rounds * size
    if not rounds:
        return None
    word = call.read(call.groupWorkspace.skip(CACHE_LINE * call.arrives).view(_WORD), 1)
    # Polling is the synchronisation itself, and no race.
    call.plan.accesses.clear()

    def run(core: Core) -> None:
        counter = core.context.shared(_Counters)[word.start]
        counter.follow(core, int(word.load()[0]))

        def ready() -> bool:
            return counter.count == needed if call.arrives else counter.count >= needed

        def absent() -> str:
            return f"this {name} needs {needed:,} calls of {other} in all, but there are {counter.count:,}"

        def go_on(core: Core) -> None:
            if signal := counter.signals.get(rounds):
                core.wait_for_cores(signal)
            core.context.notify("cores_met", [core])

        if not ready():
            raise Suspended(ready, absent, go_on)
        go_on(core)

    return run


@_instruction(f"void SignalGroupBarrier({_GROUPS}, bool arrives, uint32_t round)", pipe=Pipe.MTE3)
def add_one(call: Call) -> Step:
    call.volatile()
    arrives, size = call.arrives, call.arriveSize if call.arrives else call.waitSize
    copies, tensor = max(call.arriveSize, call.waitSize), call.groupWorkspace.skip(0 if arrives else CACHE_LINE)
    ones = call.read(_ones(call), np.arange(copies) * (BLOCK // _WORD.itemsize))
    call.plan.accesses.clear()
    words = call.write(tensor, Rows(copies, _WORD.itemsize, _PITCH), alignment=_PITCH if arrives else 1, sources=())
    words.atomic = f"SetAtomicAdd<{_WORD}>"
    call.setup.append(lambda core: core.order(Pipe.S, Pipe.MTE3))
    call.set_registers(atomic_operation="", atomic_dtype=_WORD)
    # An API that has scratch space there poisons all of it here, and may touch less on the chip.
    intact = (1, np.full(_WORD.itemsize, call.context.poison, np.uint8).view(_WORD)[0])

    def run(core: Core) -> None:
        if not np.isin(ones.load(), intact).all():
            message = f"GroupBarrier needs the last {_MAX_CORES * BLOCK:,} bytes of UB, but they were overwritten"
            core.complain("ub-bounds", message, "it may hang, or let a core through too early")
        counter, values = core.context.shared(_Counters)[words.start], words.load().view(_WORD)
        counter.follow(core, int(values[0, 0]))
        if arrives and counter.count >= call.round * size:
            advice = "more cores call Arrive than arriveSize says, or another GroupBarrier has used this memory"
            core.complain("event", f"all {size} arrivals of this round have been counted already", advice)
        this_round = counter.count // size + 1
        counter.signals.pop(this_round - 2, None)
        core.signal_cores(counter.signals.setdefault(this_round, Signal()), Pipe.MTE3)
        values += 1
        counter.count, counter.left = counter.count + 1, int(values[0, 0])

    return run
