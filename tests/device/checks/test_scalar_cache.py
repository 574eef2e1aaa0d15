import numpy as np
import pytest

from tests.support.kernels import inout

KERNELS = """
enum Meeting { NONE, BARRIER, CLEAN_TOO_LATE };

// Core 0 dirties four lines, in two scalar writes each, and cleans some. The last core copies 32 bytes in.
KERNEL(lines) {
    Bench t;
    const int cleaned = Int(a), half_line = Int(a, 1), meeting = Int(a, 2);
    auto shared = Global<float>(b);
    auto x = t.New<float>(8);
    if (GetBlockIdx() == 0) {
        for (int line = 0; line < 4; ++line) shared.SetValue(16 * line, 1), shared.SetValue(16 * line + 2, 1);
        for (int i = 0; i < 40; ++i) shared.SetValue(64 + 16 * i, 1), PipeBarrier<PIPE_ALL>();
    }
    if (meeting == CLEAN_TOO_LATE) CrossCoreSetFlag<0, PIPE_MTE3>(0);
    for (int line = 0; line < 4; ++line) {
        if (cleaned >> line & 1) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(shared[16 * line + 5]);
    }
    if (meeting == CLEAN_TOO_LATE) CrossCoreWaitFlag(0);
    if (meeting == BARRIER) SyncAll();
    if (GetBlockIdx() == GetBlockNum() - 1) DataCopy(x, shared[8 * half_line], 8);  // <- read
}

// Every core writes the table, and reads it back. Int(a) makes core 1 differ: at once, or after the barrier.
KERNEL(same_table) {
    auto table = Global<float>(b);
    const int differs = GetBlockIdx() == 1 ? Int(a) : 0;
    for (int round = 1; round <= 2; ++round) {
        if (round == 1 || differs == 2) for (int i = 0; i < 100; ++i) table.SetValue(i, i + (differs == round));
        PipeBarrier<PIPE_ALL>();
        if (table.GetValue(7) < 0) Trap();
        SyncAll();
    }
}
"""
NONE, BARRIER, CLEAN_TOO_LATE = range(3)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def places(kernels, cores, *settings):
    return kernels.launch("lines", list(settings), inout(np.zeros(1024, np.float32)), cores=cores).places


@pytest.mark.parametrize(("cores", "meeting", "kind"), [(1, NONE, "pipe-race"), (3, BARRIER, "core-overlap")])
def test_only_the_dirty_bytes_of_lines_that_were_not_cleaned_are_missed(kernels, cores, meeting, kind):
    for cleaned in range(16):
        for half_line in range(8):
            is_dirty = half_line % 2 == 0 and not cleaned >> half_line // 2 & 1
            expected = [(kind, kernels.line("read"))] * is_dirty
            assert places(kernels, cores, cleaned, half_line, meeting) == expected, (cleaned, half_line)


def test_a_clean_after_the_signal_is_too_late(kernels):
    assert places(kernels, 2, 15, 0, CLEAN_TOO_LATE) == [("core-overlap", kernels.line("read"))]


@pytest.mark.parametrize("differs", range(3))
def test_cores_may_each_work_out_the_same_table(kernels, differs):
    outcome = kernels.launch("same_table", [differs], inout(np.zeros(100, np.float32)), cores=3)
    assert outcome.failed == bool(differs) and {kind for kind, _ in outcome.places} >= {"core-overlap"}, str(outcome)
