"""What each core has done to global memory, for as long as some other core is not ordered after it.

It is kept as bitmaps, so it is as large as the tensors and no larger. A core's past is cut into parts only where a
clock may stand between two of its accesses.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.core import Core
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.memory.footprints import read_bits, set_bits
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.order.pipe_clocks import PipeClocks, history_number
from opsrepo.device.order.span_index import SpanIndex
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access
from opsrepo.device.values import Site

Use = str
"""One of these, or the kind of an atomic update."""
READ, WRITE = "read", "write"
LINE = "line"
"""The whole cache lines around a scalar write, which the core writes back as one."""

_FEWEST_TO_TIDY = 256


def use_of(access: Access) -> Use:
    return access.atomic or (WRITE if access.writes else READ)


@dataclass(slots=True)
class LineExtent:
    """How far one line of one core went in one allocation. It bounds the work on bitmaps, and names the other side."""

    use: Use
    site: Site
    core: int
    low: int
    high: int


class AccessSet:
    """Some accesses. If they are one pipe's, they are done when its count is `last`."""

    def __init__(self, new_bitmap: Callable[[], Bitmap], last: int = 0) -> None:
        self.last = last
        self.bits: dict[Use, Bitmap] = {}
        self.extents: dict[tuple[Use, Site, int, int], LineExtent] = {}
        self._new_bitmap = new_bitmap

    def bitmap(self, use: Use) -> Bitmap:
        if use not in self.bits:
            self.bits[use] = self._new_bitmap()
        return self.bits[use]

    def extend(self, use: Use, site: Site, core: int, allocation: int, low: int, high: int) -> None:
        extent = self.extents.get(key := (use, site, core, allocation))
        if extent is None:
            self.extents[key] = LineExtent(use, site, core, low, high)
            return
        if low < extent.low:
            extent.low = low
        if high > extent.high:
            extent.high = high

    def add(self, other: "AccessSet") -> None:
        for (use, site, core, allocation), extent in other.extents.items():
            self.bitmap(use).add(other.bits[use], extent.low, extent.high)
            self.extend(use, site, core, allocation, extent.low, extent.high)


