"""What one pipe has done to one memory, as far back as it may still be in flight, in a space that loops do not grow.

The latest accesses are kept one by one. Older ones are folded into bitmaps, one for each source line. That loses their
order, which matters only where some clock stands between two of them, so the folded past is cut at just those places.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.memory.footprints import set_bits
from opsrepo.device.plan import Access, Plan

Issued = tuple[int, int, int, Access, Plan]
"""The instruction's number in its pipe, and where the access started and ended then."""


@dataclass(slots=True)
class Trail:
    """The bytes that one line covered. The access and the plan are those of any one of its calls."""

    access: Access
    plan: Plan
    bytes: Bitmap
    low: int
    high: int


@dataclass(slots=True)
class _Stretch:
    last: int
    """The number of its latest instruction."""
    trails: dict[Hashable, Trail] = field(default_factory=dict)

    def add(self, last: int, accesses: dict[tuple[int, int, Access], Plan], new_bitmap: Callable[[], Bitmap]) -> None:
        self.last = last
        for (start, end, access), plan in accesses.items():
            trail = self.trails.get(line := (access.site, plan.name, access.atomic, access.reads))
            if trail is None:
                trail = self.trails[line] = Trail(access, plan, new_bitmap(), start, end)
            set_bits(trail.bytes, access, start)
            trail.low, trail.high = min(trail.low, start), max(trail.high, end)

    def absorb(self, later: "_Stretch") -> None:
        self.last = later.last
        for line, trail in later.trails.items():
            own = self.trails.setdefault(line, trail)
            if own is not trail:
                own.bytes.add(trail.bytes, trail.low, trail.high)
                own.low, own.high = min(own.low, trail.low), max(own.high, trail.high)


class History:
    __slots__ = ("recent", "stretches")

    def __init__(self) -> None:
        self.recent: deque[Issued] = deque()
        """Newest first."""
        self.stretches: list[_Stretch] = []
        """Oldest first."""

    def trails_after(self, done: int) -> Iterator[Trail]:
        return (trail for stretch in self.stretches if stretch.last > done for trail in stretch.trails.values())

    def fold(self, up_to: int, settled: int, clocks: Sequence[int], new_bitmap: Callable[[], Bitmap]) -> None:
        """Forgets the instructions up to `settled`, and folds those up to `up_to`.

        `clocks` is sorted, and holds every number below `up_to` that `trails_after` may yet be given.
        """
        recent, stretches, self.stretches = self.recent, self.stretches, []
        for stretch in stretches:
            if stretch.last > settled:
                self._append(stretch, clocks)
        while recent and recent[-1][0] <= settled:
            recent.pop()
        for limit in (*clocks[: bisect_left(clocks, up_to)], up_to):
            # Loops repeat their accesses to UB, and each needs folding once.
            distinct: dict[tuple[int, int, Access], Plan] = {}
            while recent and recent[-1][0] <= limit:
                number, start, end, access, plan = recent.pop()
                distinct[start, end, access] = plan
            if distinct:
                if not self._continues(number, clocks):
                    self.stretches.append(_Stretch(number))
                self.stretches[-1].add(number, distinct, new_bitmap)

    def _append(self, stretch: _Stretch, clocks: Sequence[int]) -> None:
        if self._continues(stretch.last, clocks):
            self.stretches[-1].absorb(stretch)
        else:
            self.stretches.append(stretch)

    def _continues(self, number: int, clocks: Sequence[int]) -> bool:
        """Whether no clock takes the latest stretch for done and this instruction for in flight."""
        return bool(self.stretches) and bisect_left(clocks, self.stretches[-1].last) == bisect_left(clocks, number)
