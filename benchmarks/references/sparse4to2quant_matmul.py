"""A scaled int8 product whose weight keeps two of each four values along K. Weight and index come in fractals."""

import numpy as np


def reference(x, sparse_weight, index, x_scale, sparse_weight_scale, bias):
    columns, index = len(sparse_weight_scale), index.reshape(*sparse_weight.shape[:-1], -1)
    kept, packed = (
        np.moveaxis(each, 0, 2).reshape(each.shape[1] * 16, -1)[:columns] for each in (sparse_weight, index)
    )
    # Two bits for each value, lowest first: the place of a pair's first value from 0, and of its second from 1.
    places = (packed[..., None] >> np.arange(0, 8, 2) & 3).reshape(columns, -1)
    order = np.arange(kept.shape[1])
    weight = np.zeros((columns, 2 * len(order)))
    np.add.at(weight, (np.arange(columns)[:, None], order // 2 * 4 + order % 2 + places), kept)
    product = x.astype(np.float64) @ weight[:, : x.shape[1]].T
    return product * sparse_weight_scale * x_scale[:, None] + (0 if bias is None else bias.astype(np.float64))
