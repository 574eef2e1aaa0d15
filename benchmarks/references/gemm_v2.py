"""A scaled product, added to a scaled c. The factors are tensors of one element."""

import numpy as np


def reference(a, b, alpha, beta, c, transpose_a, transpose_b):
    a, b = a.astype(np.float64), b.astype(np.float64)
    product = (a.T if transpose_a else a) @ (b.T if transpose_b else b)
    return float(alpha.item()) * product + float(beta.item()) * c.astype(np.float64)
