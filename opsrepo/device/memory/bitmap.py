"""One bit for each byte of a memory, kept as ranges for as long as there are few."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.growing_bits import GrowingBits
from opsrepo.device.memory.packed_bits import PackedBits

MAX_RANGES = 512
_FEW_RANGES = 64
_CHUNK = 1 << 20


def joined(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The union of at least one range, in order."""
    # Sorted apart, they still tell how many ranges cover each byte.
    starts, ends = np.sort(starts), np.sort(ends)
    gaps = np.flatnonzero(starts[1:] > ends[:-1])
    return np.concatenate([starts[:1], starts[gaps + 1]]), np.concatenate([ends[gaps], ends[-1:]])


class Bitmap:
    """Bits named by address, all clear at first. A bit is set if it lies in a range, or is set in the packed bits.

    Most kernels go through a tensor in order, and so only ever extend one range.
    """

    def __init__(self, base: int, size: int, grows: bool = False) -> None:
        self._base, self._size = base, size
        self._packing = GrowingBits if grows else PackedBits
        self._edges: list[int] = []
        """The start and the end of each range, in order. No two ranges touch."""
        self._packed: PackedBits | GrowingBits | None = None

    @property
    def is_packed(self) -> bool:
        """Whether a question about a range takes longer the longer the range is."""
        return self._packed is not None

    def _bits(self) -> PackedBits | GrowingBits:
        if self._packed is None:
            self._packed = self._packing(self._base, self._size)
        return self._packed

    def _ranges(self, start: int, end: int) -> list[tuple[int, int]]:
        edges = self._edges
        places = range(bisect_right(edges, start) & ~1, bisect_left(edges, end), 2) if start < end else ()
        return [(max(edges[at], start), min(edges[at + 1], end)) for at in places]

    def _cut(self, start: int, end: int) -> None:
        if start < end:
            first, last = bisect_left(self._edges, start), bisect_right(self._edges, end)
            self._edges[first:last] = [start] * (first & 1) + [end] * (last & 1)

    def _pack(self, start: int, end: int) -> PackedBits | GrowingBits:
        """Makes the packed bits tell the whole truth about a range."""
        bits = self._bits()
        for low, high in self._ranges(start, end):
            bits.set(low, high)
        return bits

    def _limit_ranges(self) -> None:
        if len(self._edges) > 2 * MAX_RANGES:
            self._pack(self._edges[0], self._edges[-1])
            self._edges.clear()

    def set(self, start: int, end: int) -> None:
        edges = self._edges
        first, last = bisect_left(edges, start), bisect_right(edges, end)
        if first & 1 and last == first + 1:
            edges[first] = end
        elif start < end and not (first & 1 and last == first):
            edges[first:last] = (start, end)[first & 1 : 2 - (last & 1)]
            self._limit_ranges()

    def set_each(self, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> None:
        """Of ranges that are not empty."""
        if len(starts) <= _FEW_RANGES:
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                self.set(start, end)
            return
        edges = np.array(self._edges, np.int64)
        starts, ends = joined(np.concatenate([edges[::2], starts]), np.concatenate([edges[1::2], ends]))
        self._edges[:] = np.stack([starts, ends], axis=1).ravel().tolist()
        self._limit_ranges()

    def clear(self, start: int, end: int) -> None:
        """Also gives the range's whole pages of bits back to the system."""
        self._cut(start, end)
        if self._packed is not None:
            self._packed.release(start, end)
        self._limit_ranges()

    def all(self, start: int, end: int) -> bool:
        at = bisect_right(self._edges, start)
        if (at & 1 and end <= self._edges[at]) or start >= end:
            return True
        if self._packed is None:
            return False
        for low, high in self._ranges(start, end):
            if not self._packed.all(start, low):
                return False
            start = high
        return self._packed.all(start, end)

    def range_around(self, address: int) -> tuple[int, int]:
        """Some range that is all set, and holds the address if that is quick to tell."""
        at = bisect_right(self._edges, address)
        return (self._edges[at - 1], self._edges[at]) if at & 1 else (0, 0)

    def any(self, start: int, end: int) -> bool:
        at = bisect_right(self._edges, start)
        if at & 1 or (at < len(self._edges) and self._edges[at] < end):
            return start < end
        return self._packed is not None and self._packed.any(start, end)

    def read(self, start: int, end: int) -> NDArray[np.bool_]:
        values = np.zeros(end - start, np.bool_) if self._packed is None else self._packed.read(start, end)
        for low, high in self._ranges(start, end):
            values[low - start : high - start] = True
        return values

    def write(self, start: int, values: NDArray[np.bool_]) -> None:
        self._cut(start, start + len(values))
        self._bits().write(start, values)
        self._limit_ranges()

    def copy(self, destination: int, source: int, nbytes: int) -> None:
        if self.all(source, source + nbytes):
            self.set(destination, destination + nbytes)
            return
        offsets = range(0, nbytes, _CHUNK)
        for offset in reversed(offsets) if destination > source else offsets:
            self.write(destination + offset, self.read(source + offset, source + min(offset + _CHUNK, nbytes)))

    def add(self, other: "Bitmap", start: int, end: int) -> None:
        """Sets the bits that `other` has in a range, and perhaps a few that it has beside it."""
        first, last = bisect_right(other._edges, start) & ~1, bisect_left(other._edges, end) + 1 & ~1
        if last - first > 2 * _FEW_RANGES:
            edges = np.array(other._edges[first:last], np.int64).clip(start, end)
            self.set_each(edges[::2], edges[1::2])
        else:
            for low, high in other._ranges(start, end):
                self.set(low, high)
        if other._packed is not None:
            self._bits().add(other._packed, start, end)  # type: ignore[arg-type]  # both are of one memory

    def read_at(self, addresses: NDArray[np.int64]) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = np.searchsorted(np.array(self._edges, np.int64), addresses, "right") & 1 == 1
        return found if self._packed is None else found | self._packed.read_at(addresses)

    def any_at(self, addresses: NDArray[np.int64], length: int) -> bool:
        """Among `length` bits from each address."""
        edges = self._edges
        near = edges[bisect_right(edges, int(addresses.min())) & ~1 : bisect_left(edges, int(addresses.max()) + length)]
        if near:
            # Whether more ranges start before a run's end than have ended by its start.
            table = np.array(near, np.int64)
            if (table.searchsorted(addresses + length) > table.searchsorted(addresses, "right") & ~1).any():
                return True
        return self._packed is not None and self._packed.any_at(addresses, length)

    def set_at(self, addresses: NDArray[np.int64], length: int = 1) -> None:
        """Sets `length` bits from each address."""
        self._bits().set_at(addresses, length)

    def clear_at(self, addresses: NDArray[np.int64]) -> None:
        if len(addresses):
            start, end = int(addresses.min()), int(addresses.max()) + 1
            self._pack(start, end).clear_at(addresses)
            self._cut(start, end)
            self._limit_ranges()
