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
