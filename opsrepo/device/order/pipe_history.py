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
class LineBytes:
    """The bytes that one line covered. The access and the plan are those of any one of its calls."""

    access: Access
    plan: Plan
    bytes: Bitmap
    low: int
    high: int


@dataclass(slots=True)
class _Period:
    last: int
    """The number of its latest instruction."""
    lines: dict[Hashable, LineBytes] = field(default_factory=dict)

    def add(self, last: int, accesses: dict[tuple[int, int, Access], Plan], new_bitmap: Callable[[], Bitmap]) -> None:
        self.last = last
        for (start, end, access), plan in accesses.items():
            covered = self.lines.get(line := (access.site, plan.name, access.atomic, access.reads))
            if covered is None:
                covered = self.lines[line] = LineBytes(access, plan, new_bitmap(), start, end)
            set_bits(covered.bytes, access, start)
            covered.low, covered.high = min(covered.low, start), max(covered.high, end)

    def absorb(self, later: "_Period") -> None:
        self.last = later.last
        for line, covered in later.lines.items():
            own = self.lines.setdefault(line, covered)
            if own is not covered:
                own.bytes.add(covered.bytes, covered.low, covered.high)
                own.low, own.high = min(own.low, covered.low), max(own.high, covered.high)


class History:
    __slots__ = ("periods", "recent")

    def __init__(self) -> None:
        self.recent: deque[Issued] = deque()
        """Newest first."""
        self.periods: list[_Period] = []
        """Oldest first."""

    def lines_after(self, done: int) -> Iterator[LineBytes]:
        return (covered for period in self.periods if period.last > done for covered in period.lines.values())

    def drop_repeats(self) -> None:
        """Keeps the latest of equal accesses, which is in flight for as long as any of them is."""
        latest: dict[tuple[int, Access], Issued] = {}
        for issued in self.recent:
            latest.setdefault((issued[1], issued[3]), issued)
        self.recent = deque(latest.values())

    def fold(self, up_to: int, settled: int, clocks: Sequence[int], new_bitmap: Callable[[], Bitmap]) -> None:
        """Forgets the instructions up to `settled`, and folds those up to `up_to`.

        `clocks` is sorted, and holds every number below `up_to` that `lines_after` may yet be given.
        """
        recent, periods, self.periods = self.recent, self.periods, []
        for period in periods:
            if period.last > settled:
                self._append(period, clocks)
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
                    self.periods.append(_Period(number))
                self.periods[-1].add(number, distinct, new_bitmap)

    def _append(self, period: _Period, clocks: Sequence[int]) -> None:
        if self._continues(period.last, clocks):
            self.periods[-1].absorb(period)
        else:
            self.periods.append(period)

    def _continues(self, number: int, clocks: Sequence[int]) -> bool:
        """Whether no clock takes the latest period for done and this instruction for in flight."""
        return bool(self.periods) and bisect_left(clocks, self.periods[-1].last) == bisect_left(clocks, number)
