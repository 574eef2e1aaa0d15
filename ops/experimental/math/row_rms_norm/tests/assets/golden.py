"""What RowRmsNorm should compute. An operator with two outputs returns a tuple, in the definition's order."""

import numpy as np

__golden__ = {"kernel": {"row_rms_norm": "row_rms_norm_golden"}}
__shapes__ = {"x": "...,N", "gamma": "N"}


def row_rms_norm_golden(x, gamma, epsilon=1e-6, **kwargs):
    wide = x.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        rstd = 1 / np.sqrt(np.mean(np.square(wide), axis=-1, keepdims=True) + epsilon)
        return (wide * rstd * gamma).astype(x.dtype), rstd.astype(np.float32)
