"""One GRU layer, with its gates at every step. The kernel is given the weights as (inputs, 3 x hidden)."""

import numpy as np


def reference(x, wi, wh, bi, bh, batch_sizes, init_h, direction):
    assert batch_sizes is None
    order = slice(None, None, 1 if direction == "UNIDIRECTIONAL" else -1)
    shape = x.shape[1], len(wh)
    h = np.zeros(shape) if init_h is None else init_h.astype(np.float64).reshape(shape)
    steps = []
    for row in x.astype(np.float64)[order]:
        r_x, z_x, n_x = np.split(row @ wi + (0 if bi is None else bi), 3, axis=1)
        r_h, z_h, n_h = np.split(h @ wh + (0 if bh is None else bh), 3, axis=1)
        r, z = 1 / (1 + np.exp(-r_x - r_h)), 1 / (1 + np.exp(-z_x - z_h))
        n = np.tanh(n_x + r * n_h)
        h = (1 - z) * n + z * h
        steps.append((h, h, r, z, n, n_h))
    return tuple(np.stack(each)[order] for each in zip(*steps, strict=True))
