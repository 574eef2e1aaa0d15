"""Where a matrix lies, and the bytes that a rectangle of it covers."""

from typing import Any, NamedTuple

import numpy as np

from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import from_nz, to_nz, unpack_int4
from opsrepo.device.isa.matmul.objects import MISUSE
from opsrepo.device.isa.matmul.settings import bytes_of
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.plan import Rows
from opsrepo.device.values import INT4, Array, Tensor


class Matrix(NamedTuple):
    tensor: Tensor
    dtype: np.dtype[Any]
    pitch: int
    """Elements from one row to the next; in NZ, rows from one group of columns to the next."""
    group: int = 0
    """Columns in a group of NZ. 0 for ND."""
    transposed: bool = False

    def skip(self, elements: int) -> "Matrix":
        return self._replace(tensor=self.tensor.skip(bytes_of(elements, self.dtype)))

    def block(self, rows: range, columns: range) -> "Block":
        """Rows and columns are those of the product, however the matrix is stored."""
        if self.pitch < 0:
            message = f"the original shape of Matmul's {self.tensor.name} has a negative size"
            raise Fault(MISUSE, message, "it comes from the tiling, or from SetOrgShape")
        if self.transposed:
            rows, columns = columns, rows
        dtype, group = self.dtype, self.group
        if group:
            first = columns.start * self.pitch + rows.start * group
            count, run, pitch = ceil_div(len(columns), group), len(rows) * group, self.pitch * group
        else:
            first, count, run, pitch = rows.start * self.pitch + columns.start, len(rows), len(columns), self.pitch
        layout = Rows(count, bytes_of(run, dtype), bytes_of(pitch, dtype))
        return Block(self.skip(first), layout, len(rows), len(columns))


class Block(NamedTuple):
    """Its height and width are as it is stored. Its methods turn the bytes of `layout` into a matrix, and back."""

    matrix: Matrix
    layout: Rows
    height: int
    width: int

    @property
    def tensor(self) -> Tensor:
        return self.matrix.tensor if self.matrix.dtype == INT4 else self.matrix.tensor.view(self.matrix.dtype)

    @property
    def extent(self) -> range:
        """From its first byte to its last."""
        start = self.matrix.tensor.offset
        return range(start, start + (self.layout.count - 1) * self.layout.pitch + self.layout.nbytes)

    def values(self, data: Array) -> Array:
        dtype = self.matrix.dtype
        return self._arranged(unpack_int4(data) if dtype == INT4 else data.view(dtype))

    def marks(self, marks: Array) -> Array:
        if self.matrix.dtype == INT4:
            return self._arranged(marks.repeat(2, axis=1))
        size = self.matrix.dtype.itemsize
        return self._arranged(np.maximum.reduce([marks[:, byte::size] for byte in range(size)]))

    def _arranged(self, elements: Array) -> Array:
        if self.matrix.group:
            elements = from_nz(elements.reshape(-1, self.height, self.matrix.group))
        return elements[:, : self.width].T if self.matrix.transposed else elements[:, : self.width]

    def stored(self, values: Array) -> Array:
        """The elements, in the rows of `layout`."""
        values = values.T if self.matrix.transposed else values
        return to_nz(values, self.matrix.group).reshape(self.layout.count, -1) if self.matrix.group else values

    def stored_marks(self, marks: Array) -> Array:
        return self.stored(marks).repeat(self.matrix.dtype.itemsize, axis=1)
