"""Calls that the chip would not execute as they are meant."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.undefined_uses import UndefinedUse, note_undefined_use

INVALIDATES = "InvalidateInUb"
"""Only code that invalidates the threads' cache has this instruction, since it is a template."""


@instruction("void RefuseOutsideThreads()", pipe=Pipe.S, namespace=INTERNAL)
def refuse_outside_threads(call: Call) -> None:
    call.unsupported("this function is for SIMT threads, and none is running", "start them with asc_vf_call")


@instruction("void RefuseAtomic(bool isInUb)", pipe=Pipe.S, namespace=INTERNAL)
def refuse_atomic(call: Call) -> None:
    if call.isInUb:
        call.unsupported("an atomic function takes 64-bit numbers only in global memory, and this one is in UB")
    call.unsupported("an atomic function is given an address that is neither in global memory nor in UB")


@instruction("void RefuseShuffleWidth(int32_t width)", pipe=Pipe.S, namespace=INTERNAL)
def refuse_shuffle_width(call: Call) -> None:
    raise Fault("truncated-count", f"a warp is cut into parts of {call.width:,}, and not of 1, 2, 4, 8, 16 or 32 lanes")


@instruction(f"template <bool isEntire> void {INVALIDATES}()", pipe=Pipe.S, namespace=INTERNAL)
def invalidate_in_ub(call: Call) -> None:
    name = "asc_dcci_entire" if call.isEntire else "asc_dcci_single"
    call.complain("unsupported", f"{name} takes an address in global memory, and this one is in UB", severity="warning")


@instruction("uint64_t ReadAbsentLane()", pipe=Pipe.S, namespace=INTERNAL)
def read_absent_lane(call: Call) -> Step:
    context, site = call.context, call.plan.site
    use = UndefinedUse("uninitialised", site, "a shuffle reads a lane that takes no part in it", "the shuffle", site)
    # Most kernels that do so drop the value.
    note_undefined_use(context, use, warns=False)
    return lambda core: core.reply(int.from_bytes(bytes([context.poison]) * 8))
