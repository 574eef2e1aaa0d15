"""Cube cores beside vector cores, their memories and their pipes."""

import numpy as np
import pytest

from opsrepo.device.memory.spaces import WINDOW_BYTES, Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.routes import queue_pipes
from opsrepo.device.topology import CUBE, UNIFIED, VECTOR
from opsrepo.model.soc import SOCS
from tests.support.kernels import inout, out

KERNELS = """
void Put(GM_ADDR to, int slot, int64_t value) { WriteGmByPassDCache((__gm__ int64_t*)to + slot, value); }
int64_t Take(GM_ADDR from, int slot) { return ReadGmByPassDCache((__gm__ int64_t*)from + slot); }  // <- take

KERNEL(numbered) {
    const int64_t numbers = 1000 * GetBlockNum() + 100 * GetBlockIdx() + 10 * GetSubBlockIdx() + GetTaskRatio();
    if ASCEND_IS_AIC { Put(a, GetBlockIdx(), numbers); }
    if ASCEND_IS_AIV { Put(b, GetBlockIdx(), numbers); }
}
KERNEL(unbranched) {
    Bench t;
    auto x = t.In<float>(a + 32 * GetBlockIdx(), 8);
    Adds(x, x, x.GetValue(0), 8);
    t.Out(b + 32 * GetBlockIdx(), x, 8);
}
// The cube core gives each vector core a number, and adds up their answers. Int(d, 0) names a wait to leave out.
KERNEL(there_and_back) {
    if ASCEND_IS_AIC {
        Put(a, GetBlockIdx(), 10 + GetBlockIdx());
        if (Int(d, 0) != 3) CrossCoreSetFlag<2, PIPE_FIX>(4);  // <- to the vectors
        if (Int(d, 0) != 2) CrossCoreWaitFlag(5);
        Put(c, GetBlockIdx(), Take(b, 2 * GetBlockIdx()) + Take(b, 2 * GetBlockIdx() + 1));
    } else {
        if (Int(d, 0) != 1) CrossCoreWaitFlag(4);  // <- from the cube
        Put(b, GetBlockIdx(), Take(a, GetBlockIdx() / 2) * (1 + GetSubBlockIdx()));
        CrossCoreSetFlag<2, PIPE_MTE3>(5);
    }
}
KERNEL(barrier) {
    if ASCEND_IS_AIC { Put(a, GetBlockIdx(), 7); }
    Int(d, 0) ? SyncAll<false>() : SyncAll();
    if ASCEND_IS_AIV { Put(b, GetBlockIdx(), Take(a, 1)); }
}
KERNEL(in_l1) {
    LocalTensor<float> l1(TPosition::A1, 0, 8);
    if (Int(d, 0) == 0) Adds(l1, l1, 1.0f, 8);  // <- 0
    if (Int(d, 0) == 1) l1.SetValue(0, 1.0f);  // <- 1
    if (Int(d, 0) == 2) *(__cbuf__ float*)l1.GetPhyAddr() = 1;  // <- 2
}
KERNEL(through_m) {
    Bench t;
    auto x = t.New<float>(8);
    Duplicate(x, 1.0f, 8);
    set_flag(PIPE_V, PIPE_M, EVENT_ID0), wait_flag(PIPE_V, PIPE_M, EVENT_ID0);
    set_flag(PIPE_M, PIPE_MTE1, EVENT_ID0), wait_flag(PIPE_M, PIPE_MTE1, EVENT_ID0);
    set_flag(PIPE_MTE1, PIPE_MTE3, EVENT_ID0), wait_flag(PIPE_MTE1, PIPE_MTE3, EVENT_ID0);
    DataCopy(Global<float>(b), x, 8);  // <- after m
}
"""
ONE_TO_TWO = {"kernel_type": "MIX_AIC_1_2", "cores": 2}


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, is_mixed=True)


def zeros(count=4):
    return inout(np.zeros(count, np.int64))


