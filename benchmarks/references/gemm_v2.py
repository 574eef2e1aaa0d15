"""A scaled product, added to a scaled c. Each factor is a vector that holds one value."""

import numpy as np


def reference(a, b, alpha, beta, c, transpose_a, transpose_b):
    a, b = a.astype(np.float64), b.astype(np.float64)
    alpha, beta = (np.unique(each.astype(np.float64)).item() for each in (alpha, beta))
    return alpha * (a.T if transpose_a else a) @ (b.T if transpose_b else b) + beta * c.astype(np.float64)
