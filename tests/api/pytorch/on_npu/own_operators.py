"""Run by test_npu.py. The values were worked out from the operators' formulas."""

import math

import pytest
import torch
import torch_npu

from opsrepo.model.errors import UsageError


def npu(values, **options):
    return torch.tensor(values, **options).npu()


def test_activations_norms_and_quantisation():
    assert torch_npu.npu_swiglu(npu([[0.0, math.log(3), 5, 4]])).tolist() == [pytest.approx([0, 3 * math.log(3)])]
    y, rstd, total = torch_npu.npu_add_rms_norm(npu([[1.0, -3]]), npu([[0.0, -4]]), npu([5.0, 10]), 0.0)
    assert (total.tolist(), rstd.tolist(), y.tolist()) == ([[1, -7]], [[pytest.approx(0.2)]], [pytest.approx([1, -14])])
    y, scale = torch_npu.npu_dynamic_quant(npu([[254.0, -5, 7], [0, 0, 0]]))
    assert (y.dtype, y.tolist(), scale.tolist()) == (torch.int8, [[127, -2, 4], [0, 0, 0]], [2, 0])


def test_scatter_nd():
    x = torch.zeros(2, 2, 2).npu()
    changed = torch_npu.npu_scatter_nd_update(x, npu([[1, 0]], dtype=torch.int32), npu([[3.0, 4]]))
    assert changed.flatten().tolist() == [0, 0, 0, 0, 3, 4, 0, 0] and not x.any()


def test_tokens_go_into_their_slots_and_come_back_by_block():
    keys, values = torch.zeros(3, 2, 1, 1).npu(), torch.zeros(3, 2, 1, 1).npu()
    tokens = npu([1.0, 2, 3, 4]).view(4, 1, 1)
    with pytest.raises(UsageError, match="PA_NZ"):
        torch_npu.npu_scatter_pa_kv_cache(tokens, -tokens, keys, values, npu([4, 5, -1, 0]))
    slots, graph = npu([4, 5, -1, 0]), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        torch_npu.npu_scatter_pa_kv_cache(tokens, -tokens, keys, values, slots, cache_mode="Norm")
    graph.replay()
    assert keys.flatten().tolist() == [4, 0, 0, 0, 1, 2]
    key, value = torch.empty_like(tokens), torch.empty_like(tokens)
    tables, lengths = npu([[2, 0], [1, 2]]), npu([3, 1])
    torch_npu.npu_gather_pa_kv_cache(keys, values, tables, lengths, key, value, seq_offset=npu([0, 2]))
    assert key.flatten().tolist() == [1, 2, 4, 1] and torch.equal(value, -key)
