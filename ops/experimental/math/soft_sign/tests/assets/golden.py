"""What SoftSign should compute. Inputs arrive as NumPy arrays."""

import numpy as np

__golden__ = {"kernel": {"soft_sign": "soft_sign_golden"}}


def soft_sign_golden(x, **kwargs):
    wide = x.astype(np.float64)
    return wide / (1 + np.abs(wide))
