"""Code that only looks wrong, and so must give no finding."""

import pytest

from tests.support.faults import PRELUDE, launch
from tests.support.kernels import out

KERNELS = """
KERNEL(legal_habits) {
    TPipe pipe;
    TBuf<> nothing;
    TQue<QuePosition::VECIN, 2> in;
    TQue<QuePosition::VECOUT, 2> results;
    pipe.InitBuffer(nothing, 0), pipe.InitBuffer(in, 2, 32), pipe.InitBuffer(results, 2, 32);
    for (int at = 8 * GetBlockIdx(); at < 72; at += 8 * GetBlockNum()) {
        auto x = in.AllocTensor<float>();
        DataCopy(x, X[at], 8), DataCopy(nothing.Get<float>(), X[1000], 0);
        DataCopyPad(nothing.Get<float>(), X[1000], {1, 0, 0, 0, 0}, {});
        in.EnQue(x), x = in.DeQue<float>();
        TBuf<> late;
        pipe.InitBuffer(late, 32);
        auto y = results.AllocTensor<float>();
        Abs(late.Get<float>(), x, 8), Adds(y, late.Get<float>(), 1.0f, 8), Abs(nothing.Get<float>(), x, 0);
        in.FreeTensor(x), results.EnQue(y), y = results.DeQue<float>();
        DataCopy(Y[at], y, 8);
        results.FreeTensor(y);
    }
}
KERNEL(rubbish_overwritten) {
    Bench t;
    t.Out(b, t.New<float>(72), 72);
    Finish(t, a, b);
}
KERNEL(raw_pointers) {
    Bench t;
    auto x = t.New<int32_t>(64);
    for (int i = 0; i < 64; ++i) reinterpret_cast<__ubuf__ int32_t*>(x.GetPhyAddr())[i] = -i;
    t.Out(b, x, 64);
    for (int i = 64; i < 72; ++i) reinterpret_cast<__gm__ float*>(b)[i] = 1;
}
KERNEL(ordered_by_a_scalar_read) {
    Bench t;
    auto x = t.New<float>(72);
    DataCopy(x, X, 72);
    Muls(x, x, x.GetValue(0), 72);
    t.Out(b, x, 72);
}
KERNEL(recurrence) {
    Bench t;
    auto x = t.New<float>(72);
    for (int i = 0; i < 72; ++i) x(i) = i ? x.GetValue(i - 1) + 1 : 0;
    t.Out(b, x, 72);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@pytest.mark.parametrize("cores", [1, 4, 100])
def test_legal_habits_are_silent(kernels, cores):
    y = out(72)
    assert str(launch(kernels, "legal_habits", y=y, cores=cores)) == ""
    assert y.tolist() == list(range(1, 73))


@pytest.mark.parametrize("name", ["rubbish_overwritten", "raw_pointers", "ordered_by_a_scalar_read", "recurrence"])
def test_what_only_looks_wrong_is_silent(kernels, name):
    assert str(launch(kernels, name)) == ""
