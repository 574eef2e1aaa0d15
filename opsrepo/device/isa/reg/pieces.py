"""Which bytes of a load's or a store's data lie where in UB."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opsrepo.device.isa.reg.work import VL
from opsrepo.device.plan import Index
from opsrepo.device.values import Array, Site
from opsrepo.model.finding import Severity


class Pieces(NamedTuple):
    """Runs of bytes. Each has its row, its place in that row's data, and its address."""

    rows: Index
    offsets: Index
    starts: Index
    lengths: Index

    @property
    def ends(self) -> Index:
        return self.starts + self.lengths

    def pick(self, chosen: Array) -> "Pieces":
        return Pieces(*(each[chosen] for each in self))

    def between(self, low: Index | int, high: Index | int) -> "Pieces":
        starts = np.maximum(self.starts, low)
        lengths = np.minimum(self.ends, high) - starts
        return Pieces(self.rows, self.offsets + starts - self.starts, starts, lengths).pick(lengths > 0)

    def split(self, size: int) -> "Pieces":
        """Into runs of that size, of which all numbers must be multiples."""
        counts = self.lengths // size
        if (counts == 1).all():
            return self
        steps = (np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)) * size
        rows, offsets, starts = (each.repeat(counts) for each in self[:3])
        return Pieces(rows, offsets + steps, starts + steps, np.full(len(rows), size))

    def equals(self, other: "Pieces") -> bool:
        return all(map(np.array_equal, self, other))


NO_PIECES = Pieces(*[np.zeros(0, np.int64)] * 4)


def together(parts: Sequence[Pieces]) -> Pieces:
    return parts[0] if len(parts) == 1 else Pieces(*map(np.concatenate, zip(NO_PIECES, *parts, strict=True)))


def common_size(*numbers: Index) -> int:
    """The largest power of two that divides them all, up to a register's size."""
    bits = VL
    for each in numbers:
        bits |= int(np.bitwise_or.reduce(each))
    return bits & -bits


class Cause(NamedTuple):
    """Why some data is undefined. That is a finding if the data reaches an output."""

    site: Site
    kind: str
    what: str
    severity: Severity = "error"


class Doubt(NamedTuple):
    cause: Cause
    pieces: Pieces
    rivals: Pieces | None = None
    """For stores that may land in either order: what else is stored there. Equal data is no fault."""


class Complaint(NamedTuple):
    kind: str
    site: Site
    message: str
    details: Sequence[str] = ()
    severity: Severity = "error"
