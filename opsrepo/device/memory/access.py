"""The bytes that one operand of an instruction covers."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space
from opsrepo.device.values import BLOCK, Array, LocalTensor, Site, Tensor
from opsrepo.model.finding import Severity

Index = NDArray[np.int64]

FRESH = 255
"""The mark of a byte that nothing wrote. See `Access.leaves_fresh`."""


def space_of(tensor: Tensor) -> Space:
    return SPACE_OF_POSITION[tensor.position] if isinstance(tensor, LocalTensor) else Space.GM


class Rows:
    """`count` runs of `nbytes`, which start `pitch` bytes apart. Such an access has bytes for elements."""

    __slots__ = ("count", "nbytes", "pitch")

    def __init__(self, count: int, nbytes: int, pitch: int) -> None:
        self.count, self.nbytes, self.pitch = count, nbytes, pitch


class Strided:
    """An array of any rank. Its strides, none negative, and the place of its first element are in elements."""

    def __init__(self, shape: Sequence[int], strides: Sequence[int], first: int = 0) -> None:
        self.shape, self.strides, self.first = tuple(shape), tuple(strides), first
        self.count = math.prod(shape)
        self.outer = [(size, stride) for size, stride in zip(shape, strides, strict=True) if size != 1]
        """The axes along which runs follow each other."""
        self.run = 1
        """How many elements are neighbours both in the array and in memory."""
        while self.outer and self.outer[-1][1] == self.run:
            self.run *= self.outer.pop()[0]
        self.span = sum((size - 1) * stride for size, stride in self.outer) + self.run if self.count else 0

    def run_starts(self) -> Index:
        """From the first element."""
        starts = np.zeros(1, np.int64)
        for size, stride in self.outer:
            starts = (starts[:, None] + np.arange(size) * stride).ravel()
        return starts

    def overlaps_itself(self) -> bool:
        reach = self.run
        for size, stride in sorted(self.outer, key=lambda axis: axis[1]):
            if stride < reach:
                return bool(self.count and (np.diff(np.sort(self.run_starts())) < self.run).any())
            reach += (size - 1) * stride
        return False


Layout = int | Rows | Strided | Index
"""Which elements of a tensor are meant: the first so many, rows, an array, or those at the given indices."""


class Access:
    """The elements that an instruction reads or writes through one operand: its footprint, and a way to the data.

    `start` and `end` are offsets in the core's window, or addresses in global memory. A global access moves: its
    place is set anew before each execution, so whoever wants to keep it must copy the numbers.
    """

    __slots__ = (
        "_memory", "_origin", "absorbing", "alignment", "atomic", "bytewise", "carries", "count", "dense", "doubt",
        "dtype", "end", "flow", "instruction", "is_local", "is_scalar", "is_sent", "layout", "lead", "leaves_fresh",
        "reads", "site", "sources", "space", "span", "start", "tensor", "thread_flags", "undefined", "view", "writes",
    )  # fmt: skip

    def __init__(self, tensor: Tensor, layout: Layout, site: Site, *, reads: bool, writes: bool) -> None:
        self.tensor = tensor
        self.site = site
        self.reads = reads
        self.writes = writes
        """Both may be false: `tensor(i)` gives a reference, and what is done with it cannot be seen."""
        self.space = space_of(tensor)
        self.is_local = self.space is not Space.GM
        """Whether it is in one of the core's own spaces."""
        self.dtype: np.dtype[Any] = np.dtype(np.uint8) if isinstance(layout, Rows) else tensor.dtype
        self.layout = layout
        self.lead = 0
        """Bytes between the tensor's start and the first byte touched."""
        itemsize = self.dtype.itemsize
        if isinstance(layout, Rows):
            self.count = layout.count * layout.nbytes
            self.span = (layout.count - 1) * layout.pitch + layout.nbytes if self.count else 0
            self.dense = layout.count <= 1 or layout.pitch == layout.nbytes
        elif isinstance(layout, Strided):
            self.count, self.lead, self.span = layout.count, layout.first * itemsize, layout.span * itemsize
            self.dense = not layout.outer
        elif isinstance(layout, np.ndarray):
            self.count = layout.size
            self.lead = int(layout.min()) * itemsize if layout.size else 0
            self.span = (int(layout.max()) + 1) * itemsize - self.lead if layout.size else 0
            self.dense = False
        else:
            self.count = int(layout)
            self.span = self.count * itemsize
            self.dense = True
        self.start = tensor.offset + self.lead
        self.end = self.start + self.span
        self.alignment = BLOCK if self.is_local else 1
        """What the tensor's own start must be a multiple of."""
        self.atomic = ""
        """The kind of atomic update, such as "SetAtomicAdd<float32>". Those of one kind may come in any order."""
        self.is_scalar = False
        self.thread_flags = 0
        """Those of memory/thread_runs.py, if SIMT threads made it."""
        self.instruction = ""
        """The name of what makes it, in a plan that stands for many instructions."""
        self.doubt: tuple[str, str, Severity] | None = None
        """If it stands for data that is undefined although it was written: the finding's kind, words and weight."""
        self.is_sent = False
        """Whether it is in the memory of another core of the block, and so is written only later, by a `Parcel`."""
        self.undefined = False
        """Whether what is written is undefined, as in scratch space."""
        self.sources: Sequence[Access] | None = None
        """The reads that written values depend on; None for all of the plan's."""
        self.flow: Callable[..., Array] | None = None
        """Maps the sources' marks (a uint8 for each element, 0 if it is defined) to those of the written elements."""
        self.leaves_fresh = False
        """Whether `flow` may give FRESH although all the sources are defined."""
        self.bytewise = False
        """Whether each written byte depends only on the same byte of each source, as in bitwise logic."""
        self.carries = False
        """Whether it depends only on that byte and the lower ones of the same lane, as in an integer sum."""
        self.absorbing: int | None = None
        """In bitwise logic, the byte that decides the result whatever the other source holds."""
        self.view: Array | None = None
        """The elements themselves, if they are local and not picked by an index."""

    def attach(self, memory: NDArray[np.uint8], origin: int) -> None:
        """`origin` is the address of `memory[0]`."""
        self._memory, self._origin = memory, origin
        if self.is_local and not isinstance(self.layout, np.ndarray):
            self.view = self._window()

    def over(self, plane: NDArray[np.uint8]) -> "Access":
        """The same elements of other memory, such as a shadow, whose first byte stands for `start`."""
        twin = object.__new__(Access)
        twin.layout, twin.dense, twin.count, twin.lead = self.layout, self.dense, self.count, self.lead
        twin.dtype = _opaque(self.dtype.itemsize)
        twin.start, twin.end, twin._origin, twin._memory, twin.view = 0, self.span, 0, plane, None
        return twin

    @property
    def shape(self) -> tuple[int, ...]:
        """Of what `load` returns."""
        if isinstance(self.layout, Rows):
            return self.layout.count, self.layout.nbytes
        return self.layout.shape if isinstance(self.layout, np.ndarray | Strided) else (self.count,)

    def _window(self) -> Array:
        data = self._memory[self.start - self._origin : self.end - self._origin]
        if isinstance(self.layout, Rows):
            rows = self.layout
            if self.dense or not self.count:
                return data.reshape(rows.count, rows.nbytes)
            return np.ndarray((rows.count, rows.nbytes), np.uint8, data, 0, (rows.pitch, 1))
        if isinstance(self.layout, Strided):
            strides = [stride * self.dtype.itemsize for stride in self.layout.strides]
            return np.ndarray(self.layout.shape, self.dtype, data, 0, strides if self.count else None)
        return data.view(self.dtype)

    def load(self) -> Array:
        """The elements: a view unless an index picks them."""
        if self.view is not None:
            return self.view
        if isinstance(self.layout, np.ndarray):
            picked: Array = self._window()[self._from_start(self.layout)]
            return picked
        return self._window()

    def store(self, values: Any) -> None:
        if isinstance(self.layout, np.ndarray):
            self._window()[self._from_start(self.layout)] = values
        else:
            self.load()[...] = values

    def copier(self, source: "Access") -> Callable[[object], None]:
        """The step that copies `source` here. Copies are most of what kernels do, and memoryviews do them quickest."""
        if not (self.dense and source.dense and (self.is_local or source.is_local)):
            return lambda core: self.store(source.load())
        here, there, to, start = self._memory.data, source._memory.data, self._origin, source._origin

        local = here[self.start : self.end] if self.is_local else there[source.start : source.end]

        def copy_in(core: object) -> None:
            local[:] = there[source.start - start : source.end - start]

        def copy_out(core: object) -> None:
            here[self.start - to : self.end - to] = local

        return (copy_in if self.is_local else copy_out) if self.span else lambda core: None

    def indexed(self) -> tuple[Array, Index]:
        """A view of the whole span, and the place of each element in it. Not for rows or arrays."""
        if isinstance(self.layout, np.ndarray):
            return self._window(), self._from_start(self.layout).ravel()
        return self._window(), np.arange(self.count)

    def _from_start(self, index: Index) -> Index:
        return index - self.lead // self.dtype.itemsize if self.lead else index

    def runs(self) -> tuple[Index, int]:
        """The footprint as equal runs of bytes, in element order: where each starts after `start`, and their length."""
        if self.dense:
            return np.zeros(1, np.int64), self.span
        if isinstance(self.layout, Rows):
            return np.arange(self.layout.count) * self.layout.pitch, self.layout.nbytes
        if isinstance(self.layout, Strided):
            return self.layout.run_starts() * self.dtype.itemsize, self.layout.run * self.dtype.itemsize
        assert isinstance(self.layout, np.ndarray)
        return self.layout.ravel() * self.dtype.itemsize - self.lead, self.dtype.itemsize

    def rows(self) -> Rows | None:
        """The footprint as rows, if it was given as such or as a matrix."""
        layout, itemsize = self.layout, self.dtype.itemsize
        if isinstance(layout, Strided) and len(layout.outer) == 1:
            return Rows(layout.outer[0][0], layout.run * itemsize, layout.outer[0][1] * itemsize)
        return layout if isinstance(layout, Rows) else None

    def byte_offsets(self) -> Index:
        """Every byte's distance from `start`, in element order."""
        starts, length = self.runs()
        offsets: Index = (starts[:, None] + np.arange(length)).ravel()
        return offsets

    @property
    def nbytes(self) -> int:
        return self.count * self.dtype.itemsize


@functools.cache
def _opaque(itemsize: int) -> np.dtype[Any]:
    return np.dtype(f"u{itemsize}" if itemsize in (1, 2, 4, 8) else f"V{itemsize}")
