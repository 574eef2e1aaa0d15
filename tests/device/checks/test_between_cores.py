"""Cores that touch the same bytes, or that wait for one another for ever."""

import pytest

from tests.support.faults import PRELUDE, TWO_CORES, assert_found_and_twin_silent, each_fault

KERNELS = """
KERNEL(cores_share_a_tail) {
    Bench t;
    auto x = t.New<float>(40);
    Duplicate(x, float(GetBlockIdx()), 40), ALL;
    uint32_t bytes = BAD && GetBlockIdx() == 0 ? 160 : 144;
    DataCopyPad(Y[36 * GetBlockIdx()], x, {1, bytes, 0, 0, 0});  // <- cores_share_a_tail
}
KERNEL(cores_agree) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (BAD || GetBlockIdx() == 0) DataCopy(Y, x, 72);  // <- cores_agree
}
KERNEL(read_without_barrier) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (GetBlockIdx() == 0) t.Out(c, x, 72);
    if (!BAD) SyncAll();
    if (GetBlockIdx() == 1) DataCopy(x, Global<float>(c), 72), t.Out(b, x, 72);  // <- read_without_barrier
}
KERNEL(clear_then_accumulate) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (GetBlockIdx() == 0) t.Out(b, x, 72);
    if (!BAD) SyncAll();
    SetAtomicAdd<float>(), DataCopy(Y, x, 72), SetAtomicNone();  // <- clear_then_accumulate
}
KERNEL(shared_cache_line) {
    int split = BAD ? 36 : 32;
    int end = GetBlockIdx() ? 72 : split;
    for (int i = GetBlockIdx() * split; i < end; ++i) Y.SetValue(i, i);  // <- shared_cache_line
}
KERNEL(unflushed_scalar) {
    Bench t;
    auto mailbox = Global<float>(c);
    if (GetBlockIdx() == 0) mailbox.SetValue(0, 1), Finish(t, a, b);
    if (!BAD) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(mailbox);
    SyncAll();
    PRINTF("%f", mailbox.GetValue(0));  // <- unflushed_scalar
}
KERNEL(early_return) {
    Bench t;
    if (GetBlockIdx() == 0) Finish(t, a, b);
    if (BAD && GetBlockIdx() == 1) return;
    SyncAll();  // <- early_return
}
KERNEL(more_blocks_than_cores) {
    Bench t;
    if (GetBlockIdx() == 0) Finish(t, a, b);
    if (BAD) SyncAll();  // <- more_blocks_than_cores
}
KERNEL(dirty_counters) {
    Bench t;
    auto zeros = t.New<int32_t>(16);
    Duplicate(zeros, 0, 16);
    if (GetBlockIdx() == 0) Finish(t, a, b), t.Out(c, zeros, BAD ? 8 : 16);
    SyncAll(Global<int32_t>(c), zeros);  // <- dirty_counters
}
"""
FAULTS = [
    ("cores_share_a_tail", "core-overlap", "error", "writes byte 144 of 'b', which core 0 writes", TWO_CORES),
    ("cores_agree", "core-overlap", "warning", "the same values", TWO_CORES),
    ("read_without_barrier", "core-overlap", "error", "reads byte 0 of the workspace", TWO_CORES),
    ("clear_then_accumulate", "core-overlap", "error", "with no SyncAll between", TWO_CORES),
    ("shared_cache_line", "core-overlap", "error", "cache line of byte 144 of 'b'", TWO_CORES),
    ("unflushed_scalar", "core-overlap", "error", "another core's scalar cache", TWO_CORES),
    ("early_return", "deadlock", "error", "only 2 of 3 cores reach this SyncAll; missing: 1", {"cores": 3}),
    ("more_blocks_than_cores", "deadlock", "error", "runs only 48 at once", {"cores": 49}),
    ("dirty_counters", "deadlock", "warning", "not zeroed", TWO_CORES),
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@each_fault(FAULTS)
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, fault):
    assert_found_and_twin_silent(kernels, *fault)
