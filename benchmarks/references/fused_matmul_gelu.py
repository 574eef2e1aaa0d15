"""A linear layer, then the GELU that is made of tanh."""

import numpy as np


def reference(x, weight, bias, approximate):
    assert approximate == 1
    values = x.astype(np.float64) @ weight.astype(np.float64).T + (0 if bias is None else bias.astype(np.float64))
    return 0.5 * values * (1 + np.tanh(np.sqrt(2 / np.pi) * (values + 0.044715 * values**3)))
