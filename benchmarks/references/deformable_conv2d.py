"""A convolution whose taps are moved and weighted. Channels come last, except in `out`: (N, outH, outC, outW)."""

import itertools

import numpy as np


def reference(x, weight, offset, bias, kernel_size, stride, padding, dilation, groups, deformable_groups, modulated):
    assert modulated
    (batch, height, width, channels), (_, rows, columns, _), (high, wide) = x.shape, offset.shape, kernel_size
    moves = offset.astype(np.float64).reshape(batch, rows, columns, 3, deformable_groups, high, wide)
    across, down, mask = np.repeat(moves, channels // deformable_groups, axis=4).transpose(3, 0, 1, 5, 2, 6, 4)
    image, row, tap_row, column, tap_column, channel = np.indices(mask.shape)
    ys = row * stride[2] - padding[0] + tap_row * dilation[2] + down
    xs = column * stride[3] - padding[2] + tap_column * dilation[3] + across
    samples = np.zeros(mask.shape)
    for below, beside in itertools.product((0, 1), repeat=2):
        at_y, at_x = np.floor(ys).astype(int) + below, np.floor(xs).astype(int) + beside
        inside = (at_y >= 0) & (at_y < height) & (at_x >= 0) & (at_x < width)
        share = (1 - abs(ys - at_y)) * (1 - abs(xs - at_x)) * mask
        samples += np.where(inside, x[image, at_y * inside, at_x * inside, channel].astype(np.float64) * share, 0)
    filters = weight.astype(np.float64).reshape(groups, -1, high, wide, channels // groups)
    out = np.einsum("nhiwjgc,goijc->nhgow", samples.reshape(*mask.shape[:-1], groups, -1), filters)
    out = out.reshape(batch, rows, -1, columns) + (0 if bias is None else bias.astype(np.float64)[:, None])
    return out, samples.reshape(batch, rows * high, columns * wide, channels)
