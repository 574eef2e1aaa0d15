"""Rules about operands that several families share."""

from collections.abc import Callable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.memory.footprints import share_bytes
from opsrepo.device.plan import Access
from opsrepo.device.values import Array, LocalTensor

MASKS = ("uint64_t mask", "const uint64_t mask[]")
"""The contiguous and the bitwise spelling of a mask parameter."""

COPYABLE = "float16 bfloat16 float32 int16 uint16 int32 uint32"
"""The dtypes that the Atlas A2's vector unit can move."""


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def repeat_count(call: Call, repeats: int, name: str = "repeatTime") -> int:
    """For a parameter that is wider in C++ than the eight bits that the instruction has for it."""
    call.check_range(name, repeats, 0, 255)
    return repeats % 256


def forbid_overlap(call: Call, dst: Access, *sources: Access) -> None:
    for source in sources:
        if share_bytes(dst, source):
            message = f"{call.name}'s {source.tensor.name} and {dst.tensor.name} share memory"
            call.complain("ub-bounds", message, f"{call.name} cannot work in place")


def work_buffer(call: Call, tensor: LocalTensor, nbytes: int) -> Callable[[], None]:
    """Like `Call.clobber`, for a buffer that may also be an input: the step spoils it once it has read the inputs."""
    access = call.write(tensor.view(np.uint8), nbytes, sources=())
    access.undefined = True
    poison = call.context.poison
    return lambda: access.store(poison)


def free_ub(call: Call) -> LocalTensor:
    """What the TPipe has not given out, which APIs take for their work."""
    end = call.soc.ub_bytes
    start = min(call.register("free_ub", 0), end)
    return LocalTensor("work space", np.dtype(np.uint8), start, end - start, buffer_start=start, buffer_end=end)


def unpack_bits(packed: Array) -> Array:
    """Bit 0 of byte 0 comes first."""
    return np.unpackbits(packed, bitorder="little").view(np.bool_)


def pack_bits(bits: Array) -> Array:
    return np.packbits(bits, bitorder="little")
