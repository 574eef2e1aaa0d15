"""Sets of bytes, as sorted ranges that do not touch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.access import Access, Index
from opsrepo.device.memory.bitmap import joined


class Spans(NamedTuple):
    starts: Index
    ends: Index

    @classmethod
    def union(cls, starts: Index, ends: Index) -> "Spans":
        """Of at least one range, in any order."""
        return cls(starts, ends) if len(starts) == 1 else cls(*joined(starts, ends))

    @classmethod
    def of(cls, access: Access, unit: int = 1) -> "Spans":
        """Where it is now, widened to whole units."""
        offsets, length = access.runs()
        starts = access.start + offsets
        return cls.union(starts // unit * unit, -(-(starts + length) // unit) * unit)

    @property
    def nbytes(self) -> int:
        return int((self.ends - self.starts).sum())

    def meet(self, starts: Index, ends: Index) -> NDArray[np.bool_]:
        """For each of these ranges, whether it has a byte of the set."""
        following = self.ends.searchsorted(starts, "right")
        return (following < len(self.ends)) & (np.append(self.starts, 0)[following] < ends)

    def only(self, chosen: NDArray[np.bool_]) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen])


def numbered(counts: Index) -> tuple[Index, Index]:
    """For `counts[i]` items of each i in turn: that i, and the item's number among them."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
