"""What the planner of a register function is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.findings import Fault
from opsrepo.device.plan import Index
from opsrepo.device.values import REPEAT, Array, Site

VL = REPEAT
"""The bytes of a register. A mask is kept with a byte, 0 or 1, for each of its bits."""

UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
Selector = slice | Index


class Operand(NamedTuple):
    dtype: np.dtype[Any]
    parts: int
    """How many registers it has. Two hold the low and the high halves of its elements."""
    column: int
    """The place of its first handle in a row."""
    is_result: bool
    is_mask: bool

    @property
    def lanes(self) -> int:
        return VL * self.parts // self.dtype.itemsize


class Line:
    """One overload at one place in the source. Its constants are attributes, under their C++ names."""

    def __init__(self, name: str, site: Site, operands: dict[str, Operand], constants: dict[str, Any]) -> None:
        self.__dict__.update(constants)
        self.name = name
        self.site = site
        self.operands = operands
        self.constants = constants
        self.call: Call
        """For the core's settings. It is there only while the planner runs."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this form of {self.name} has no constant '{name}'")

    def __getitem__(self, name: str) -> Operand:
        return self.operands[name]

    def unsupported(self, message: str, *details: str) -> NoReturn:
        raise Fault("unsupported", message, *details, site=self.site)


class Planes:
    """The values of all of a tape's results, a row for each register, and for each byte a mark: 0 if it is defined."""

    def __init__(self) -> None:
        self.values, self.marks = np.empty((2, 0, VL), np.uint8)
        self.scalars: Array = np.zeros(0, np.uint64)
        self.doubts: dict[Line, int] = {}
        """The lines that have given undefined results, with the mark for those."""

    def reserve(self, slots: int) -> None:
        """What they held is lost."""
        if slots > len(self.values):
            self.values, self.marks = np.zeros((2, 2 * slots, VL), np.uint8)


