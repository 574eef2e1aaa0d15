import numpy as np
import pytest

from tests.support.kernels import out

KERNELS = """
class Mine {
public:
    Mine() { Init(); }

    // Leaves a gap after each block.
    template <class User>
    void Give(User& user, uint8_t count, uint32_t bytes, bool byIndex = false, int skipped = -1)
    {
        const uint8_t first = GetCurBufSize();
        user.InitStartBufHandle(GetBufHandle(first), count, bytes);  // <- start
        for (int index = 0; index < count; ++index) {
            TBufHandle block = GetBufHandle(byIndex ? first : first + index);
            if (index != skipped) user.InitBufHandle(this, index, block, GetCurAddr(), bytes);  // <- place
            SetCurAddr(GetCurAddr() + bytes + 32);
        }
        SetCurBufSize(first + count);
    }

    EXTERN_IMPL_BUFPOOL(Mine, TPosition::VECCALC, 4);
};

using In = TQue<TPosition::VECIN, 1>;

KERNEL(doubled) {
    Bench t;
    t.New<float>(16);
    Mine pool;
    In in;
    TQue<TPosition::VECOUT, 1> results;
    TBuf<> two;
    t.pipe.InitBufPool(pool, 256);
    pool.Give(in, 2, 32, Int(c)), pool.Give(results, 1, 32), pool.Give(two, 1, 32);
    Duplicate(two.Get<float>(), 2.0f, 8);
    for (int at = 24 * GetBlockIdx(); at < 24 * GetBlockIdx() + 24; at += 8) {
        auto x = in.AllocTensor<float>();
        if (at < 24) printf("%u ", (uint32_t)x.GetPhyAddr());
        DataCopy(x, Global<float>(a)[at], 8);
        in.EnQue(x), x = in.DeQue<float>();
        auto y = results.AllocTensor<float>();
        Mul(y, x, two.Get<float>(), 8);
        in.FreeTensor(x), results.EnQue(y), y = results.DeQue<float>();
        DataCopy(Global<float>(b)[at], y, 8);
        results.FreeTensor(y);
    }
}

KERNEL(shared) {
    TPipe pipe;
    Mine pool;
    In one, other;
    pipe.InitBufPool(pool, 256);
    pool.Give(one, 1, 32);
    other.InitStartBufHandle(pool.GetBufHandle(0), 1, 32);
    auto x = one.AllocTensor<float>();
    if (Int(a)) one.FreeTensor(x);
    other.FreeTensor(other.AllocTensor<float>());  // <- shared
}

KERNEL(given) {
    TPipe pipe;
    Mine pool;
    In in;
    if (Int(a, 0)) pipe.InitBufPool(pool, Int(a, 0));
    pool.Give(in, Int(a, 1), 32, false, Int(a, 2));
    auto x = in.AllocTensor<float>();  // <- take
    Duplicate(x, 0.0f, Int(a, 3));  // <- fill
    in.FreeTensor(x);
}

KERNEL(again) {
    Bench t;
    t.New<float>(16);
    TBufPool<TPosition::VECCALC> first;
    Mine pool;
    In in;
    t.pipe.InitBufPool(first, 128), t.pipe.InitBufPool(pool, 128, first);
    pool.Give(in, 1, 32);
    pool.Reset();
    if (Int(a)) t.pipe.InitBufPool(pool, 128, first);
    printf("%u %u", pool.GetCurAddr(), pool.GetCurBufSize());
    pool.Give(in, 1, 32);
    in.FreeTensor(in.AllocTensor<float>());
}

struct InL1 { EXTERN_IMPL_BUFPOOL(InL1, TPosition::A1, 4); };
KERNEL(in_l1) { TPipe pipe; InL1 pool; pipe.InitBufPool(pool, 64); pool.GetCurAddr(); }
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def test_buffers_lie_where_the_pool_puts_them(kernels):
    x, y = np.arange(144, dtype=np.float32), out(144)
    assert kernels.run("doubled", x, y, 0, cores=6).printed == "64 128 64 "
    np.testing.assert_array_equal(y, 2 * x)


def test_the_documented_use_of_the_index_works_with_a_warning(kernels):
    outcome = kernels.launch("doubled", np.ones(24, np.float32), out(24), 1)
    assert (outcome.printed, outcome.failed) == ("64 128 64 ", False)
    assert outcome.places == [("queue", kernels.line("place"))]


def test_queues_that_share_a_block_take_turns(kernels):
    kernels.run("shared", 1)
    assert kernels.launch("shared", 0).places == [("queue", kernels.line("shared"))]


@pytest.mark.parametrize(
    ("pool_bytes", "blocks", "skipped", "count", "expected"),
    [
        (96, 2, -1, 8, []),
        (64, 2, -1, 8, [("ub-overflow", "place")]),
        (512, 5, -1, 8, [("queue", "start"), ("queue", "place")]),
        (96, 2, 1, 8, [("queue", "take")]),
        (96, 2, -1, 9, [("ub-bounds", "fill")]),
        (0, 1, -1, 8, [("queue", "start")]),
    ],
)
def test_mistakes(kernels, pool_bytes, blocks, skipped, count, expected):
    outcome = kernels.launch("given", [pool_bytes, blocks, skipped, count])
    assert outcome.places == [(kind, kernels.line(mark)) for kind, mark in expected]


def test_reset_forgets_where_the_pool_starts(kernels):
    assert kernels.run("again", 1).printed == "64 0"
    outcome = kernels.launch("again", 0)
    assert (outcome.printed, outcome.failed, outcome.places) == ("0 0", False, [("ub-bounds", kernels.line("place"))])


def test_one_in_l1_fails_by_name(kernels):
    [finding] = kernels.launch("in_l1").findings
    assert finding.kind == "unsupported" and "TPosition::A1" in finding.message
