"""Run by test_npu.py. Those named `faulty` must fail."""

import pytest
import torch
import torch_npu

import opsrepo

torch.ops.load_library("./libown.so")
own = torch.ops.own
OVERRUN, CRASH, HANG = 1, 2, 3


def test_the_device_starts_only_when_it_is_needed():
    assert not torch.npu.is_initialized()


def test_a_launch_takes_what_standard_operators_made():
    x = torch.arange(8.0).npu()
    assert (own.triple(own.triple(x + 1)) - 1).tolist() == [9 * n + 8 for n in range(8)]
    assert torch_npu.emulation.calls()["kernel", "triple"] == 2


def test_an_aclnn_function_may_use_a_workspace_that_has_ended():
    assert own.sum_all(torch.ones(50_000).npu()).item() == 50_000


def test_a_graph_takes_launches_and_aclnn_calls_with_their_workspaces():
    x, graph = torch.zeros(8).npu(), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        total = own.sum_all(own.triple(x + 1).repeat(5000))
    torch.npu.empty_cache()
    for value in (1, 2):
        x.fill_(value)
        graph.replay()
        assert total.item() == 3 * (value + 1) * 40_000


def test_cpp_sees_the_format():
    x = torch.ones(16, 16).npu()
    assert (own.format_of(x), own.format_of(torch_npu.npu_format_cast(x, 29))) == (2, 29)


def test_an_error_may_be_expected():
    with pytest.raises(opsrepo.FindingsError, match="gm-bounds"):
        own.triple(torch.ones(8).npu(), OVERRUN).cpu()


@pytest.mark.parametrize("fault", [OVERRUN, OVERRUN, CRASH, HANG])
def test_faulty_with_a_result_that_nobody_reads(fault):
    own.triple(torch.ones(8).npu(), fault)


def test_the_next_test_is_not_blamed():
    assert own.triple(torch.ones(2).npu()).tolist() == [3, 3]
    torch.npu.current_stream().synchronize()
