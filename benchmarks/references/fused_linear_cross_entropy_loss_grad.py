"""The gradients of a linear layer and a softmax cross entropy. The mask has a bit for each row."""

import numpy as np


def reference(grad, x, weight, target_mask, masked_target, logits_max, sum_exp_logits, softmax, label_smoothing):
    assert not label_smoothing
    x, weight = x.astype(np.float64), weight.astype(np.float64)
    if softmax is None:
        softmax = np.exp(x @ weight.T - logits_max[:, None]) / sum_exp_logits[:, None]
    slopes = softmax.astype(np.float64)
    slopes[np.arange(len(x)), masked_target] -= 1 - np.unpackbits(target_mask, bitorder="little")[: len(x)]
    slopes *= grad[:, None]
    return slopes @ weight, slopes.T @ x
