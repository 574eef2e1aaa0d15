"""ascend950's copies, mutexes and scalar atomics."""

import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.kernels import inout, out

KERNELS = """
constexpr NdDmaConfig NEAREST = {true};
// b holds the sizes, the source's strides, dst's strides, the left and the right padding, and the mode.
TYPED(array, int8_t, float) {
    Bench t;
    MultiCopyParams<T, 3> p = {{}, 7};
    uint32_t count = 1;
    for (int i = 0; i < 3; ++i) {
        auto& loops = p.loopInfo;
        loops.loopSize[i] = Int(b, i), loops.loopSrcStride[i] = Int(b, 3 + i), loops.loopDstStride[i] = Int(b, 6 + i);
        loops.loopLpSize[i] = Int(b, 9 + i), loops.loopRpSize[i] = Int(b, 12 + i);
        count *= Int(b, i) + Int(b, 9 + i) + Int(b, 12 + i);
    }
    auto x = t.New<T>(count);
    Int(b, 15) ? DataCopy<T, 3, NEAREST>(x, Global<T>(a), p) : DataCopy(x, Global<T>(a), p);  // <- array
    t.Out(c, x, count);
}
KERNEL(reread) {
    Bench t;
    auto x = t.New<float>(8);
    NdDmaParams<float, 1> p{NdDmaLoopInfo<1>{{2}, {1}, {8}, {0}, {0}}, 0};
    DataCopy(x, Global<float>(a), p), PipeBarrier<PIPE_ALL>();
    Adds(x, x, 1.0f, 8);
    t.Out(a + 4 * Int(b, 0), x, 1);
    if (Int(b, 1)) NdDmaDci();
    DataCopy(x, Global<float>(a), p);  // <- reread
}
KERNEL(loops) {
    Bench t;
    auto x = t.New<int16_t>(6 * 16);
    SetLoopModePara({3, 2, 20, Int(c, 0), 200, 96}, DataCopyMVType::OUT_TO_UB);  // <- inward
    DataCopyPad<int16_t, PaddingMode::Compact>(x, Global<int16_t>(a), {2, 6, 4, 0, 0}, {true, 0, 0, -1});
    if (Int(c, 1)) ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    t.Out(b, x, 6 * 16);
}
KERNEL(loops_out) {
    Bench t;
    auto x = t.In<int16_t>(a, 32);
    SetLoopModePara({2, 1, 32, Int(c), 0, 0}, DataCopyMVType::UB_TO_OUT);
    DataCopyPad<int16_t, PaddingMode::Compact>(Global<int16_t>(b), x, {2, 6, 0, 0, 0});  // <- outward
    ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
}
KERNEL(repeated_row) {
    Bench t;
    auto x = t.New<float>(24);
    DataCopyPad(x, Global<float>(a), {3, 12, -12, 0, 0}, {true, 0, 0, 9});
    t.Out(b, x, 24);
}
// Int(c) names a fault.
KERNEL(mutex) {
    Bench t;
    auto x = t.New<float>(8);
    const MutexID id = AllocMutexID(), other = AllocMutexID();
    for (int round = 0; round < 2; ++round) {
        Mutex::Lock<PIPE_MTE2>(id), DataCopy(x, Global<float>(a)[8 * round], 8), Mutex::Unlock<PIPE_MTE2>(id);
        Mutex::Lock<PIPE_V>(Int(c) == 1 ? other : id);
        Adds(x, x, 1.0f, 8);  // <- unguarded
        Mutex::Unlock<PIPE_V>(Int(c) == 1 ? other : id);
        Mutex::Lock<PIPE_MTE3>(id), DataCopy(Global<float>(b)[8 * round], x, 8), Mutex::Unlock<PIPE_MTE3>(id);
    }
    if (Int(c) == 2) Mutex::Lock<PIPE_V>(id);  // <- held
    if (Int(c) == 3) Mutex::Unlock<PIPE_V>(id);  // <- not held
    ReleaseMutexID(id), ReleaseMutexID(other);
}
// Int(b) queues of one buffer each.
KERNEL(many_queues) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queues[29];
    for (int i = 0; i < Int(b); ++i) {
        pipe.InitBuffer(queues[i], 1, 32);  // <- queue
        auto x = queues[i].AllocTensor<float>();
        queues[i].FreeTensor(x);
    }
    if (Int(b) < 28) WriteGmByPassDCache((int32_t*)a, int32_t(AllocMutexID()));
}
KERNEL(tickets) {
    uint32_t* counters = (uint32_t*)a;
    const uint32_t core = GetBlockIdx(), ticket = AtomicAdd(counters, 1u);
    AtomicMax(counters + 1, core), AtomicMin(counters + 2, core), AtomicCas(counters + 3, core, core + 2);
    WriteGmByPassDCache((uint32_t*)b + ticket, AtomicExch(counters + 4, core));
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, soc=soc_named("ascend950"))


@pytest.mark.parametrize("seed", range(12))
def test_an_array_is_copied_element_by_element(kernels, seed):
    random = np.random.default_rng(seed)
    name, dtype = [("int8_t", np.int8), ("float", np.float32)][seed % 2]
    sizes, steps, (left, right) = random.integers(1, 5, 3), random.integers(0, 9, 3), random.integers(0, 3, (2, 3))
    source, nearest, order = np.arange(100, dtype=dtype), seed % 3 == 0, random.permutation(3)
    padded, strides = sizes + left + right, np.zeros(3, int)
    strides[order] = np.cumprod([1, *padded[order][:2]])
    copied = out(padded.prod(), dtype)
    kernels.run(f"array<{name}>", source, np.concatenate([sizes, steps, strides, left, right, [nearest]]), copied)
    for index in np.ndindex(*padded):
        inside = np.clip(index - left, 0, sizes - 1)
        assert copied[strides @ index] == (source[steps @ inside] if nearest or all(inside == index - left) else 7)


def test_an_array_that_leaves_its_tensor(kernels):
    outcome = kernels.launch("array<float>", np.zeros(8, np.float32), [2, 2, 1, 1, 7, 0, 1, 2, 4, *[0] * 7], out(4))
    assert ("gm-bounds", kernels.line("array")) in outcome.places


def test_rewritten_data_needs_the_cache_invalidated(kernels):
    def places(element, invalidates):
        return kernels.launch("reread", inout(np.zeros(16, np.float32)), [element, invalidates]).places

    assert places(2, 0) == [("pipe-race", kernels.line("reread"))]
    assert places(2, 1) == places(3, 0) == []


def test_loops_repeat_a_compact_copy(kernels):
    x, y = np.arange(200, dtype=np.int16), out((2, 3, 16), np.int16)
    kernels.run("loops", x, y, [32, 1])
    for outer, inner in np.ndindex(2, 3):
        assert y[outer, inner].tolist() == [100 * outer + 10 * inner + each for each in (0, 1, 2, 5, 6, 7)] + [-1] * 10
    assert kernels.launch("loops", x, y, [32, 0]).places == [("event", kernels.line("inward"))]
    first = kernels.launch("loops", x, y, [40, 1]).findings[0]
    assert (first.kind, first.line) == ("misaligned", kernels.line("inward"))


def test_loops_on_the_way_out(kernels):
    x, y = np.arange(32, dtype=np.int16), out(12, np.int16)
    kernels.run("loops_out", x, y, 12)
    assert y.tolist() == [*range(6), *range(16, 22)]
    assert kernels.launch("loops_out", x, out(8, np.int16), 4).places == [("gm-bounds", kernels.line("outward"))]


def test_a_negative_gap_repeats_a_row(kernels):
    y = out((3, 8))
    kernels.run("repeated_row", np.float32([1, 2, 3]), y)
    assert y.tolist() == [[1, 2, 3, 9, 9, 9, 9, 9]] * 3


def test_a_mutex_orders_the_pipes_that_lock_it(kernels):
    x, y = np.arange(16, dtype=np.float32), out(16)
    kernels.run("mutex", x, y, 0)
    assert np.array_equal(y, x + 1)
    assert ("pipe-race", kernels.line("unguarded")) in kernels.launch("mutex", x, y, 1).places
    assert kernels.launch("mutex", x, y, 2).places == [("event", kernels.line("held"))]
    assert kernels.launch("mutex", x, y, 3).places == [("event", kernels.line("not held"))]


def test_a_queues_buffer_takes_a_mutex_instead_of_event_ids(kernels):
    next_mutex = out(1, np.int32)
    kernels.run("many_queues", next_mutex, 12)
    assert next_mutex[0] == 12
    assert kernels.launch("many_queues", np.zeros(1), 29).places == [("event", kernels.line("queue"))]


def test_cores_share_counters_through_scalar_atomics(kernels):
    counters, exchanged = inout(np.uint32([0, 1, 9, 0, 7])), out(4, np.uint32)
    kernels.run("tickets", counters, exchanged, cores=4)
    assert counters.tolist() == [4, 3, 0, 4, 3] and exchanged.tolist() == [7, 0, 1, 2]
