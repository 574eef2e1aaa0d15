"""Linear layers with a GELU between each two. `weights` holds their matrices in turn, each as (inputs, outputs)."""

import numpy as np


def reference(x, weights, biases, num_layers):
    values, left = x.astype(np.float64), weights.astype(np.float64).reshape(-1)
    for layer, bias in enumerate(biases.astype(np.float64).reshape(num_layers, -1)):
        if layer:
            values = 0.5 * values * (1 + np.tanh(np.sqrt(2 / np.pi) * (values + 0.044715 * values**3)))
        matrix, left = np.split(left, [values.shape[-1] * bias.size])
        values = values @ matrix.reshape(-1, bias.size) + bias
    return values
