"""One bit for each byte of a memory, in a sparse mapping."""

import math
import mmap

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.address_limit import OutOfAddresses

_MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_PAGE = 4096
_FEW_PAGES = 64


class PackedBits:
    """Bits named by address, all clear at first. Pages that were never set cost no memory."""

    def __init__(self, base: int, size: int) -> None:
        self._base = base
        pages = size // 8 // _PAGE + 1
        try:
            self._map = mmap.mmap(-1, pages * (_PAGE + 1), flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE)
        except OSError:
            raise OutOfAddresses("the checkers") from None
        self._array = np.frombuffer(self._map, np.uint8, pages * _PAGE)
        self._is_used = np.frombuffer(self._map, np.bool_, pages, pages * _PAGE)
        """For each page, whether it may have a bit set. Even reading another one costs a page fault."""

    def _split(self, start: int, end: int) -> tuple[int, int, list[tuple[int, int]]]:
        """The whole bytes of the map that a range covers, and (byte, bits) for its ragged ends."""
        start -= self._base
        end -= self._base
        first, last = (start + 7) >> 3, end >> 3
        if not (start | end) & 7:
            return first, last, []
        if first > last:
            return 0, 0, [(last, (1 << (end & 7)) - (1 << (start & 7)))]
        return first, last, [(start >> 3, 256 - (1 << (start & 7)) if start & 7 else 0), (last, (1 << (end & 7)) - 1)]

    def _pages(self, start: int, end: int) -> slice:
        return slice((start - self._base) // (8 * _PAGE), (end - 1 - self._base) // (8 * _PAGE) + 1)

    def set(self, start: int, end: int) -> None:
        first, last, edges = self._split(start, end)
        self._array[first:last] = 0xFF
        self._is_used[self._pages(start, end)] = True
        for at, bits in edges:
            self._map[at] |= bits

    def clear(self, start: int, end: int) -> None:
        first, last, edges = self._split(start, end)
        self._array[first:last] = 0
        for at, bits in edges:
            self._map[at] &= ~bits

    def release(self, start: int, end: int) -> None:
        """Clears a range, and gives its whole pages back to the system."""
        span = 8 * mmap.PAGESIZE
        first, last = -((self._base - start) // span), (end - self._base) // span
        if first >= last:
            self.clear(start, end)
            return
        self._map.madvise(mmap.MADV_DONTNEED, first * mmap.PAGESIZE, (last - first) * mmap.PAGESIZE)
        self.clear(start, self._base + first * span)
        self.clear(self._base + last * span, end)

    def all(self, start: int, end: int) -> bool:
        first, last, edges = self._split(start, end)
        for at, bits in edges:
            if self._map[at] & bits != bits:
                return False
        # Comparing bytes is quicker to start, but it copies them.
        if last - first > _FEW_PAGES * _PAGE:
            return bool(self._array[first:last].min() == 0xFF)
        return self._map[first:last] == b"\xff" * (last - first)

    def any(self, start: int, end: int) -> bool:
        first, last, edges = self._split(start, end)
        for at, bits in edges:
            if self._map[at] & bits:
                return True
        if last - first > _FEW_PAGES * _PAGE:
            return bool(self._is_used[self._pages(start, end)].any() and self._array[first:last].max())
        return self._map[first:last] != bytes(last - first)

    def read(self, start: int, end: int) -> NDArray[np.bool_]:
        start -= self._base
        end -= self._base
        bits = np.unpackbits(self._array[start >> 3 : (end + 7) >> 3], bitorder="little")
        return bits[start & 7 :][: end - start].view(np.bool_)

    def write(self, start: int, values: NDArray[np.bool_]) -> None:
        lead = (start - self._base) & 7
        bits = self.read(start - lead, start + len(values) + (-(lead + len(values)) & 7))
        bits[lead : lead + len(values)] = values
        packed = np.packbits(bits, bitorder="little")
        self._array[(start - self._base) >> 3 :][: len(packed)] = packed
        self._is_used[self._pages(start, start + len(values))] = True

    def add(self, other: "PackedBits", start: int, end: int) -> None:
        """Sets the bits that `other` has in a range, and perhaps a few that it has beside it. Pages must line up."""
        part = slice((start - self._base) >> 3, (end - self._base + 7) >> 3)
        pages = self._pages(start, end)
        is_used, shift = other._is_used[other._pages(start, end)], (self._base - other._base) >> 3
        self._is_used[pages] |= is_used
        # A few pages are quicker to take whole.
        edges = [0, _FEW_PAGES] if len(is_used) <= _FEW_PAGES else np.flatnonzero(np.diff(is_used, 1, 0, False, False))
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            piece = slice(max(part.start, (pages.start + first) * _PAGE), min(part.stop, (pages.start + last) * _PAGE))
            self._array[piece] |= other._array[piece.start + shift : piece.stop + shift]

    def read_at(self, addresses: NDArray[np.int64]) -> NDArray[np.bool_]:
        offsets = addresses - self._base
        found: NDArray[np.bool_] = (self._array[offsets >> 3] >> (offsets & 7).astype(np.uint8) & 1).view(np.bool_)
        return found

    def any_at(self, addresses: NDArray[np.int64], length: int) -> bool:
        """Among `length` bits from each address."""
        offsets = addresses - self._base
        if (length | int(np.bitwise_or.reduce(offsets))) & 7:
            return bool(self.read_at((addresses[:, None] + np.arange(length)).ravel()).any())
        width = length >> 3
        runs = np.ndarray((len(self._array) - width + 1, width), np.uint8, self._array, 0, (1, 1))
        return bool(runs[offsets >> 3].any())

    def set_at(self, addresses: NDArray[np.int64], length: int = 1) -> None:
        """Sets `length` bits from each address."""
        offsets = addresses - self._base
        step = math.gcd(8, length, int(np.bitwise_or.reduce(offsets)))
        offsets = (offsets[:, None] + np.arange(0, length, step)).ravel()
        self._is_used[offsets // (8 * _PAGE)] = True
        np.bitwise_or.at(self._array, offsets >> 3, ((1 << step) - 1 << (offsets & 7)).astype(np.uint8))

    def clear_at(self, addresses: NDArray[np.int64]) -> None:
        offsets = addresses - self._base
        np.bitwise_and.at(self._array, offsets >> 3, ~(1 << (offsets & 7)).astype(np.uint8))
