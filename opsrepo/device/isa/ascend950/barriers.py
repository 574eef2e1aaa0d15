"""SyncAll between chosen pipes."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, on_ascend950, struct, verbatim
from opsrepo.device.isa.sync.synchronisation import meet
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

_PIPES = {"PIPE_MTE2": Pipe.MTE2, "PIPE_MTE3": Pipe.MTE3, "PIPE_ALL": None}

struct("SyncAllConfig", "pipe_t triggerPipe; pipe_t waitPipe", constructors=())
verbatim("inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};")


@instruction(
    """template <bool isAIVOnly, const SyncAllConfig& config> void SyncAll(
    [[derived]] pipe_t trigger = config.triggerPipe, [[derived]] pipe_t waiter = config.waitPipe)""",
    pipe=Pipe.S,
    dtypes=on_ascend950(),
)
def sync_pipes(call: Call) -> Step:
    """The configuration counts only among vector cores."""
    if not call.isAIVOnly:
        return meet(call)
    for name in (call.trigger, call.waiter):
        if name not in _PIPES:
            call.unsupported(f"a SyncAllConfig cannot name {name}", f"use one of {', '.join(_PIPES)}")
    return meet(call, _PIPES[call.trigger], _PIPES[call.waiter] or Pipe.S)