@pytest.mark.parametrize(
    ("kernel_type", "cubes", "vectors"),
    [
        ("AIV_ONLY", [0, 0], [2001, 2101, 0, 0]),
        ("AIC_ONLY", [2001, 2101], [0, 0, 0, 0]),
        ("MIX_AIC_1_1", [2001, 2101], [2001, 2101, 0, 0]),
        ("MIX_AIC_1_2", [2001, 2101], [2002, 2112, 2202, 2312]),
    ],
)
def test_each_type_starts_its_cores_with_their_numbers(kernels, kernel_type, cubes, vectors):
    kernels.run("numbered", a := zeros(2), b := zeros(), cores=2, kernel_type=kernel_type)
    assert (a.tolist(), b.tolist()) == (cubes, vectors)


def test_vector_apis_do_nothing_on_a_cube_core(kernels):
    x = np.arange(32, dtype=np.float32).reshape(4, 8)
    kernels.run("unbranched", x, y := out(x.shape), **ONE_TO_TWO)
    assert y.tolist() == (x + x[:, :1]).tolist()


def test_flags_go_between_a_cube_core_and_its_two_vector_cores(kernels):
    kernels.run("there_and_back", zeros(), zeros(), sums := zeros(2), [0], **ONE_TO_TWO)
    assert sums.tolist() == [30, 33]


@pytest.mark.parametrize("left_out", [1, 2])
def test_without_a_wait_they_race(kernels, left_out):
    outcome = kernels.launch("there_and_back", zeros(), zeros(), zeros(), [left_out], **ONE_TO_TWO)
    assert {kind for kind, _ in outcome.places} == {"core-overlap", "event"}
    assert "cube core 0" in str(outcome)


def test_a_wait_for_a_cube_core_that_sets_nothing(kernels):
    outcome = kernels.launch("there_and_back", zeros(), zeros(), zeros(), [3], **ONE_TO_TWO)
    assert outcome.places == [("deadlock", kernels.line("from the cube"))]


def test_only_the_full_barrier_takes_in_the_cube_cores(kernels):
    kernels.run("barrier", zeros(), y := zeros(), None, [1], **ONE_TO_TWO)
    assert y.tolist() == [7] * 4
    assert "[core-overlap]" in str(kernels.launch("barrier", zeros(), zeros(), None, [0], **ONE_TO_TWO))


@pytest.mark.parametrize("use", range(3))
def test_scalar_and_vector_code_cannot_reach_the_cubes_memories(kernels, use):
    outcome = kernels.launch("in_l1", np.ones(8, np.float32), None, None, [use], kernel_type="MIX_AIC_1_1")
    assert outcome.places == [("unsupported", kernels.line(str(use)))] and "cannot reach" in str(outcome)


def test_flags_chain_through_the_pipes_that_a_core_has(kernels):
    kernels.run("through_m", None, out(8), soc="ascend310b")
    assert kernels.launch("through_m", None, out(8)).places == [("pipe-race", kernels.line("after m"))]


def test_the_routes_give_each_kind_its_pipes_and_each_queue_its_flag():
    assert VECTOR.pipes == (Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3)
    assert set(Pipe) - set(CUBE.pipes) == {Pipe.V} and UNIFIED.pipes == tuple(Pipe)
    assert queue_pipes(Space.GM, Space.L1) == (Pipe.MTE2, Pipe.MTE1)
    assert queue_pipes(Space.L1, Space.L0B) == (Pipe.MTE1, Pipe.M)
    assert queue_pipes(Space.L0C, Space.GM) == (Pipe.M, Pipe.FIX)


@pytest.mark.parametrize("soc", SOCS, ids=str)
def test_no_two_spaces_overlap_in_the_window(soc):
    parts = sorted((space.in_window(soc) for space in UNIFIED.spaces), key=lambda part: part.start)
    assert all(
        part.stop <= start for part, start in zip(parts, [*(p.start for p in parts[1:]), WINDOW_BYTES], strict=True)
    )
