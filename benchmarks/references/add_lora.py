"""Adds to a slice of each row of y the low-rank product that the row's index chooses."""

import numpy as np


def reference(y, x, weight_b, indices, weight_a, layer_idx, scale, y_offset, y_slice_size):
    result, rows = y.astype(np.float64), x.astype(np.float64)
    if weight_a is not None:
        rows = np.einsum("bh,brh->br", rows, weight_a[indices, layer_idx])
    end = None if y_slice_size < 0 else y_offset + y_slice_size
    result[:, y_offset:end] += scale * np.einsum("br,bhr->bh", rows, weight_b[indices, layer_idx])
    return result
