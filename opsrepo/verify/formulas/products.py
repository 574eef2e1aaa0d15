"""Products of matrices."""

from typing import Any

import numpy as np

from opsrepo.api.arrays import Array
from opsrepo.verify.formulas.table import formula, require

_HF32_MODE = 0x40
_HF32_BITS = 11
"""The significant bits that HF32 keeps on every SoC."""


def _product(left: Array, right: Array, turn_left: bool, turn_right: bool, hf32: bool = False) -> Any:
    require(min(left.ndim, right.ndim) > 1, "an operand is no matrix")
    for operand in (left, right) if hf32 else ():
        require(not np.any(np.ldexp(np.frexp(operand)[0], _HF32_BITS) % 1), "HF32 would round these inputs")
    left, right = (each.astype(np.int64) if each.dtype.kind in "iu" else each for each in (left, right))
    return (left.swapaxes(-1, -2) if turn_left else left) @ (right.swapaxes(-1, -2) if turn_right else right)


@formula("mat_mul")
def mat_mul(
    x1: Array,
    x2: Array,
    bias: Array | None = None,
    offset_w: Array | None = None,
    *,
    transpose_x1: bool = False,
    transpose_x2: bool = False,
    offset_x: int = 0,
    enable_hf32: bool = False,
    op_impl_mode: int = 0,
) -> Any:
    require(offset_w is None and not offset_x, "it has no quantisation offsets")
    product = _product(x1, x2, transpose_x1, transpose_x2, enable_hf32 or op_impl_mode == _HF32_MODE)
    return product if bias is None else product + bias


@formula("gemm")
def gemm(
    a: Array,
    b: Array,
    c: Array | None = None,
    *,
    alpha: float,
    beta: float,
    transpose_a: bool = False,
    transpose_b: bool = False,
    enable_hf32: bool = False,
) -> Any:
    product = alpha * _product(a, b, transpose_a, transpose_b, enable_hf32)
    return product if c is None or not beta else product + beta * c


@formula("batch_mat_mul")
def batch_mat_mul(
    x1: Array,
    x2: Array,
    bias: Array | None = None,
    offset_w: Array | None = None,
    *,
    adj_x1: bool = False,
    adj_x2: bool = False,
    offset_x: int = 0,
    enable_hf32: bool = False,
) -> Any:
    return mat_mul(
        x1, x2, bias, offset_w, transpose_x1=adj_x1, transpose_x2=adj_x2, offset_x=offset_x, enable_hf32=enable_hf32
    )
