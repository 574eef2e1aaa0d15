"""One LSTM layer, with its state and gates at every step. Rows of w are x, then h."""

import numpy as np


def reference(x, w, b, seq_length, init_h, init_c, *unused, direction, forget_bias, gate_order, cell_clip):
    assert seq_length is None and all(each is None for each in unused) and cell_clip <= 0
    order = slice(None, None, 1 if direction == "UNIDIRECTIONAL" else -1)
    shape = x.shape[1], b.size // 4
    h, c = (np.zeros(shape) if each is None else each.astype(np.float64).reshape(shape) for each in (init_h, init_c))
    steps = []
    for row in x.astype(np.float64)[order]:
        sums = np.concatenate([row, h], axis=1) @ w.astype(np.float64) + b
        gates = dict(zip(gate_order, np.split(sums, 4, axis=1), strict=True))
        i, f, o = (1 / (1 + np.exp(-each)) for each in (gates["i"], gates["f"] + forget_bias, gates["o"]))
        j = np.tanh(gates["j"])
        c = f * c + i * j
        h = o * np.tanh(c)
        steps.append((h, h, c, i, j, f, o, np.tanh(c)))
    return tuple(np.stack(each)[order] for each in zip(*steps, strict=True))
