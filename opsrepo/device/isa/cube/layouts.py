"""The fractal layouts. The functions on arrays work on values and on marks alike, and on stacks of matrices.

A fractal has 16 rows of C0 elements. Nz keeps a matrix as groups of C0 columns, one after the other. Zn, in L0B, is
the Nz of the transposed matrix. Zz has the same fractals as Nz, row after row.
"""

from typing import Any

import numpy as np

from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.plan import Strided
from opsrepo.device.values import BLOCK, INT4, Array

SIDE = 16
"""Rows in a fractal, and columns too in L0C."""
FRACTAL_BYTES = SIDE * BLOCK


def c0_of(dtype: np.dtype[Any]) -> int:
    """Elements in a fractal's row."""
    return 2 * BLOCK if dtype == INT4 else BLOCK // dtype.itemsize


def nd(rows: int, columns: int, pitch: int, first: int = 0) -> Strided:
    return Strided((rows, columns), (pitch, 1), first)


def nz(rows: int, columns: int, c0: int, group_rows: int, first: int = 0) -> Strided:
    """Whole groups, as (group, row, lane). Groups start `group_rows` rows apart."""
    return Strided((ceil_div(columns, c0), rows, c0), (group_rows * c0, c0, 1), first)


def padded(matrix: Array, rows: int, columns: int, filling: Any = 0) -> Array:
    """With at least so many rows and columns."""
    *stack, height, width = matrix.shape
    if height >= rows and width >= columns:
        return matrix
    whole = np.full((*stack, max(rows, height), max(columns, width)), filling, matrix.dtype)
    whole[..., :height, :width] = matrix
    return whole


def to_nz(matrix: Array, c0: int, filling: Any = 0) -> Array:
    """(group, row, lane) from (row, column). `filling` completes the last group."""
    groups = ceil_div(matrix.shape[-1], c0)
    return padded(matrix, 0, groups * c0, filling).reshape(*matrix.shape[:-1], groups, c0).swapaxes(-3, -2)


def from_nz(groups: Array, columns: int | None = None) -> Array:
    """(row, column) from (group, row, lane)."""
    *stack, count, rows, c0 = groups.shape
    return groups.swapaxes(-3, -2).reshape(*stack, rows, count * c0)[..., :columns]


def to_zz(matrix: Array, c0: int, filling: Any = 0) -> Array:
    """(row of fractals, group, row, lane) from (row, column)."""
    bands = ceil_div(matrix.shape[0], SIDE)
    return to_nz(padded(matrix, bands * SIDE, 0, filling).reshape(bands, SIDE, -1), c0, filling)


def from_zz(fractals: Array) -> Array:
    bands = from_nz(fractals)
    return bands.reshape(-1, bands.shape[-1])


def unpack_int4(packed: Array) -> Array:
    """int8 values from bytes, along the last axis. The low half of a byte comes first."""
    signed = packed.view(np.int8)
    return np.stack([signed << 4 >> 4, signed >> 4], -1).reshape(*packed.shape[:-1], -1)


def pack_int4(values: Array) -> Array:
    nibbles = values.view(np.uint8) & 0xF
    packed: Array = nibbles[..., 0::2] | nibbles[..., 1::2] << 4
    return packed
