"""Rules about operands that several families share."""

from collections.abc import Callable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.memory.footprints import share_bytes
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Step
from opsrepo.device.values import Array, LocalTensor
from opsrepo.model.finding import Severity

MASKS = ("uint64_t mask", "const uint64_t mask[]")
"""The contiguous and the bitwise spelling of a mask parameter."""

COPYABLE = "float16 bfloat16 float32 int16 uint16 int32 uint32"
"""The dtypes that the Atlas A2's vector unit can move."""


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def is_atlas_a2(call: Call) -> bool:
    """For what follows from how the toolkit builds an API out of instructions, which differs between SoCs."""
    return call.soc.isa == "ascend910b"


def vector_barrier(call: Call, steps: list[Step]) -> None:
    """A `PipeBarrier<PIPE_V>` inside an API, for `call.setup` or `call.cleanup`. With auto-sync it adds no order."""

    def drain(core: Core) -> None:
        core.drain(Pipe.V)

    if is_atlas_a2(call) and not call.context.launch.auto_sync:
        steps.append(drain)


def repeat_count(call: Call, repeats: int, name: str = "repeatTime") -> int:
    """For a parameter that is wider in C++ than the eight bits that the instruction has for it."""
    call.check_range(name, repeats, 0, 255)
    return repeats % 256


def forbid_overlap(call: Call, dst: Access, *sources: Access, severity: Severity = "error") -> None:
    for source in sources:
        if share_bytes(dst, source):
            message = f"{call.name}'s {source.tensor.name} and {dst.tensor.name} share memory"
            call.complain("ub-bounds", message, f"{call.name} cannot work in place", severity=severity)


def forbid_chaining(
    call: Call, dst: Access, source: Access, repeats: int, per_repeat: tuple[int, int] | None = None
) -> None:
    """No repeat may read what an earlier one wrote.

    `per_repeat` is the elements of dst and of the source in a whole repeat, if the last may have fewer.
    """
    if repeats < 2 or not share_bytes(dst, source):
        return
    written_each, read_each = per_repeat or (dst.count // repeats, source.count // repeats)
    writer = np.arange(dst.nbytes) // (written_each * dst.dtype.itemsize)
    reader = np.arange(source.nbytes) // (read_each * source.dtype.itemsize)
    low = min(dst.start, source.start)
    written, read = (access.start - low + access.byte_offsets() for access in (dst, source))
    first_writer = np.full(max(dst.end, source.end) - low, repeats)
    np.minimum.at(first_writer, written, writer)
    if (first_writer[read] < reader).any():
        complain_of_chaining(call, dst, source)


def complain_of_chaining(call: Call, dst: Access, source: Access) -> None:
    operands = f"{call.name}'s {source.tensor.name} and {dst.tensor.name}"
    message = f"{operands} overlap so that one repeat reads what an earlier one wrote"
    call.complain("ub-bounds", message, "the chip starts a repeat before the last one has finished")


def work_buffer(call: Call, tensor: LocalTensor, nbytes: int | Index) -> Callable[[], None]:
    """Like `Call.clobber`, for a buffer that may also be an input: the step spoils it once it has read the inputs.

    `nbytes` may also be the indices of the bytes.
    """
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