class Batch:
    """Calls of one line that do not depend on each other. An array has a row for each, or one row for all."""

    __slots__ = ("_active", "data", "line", "masks_are_fixed", "numbers", "planes", "scalar_places", "sources")

    def __init__(
        self, line: Line, planes: Planes, sources: dict[int, Selector], numbers: Index, scalar_places: Selector
    ) -> None:
        self.line = line
        self.planes = planes
        self.sources = sources
        self.numbers = numbers
        """What `Form.number` gave."""
        self.scalar_places = scalar_places
        self.masks_are_fixed = False
        self._active: Array | bool | None = None
        self.data: Array
        """For a load, the bytes that it fetched, or their marks."""

    def __getitem__(self, name: str) -> Array:
        operand = self.line.operands[name]
        return self._lanes(self.planes.values, operand).view(operand.dtype)

    def bits(self, name: str) -> Array:
        """The lanes, as unsigned integers."""
        return self._lanes(self.planes.values, self.line.operands[name])

    def mark_bits(self, name: str) -> Array:
        """The marks of the lanes' bytes, in the shape of `bits`."""
        return self._lanes(self.planes.marks, self.line.operands[name])

    def marks(self, name: str) -> Array:
        """One for each lane."""
        return lane_marks(self.mark_bits(name))

    def _lanes(self, plane: Array, operand: Operand) -> Array:
        size, first = operand.dtype.itemsize, plane[self.sources[operand.column]]
        if operand.parts == 1:
            return first.view(UNSIGNED[size])
        halves = (each.view(UNSIGNED[size // 2]) for each in (first, plane[self.sources[operand.column + 1]]))
        return woven(*halves).view(UNSIGNED[size])

    def scalar(self, dtype: np.dtype[Any]) -> Array:
        return self.planes.scalars[self.scalar_places, None].astype(UNSIGNED[dtype.itemsize]).view(dtype)

    def chosen(self, lanes: int, name: str = "mask") -> Array:
        """Whether each lane's bit is set."""
        return self.bits(name)[:, :: VL // lanes].view(np.bool_)

    def choice_marks(self, lanes: int, name: str = "mask") -> Array:
        return self.mark_bits(name)[:, :: VL // lanes]

    def chosen_marks(self, marks: Array) -> Array:
        """Of lanes that matter only if the mask chooses them."""
        lanes = marks.shape[1]
        return larger(marks * self.chosen(lanes), self.choice_marks(lanes))

    def active(self, lanes: int) -> Array | None:
        """`chosen`, or None if all lanes are. A line must always give the same `lanes`."""
        active = self._active
        if active is None:
            chosen = self.chosen(lanes).copy()
            active = True if chosen.all() else chosen
            if self.masks_are_fixed:
                self._active = active
        return None if isinstance(active, bool) else active

    def raise_doubt(self) -> None:
        self.planes.doubts.setdefault(self.line, 0)

    @property
    def doubt(self) -> np.uint8:
        """The mark for lanes that `Work.doubt` is true of."""
        return np.uint8(self.planes.doubts.get(self.line, 0))


Results = Array | Sequence[Array]
Compute = Callable[[Batch], Results]


@dataclass
class Transfer:
    """How a line reaches UB. Each call has `span` bytes of data, which lie at its address unless `units` says where."""

    stores: bool
    span: int
    alignment: int = 1
    units: Callable[[Batch], Index] | None = None
    """How far from the address each of so many equal parts of the data lies."""
    active: Callable[[Batch], Array] | None = None
    """Which of so many equal parts are moved. With `units`, as many as those."""
    controls: Sequence[str] = ()
    """The operands that these two depend on."""
    is_counted: bool = False
    """Whether the call's number says how many bytes are moved."""
    spreads: bool = False
    """For a load: whether any lane may depend on any byte. If not, the first lanes come from the first bytes."""


@dataclass
class Work:
    compute: Compute
    """Gives the results in the order of their operands, or a store's data. Only their bytes count, not their type."""
    follow: Compute
    """Gives their marks: as `mark_bits` does, or as `marks` does."""
    reads_results: bool = False
    keeps_lanes: bool = False
    """Whether a lane of a result depends only on the operands' lanes at that place."""
    is_masked: bool = False
    """Whether the sources' inactive lanes do not matter."""
    transfer: Transfer | None = None
    doubt: str = ""
    """Says what is wrong with lanes whose result is undefined, if `compute` can find such."""
    role: str = ""
    """Its part in a sequence (see sequences.py), or "barrier" or "scalar"."""
    cycles: int = 1
    is_long_division: bool = False


def woven(*parts: Array) -> Array:
    """The first lane of each, then the second of each, and so on."""
    rows = max(len(each) for each in parts)
    result = np.empty((rows, parts[0].shape[1] * len(parts)), parts[0].dtype)
    for place, each in enumerate(parts):
        result[:, place :: len(parts)] = each
    return result


def spaced(values: Array, step: int, place: int = 0) -> Array:
    """Each lane at that place among `step`, and zeros in the others."""
    result = np.zeros((len(values), values.shape[1] * step), values.dtype)
    result[:, place::step] = values
    return result


def padded(values: Array, lanes: int, place: int = 0) -> Array:
    result = np.zeros((len(values), lanes), values.dtype)
    result[:, place : place + values.shape[1]] = values
    return result


def lane_marks(mark_bits: Array) -> Array:
    size = mark_bits.dtype.itemsize
    while size > 1:
        size //= 2
        halves = np.ascontiguousarray(mark_bits).view(UNSIGNED[size])
        mark_bits = np.maximum(halves[:, ::2], halves[:, 1::2])
    return mark_bits


def byte_marks(marks: Array, size: int) -> Array:
    """Marks of lanes, in the shape of `Batch.mark_bits`."""
    spread: Array = marks.astype(UNSIGNED[size]) * UNSIGNED[size].type(int("01" * size, 16))
    return spread


def larger(first: Array, second: Array) -> Array:
    """Of two marks: either, if there is one."""
    result: Array = np.maximum(first, second)
    return result


def joined(*mark_bits: Array) -> Array:
    """For each byte, a mark that any of them has."""
    result = np.ascontiguousarray(mark_bits[0]).view(np.uint8)
    for each in mark_bits[1:]:
        result = np.maximum(result, np.ascontiguousarray(each).view(np.uint8))
    return result.view(mark_bits[0].dtype)
