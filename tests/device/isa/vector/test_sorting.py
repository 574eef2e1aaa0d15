import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.kernels import inout, out

KERNELS = """
TYPED(sort, float, half) {
    Bench t;
    auto x = t.In<T>(a, 256), runs = t.New<T>(2048 / sizeof(T)), merged = t.New<T>(2048 / sizeof(T));
    auto index = t.New<int32_t>(256);
    CreateVecIndex(index, 0, 256);
    Sort32(runs, x, index.ReinterpretCast<uint32_t>(), 8);
    constexpr int run = 256 / sizeof(T);
    const uint16_t lengths[4] = {32, 32, 32, 32};
    MrgSort(merged, MrgSortSrcList(runs, runs[run], runs[2 * run], runs[3 * run]), MrgSort4Info(lengths, false, 15, 2));
    t.Out(b, runs, runs.GetSize()), t.Out(c, merged, merged.GetSize());
}
KERNEL(merge) {
    Bench t;
    auto x = t.In<float>(a, 48), z = t.In<float>(b, 48);
    const uint16_t lengths[4] = {uint16_t(Int(c, 0)), uint16_t(Int(c, 1)), uint16_t(Int(c, 2)), 99};
    MrgSortSrcList<float> lists;
    lists.src1 = x, lists.src2 = x[2 * lengths[0]], lists.src3 = lists.src2[2 * lengths[1]];
    if (Int(c, 3)) MrgSort<float, true>(z, lists, lengths, (uint32_t*)d, 0b111, 1);
    else MrgSort(z, lists, lengths, (uint32_t*)d, 0b111, 1);
    t.Out(b, z, 48);
}
KERNEL(unpadded) {
    Bench t;
    auto x = t.New<float>(32), z = t.New<float>(64);
    auto index = t.New<uint32_t>(32);
    Duplicate(x, 1.0f, 20), Duplicate(index, 0u, 32);
    Sort32(z, x, index, 1);  // <- unpadded
    t.Out(a, z, 2);
}
KERNEL(whole_sort) {
    Bench t;
    auto x = t.In<float>(a, 32), sorted = t.New<float>(64), work = t.New<float>(64);
    auto index = t.New<uint32_t>(32);
    CreateVecIndex(index.ReinterpretCast<int32_t>(), 0, 32);
    Sort<float, true>(sorted, x, index, work, 1);
    t.Out(b, sorted, 64);
}
KERNEL(proposals) {
    TPipe pipe;
    LocalTensor<half> x(TPosition::VECCALC, 0, 32), runs(TPosition::VECCALC, 64, 256), z(TPosition::VECCALC, 576, 256);
    DataCopy(x, Global<half>(a), 32), Duplicate(runs, half(0), 256), PipeBarrier<PIPE_ALL>();
    ProposalConcat(runs, x, 2, 4);
    RpSort16(runs, runs, 2);
    const uint16_t lengths[4] = {16, 16};
    MrgSort4(z, MrgSortSrcList<half>(runs, runs[128], {}, {}), {lengths, false, 3, 1});
    ProposalExtract(x, z, 2, 4);
    PipeBarrier<PIPE_ALL>(), DataCopy(Global<half>(b), x, 32);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@given(st.sampled_from([("float", "<f4"), ("half", "<f2")]), st.integers(0, 2**32))
def test_runs_of_32_and_their_merges_fall_and_keep_ties_in_order(kernels, types, seed):
    x = np.random.default_rng(seed).integers(-20, 20, 256).astype(types[1])
    record = np.dtype({"names": ["score", "index"], "formats": [types[1], "<u4"], "offsets": [0, 4]})
    runs, merged = out(256, np.uint64), out(256, np.uint64)
    kernels.run(f"sort<{types[0]}>", x, runs, merged)
    pairs = [(score, index) for index, score in enumerate(x.tolist())]
    for result, size in ((runs, 32), (merged, 128)):
        groups = [sorted(pairs[first : first + size], key=lambda pair: -pair[0]) for first in range(0, 256, size)]
        assert result.view(record).tolist() == [pair for group in groups for pair in group]


@given(st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=8), min_size=3, max_size=3), st.booleans())
def test_a_merge_takes_the_best_head_until_a_list_runs_out(kernels, lists, suspends):
    # The lists are not sorted: a merge must not sort them.
    tagged = [[(score, number) for score in scores] for number, scores in enumerate(lists)]
    expected, taken = [], [0] * 4
    for score, number in heapq.merge(*tagged, key=lambda pair: -pair[0]):
        expected += [score, number]
        taken[number] += 1
        if suspends and taken[number] == len(lists[number]):
            break
    x = np.resize(np.float32([pair for pairs in tagged for pair in pairs]), 48)
    z, counts = inout(np.zeros(48, np.float32)), inout(np.zeros(4, np.uint32))
    kernels.run("merge", x, z, [*map(len, lists), suspends], counts)
    assert z.tolist() == expected + [0] * (48 - len(expected))
    assert counts.tolist() == (taken if suspends else [0] * 4)


def test_padding_that_was_never_written_could_sort_first(kernels):
    assert kernels.launch("unpadded", out(2)).places == [("uninitialised", kernels.line("unpadded"))]


def test_proposals_sort_on_ascend310p_only(kernels):
    x, z = np.float16([7 * i % 32 for i in range(32)]), out(32, np.float16)
    kernels.run("proposals", x, z, soc="ascend310p")
    assert z.tolist() == list(range(31, -1, -1))
    assert "ascend910b has no ProposalConcat" in str(kernels.launch("proposals", x, z))


def test_a_nan_is_sorted_by_its_sign(kernels):
    x, y = np.float32([-np.nan, *range(30), np.nan]), out((32, 2), np.uint32)
    kernels.run("whole_sort", x, y)
    assert y[:, 1].tolist() == list(range(31, -1, -1))
