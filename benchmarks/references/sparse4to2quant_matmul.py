"""A scaled int8 product whose weight keeps two of each four values along K. The index comes in fractals."""

import numpy as np


def reference(x, sparse_weight, index, x_scale, sparse_weight_scale, bias):
    columns, kept = sparse_weight.shape
    packed = np.moveaxis(index, 0, 2).reshape(index.shape[1] * 16, -1)[:columns]
    # Two bits for each value, lowest first: the place of a pair's first value from 0, and of its second from 1.
    places = (packed[..., None] >> np.arange(0, 8, 2) & 3).reshape(columns, -1)[:, :kept]
    order, weight = np.arange(kept), np.zeros((columns, 2 * kept))
    np.add.at(weight, (np.arange(columns)[:, None], order // 2 * 4 + order % 2 + places), sparse_weight)
    product = x.astype(np.float64) @ weight[:, : x.shape[1]].T
    return product * sparse_weight_scale * x_scale[:, None] + (0 if bias is None else bias.astype(np.float64))
