"""The vector mask: which lanes of a repeat take part, or in counter mode how many elements do."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import enum, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.operands import is_atlas_a2
from opsrepo.device.pipes import Pipe
from opsrepo.device.values import REPEAT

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


def counted_lanes(call: Call, count: int) -> int:
    """What a contiguous mask leaves in counter mode. The Atlas A2 makes bits of it even then, and counts with those."""
    if not is_atlas_a2(call) or 0 <= count <= 1:
        return count
    message = f"{call.name} is given a contiguous mask of {count:,} in counter mode, where its bits are the count"
    advice = f"call SetMaskNorm() first, or pass the array {{{count}, 0}}, or use SetVectorMask with isSetMask = false"
    if not 0 <= count < call.soc.ub_bytes.bit_length():
        raise Fault("truncated-count", message, advice)
    call.complain("truncated-count", message, advice)
    return (1 << count) - 1


def expect_normal_mode(call: Call) -> None:
    """For an API that the Atlas A2 builds from instructions with masks, without setting the mode."""
    if in_counter_mode(call):
        message = f"{call.name} is called in counter mode, where the masks that it sets are taken for counts"
        call.complain("truncated-count", message, "call SetMaskNorm() first")


def leave_mask(call: Call, mask: int | None) -> None:
    """For such an API, in place of what `Lanes` has set: the last mask that it uses stays. None if it uses none."""
    call.new_registers.pop("counter_mode", None)
    call.new_registers.pop("mask", None)
    if mask is not None:
        call.set_registers(mask=mask)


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
    elif call.len == REPEAT // call.T.itemsize != 64:
        call.set_registers(mask=FULL_MASK)
    else:
        call.set_registers(mask=first_lanes(call, call.len, 128))
