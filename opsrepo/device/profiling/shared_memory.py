"""What the cores share: the L2 cache, and the bandwidth of that and of the memory behind it."""

import functools
from typing import NamedTuple

import numpy as np

from opsrepo.device.memory.access import Access, Index, Rows
from opsrepo.model.timing import Timing

PAGE = 4096
_SLOT = 512
"""Cycles. Bandwidth is handed out by slots of time, so that requests need not come in order."""


class Footprint(NamedTuple):
    nbytes: int
    span: int
    pages: Index | None
    """Those that it touches, from the first. None if it has no gaps."""
    writes: bool
    is_cached: bool
    rows: tuple[int, int, int] = (0, 0, 0)
    """Their count, their length and their distance. No rows if it has another shape."""

    @classmethod
    def of(cls, access: Access) -> "Footprint":
        pages = None
        if not access.dense:
            starts, length = access.runs()
            pages = np.unique((starts[:, None] + np.arange(0, length, PAGE)) // PAGE)
        bypassed = getattr(access.tensor, "bypasses_l2", 0) & (2 if access.writes else 1)
        rows = Rows(1, access.nbytes, 0) if access.dense else access.rows() or Rows(0, 0, 0)
        return cls(
            access.nbytes, access.span, pages, access.writes, not bypassed, (rows.count, rows.nbytes, rows.pitch)
        )

    def wasted_bytes(self, start: int, timing: Timing) -> int:
        """What its rows cost the memory beside their own bytes, if they are unaligned or short."""
        (count, length, pitch), sector = self.rows, timing.sector_bytes
        padding = 0 if self.is_cached or self.writes else max(timing.uncached_row_bytes - length, 0)
        return sector * _straddling_rows(start % sector, count, length, pitch, sector) + count * padding


@functools.lru_cache(maxsize=4096)
def _straddling_rows(start: int, count: int, length: int, pitch: int, sector: int) -> int:
    return int(np.count_nonzero((start + np.arange(count) * pitch) % sector > -length % sector))


class Channel:
    """The way from the cores to the cache and the memory. It serves one transfer at a time."""

    def __init__(self) -> None:
        self._taken: dict[int, float] = {}
        """By slot, in cycles."""

    def take(self, start: float, needed: float) -> float:
        """Returns when a transfer that needs so many cycles has passed."""
        slot, taken = int(start // _SLOT), self._taken
        end, since = start, start - slot * _SLOT
        while needed > 0:
            used = taken.get(slot, 0.0)
            if (room := _SLOT - max(used, since)) > 0:
                share = min(room, needed)
                taken[slot], needed = used + share, needed - share
                end = slot * _SLOT + max(used, since) + share
            slot, since = slot + 1, 0.0
        return end


class Cache:
    """It starts empty. A page misses until it has been given its own size, and leaves when it is the oldest."""

    def __init__(self, nbytes: int, low: int, high: int) -> None:
        self._size, self._first = nbytes, low // PAGE
        count = high // PAGE - self._first + 2
        self._held, self._used_at = np.zeros(count), np.zeros(count)
        self._filled = self._dirty = 0.0

    def use(self, start: int, footprint: Footprint) -> tuple[float, float]:
        """Returns the bytes that a reader must wait for, and all that go to or from the memory."""
        if not footprint.is_cached:
            return footprint.nbytes * (not footprint.writes), footprint.nbytes
        first = start // PAGE - self._first
        pages: slice | Index
        if footprint.pages is None:
            end = start + footprint.span
            borders = np.arange(start - start % PAGE, end + PAGE, PAGE).clip(start, end)
            pages, amounts = slice(first, first + len(borders) - 1), np.diff(borders)
        else:
            pages, amounts = first + footprint.pages, np.array(footprint.nbytes / len(footprint.pages))
        held = self._held[pages] * (self._used_at[pages] > self._filled - self._size)
        new = np.minimum(amounts, PAGE - held)
        fetched = float(new.sum())
        self._filled += fetched
        self._held[pages], self._used_at[pages] = held + new, self._filled
        self._dirty += fetched * footprint.writes
        evicted = min(self._dirty, fetched, max(self._filled - self._size, 0))
        self._dirty -= evicted
        missed = fetched * (not footprint.writes)
        return missed, missed + evicted
