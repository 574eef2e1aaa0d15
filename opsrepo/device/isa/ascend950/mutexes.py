"""Mutexes. A pipe that locks one waits for the work that preceded its last unlocking."""

from dataclasses import dataclass, field

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, instruction, on_ascend950, verbatim
from opsrepo.device.findings import Fault
from opsrepo.device.isa.sync.event_ids import MUTEXES, release_mutex, take_mutex
from opsrepo.device.isa.sync.synchronisation import one_pipe
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Site


@dataclass
class Mutexes:
    held: dict[int, tuple[Pipe, Site]] = field(default_factory=dict)
    last_holder: dict[int, Pipe] = field(default_factory=dict)


@instruction(
    "void Lock(pipe_t pipe, uint8_t id)",
    "void Unlock(pipe_t pipe, uint8_t id)",
    pipe=Pipe.S,
    dtypes=on_ascend950(),
    namespace=INTERNAL,
    bookkeeping=True,
)
def lock_or_unlock(call: Call) -> Step | None:
    return (lock if call.name == "Lock" else unlock)(call, one_pipe(call, call.pipe), call.id)


def lock(call: Call, pipe: Pipe, mutex: int) -> Step | None:
    if mutex >= MUTEXES:
        message = f"{call.name} uses mutex {mutex}, but kernels have only 0 to {MUTEXES - 1}"
        call.complain("event", message, severity="warning" if mutex < MUTEXES + 4 else "error")

    def run(core: Core) -> None:
        mutexes = core.unit(Mutexes)
        if mutex in mutexes.held:
            earlier = f"it was locked at {core.context.findings.where(mutexes.held[mutex][1])}"
            core.complain("event", f"mutex {mutex} is locked again with no Unlock between", earlier)
        mutexes.held[mutex] = pipe, core.plan.site
        if (last := mutexes.last_holder.get(mutex, pipe)) is not pipe:
            core.wait(last, pipe, ("mutex", mutex))

    return run if pipe in call.context.core_kind.pipes else None


def unlock(call: Call, pipe: Pipe, mutex: int) -> Step | None:
    pipes = call.context.core_kind.pipes

    def run(core: Core) -> None:
        mutexes = core.unit(Mutexes)
        holder = mutexes.held.pop(mutex, (None,))[0]
        if holder is not pipe:
            state = "not locked" if holder is None else f"locked for PIPE_{holder.name}"
            core.complain("event", f"mutex {mutex} is unlocked for PIPE_{pipe.name}, but it is {state}")
        mutexes.last_holder[mutex] = pipe
        # Any pipe may be the next to lock it.
        for other in pipes:
            if other is not pipe:
                core.signal(pipe, other, ("mutex", mutex))

    return run if pipe in pipes else None


verbatim("""using MutexID = uint8_t;
struct Mutex {
    template <pipe_t Pipe>
    static void Lock(MutexID id, ::opsrepo::Site site = ::opsrepo::Site()) { ::opsrepo::isa::Lock(Pipe, id, site); }
    template <pipe_t Pipe>
    static void Unlock(MutexID id, ::opsrepo::Site site = ::opsrepo::Site()) { ::opsrepo::isa::Unlock(Pipe, id, site); }
};""")


@instruction("MutexID AllocMutexID()", pipe=Pipe.S, dtypes=on_ascend950())
def allocate(call: Call) -> Step:
    def run(core: Core) -> None:
        if (mutex := take_mutex(core)) >= MUTEXES:
            raise Fault(
                "event", f"AllocMutexID finds all {MUTEXES} ids taken", "call ReleaseMutexID after the last use"
            )
        core.reply(mutex)

    return run


@instruction("void ReleaseMutexID(MutexID id)", pipe=Pipe.S, dtypes=on_ascend950())
def release(call: Call) -> Step:
    return lambda core: release_mutex(core, call.id)
