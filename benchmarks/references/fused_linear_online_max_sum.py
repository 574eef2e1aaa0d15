"""One card's share of a softmax cross entropy over a split vocabulary. The mask has a bit for each row."""

import numpy as np


def reference(x, weight, target, vocab_start_index, vocab_end_index, vocab_parallel_logits_out_flag):
    logits = x.astype(np.float64) @ weight.astype(np.float64).T
    highest = logits.max(axis=1)
    shifted = logits - highest[:, None]
    elsewhere = (target < vocab_start_index) | (target > vocab_end_index)
    own_target = np.where(elsewhere, 0, target - vocab_start_index)
    predicted = np.where(elsewhere, 0, shifted[np.arange(len(target)), own_target])
    mask = np.packbits(np.append(elsewhere, [True] * (-len(target) % 8)).astype(bool), bitorder="little")
    kept = logits if vocab_parallel_logits_out_flag else np.empty(0)
    return highest, np.exp(shifted).sum(axis=1), predicted, mask, own_target, kept
