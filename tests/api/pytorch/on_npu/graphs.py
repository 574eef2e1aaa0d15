"""Run by test_npu.py. A graph's work is done at each replay, and not when it is captured."""

import os

import pytest
import torch
import torch_npu  # noqa: F401

import opsrepo
from opsrepo.model.errors import UsageError


def test_standard_operators_and_a_kernel_are_replayed_on_the_newest_values():
    with opsrepo.open(os.environ["REPOSITORY"]) as repo:
        blend = repo.torch_op("blend", out=lambda parts, *_, **__: [parts[0].shape, (1,), parts[0].shape])
        x, count, graph = torch.zeros(8).npu(), torch.zeros(8).npu(), torch.npu.NPUGraph()
        with torch.npu.graph(graph):
            assert torch.npu.is_current_stream_capturing()
            count += 1
            doubled = (x * 2).reshape(2, 4).t().contiguous()
            most, places = doubled.max(0)
            blended, _ = blend([x, x], count, 3.0)
        assert not count.any() and not torch.npu.is_current_stream_capturing()
        for start in (1, 5):
            x.copy_(torch.arange(start, start + 8.0))
            graph.replay()
            assert (most.tolist(), places.tolist()) == ([2 * start + 6, 2 * start + 14], [3, 3])
            assert blended.tolist() == [6 * n for n in range(start, start + 8)]
        assert count.tolist() == [4] * 8


def test_a_graph_keeps_its_memory_until_it_is_reset():
    x, graph = torch.ones(1 << 16).npu(), torch.npu.NPUGraph()
    torch.npu.empty_cache()
    before = torch.npu.memory_reserved()
    with torch.npu.graph(graph):
        torch.neg(x)
    torch.npu.empty_cache()
    assert torch.npu.memory_reserved() == before + x.nbytes
    graph.reset()
    torch.npu.empty_cache()
    assert torch.npu.memory_reserved() == before
    with pytest.raises(UsageError, match="holds no capture"):
        graph.replay()


@pytest.mark.parametrize("wait", [torch.Tensor.cpu, torch.Tensor.item, torch.Tensor.nonzero])
def test_the_host_cannot_wait_for_a_value_during_a_capture(wait):
    x = torch.ones(1).npu()
    with pytest.raises(RuntimeError, match="cannot be captured"), torch.npu.graph(torch.npu.NPUGraph()):
        wait(x)
    assert (x + 1).item() == 2


def test_an_error_in_a_replay_is_raised_by_it():
    x, index, graph = torch.ones(4).npu(), torch.tensor([9]).npu(), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        x.index_select(0, index)
    with pytest.raises(IndexError):
        graph.replay()
