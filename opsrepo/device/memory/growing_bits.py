"""Packed bits that reserve addresses only for the part of a memory that they are asked about."""

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.packed_bits import PackedBits

_STEP = 1 << 20


class GrowingBits:
    """Slower than `PackedBits`. A launch may need a hundred bitmaps, and under `ulimit -v` whole ones do not fit."""

    def __init__(self, base: int, size: int) -> None:
        self._base, self._end = base, base + size
        self._low = self._high = base
        self._bits = PackedBits(base, 0)

    def _covering(self, start: int, end: int) -> PackedBits:
        if start < self._low or end > self._high:
            low, high = (self._low, self._high) if self._low < self._high else (start, end)
            # Room to spare on the side that grows, so that going through a tensor moves the bits only a few times.
            spare = (high - low) // 2
            low, high = start - spare if start < low else low, end + spare if end > high else high
            low = min(max(low - (low - self._base) % _STEP, self._base), self._end)
            high = max(min(high + (self._base - high) % _STEP, self._end), low)
            bits = PackedBits(low, high - low)
            if self._low < self._high:
                bits.add(self._bits, self._low, self._high)
            self._bits, self._low, self._high = bits, low, high
        return self._bits

    def _covering_each(self, addresses: NDArray[np.int64], length: int = 1) -> PackedBits:
        return self._covering(int(addresses.min()), int(addresses.max()) + length) if len(addresses) else self._bits

    def _inside(self, start: int, end: int) -> tuple[int, int] | None:
        """The part of a range in which bits may be set."""
        start, end = max(start, self._low), min(end, self._high)
        return (start, end) if start < end else None

    def set(self, start: int, end: int) -> None:
        self._covering(start, end).set(start, end)

    def release(self, start: int, end: int) -> None:
        if part := self._inside(start, end):
            self._bits.release(*part)

    def all(self, start: int, end: int) -> bool:
        return start >= end or (self._inside(start, end) == (start, end) and self._bits.all(start, end))

    def any(self, start: int, end: int) -> bool:
        part = self._inside(start, end)
        return part is not None and self._bits.any(*part)

    def read(self, start: int, end: int) -> NDArray[np.bool_]:
        values = np.zeros(end - start, np.bool_)
        if part := self._inside(start, end):
            values[part[0] - start : part[1] - start] = self._bits.read(*part)
        return values

    def write(self, start: int, values: NDArray[np.bool_]) -> None:
        if len(values):
            self._covering(start, start + len(values)).write(start, values)

    def add(self, other: "GrowingBits", start: int, end: int) -> None:
        if part := other._inside(start, end):
            self._covering(*part).add(other._bits, *part)

    def read_at(self, addresses: NDArray[np.int64]) -> NDArray[np.bool_]:
        return self._covering_each(addresses).read_at(addresses)

    def any_at(self, addresses: NDArray[np.int64], length: int) -> bool:
        return self._covering_each(addresses, length).any_at(addresses, length)

    def set_at(self, addresses: NDArray[np.int64], length: int = 1) -> None:
        self._covering_each(addresses, length).set_at(addresses, length)

    def clear_at(self, addresses: NDArray[np.int64]) -> None:
        self._covering_each(addresses).clear_at(addresses)
