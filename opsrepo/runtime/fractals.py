"""Matrices in the format FRACTAL_NZ: strips of C0 columns, one after the other, each padded to whole 16 rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsrepo.model.tensor import TensorSpec

_ROWS = 16
_BLOCK_BITS = 256


def is_nz(layout: str) -> bool:
    return layout.startswith("FRACTAL_NZ")


def stored(spec: TensorSpec, is_output: bool) -> TensorSpec:
    """With the storage that its format gives its shape. The cube unit writes at least 16 columns to a strip."""
    if not is_nz(spec.format):
        return spec
    stated = spec.format.partition("_C0_")[2]
    return _with_strips(spec, int(stated) if stated else max(_BLOCK_BITS // spec.dtype.bits, _ROWS * is_output))


def reshaped(spec: TensorSpec, shape: tuple[int, ...]) -> TensorSpec:
    changed = replace(spec, shape=shape)
    return _with_strips(changed, width) if (width := strip_width(spec)) else changed


def to_fractals(array: NDArray[Any], spec: TensorSpec) -> NDArray[Any]:
    """The padding is zeros. An array that has the shape of the storage is taken to be laid out already."""
    if not (width := strip_width(spec)) or array.shape == spec.storage_shape:
        return array
    *batch, rows, columns = _as_matrices(spec.shape)
    padded = np.zeros((*batch, rows + -rows % _ROWS, columns + -columns % width), array.dtype)
    padded[..., :rows, :columns] = array
    strips = padded.reshape(*padded.shape[:-1], padded.shape[-1] // width, width).swapaxes(-2, -3)
    return strips.reshape(spec.storage_shape or ())


def from_fractals(array: NDArray[Any], spec: TensorSpec) -> NDArray[Any]:
    if not (width := strip_width(spec)):
        return array
    *batch, strips, blocks, _, _ = array.shape
    rows, columns = _as_matrices(spec.shape)[-2:]
    padded = np.moveaxis(array, -4, -2).reshape(*batch, blocks * _ROWS, strips * width)
    return np.ascontiguousarray(padded[..., :rows, :columns]).reshape(spec.shape)


def is_padding(spec: TensorSpec, first: int, count: int) -> NDArray[np.bool_]:
    """For each of these bytes of the storage: whether it belongs to no element."""
    if not (width := strip_width(spec)):
        return np.zeros(count, np.bool_)
    rows, columns = _as_matrices(spec.shape)[-2:]
    line, within = np.divmod(np.arange(first, first + count) * 8 // spec.dtype.bits, width)
    strip, row = np.divmod(line, rows + -rows % _ROWS)
    return np.asarray((row >= rows) | (strip % -(-columns // width) * width + within >= columns))


def _as_matrices(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (1,) * (2 - len(shape)) + shape


def _with_strips(spec: TensorSpec, width: int) -> TensorSpec:
    *batch, rows, columns = _as_matrices(spec.shape)
    return replace(spec, storage_shape=(*batch, -(-columns // width), -(-rows // _ROWS), _ROWS, width))


def strip_width(spec: TensorSpec) -> int:
    """0 unless the storage is that of its shape in fractals."""
    width = spec.storage_shape[-1] if is_nz(spec.format) and spec.storage_shape else 0
    return width if width > 0 and _with_strips(spec, width) == spec else 0
