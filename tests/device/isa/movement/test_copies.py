import numpy as np
import pytest

from tests.support.kernels import TilingData, Workspace, inout, out

KERNELS = """
KERNEL(blocks) {
    Bench t;
    auto x = t.New<int32_t>(64), y = t.New<int32_t>(64);
    DataCopy(x, Global<int32_t>(a), {2, 1, 2, 1});
    PipeBarrier<PIPE_ALL>();
    DataCopyParams within;
    within.blockCount = 2, within.blockLen = 1, within.srcGap = 1;
    DataCopy(y, x, within);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global<int32_t>(b), y, {2, 1, 0, 1});
}
KERNEL(inline_tiling) {
    auto parameters = reinterpret_cast<int64_t*>(get_para_base());
    GlobalTensor<int64_t> y;
    y.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(parameters[0]));
    y.SetValue(0, parameters[4] - parameters[5]);
}
KERNEL(rounded_down) {
    Bench t;
    auto x = t.In<float>(a, 16);
    DataCopy(Global<float>(b), x, 13);  // <- rounded down
}
KERNEL(padded) {
    Bench t;
    auto x = t.New<int32_t>(16);
    SetPadValue(-7);
    DataCopyPad(x, Global<int32_t>(a)[1], {2, 12, 4, 0, 0}, {bool(Int(c)), uint8_t(Int(c, 1)), uint8_t(Int(c, 2)), -1});
    t.Out(b, x, 16);
}
KERNEL(padded_out) {
    Bench t;
    auto x = t.In<int16_t>(a, 48);
    DataCopyPad(Global<int16_t>(b)[1], x, DataCopyParams(2, 6, 1, 2));
}
KERNEL(atomics) {
    Bench t;
    auto x = t.New<float>(8);
    Duplicate(x, float(GetBlockIdx() + 1), 8);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<float>();
    DataCopy(Global<float>(a), x, 8);
    SetAtomicMax<float>();
    DataCopyPad(Global<float>(b), x, {1, 4, 0, 0, 0});
    SetAtomicNone();
    DataCopy(Global<float>(c)[8 * GetBlockIdx()], x, 8);
}
KERNEL(rotate) {
    Bench t;
    auto kept = t.New<int32_t>(8), x = t.New<int32_t>(8);
    auto shared = Global<int32_t>(GetUserWorkspace(b));
    Duplicate(kept, int32_t(GetBlockIdx()), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(shared[8 * GetBlockIdx()], kept, 8);
    SyncAll();
    DataCopy(x, shared[(GetBlockIdx() + 1) % GetBlockNum() * 8], 8);
    PipeBarrier<PIPE_ALL>();
    x.SetValue(1, kept.GetValue(0));
    t.Out(a + 8 * GetBlockIdx(), x, 2);
}
KERNEL(queues) {
    TPipe pipe;
    TQue<QuePosition::VECIN, 2> queue;
    pipe.InitBuffer(queue, 2, 33);
    auto first = queue.AllocTensor<float>(), second = queue.AllocTensor<float>();
    second.SetUserTag(9);
    queue.EnQue(second), queue.EnQue(first);
    PRINTF("%u %d %d %d %d|", first.GetSize(), int(second.GetPhyAddr() - first.GetPhyAddr()), queue.HasIdleBuffer(),
           queue.VacantInQue(), queue.GetTensorCountInQue());
    auto front = queue.DeQue<half>();
    PRINTF("%d %d %u", front.GetPhyAddr() == second.GetPhyAddr(), front.GetUserTag(), front[2].GetSize());
    queue.FreeTensor(front), queue.FreeTensor(queue.DeQue<float>());
}
KERNEL(pools) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first, second;
    TBuf<> x, y, z;
    pipe.InitBufPool(first, 64), pipe.InitBufPool(second, 64, first), pipe.InitBuffer(z, 32);
    first.InitBuffer(x, 64), first.Reset(), second.InitBuffer(y, 32);
    PRINTF("%u %u", uint32_t(y.Get<half>().GetPhyAddr()), uint32_t(z.Get<half>().GetPhyAddr()));
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def test_block_gaps_run_from_end_to_start(kernels):
    y = inout(np.full(24, -1, np.int32))
    kernels.run("blocks", np.arange(32, dtype=np.int32), y)
    assert y.tolist() == [*range(8), *[-1] * 8, *range(24, 32)]


def test_an_unaligned_count_is_rounded_down_and_reported(kernels):
    y = inout(np.zeros(13, np.float32))
    outcome = kernels.launch("rounded_down", np.ones(16, np.float32), y)
    assert y.tolist() == [1] * 8 + [0] * 5
    assert outcome.places == [("truncated-count", kernels.line("rounded down"))]


@pytest.mark.parametrize(
    ("padding", "rows"),
    [
        pytest.param([1, 0, 0], [[1, 2, 3, 1, 1, 1, 1, 1], [5, 6, 7, 5, 5, 5, 5, 5]], id="first element"),
        pytest.param([1, 2, 1], [[-1, -1, 1, 2, 3, -1, -1, -1], [-1, -1, 5, 6, 7, -1, -1, -1]], id="paddingValue"),
        pytest.param([0, 0, 1], [[1, 2, 3, -7, -7, -7, -7, -7], [5, 6, 7, -7, -7, -7, -7, -7]], id="SetPadValue"),
    ],
)
def test_what_fills_a_padded_row(kernels, padding, rows):
    y = out((2, 8), np.int32)
    kernels.run("padded", np.arange(8, dtype=np.int32), y, padding)
    assert y.tolist() == rows


def test_a_padded_copy_out_writes_exactly_its_bytes(kernels):
    y = inout(np.full(9, -1, np.int16))
    kernels.run("padded_out", np.arange(48, dtype=np.int16), y)
    assert y.tolist() == [-1, 0, 1, 2, -1, 32, 33, 34, -1]


def test_310p_has_no_padded_copy(kernels):
    outcome = kernels.launch("padded", np.arange(8, dtype=np.int32), out(16, np.int32), [1, 0, 0], soc="ascend310p")
    assert "[unsupported] ascend310p has no DataCopyPad" in str(outcome)


def test_atomic_modes_last_until_turned_off(kernels):
    sums, largest, plain = inout(np.full(8, 100, np.float32)), inout(np.float32([2, 0])), out((4, 8))
    kernels.run("atomics", sums, largest, plain, cores=4)
    assert (sums.tolist(), largest.tolist(), plain[:, 0].tolist()) == ([110] * 8, [4, 0], [1, 2, 3, 4])


def test_cores_meet_at_sync_all_and_each_keeps_its_own_ub(kernels):
    y = out((48, 2), np.int32)
    kernels.run("rotate", y, Workspace(2**24 + 48 * 32), cores=48)
    assert y.tolist() == [[(core + 1) % 48, core] for core in range(48)]


def test_queues_round_sizes_up_and_are_first_in_first_out(kernels):
    assert kernels.run("queues").printed == "16 64 0 0 2|1 9 30"


def test_pools_may_share_memory(kernels):
    assert kernels.run("pools").printed == "0 64"


def test_the_tiling_data_follows_the_pointers_at_the_parameter_base(kernels):
    y = out(1, np.int64)
    kernels.run("inline_tiling", y, None, None, np.array([50, 8]).view(TilingData))
    assert y[0] == 42
