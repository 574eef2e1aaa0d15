"""Questions about the bytes that accesses cover, for observers."""

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.access import Access
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.values import Array

Bytes = NDArray[np.uint8]

POINTER = "pointer"
"""The name of the tensor, in a scalar access through a raw pointer."""

_FEW_RUNS = 8
_LONG_RUN = 512


def scalar_name(access: Access) -> str:
    if access.tensor.name == POINTER:
        return "a raw pointer"
    return "GetValue" if access.reads else "SetValue" if access.writes else "operator()"


def describe(instruction: str, access: Access) -> str:
    """Such as "DataCopy's dst", or "GetValue"."""
    if access.is_scalar or access.thread_flags:
        return actor(instruction, access)
    return f"{access.instruction or instruction}'s {access.tensor.name}"


def actor(instruction: str, access: Access) -> str:
    return scalar_name(access) if access.is_scalar else access.instruction or instruction


def verb(access: Access) -> str:
    return "writes" if access.writes else "reads" if access.reads else "touches"


def overlap(first: Access, first_start: int, second: Access, second_start: int) -> bool:
    """Whether two accesses, placed at these starts so that their spans meet, share a byte."""
    if first.dense and second.dense:
        return True
    a, b = first.rows(), second.rows()
    if a and b and a.pitch == b.pitch > 0:
        # Columns of one matrix, which is how most strided copies meet.
        shift = (second_start - first_start) % a.pitch
        if a.nbytes <= shift <= a.pitch - b.nbytes:
            return False
    (starts, length), (others, other_length) = first.runs(), second.runs()
    starts, others = np.sort(starts) + first_start, others + second_start
    return bool(
        (np.searchsorted(starts, others + other_length) > np.searchsorted(starts + length, others, "right")).any()
    )


def share_bytes(first: Access, second: Access) -> bool:
    """The same, where they are now."""
    spans_meet = max(first.start, second.start) < min(first.end, second.end)
    return spans_meet and overlap(first, first.start, second, second.start)


def touches(access: Access, start: int, end: int) -> bool:
    if access.end <= start or end <= access.start:
        return False
    starts, length = access.runs()
    return bool(((starts + access.start < end) & (starts + access.start + length > start)).any())


def gather(access: Access, plane: Bytes) -> Bytes:
    """The bytes of `plane`, which starts where the access does, that the access covers, in element order."""
    return np.ascontiguousarray(access.over(plane).load()).reshape(-1).view(np.uint8)


def scatter(access: Access, plane: Bytes, values: Bytes) -> None:
    twin = access.over(plane)
    twin.store(values.view(twin.dtype).reshape(twin.shape))


def set_bits(bitmap: Bitmap, access: Access, origin: int | None = None) -> None:
    """`origin` is where the access started at an earlier execution."""
    if origin is None:
        origin = access.start
    if access.dense:
        bitmap.set(origin, origin + access.span)
        return
    starts, length = access.runs()
    # With many short runs, treating each byte is quicker.
    if len(starts) > _FEW_RUNS and length < _LONG_RUN:
        bitmap.set_at(origin + starts, length)
    else:
        bitmap.set_each(starts + origin, starts + (origin + length))


def write_bits(bitmap: Bitmap, access: Access, values: NDArray[np.bool_]) -> None:
    if access.dense:
        bitmap.write(access.start, values)
    else:
        addresses = access.start + access.byte_offsets()
        bitmap.set_at(addresses[values])
        bitmap.clear_at(addresses[~values])


def read_bits(bitmap: Bitmap, access: Access) -> NDArray[np.bool_]:
    """One for each byte of the access, in element order."""
    if access.dense:
        return bitmap.read(access.start, access.end)
    return bitmap.read_at(access.start + access.byte_offsets())


def _is_compact(access: Access) -> bool:
    """Whether scanning the whole span's bits costs less than picking out the access's own."""
    return access.span < 256 * access.nbytes + 2**16


def any_bit(bitmap: Bitmap, access: Access) -> bool:
    if access.dense:
        return bitmap.any(access.start, access.end)
    # Long rows far apart, as in a tile of a large matrix, are quicker to look at than the span that holds them.
    rows = access.rows() if bitmap.is_packed and access.span > 2**16 else None
    is_tile = rows is not None and not (access.start | rows.nbytes | rows.pitch) & 7
    if not is_tile and _is_compact(access) and not bitmap.any(access.start, access.end):
        return False
    starts, length = access.runs()
    return bitmap.any_at(access.start + starts, length)


def all_bits(bitmap: Bitmap, access: Access) -> bool:
    if access.dense:
        return bitmap.all(access.start, access.end)
    if access.end <= bitmap.range_around(access.start)[1]:
        return True
    if _is_compact(access) and bitmap.all(access.start, access.end):
        return True
    return bool(read_bits(bitmap, access).all())


def first_address(access: Access, chosen: Array) -> int:
    """Of the first byte that is true in `chosen`."""
    at = int(np.argmax(chosen))
    return access.start + (at if access.dense else int(access.byte_offsets()[at]))
