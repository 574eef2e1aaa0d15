"""SIMT threads: their launch, barriers, warps, groups and atomics, and each finding with its clean twin."""

import numpy as np
import pytest

from opsrepo.device.device import DeviceOptions
from opsrepo.model.soc import soc_named
from tests.support.kernels import inout, out
from tests.support.threads import THREADS, ints, places

KERNELS = r"""
#include "simt_api/asc_bf16.h"
#include "simt_api/cooperative_groups.h"
namespace cg = cooperative_groups;

THREADS(map, dim3(96)) {
    for (int i = GLOBAL_ID; i < n; i += gridDim.x * blockDim.x) y[i] = 2 * x[i + m];  // <- map
}
THREADS(places, dim3(4, 3, 2)) {
    const int rank = cg::this_thread_block().thread_rank();
    y[blockIdx.x * 24 + rank] = blockIdx.x * 1000 + threadIdx.z * 100 + Simt::GetThreadIdx<1>() * 10 + threadIdx.x;
}
THREADS(too_many, dim3(64, 33)) {}  // <- too many
THREADS(sum, dim3(200)) {
    int kept[64];
    for (int& each : kept) each = ID;
    s[ID] = x[GLOBAL_ID];  // <- staged
    for (int half = 128; half; half /= 2) {
        if (n) asc_syncthreads();
        if (ID < half && ID + half < 200) s[ID] += s[ID + half];  // <- folded
    }
    if (!ID) y[blockIdx.x] = s[0];
    z[GLOBAL_ID] = kept[ID % 64];
}
THREADS(early_exit, dim3(64)) {
    if (ID >= n) return;
    if (ID < m) asc_syncthreads();  // <- first barrier
    else asc_syncthreads();
}
THREADS(one_cell, dim3(64)) {
    y[0] = n * ID + 1;  // <- one cell
}
THREADS(one_hot, dim3(64)) {
    y[ID] = 0;
    if (ID < n) y[9] = 1;
}
THREADS(histogram, dim3(64)) {
    if (ID < 8 && n) s[ID] = 0;
    asc_syncthreads();
    asc_atomic_add(s + x[GLOBAL_ID], 1);  // <- counted
    if (m) asc_syncthreads();
    if (ID < 8) Simt::AtomicAdd(y + ID, s[ID]);  // <- merged
}
THREADS(updates, dim3(10)) {
    unsigned* u = (unsigned*)y;
    asc_atomic_sub(y, ID), asc_atomic_max(y + 1, ID - 20), asc_atomic_min(y + 2, ID), asc_atomic_or(y + 3, 1 << ID);
    asc_atomic_and(y + 4, ~(1 << ID)), asc_atomic_xor(y + 5, ID), asc_atomic_inc(u + 6, 3), asc_atomic_dec(u + 7, 3);
    asc_atomic_exch(y + 8, 5);
    for (int old = y[9], seen; (seen = asc_atomic_cas(y + 9, old, 2 * old)) != old;) old = seen;
    asc_atomic_add((half2*)z, make_half2(1, 0.5)), asc_atomic_add((bfloat16_t*)z + 2, 2);
}
THREADS(wide_in_ub, dim3(1)) { asc_atomic_add((int64_t*)s, 1); }  // <- wide
THREADS(warp, dim3(40)) {
    int* own = y + 8 * ID;
    own[0] = asc_shfl(ID, 3, 4), own[1] = asc_shfl_up(ID, 2, 8);
    own[2] = asc_shfl_down(ID, 1, 8), own[3] = asc_shfl_xor(ID, 5);
    own[4] = 0;
    if (ID % 3 == 0) own[4] = asc_reduce_add(ID);
    own[5] = asc_ballot(ID % 2);
    own[6] = asc_all(ID < 35) + 2 * asc_any(ID == 33);
    own[7] = asc_reduce_max(float(ID)) - asc_reduce_min(ID);
}
THREADS(groups, dim3(64)) {
    int* own = y + 4 * ID;
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    s[ID] = ID;
    if (n) tile.sync();
    own[0] = s[ID ^ 7];  // <- mirrored
    const cg::thread_block_tile<8, cg::thread_block> same(cg::this_thread_block());
    own[1] = same.shfl_down(ID, 2) + 100 * tile.meta_group_rank();
    auto part = cg::binary_partition(tile, ID % 2);
    own[2] = part.shfl(ID, 1) + 100 * part.size() + 1000 * part.ballot(ID % 8 > 3);
    own[3] = -1;
    if (ID % 4 == 1) own[3] = cg::coalesced_threads().thread_rank();
}
THREADS(in_step, dim3(32)) {
    volatile int* v = s;
    v[ID] = ID, v[ID + 32] = 0;
    for (int step = 16; step; step /= 2) v[ID] += v[ID + step];
    if (!ID) y[0] = v[0];
}
// The last thread of block m hands a value to the first thread of block 1 - m, or of its own if there is no other.
THREADS(hand_over, dim3(64)) {
    if (blockIdx.x == m && ID == 63) {
        x[1] = 7;  // <- handed
        if (n) asc_threadfence();
        asc_atomic_exch(x, 1);
    }
    if (blockIdx.x == (1 - m) % gridDim.x && ID == 0) {
        while (asc_ldcg(x) != 1) {}  // <- polled
        y[0] = x[1];  // <- taken
    }
}
THREADS(plain_flag, dim3(1)) {
    if (blockIdx.x == m) {
        x[1] = 7;
        asc_threadfence();
        x[0] = 1;
    } else {
        while (x[0] != 1) asc_dcci_single(x);
        y[0] = x[1];
    }
}
// Each cell of x is a lock and a sum.
THREADS(locked, dim3(64)) {
    int* cell = x + 2 * (GLOBAL_ID % 5);
    while (n && asc_atomic_cas(cell, 0, 1)) {}
    cell[1] = asc_ldcg(cell + 1) + GLOBAL_ID;  // <- locked
    if (n) cell[0] = 0;
}
// The first thread to claim a cell of x sets its key. The others wait for that.
THREADS(claimed, dim3(64)) {
    int* cell = x + 3 * (GLOBAL_ID * 7 / 100);
    if (!asc_atomic_cas(cell, 0, 1)) {
        cell[2] = 1 + cell - x;
        asc_threadfence();
        cell[1] = 1;
    }
    while (!*(volatile int*)(cell + 1)) {}
    y[GLOBAL_ID] = *(volatile int*)(cell + 2);
}
THREADS(accumulate, dim3(32)) { y[ID] += 1; }  // <- accumulated
THREADS(unwritten_ub, dim3(32)) { y[ID] = s[31 - ID]; }  // <- unwritten UB
THREADS(past_buffer, dim3(32)) { s[n + ID] = 1; }  // <- past buffer
THREADS(talk, dim3(3)) {
    printf("%d;", ID);
    assert(ID < n);  // <- asserted
}
THREADS(drop_ub, dim3(1)) { asc_dcci_single(s); }  // <- dropped
KERNEL(no_threads) { asc_syncthreads(); }  // <- no threads

__simt_vf__ inline void copy(int* to, int* from, int how) {
    if (how == 3) asc_dcci_entire(from);
    to[ID] = how == 1 ? asc_ldcg(from + ID) : how == 2 ? +((volatile int*)from)[ID] : from[ID];  // <- copied
}
KERNEL(after_copy) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 128);
    auto tile = queue.AllocTensor<int>();
    DataCopy(tile, Global<int>(a), 32);
    if (Int(c)) queue.EnQue(tile), tile = queue.DeQue<int>();
    Simt::VF_CALL<copy>(Simt::Dim3{32}, (int*)b, (int*)tile.GetPhyAddr(), 0);
    queue.FreeTensor(tile);
}
KERNEL(read_again) {
    Bench t;
    auto tile = t.New<int>(32);
    asc_vf_call<copy>(dim3(32), (int*)b, (int*)a, 0);
    Duplicate(tile, 5, 32);
    t.Out(a, tile, 32);
    asc_vf_call<copy>(dim3(32), (int*)b, (int*)a, Int(c));
}
KERNEL(far_in_ub) {
    LocalTensor<int> tile(TPosition::VECCALC, Int(c), 32);
    asc_vf_call<copy>(dim3(32), (int*)tile.GetPhyAddr(), (int*)a, 0);  // <- started
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(THREADS + KERNELS, soc=soc_named("ascend950"))


@pytest.mark.parametrize("count", [1, 95, 288, 5000])
def test_a_loop_over_the_grid_maps_every_element(kernels, count):
    x, y = np.arange(count, dtype=np.int32), out(count, np.int32)
    kernels.run("map", x, y, None, [count, 0], cores=3)
    assert (y == 2 * x).all()


def test_bounds_and_unwritten_outputs_are_found_at_the_threads_line(kernels):
    x = np.arange(1000, dtype=np.int32)
    past = kernels.launch("map", x, out(1000, np.int32), None, [1000, 64], cores=3)
    assert ("error", "gm-bounds", kernels.line("map")) in places(past)
    short = kernels.launch("map", x, out(1000, np.int32), None, [999, 0], cores=3)
    assert short.places == [("unwritten-output", kernels.line("map"))]
    kernels.run("past_buffer", None, None, None, [2016, 0])
    for offset in (2017, 70_000):
        assert kernels.launch("past_buffer", None, None, None, [offset, 0]).places == [
            ("ub-bounds", kernels.line("past buffer"))
        ]


def test_threads_know_their_place(kernels):
    y = out((2, 2, 3, 4), np.int32)
    kernels.run("places", None, y, cores=2)
    assert (y == np.tensordot([1000, 100, 10, 1], np.indices(y.shape), 1)).all()
    assert kernels.launch("too_many").places == [("truncated-count", kernels.line("too many"))]


def test_a_barrier_orders_threads_and_keeps_their_variables(kernels):
    x, y, z = np.arange(400, dtype=np.int32), out(2, np.int32), out(400, np.int32)
    kernels.run("sum", x, y, z, [1, 0], cores=2)
    assert (y == x.reshape(2, 200).sum(1)).all() and (z == x % 200).all()
    racing = kernels.launch("sum", x, y, z, [0, 0], cores=2)
    assert ("error", "thread-race", kernels.line("folded")) in places(racing)
    assert f"the other access is at kernels.cpp:{kernels.line('staged')}" in str(racing)


@pytest.mark.parametrize(("numbers", "words"), [([40, 64], "thread 40 has ended"), ([64, 32], "thread 32 waits at")])
def test_every_thread_must_reach_the_barrier(kernels, numbers, words):
    kernels.run("early_exit", None, None, None, [64, 64])
    outcome = kernels.launch("early_exit", None, None, None, numbers)
    assert outcome.places == [("deadlock", kernels.line("first barrier"))] and words in str(outcome)


@pytest.mark.parametrize(("factor", "severity"), [(0, "warning"), (1, "error")])
def test_writes_of_one_value_are_only_a_warning(kernels, factor, severity):
    outcome = kernels.launch("one_cell", None, out(1, np.int32), None, [factor, 0], cores=2)
    assert {(severity, kind, kernels.line("one cell")) for kind in ("thread-race", "core-overlap")} == set(
        places(outcome)
    )


@pytest.mark.parametrize(("writers", "fails"), [(64, False), (9, True)])
def test_a_value_that_its_own_thread_overwrites_does_no_harm(kernels, writers, fails):
    outcome = kernels.launch("one_hot", None, out(64, np.int32), None, [writers, 0])
    assert {kind for kind, _ in outcome.places} == {"thread-race"} and outcome.failed == fails


def test_atomics_need_a_start_and_a_barrier_before_they_are_read(kernels):
    x, y = np.random.default_rng(1).integers(0, 8, 192, np.int32), inout(np.zeros(8, np.int32))
    kernels.run("histogram", x, y, None, [1, 1], cores=3)
    assert (y == np.bincount(x)).all()
    assert kernels.launch("histogram", x, y, None, [1, 0], cores=3).places == [("thread-race", kernels.line("merged"))]
    assert ("error", "uninitialised", kernels.line("counted")) in places(
        kernels.launch("histogram", x, y, None, [0, 1], cores=3)
    )
    assert kernels.launch("histogram", x, out(8, np.int32), None, [1, 1], cores=3).places == [
        ("uninitialised", kernels.line("merged"))
    ]


def test_each_atomic_function(kernels):
    y, z = inout(ints(0, -99, 99, 0, -1, 0, 0, 0, 0, 1)), inout(np.zeros(3, np.float16))
    kernels.run("updates", None, y, z, cores=2)
    assert y.tolist() == [-90, -11, 0, 1023, -1024, 0, 20 % 4, -20 % 4, 5, 2**20]
    assert z[:2].tolist() == [20, 10] and z.view(np.uint16)[2] == np.float32(40).view(np.uint32) >> 16
    assert kernels.launch("wide_in_ub").places == [("unsupported", kernels.line("wide"))]


def test_warp_functions_take_the_lanes_that_reach_them(kernels):
    y, ids = out((40, 8), np.int32), np.arange(40)
    kernels.run("warp", None, y)
    full = ids < 32
    expected = [
        ids | 3,
        np.where(ids % 8 < 2, ids, ids - 2),
        np.where(ids % 8 == 7, ids, ids + 1),
        ids ^ 5,
        np.where(ids % 3, 0, np.where(full, sum(range(0, 32, 3)), 33 + 36 + 39)),
        np.where(full, 0xAAAAAAAA - 2**32, 0xAA),
        np.where(full, 1, 2),
        np.where(full, 31, 7),
    ]
    assert y.T.tolist() == np.array(expected).tolist()


def test_groups(kernels):
    y, ids = out((64, 4), np.int32), np.arange(64)
    kernels.run("groups", None, y, None, [1, 0])
    expected = [
        ids ^ 7,
        np.where(ids % 8 < 6, ids + 2, ids) + 100 * (ids // 8),
        ids // 8 * 8 + 2 + ids % 2 + 400 + 1000 * 0b1100,
        np.where(ids % 4 == 1, ids % 32 // 4, -1),
    ]
    assert y.T.tolist() == np.array(expected).tolist()
    assert ("error", "thread-race", kernels.line("mirrored")) in places(kernels.launch("groups", None, y, None, [0, 0]))


def test_a_warp_moves_in_step_through_volatile_ub(kernels):
    y = out(1, np.int32)
    kernels.run("in_step", None, y)
    assert y[0] == sum(range(32))


@pytest.mark.parametrize(
    ("cores", "sender", "kind"), [(1, 0, "thread-race"), (2, 0, "core-overlap"), (2, 1, "core-overlap")]
)
def test_a_fence_and_a_flag_order_threads_and_cores(kernels, cores, sender, kind):
    y = out(1, np.int32)
    kernels.run("hand_over", inout(ints(0, 0)), y, None, [1, sender], cores=cores)
    assert y[0] == 7
    unfenced = kernels.launch("hand_over", inout(ints(0, 0)), y, None, [0, sender], cores=cores)
    assert unfenced.places == [(kind, kernels.line("taken"))] and f":{kernels.line('handed')}" in str(unfenced)


@pytest.mark.parametrize("sender", [0, 1])
def test_a_plain_flag_can_be_polled_with_an_invalidation(kernels, sender):
    y = out(1, np.int32)
    kernels.run("plain_flag", inout(ints(0, 0)), y, None, [0, sender], cores=2)
    assert y[0] == 7


def test_locks_and_claims_order_threads_and_cores(kernels):
    cells, ids, y = inout(np.zeros((5, 2), np.int32)), np.arange(192), out(192, np.int32)
    kernels.run("locked", cells, None, None, [1, 0], cores=3)
    assert (cells[:, 1] == np.bincount(ids % 5, ids)).all()
    unlocked = kernels.launch("locked", cells, None, None, [0, 0], cores=3)
    assert set(unlocked.places) == {(kind, kernels.line("locked")) for kind in ("thread-race", "core-overlap")}
    kernels.run("claimed", inout(np.zeros(60, np.int32)), y, cores=3)
    assert (y == 1 + 3 * (ids * 7 // 100)).all()


def test_a_poll_that_nothing_ends_is_a_deadlock(kernels):
    outcome = kernels.launch(
        "hand_over", inout(ints(0, 0)), None, None, [0, 1], options=DeviceOptions(loop_seconds=0.05)
    )
    assert outcome.places == [("deadlock", kernels.line("polled"))]


def test_never_written_data_is_followed(kernels):
    kernels.run("accumulate", None, inout(np.zeros(32, np.int32)))
    for name, mark in (("accumulate", "accumulated"), ("unwritten_ub", "unwritten UB")):
        assert places(kernels.launch(name, None, out(32, np.int32))) == [("error", "uninitialised", kernels.line(mark))]


def test_threads_are_on_the_vector_pipe(kernels):
    x = np.arange(32, dtype=np.int32)
    kernels.run("after_copy", x, out(32, np.int32), [1])
    assert kernels.launch("after_copy", x, out(32, np.int32), [0]).places == [("pipe-race", kernels.line("copied"))]


def test_a_cached_read_may_be_stale(kernels):
    for how in (1, 2, 3):
        kernels.run("read_again", inout(np.zeros(32, np.int32)), out(32, np.int32), [how])
    stale = kernels.launch("read_again", inout(np.zeros(32, np.int32)), out(32, np.int32), [0])
    assert places(stale) == [("warning", "pipe-race", kernels.line("copied"))]


def test_only_global_memory_is_cached(kernels):
    assert places(kernels.launch("drop_ub")) == [("warning", "unsupported", kernels.line("dropped"))]


def test_writes_stay_in_the_declared_ub(kernels):
    x, line = np.zeros(32, np.int32), kernels.line("copied")

    def launch(offset, declared):
        return places(kernels.launch("far_in_ub", x, None, [offset], ub_bytes=declared))

    assert launch(150_016, 150_144) == launch(150_016, None) == []
    assert launch(150_016, 1024) == launch(240_000, None) == [("error", "ub-bounds", line)]
    assert launch(2048, 1024) == [("warning", "ub-bounds", line)]
    assert launch(0, 248 * 1024) == [("error", "ub-overflow", kernels.line("started"))]


def test_threads_print_and_assert(kernels):
    assert kernels.run("talk", None, None, None, [3, 0]).printed == "0;1;2;"
    assert kernels.launch("talk", None, None, None, [1, 0]).places == [("kernel-fault", kernels.line("asserted"))]
    assert kernels.launch("no_threads").places == [("unsupported", kernels.line("no threads"))]
