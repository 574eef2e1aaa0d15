"""ascend950's copies, mutexes and scalar atomics."""

import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.kernels import FILE, inout, out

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
// Core 1 rewrites what core 0 has read.
KERNEL(shared) {
    Bench t;
    auto x = t.New<float>(8);
    NdDmaParams<float, 1> p{NdDmaLoopInfo<1>{{1}, {1}, {8}, {0}, {0}}, 0};
    if (GetBlockIdx() == 0) DataCopy(x, Global<float>(a), p);
    SyncAll();
    if (GetBlockIdx() == 1) Duplicate(x, 1.0f, 8), t.Out(a, x, 8);
    SyncAll();
    if (Int(b)) NdDmaDci();
    DataCopy(x, Global<float>(a), p);  // <- shared
}
KERNEL(later_copy) {
    Bench t;
    auto x = t.New<float>(16), y = t.New<float>(8);
    SetLoopModePara({2, 1, 64, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
    DataCopy(x, Global<float>(a), 8);
    if (Int(b)) ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    DataCopy(y, Global<float>(a), 8);  // <- later copy
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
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
// Int(b) says which of the two flags there are.
KERNEL(atomic_between_copies) {
    Bench t;
    auto x = t.In<uint32_t>(a, 8), y = t.New<uint32_t>(8);
    DataCopy(Global<uint32_t>(a), x, 8);
    if (Int(b) & 1) SetFlag<HardEvent::MTE3_S>(0), WaitFlag<HardEvent::MTE3_S>(0);
    AtomicAdd((uint32_t*)a, 1u);  // <- atomic
    SetFlag<HardEvent::MTE3_MTE2>(0), WaitFlag<HardEvent::MTE3_MTE2>(0);
    if (Int(b) & 2) SetFlag<HardEvent::S_MTE2>(0), WaitFlag<HardEvent::S_MTE2>(0);
    DataCopy(y, Global<uint32_t>(a), 8);  // <- after atomic
}
// Each core writes a block, and then reads its neighbour's.
template <const SyncAllConfig& config>
void Exchange(GM_ADDR a) {
    Bench t;
    auto x = t.New<float>(8), y = t.New<float>(8);
    Duplicate(x, 1.0f + GetBlockIdx(), 8), PipeBarrier<PIPE_ALL>();
    DataCopy(Global<float>(a)[8 * GetBlockIdx()], x, 8);
    SyncAll<true, config>();  // <- meeting
    DataCopy(y, Global<float>(a)[8 - 8 * GetBlockIdx()], 8);  // <- neighbour
}
constexpr SyncAllConfig RIGHT = {PIPE_MTE3, PIPE_MTE2}, EARLY = {PIPE_MTE2, PIPE_ALL}, ASIDE = {PIPE_ALL, PIPE_MTE3},
                        REFUSED = {PIPE_V, PIPE_ALL};
KERNEL(exchange) {
    void (*const forms[])(GM_ADDR) = {Exchange<RIGHT>, Exchange<EARLY>, Exchange<ASIDE>, Exchange<REFUSED>};
    forms[Int(b)](a);
}
KERNEL(own_element) {
    Bench t;
    auto x = t.In<float>(a, 16);
    Subs(x, x, x[Int(b)], 8);  // <- own element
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


def test_so_does_data_that_another_core_has_rewritten(kernels):
    x = inout(np.zeros(8, np.float32))
    assert kernels.launch("shared", inout(x), 0, cores=2).places == [("pipe-race", kernels.line("shared"))]
    kernels.run("shared", x, 1, cores=2)


def test_ascending_strides_must_not_interleave(kernels):
    def places(*strides):
        arguments = [3, 2, 1, 1, 3, 0, *strides, 0, *[0] * 7]
        outcome = kernels.launch("array<int8_t>", np.zeros(8, np.int8), arguments, out(6, np.int8))
        return [(each.kind, each.line) for each in outcome.findings if each.file == FILE]

    assert places(2, 3) == places(1, 2) == [("ub-bounds", kernels.line("array"))]
    assert places(1, 3) == places(2, 1) == []


def test_loop_mode_repeats_later_copies_until_it_is_reset(kernels):
    x = np.zeros(24, np.float32)
    assert kernels.launch("later_copy", x, 0).places == [("ub-bounds", kernels.line("later copy"))]
    kernels.run("later_copy", x, 1)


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


def test_sync_all_orders_only_the_pipes_that_it_names(kernels):
    def places(form):
        return kernels.launch("exchange", inout(np.zeros(16, np.float32)), form, cores=2).places

    assert places(0) == []
    assert places(1) == places(2) == [("core-overlap", kernels.line("neighbour"))]
    assert places(3) == [("unsupported", kernels.line("meeting"))]


def test_auto_sync_does_not_order_a_scalar_atomic(kernels):
    for flags, lines in [(3, []), (2, ["atomic"]), (1, ["after atomic"])]:
        outcome = kernels.launch("atomic_between_copies", inout(np.zeros(8, np.uint32)), flags)
        assert outcome.places == [("pipe-race", kernels.line(line)) for line in lines]


def test_a_scalar_operand_must_lie_outside_the_result(kernels):
    x = np.zeros(16, np.float32)
    assert kernels.launch("own_element", x, 7).places == [("ub-bounds", kernels.line("own element"))]
    kernels.run("own_element", x, 8)


def test_cores_share_counters_through_scalar_atomics(kernels):
    counters, exchanged = inout(np.uint32([0, 1, 9, 0, 7])), out(4, np.uint32)
    kernels.run("tickets", counters, exchanged, cores=4)
    assert counters.tolist() == [4, 3, 0, 4, 3] and exchanged.tolist() == [7, 0, 1, 2]
