"""The vector mask: which lanes of a repeat take part, or in counter mode how many elements do."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import enum, instruction
from opsrepo.device.pipes import Pipe

FULL_MASK = 2**128 - 1

enum("MaskMode", "NORMAL COUNTER")


def in_counter_mode(call: Call) -> bool:
    return call.register("counter_mode", False)


def current_mask(call: Call) -> int:
    """Bit 0 is lane 0. In counter mode it is the number of elements."""
    return call.register("mask", FULL_MASK)


def first_lanes(call: Call, count: int, lanes: int) -> int:
    """The bits of a contiguous mask. The chip clamps one that is too long."""
    call.check_range("mask", count, 0, lanes)
    return (1 << min(max(count, 0), lanes)) - 1


@instruction("void SetMaskCount()", "void SetMaskNorm()", pipe=Pipe.S)
def set_mask_mode(call: Call) -> None:
    call.set_registers(counter_mode=call.name == "SetMaskCount")


@instruction("void ResetMask()", pipe=Pipe.S)
def reset_mask(call: Call) -> None:
    call.set_registers(mask=FULL_MASK)


@instruction(
    "template <typename T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(uint64_t maskHigh, uint64_t maskLow)",
    "template <typename T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(int32_t len)",
    pipe=Pipe.S,
)
def set_vector_mask(call: Call) -> None:
    if not call.has("len"):
        call.set_registers(mask=call.maskHigh << 64 | call.maskLow)
    elif call.mode == "COUNTER":
        call.set_registers(mask=call.len % 2**32)
    else:
        call.set_registers(mask=first_lanes(call, call.len, 128))
