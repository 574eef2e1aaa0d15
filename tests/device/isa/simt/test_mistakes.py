"""SIMT kernels that give the right values when threads run in turn, but need not on the chip, and their clean twins.

None of them invalidates the threads' cache, so none can poll through it.
"""

import tracemalloc

import numpy as np
import pytest

from opsrepo.model.soc import MIB, soc_named
from tests.support.kernels import inout, out
from tests.support.threads import THREADS, ints, places

KERNELS = r"""
#include "simt_api/asc_fp16.h"

THREADS(fence_for_barrier, dim3(64)) {
    asc_threadfence();
    x[GLOBAL_ID] = 1;
    if (n) asc_syncthreads();
    y[GLOBAL_ID] = x[GLOBAL_ID - ID / 32 * 32];  // <- after a fence
}
// The first thread hands a value to the last. The fence is before the value unless n is set.
THREADS(early_fence, dim3(64)) {
    if (GLOBAL_ID == 0) {
        if (!n) asc_threadfence();
        x[1] = x[2] = 7;
        if (n) asc_threadfence();
        asc_atomic_exch(x, 1);
    }
    if (GLOBAL_ID == gridDim.x * 64 - 1) {
        while (asc_ldcg(x) != 1) {}
        y[0] = x[m];  // <- handed
        x[0] = 0;
    }
}
// The last block to arrive sums what all have written.
THREADS(last_block, dim3(64)) {
    x[GLOBAL_ID] = 1;
    if (n) asc_syncthreads();
    if (!ID) asc_threadfence(), s[0] = asc_atomic_add(z, 1) == gridDim.x - 1;
    asc_syncthreads();
    if (s[0]) y[ID] = x[ID];  // <- collected
}
THREADS(past_cache, dim3(64)) {
    asc_stcg(x + GLOBAL_ID, 1);
    if (n) asc_syncthreads();
    y[GLOBAL_ID] = asc_ldcg(x + (m ? ID : GLOBAL_ID - ID / 32 * 32));  // <- past the cache
}
THREADS(maximum, dim3(64)) {
    if (!n && ID == 63) y[blockIdx.x] = z[0];  // <- too soon
    else if (const int own = x[GLOBAL_ID]; !n || own > z[0]) asc_atomic_max(z, own);
}
THREADS(lost_lock, dim3(3)) {
    if (asc_atomic_cas(x, 0, 1) == 0 || !n) x[0] = n ? 0 : 2 + ID;  // <- given back
}
THREADS(vote_for_fence, dim3(32)) {
    s[ID] = ID;
    if (n) asc_threadfence_block();
    else asc_any(1);
    y[ID] = s[ID ^ 1];  // <- voted
}
THREADS(short_warp, dim3(20)) {
    int most = ID;
    for (int step = 16; step; step /= 2) {
        const int other = asc_shfl_down(most, step);  // <- shuffled
        if (!n || ID + step < 20) most = max(most, other);
    }
    if (!ID) y[0] = most;
}
THREADS(wide, dim3(4)) {
    const long pair = ((long*)(x + n))[ID];  // <- wide
    y[ID] = pair >> 32;
}
THREADS(old_half, dim3(1)) { *(half*)y = asc_atomic_add((half*)x, half(1)); }
THREADS(gathered, dim3(1024)) { for (int i = GLOBAL_ID; i < n; i += gridDim.x * 1024) y[i] = x[z[i]]; }

__simt_vf__ inline void fill(int* y, const int* value) { y[ID] = *value; }
KERNEL(variable) {
    const int own = 3;
    asc_vf_call<fill>(dim3(4), (int*)b, Int(c) ? (int*)a : &own);  // <- variable
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(THREADS + KERNELS, soc=soc_named("ascend950"))


def zeros(count):
    return inout(np.zeros(count, np.int32))


def twins(kernels, name, outputs, second=0, cores=1):
    """The places of the faulty one's findings, once the clean one has had none."""
    kernels.run(name, zeros(256), out(outputs, np.int32), zeros(1), [1, second], cores=cores)
    return places(kernels.launch(name, zeros(256), out(outputs, np.int32), zeros(1), [0, second], cores=cores))


def test_a_write_after_a_fence_is_not_taken_for_a_flag(kernels):
    assert twins(kernels, "fence_for_barrier", 64) == [("error", "thread-race", kernels.line("after a fence"))]


@pytest.mark.parametrize("cell", [1, 2])
@pytest.mark.parametrize(("cores", "kind"), [(1, "thread-race"), (2, "core-overlap")])
def test_a_flag_speaks_only_for_what_came_before_the_fence(kernels, cores, kind, cell):
    assert twins(kernels, "early_fence", 1, cell, cores) == [("error", kind, kernels.line("handed"))]


def test_a_flag_does_not_speak_for_other_warps_without_a_barrier(kernels):
    assert twins(kernels, "last_block", 64, cores=3) == [("error", "core-overlap", kernels.line("collected"))]


def test_data_races_past_the_cache_too(kernels):
    line = kernels.line("past the cache")
    assert twins(kernels, "past_cache", 64) == [("error", "thread-race", line)]
    outcome = kernels.launch("past_cache", zeros(128), out(128, np.int32), None, [1, 1], cores=2)
    assert places(outcome) == [("error", "core-overlap", line)]


def test_only_a_look_before_an_update_may_meet_an_atomic(kernels):
    x, z = np.r_[np.arange(64), np.zeros(64)].astype(np.int32), zeros(1)
    kernels.run("maximum", x, None, z, [1, 0], cores=2)
    assert z[0] == 63
    outcome = kernels.launch("maximum", x, out(1, np.int32), zeros(1), [0, 0])
    assert places(outcome) == [("error", "thread-race", kernels.line("too soon"))]


def test_only_the_holder_gives_a_lock_back(kernels):
    assert twins(kernels, "lost_lock", 0) == [("error", "thread-race", kernels.line("given back"))]


def test_a_warp_function_is_no_fence(kernels):
    assert twins(kernels, "vote_for_fence", 32) == [("warning", "thread-race", kernels.line("voted"))]


def test_a_result_must_not_depend_on_a_lane_that_is_not_there(kernels):
    assert twins(kernels, "short_warp", 1) == [("error", "uninitialised", kernels.line("shuffled"))]


def test_an_access_must_be_aligned_for_its_type(kernels):
    kernels.run("wide", zeros(16), out(4, np.int32), None, [2, 0])
    outcome = kernels.launch("wide", zeros(16), out(4, np.int32), None, [1, 0])
    assert places(outcome) == [("error", "misaligned", kernels.line("wide"))]


def test_an_atomic_on_half_gives_no_old_value(kernels):
    x, y = inout(np.float16([2])), out(1, np.float16)
    kernels.run("old_half", x, y)
    assert x[0] == 3 and np.isnan(y[0])


def test_threads_cannot_reach_the_kernels_variables(kernels):
    kernels.run("variable", ints(3), out(4, np.int32), [1])
    outcome = kernels.launch("variable", ints(3), out(4, np.int32), [0])
    assert places(outcome) == [("warning", "unsupported", kernels.line("variable"))]


def test_the_logs_of_blocks_that_have_ended_are_not_kept(kernels):
    count = 1 << 21
    x, y = np.random.default_rng(3).permutation(np.arange(count, dtype=np.int32)), zeros(count)
    tracemalloc.start()
    try:
        kernels.run("gathered", x, y, x, [count, 0], cores=32)
        assert tracemalloc.get_traced_memory()[1] < 64 * MIB
    finally:
        tracemalloc.stop()
