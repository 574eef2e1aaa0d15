"""Each piece of advice names its line, goes when it is followed, and foretells about what following it gains."""

import numpy as np
import pytest

from tests.support.kernels import inout
from tests.support.profiles import profile_of

LENGTH = 1 << 18
KERNELS = """
KERNEL(tuned) {
    const int tile = Int(c), buffers = Int(c, 1), is_scalar = Int(c, 2), barriers = Int(c, 3), gap = Int(c, 4);
    const int rounds = Int(c, 5), share = Int(c, 6) * (GetBlockIdx() == 0 ? Int(c, 7) : 1);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> done;
    pipe.InitBuffer(in, buffers, (tile + 128) * 4), pipe.InitBuffer(done, buffers, tile * 4);
    for (int at = 0; at < share; at += tile) {
        auto x = in.AllocTensor<float>();
        DataCopy(x, Global<float>(a)[at], tile + 128);  // <- load
        in.EnQue(x), x = in.DeQue<float>();
        auto y = done.AllocTensor<float>();
        for (int i = 0; i < tile * is_scalar; ++i) y.SetValue(i, 2 * x.GetValue(i));  // <- loop
        for (int round = 0; round < rounds; ++round) Add(y, x, x[gap], tile);  // <- sum
        done.EnQue(y), in.FreeTensor(x), y = done.DeQue<float>();
        DataCopy(Global<float>(b)[GetBlockIdx() * Int(c, 6) * Int(c, 7) + at], y, tile);  // <- store
        done.FreeTensor(y);
        if (barriers) PipeBarrier<PIPE_ALL>();  // <- barrier
    }
}
"""
GOOD = {"tile": 8192, "buffers": 2, "is_scalar": 0, "barriers": 0, "gap": 64, "rounds": 4, "share": LENGTH, "first": 1}


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def profiled(kernels, cores=1, **changes):
    settings = GOOD | changes
    x, y = np.zeros(2 * LENGTH, np.float32), np.zeros(cores * settings["share"] * settings["first"], np.float32)
    return profile_of(kernels, "tuned", x, inout(y), list(settings.values()), cores=cores)


def advice_in(profile):
    return {each.kind: each for each in profile.advice}


def test_a_tuned_kernel_hears_only_of_its_idle_cores(kernels):
    assert list(advice_in(profiled(kernels))) == ["idle-cores"]
    assert not profiled(kernels, 48, share=8192 * 6, rounds=8).advice


@pytest.mark.parametrize(
    ("kind", "mark", "fault", "mended"),
    [
        ("small-copies", "load", {"tile": 256, "rounds": 1}, {"tile": 4096, "rounds": 1}),
        ("single-buffer", "load", {"buffers": 1}, {}),
        ("scalar-loop", "loop", {"is_scalar": 1, "rounds": 0}, {"rounds": 3}),
        ("bank-conflict", "sum", {"gap": 128, "rounds": 8}, {"rounds": 8}),
        ("barrier", "barrier", {"barriers": 1}, {}),
    ],
)
def test_following_it_gains_what_it_says(kernels, kind, mark, fault, mended):
    slow, quick = profiled(kernels, **fault), profiled(kernels, **mended)
    advice = advice_in(slow)[kind]
    assert advice.line == kernels.line(mark) and kind not in advice_in(quick)
    assert advice.cycles_saved == pytest.approx(slow.cycles - quick.cycles, rel=0.35)


def test_one_core_with_more_work_than_the_others(kernels):
    uneven = advice_in(profiled(kernels, 48, share=8192, first=8, rounds=16))
    assert "unbalanced" in uneven and "idle-cores" not in uneven
