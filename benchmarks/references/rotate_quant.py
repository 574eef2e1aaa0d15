"""Turns each group of columns by one matrix, and quantises each row to int8 with a scale of its own."""

import numpy as np


def reference(x, rot, alpha, *, output_dtypes):
    assert alpha is None and output_dtypes[0] == "int8"
    turned = (x.astype(np.float64).reshape(-1, len(rot)) @ rot.astype(np.float64)).reshape(x.shape)
    scale = np.abs(turned).max(axis=-1) / 127
    return np.rint(turned / scale[..., None]), scale