class CoreHistory:
    def __init__(self, clocks: CoreClocks, new_bitmap: Callable[[], Bitmap]) -> None:
        self._clocks = clocks
        self._new_bitmap = new_bitmap
        self.running = [AccessSet(new_bitmap) for _ in Pipe]
        """What each pipe of the running core has done since `close`."""
        self.ended = AccessSet(new_bitmap)
        """What cores did after their last signal, which nothing can order."""
        self.closed = AccessSet(new_bitmap)
        """All of `_parts` and perhaps more, to rule most accesses out at once."""
        self._parts: dict[tuple[int, int], list[AccessSet]] = {}
        """By core and pipe, oldest first."""
        self._spans: SpanIndex[tuple[tuple[int, int], AccessSet]] = SpanIndex()
        self._closed_at: dict[tuple[int, int], int] = {}
        self._own_clocks: dict[int, PipeClocks] = {}
        self._finished = 0
        self._closings_until_tidy = _FEWEST_TO_TIDY

    def unordered_with(self, core: Core, pipe: Pipe, start: int, end: int) -> list[AccessSet]:
        """The closed parts of other cores that may reach into a range, and that this pipe does not know to be done."""
        seen = self._clocks.known_to(core, pipe)
        return [
            part
            for key, part in self._spans.meeting(start, end)
            if key[0] != core.index and part.last > (0 if seen is None else seen[key])
        ]

    def _index(self, key: tuple[int, int], parts: list[AccessSet]) -> None:
        for part in parts:
            extents = part.extents.values()
            self._spans.add((key, part), min(each.low for each in extents), max(each.high for each in extents))

    def known_writes(self, core: Core, pipe: Pipe, access: Access) -> NDArray[np.bool_]:
        """For each byte, whether the core wrote it or is ordered after a write of it. Forgotten writes are left out."""

        def written(parts: Iterable[AccessSet]) -> NDArray[np.bool_]:
            bits = [read_bits(part.bits[WRITE], access) for part in parts if WRITE in part.bits]
            return np.logical_or.reduce(bits) if bits else np.zeros_like(read_bits(self._new_bitmap(), access))

        known = written(self.running)
        unordered = {id(part) for part in self.unordered_with(core, pipe, access.start, access.end)}
        by_pipe: dict[tuple[int, int], list[AccessSet]] = {}
        for key, part in self._spans.meeting(access.start, access.end):
            by_pipe.setdefault(key, []).append(part)
        for parts in by_pipe.values():
            # An early part may hold a write that ends only with a later one.
            known |= written(parts) & ~written(part for part in parts if id(part) in unordered)
        return known

    def finish(self, core: Core) -> None:
        for pipe, part in enumerate(self.running):
            if part.extents:
                self.ended.add(part)
                self.running[pipe] = AccessSet(self._new_bitmap)
        self._finished += 1
        self._own_clocks.pop(core.index, None)
        self._clocks.forget(core)

    def close(self, core: Core) -> None:
        """Before the core signals, or gives way to another."""
        if self._closings_until_tidy <= 0:
            self.tidy(core)
        own = self._own_clocks[core.index] = core.unit(PipeClocks)
        # With auto-sync, nothing else counts scalar accesses.
        own.issued[Pipe.S] += 1
        for pipe, part in enumerate(self.running):
            key, issued = (core.index, pipe), own.issued[pipe]
            if part.extents:
                self.running[pipe] = AccessSet(self._new_bitmap)
                self.closed.add(part)
                standing = own.held_counts(pipe) if pipe != Pipe.S else ()
                counts = [*(count for count in standing if self._closed_at.get(key, 0) < count < issued), issued]
                # The first part holds them all. That is harmless, since those that end later are in a later part too.
                part.last = counts[0]
                parts = [part, *self._in_flight(core, pipe, counts)]
                self._parts.setdefault(key, []).extend(parts)
                self._index(key, parts)
                self._closings_until_tidy -= 1
            self._closed_at[key] = issued

    def _in_flight(self, core: Core, pipe: int, counts: list[int]) -> list[AccessSet]:
        """For each count but the first, the accesses since the one before."""
        parts = [AccessSet(self._new_bitmap, count) for count in counts[1:]]
        for writes in (False, True) if parts else ():
            history = core.unit(PipeClocks).histories[history_number(pipe, is_local=False, writes=writes)]
            for number, low, high, access, _ in history.recent:
                if number > counts[0]:
                    part = parts[bisect_left(counts, number) - 1]
                    set_bits(part.bitmap(use_of(access)), access, low)
                    allocation = core.context.tensors.changeable_around(low)[0]
                    part.extend(use_of(access), access.site, core.index, allocation, low, high)
            for period in history.periods:
                for covered in period.lines.values() if period.last > counts[0] else ():
                    part, use = parts[bisect_left(counts, period.last) - 1], use_of(covered.access)
                    part.bitmap(use).add(covered.bytes, covered.low, covered.high)
                    part.extend(use, covered.access.site, core.index, covered.low, covered.low, covered.high)
        return [part for part in parts if part.extents]

    def _forget_known(self, core: Core) -> None:
        seen = self._clocks.seen
        if not seen or len(seen) + self._finished < core.context.core_count:
            return
        clocks = np.stack([self._clocks.known_to_all_pipes(index) for index in seen])
        # A core is ordered after its own past, as far as other cores are concerned.
        clocks[np.arange(len(seen)), list(seen)] = np.iinfo(np.int64).max
        done = clocks.min(axis=0)
        left = {key: [part for part in parts if part.last > done[key]] for key, parts in self._parts.items()}
        self._parts = {key: parts for key, parts in left.items() if parts}

    def tidy(self, core: Core) -> None:
        """Drops the parts that every live core is ordered after, and joins those that no clock can come between."""
        self._forget_known(core)
        standing = self._clocks.held_counts(core)
        self.closed, self._spans = AccessSet(self._new_bitmap), SpanIndex()
        for (owner, pipe), parts in self._parts.items():
            own = self._own_clocks[owner].held_counts(pipe) if owner in self._own_clocks else ()
            cuts, kept = sorted({*standing[:, owner, pipe].tolist(), *own}), parts[:1]
            for part in parts[1:]:
                if bisect_left(cuts, kept[-1].last) == bisect_left(cuts, part.last):
                    kept[-1].add(part)
                    kept[-1].last = part.last
                else:
                    kept.append(part)
            parts[:] = kept
            self._index((owner, pipe), kept)
            for part in kept:
                self.closed.add(part)
        self._closings_until_tidy = max(_FEWEST_TO_TIDY, sum(map(len, self._parts.values())))
