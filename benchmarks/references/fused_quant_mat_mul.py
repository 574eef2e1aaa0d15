"""An integer product that is scaled by row and by column, then a GELU. An integer bias is scaled too."""

import math

import numpy as np


def reference(x1, x2, bias, x1_scale, x2_scale, *unused, transpose_x1, transpose_x2, fused_op_type):
    assert all(each is None for each in unused)
    x1, x2 = x1.astype(np.float64), x2.astype(np.float64)
    values = (x1.swapaxes(-1, -2) if transpose_x1 else x1) @ (x2.swapaxes(-1, -2) if transpose_x2 else x2)
    scale = x1_scale.astype(np.float64)[:, None] * x2_scale.astype(np.float64)
    offset = 0 if bias is None else bias.astype(np.float64) * (scale if bias.dtype.kind == "i" else 1)
    values = values * scale + offset
    curves = {
        "gelu_tanh": lambda v: np.tanh(np.sqrt(2 / np.pi) * (v + 0.044715 * v**3)),
        "gelu_erf": np.vectorize(lambda v: math.erf(v / math.sqrt(2))),
    }
    return 0.5 * values * (1 + curves[fused_op_type](values))
