"""What TPipe and TBufPool keep, wait for and forget, and the event ids that queues take."""

import numpy as np
import pytest

from opsrepo.toolchain.compiler import CompileError
from tests.support.kernels import inout

KERNELS = """
#define ALL PipeBarrier<PIPE_ALL>()
#define X Global<float>(a)
#define Y Global<float>(b)
#define WAY Int(d)

template <class Queue>
void Through(Queue& queue, GM_ADDR a, GM_ADDR b, int at) {
    auto x = queue.template AllocTensor<float>();
    DataCopy(x, X[at], 8);  // <- refill
    queue.EnQue(x), x = queue.template DeQue<float>();
    DataCopy(Y[at], x, 8), queue.FreeTensor(x);
}
KERNEL(pool_survives) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> pool;
    TQueBind<TPosition::VECOUT, TPosition::VECIN, 1> queue;
    pipe.InitBufPool(pool, 64), pool.InitBuffer(queue, 1, 32);
    Through(queue, a, b, 0), pool.Reset(), Through(queue, a, b, 8);
}
KERNEL(pools_in_a_loop) {
    TPipe pipe;
    for (int i = 0; i < 3000; ++i) {
        TBufPool<TPosition::VECCALC, 12> pool;
        TBuf<> buffers[12];
        pipe.InitBufPool(pool, 384);
        for (auto& buffer : buffers) pool.InitBuffer(buffer, 32);
        pool.Reset(), pipe.Reset();
    }
}
KERNEL(pool_starts_over) {
    Bench t;
    TBufPool<TPosition::VECCALC> pool;
    TBuf<> buffer;
    t.New<float>(8), t.pipe.InitBufPool(pool, 64), pool.Reset();
    pool.InitBuffer(buffer, 32);  // <- starts over
}
KERNEL(pool_limits) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC, 2> pool, twin;
    TBuf<> buffers[3];
    pipe.InitBufPool(pool, 96);
    pipe.InitBufPool(twin, Int(d, 1), pool);  // <- twin
    for (int i = 0; i < WAY; ++i) pool.InitBuffer(buffers[i], 32);  // <- one more
}
KERNEL(reset_waits_for_queues) {
    Bench t;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> first, second;
    if (WAY) t.pipe.InitBuffer(first, 1, 32), Through(first, a, b, 0);
    else DataCopy(Y, t.In<float>(a, 8), 8);
    t.pipe.Reset();
    t.pipe.InitBuffer(second, 1, 32), Through(second, a, b, 8);
}
KERNEL(reset_forgets) {
    Bench t;
    for (int i = 0; i < 20; ++i) t.pipe.AllocEventID<HardEvent::V_S>(), t.pipe.Reset();
    SetAtomicAdd<float>(), SetMaskCount(), t.pipe.Reset();
    auto x = t.In<float>(a, 16);
    Adds(x, x, 0.0f, 16, 1, {});
    t.Out(b, x, 16);
}
KERNEL(queues_take_ids) {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> queue;
    pipe.InitBuffer(queue, 2, 32);
    auto say = [&] { PRINTF("%d%d ", pipe.FetchEventID(HardEvent::MTE2_V), pipe.FetchEventID(HardEvent::V_MTE2)); };
    say(), queue.EnQue(queue.AllocTensor<float>()), say(), queue.EnQue(queue.AllocTensor<float>()), say();
    auto x = queue.DeQue<float>();
    say(), queue.FreeTensor(x), say();
    SetFlag<HardEvent::V_MTE2>(WAY);  // <- literal
    x = queue.DeQue<float>();
    queue.FreeTensor(x);  // <- free
    WaitFlag<HardEvent::V_MTE2>(WAY);
}
KERNEL(wait_first) {
    Bench t;
    auto x = t.New<float>(16);
    WaitFlag<HardEvent::MTE2_MTE3>(0), DataCopy(x, X, 16), SetFlag<HardEvent::MTE2_MTE3>(0), DataCopy(Y, x, 16);
}
KERNEL(cube_position) {
    LocalTensor<float> x(TPosition::A1, 0, 8);
    DataCopy(x, X, 8);  // <- cube
}
"""
VALUES = np.arange(1, 17, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def launch(kernels, name, *way):
    y = inout(np.full(16, 100, np.float32))
    return kernels.launch(name, VALUES, y, None, [*way, 0]), y.tolist()


@pytest.mark.parametrize("name", ["pool_survives", "reset_waits_for_queues", "reset_forgets", "wait_first"])
def test_these_copy_their_input(kernels, name):
    outcome, y = launch(kernels, name, 1)
    assert (str(outcome), y) == ("", VALUES.tolist())


def test_pools_that_are_made_and_reset_in_a_loop_leave_no_buffers_behind(kernels):
    assert not launch(kernels, "pools_in_a_loop")[0].findings


@pytest.mark.parametrize(
    ("name", "way", "expected"),
    [
        ("reset_waits_for_queues", [0], [("pipe-race", "refill")]),
        ("pool_starts_over", [], [("ub-bounds", "starts over")]),
        ("pool_limits", [2, 96], []),
        ("pool_limits", [3, 96], [("queue", "one more")]),
        ("pool_limits", [2, 128], [("ub-overflow", "twin")]),
        ("queues_take_ids", [0], [("event", "literal")]),
        ("queues_take_ids", [1], [("event", "free")]),
        ("queues_take_ids", [2], []),
        ("cube_position", [], [("unsupported", "cube")]),
    ],
)
def test_misuse(kernels, name, way, expected):
    assert launch(kernels, name, *way)[0].places == [(kind, kernels.line(mark)) for kind, mark in expected]


def test_a_queue_holds_the_lowest_free_id(kernels):
    assert launch(kernels, "queues_take_ids", 2)[0].printed.split() == ["00", "10", "20", "00", "01"]


@pytest.mark.parametrize(("depth", "call"), [(0, "x = queue.AllocTensor<float>()"), (1, "queue.DeQue(x)")])
def test_a_queues_depth_decides_how_it_hands_over_tensors(build_kernels, depth, call):
    with pytest.raises(CompileError, match="a queue of depth 0 fills a tensor of yours"):
        build_kernels(f"KERNEL(k) {{ TQue<TPosition::VECIN, {depth}> queue; LocalTensor<float> x; {call}; }}")
