"""The fused cells that PyTorch's LSTM and GRU ask of every accelerator. The CPU has none to fall back to."""

from typing import Any

from opsrepo.api.pytorch.tensors import Tensor


def register(aten: Any) -> None:
    for key in ("PrivateUse1", "AutogradPrivateUse1"):
        aten.impl("_thnn_fused_lstm_cell", _lstm_cell, key)
        aten.impl("_thnn_fused_gru_cell", _gru_cell, key)


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    of_input: Tensor, of_hidden: Tensor, cell: Tensor, bias: Tensor = None, hidden_bias: Tensor = None
) -> Any:
    gates = _biased(of_input, bias) + _biased(of_hidden, hidden_bias)
    admit, forget, candidate, emit = gates.chunk(4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * cell.tanh(), cell, gates


def _gru_cell(
    of_input: Tensor, of_hidden: Tensor, hidden: Tensor, bias: Tensor = None, hidden_bias: Tensor = None
) -> Any:
    given, kept = _biased(of_input, bias).chunk(3, 1), _biased(of_hidden, hidden_bias).chunk(3, 1)
    reset, update = ((given[at] + kept[at]).sigmoid() for at in (0, 1))
    candidate = (given[2] + reset * kept[2]).tanh()
    return candidate + update * (hidden - candidate), candidate
