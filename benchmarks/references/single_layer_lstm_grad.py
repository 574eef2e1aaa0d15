"""Back-propagation through one LSTM layer, from the gates that the forward pass kept. Columns of w are x, then h."""

import numpy as np


def reference(x, w, b, y, init_h, init_c, h, c, dy, dh, dc, i, j, f, o, tanhct, seq_length, direction, gate_order):
    assert seq_length is None or seq_length.ndim == 0  # Its aclnn code passes a placeholder.
    order = slice(None, None, 1 if direction == "UNIDIRECTIONAL" else -1)
    x, h, c, dy, i, j, f, o, tanhct = (each.astype(np.float64)[order] for each in (x, h, c, dy, i, j, f, o, tanhct))
    earlier_h, earlier_c = np.concatenate([init_h, h[:-1]]), np.concatenate([init_c, c[:-1]])
    dw, db, dx = np.zeros(w.shape), np.zeros(len(w)), np.zeros(x.shape)
    dh, dc = dh[0].astype(np.float64), dc[0].astype(np.float64)
    for t in reversed(range(len(x))):
        dh = dh + dy[t]
        dc = dc + dh * o[t] * (1 - tanhct[t] ** 2)
        gates = {
            "i": dc * j[t] * i[t] * (1 - i[t]),
            "j": dc * i[t] * (1 - j[t] ** 2),
            "f": dc * earlier_c[t] * f[t] * (1 - f[t]),
            "o": dh * tanhct[t] * o[t] * (1 - o[t]),
        }
        joined = np.concatenate([gates[name] for name in gate_order], axis=1)
        dw += joined.T @ np.concatenate([x[t], earlier_h[t]], axis=1)
        db += joined.sum(axis=0)
        dx[t], dh = np.split(joined @ w.astype(np.float64), [x.shape[-1]], axis=1)
        dc = dc * f[t]
    return dw, db, dx[order], dh, dc
