"""The sum over a batch of int8 products, each scaled by row and by column."""

import numpy as np


def reference(x1, x2, dims, bias, x1_scale, x2_scale, *unused, transpose_x1, transpose_x2):
    assert bias is None and all(each is None for each in unused) and not (transpose_x1 or transpose_x2)
    products = x1.astype(np.float64) @ x2.astype(np.float64)
    return (products * x1_scale[..., None]).sum(axis=0) * x2_scale.astype(np.float64)
