"""What MatmulLeakyRelu should compute. K is in both inputs and not in the output, so it is summed over."""

import numpy as np

__golden__ = {"kernel": {"matmul_leaky_relu": "matmul_leaky_relu_golden"}}
__shapes__ = {"a": "M,K", "b": "K,N", "bias": "N", "y": "M,N", "N": "0..65535", "K": "1..65535"}

SLOPE = 0.125


def matmul_leaky_relu_golden(a, b, bias, **kwargs):
    sums = a.astype(np.float64) @ b.astype(np.float64) + bias
    return np.where(sums > 0, sums, SLOPE * sums).astype(a.dtype)
