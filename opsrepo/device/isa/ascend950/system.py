"""What a kernel on ascend950 can ask about its launch."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, on_ascend950
from opsrepo.device.isa.simt.launches import SMALLEST_CACHE, STARTS_THREADS
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step


@instruction("uint32_t GetRuntimeUBSize()", pipe=Pipe.S, dtypes=on_ascend950())
def runtime_ub_size(call: Call) -> Step:
    """Without the cache of a kernel that has threads."""
    context, size = call.context, call.soc.ub_bytes
    if context.may_issue(STARTS_THREADS):
        size = context.launch.ub_bytes or size - SMALLEST_CACHE
    return lambda core: core.reply(size)
