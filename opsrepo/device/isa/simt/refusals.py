"""Calls that the chip would not execute as they are meant."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe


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
