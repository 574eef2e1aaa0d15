"""The mistakes that kernels make with Matmul. Each kernel is clean while its first switch is 0."""

import numpy as np
import pytest

from tests.support.cube import CUBE
from tests.support.kernels import inout, out
from tests.support.matmul import HEADER, HELPERS, MIXED, ONE_TO_ONE, numbers, setting

KERNELS = (
    HELPERS
    + """
KERNEL(tiling) {
    ON_CUBE(MatmulImpl<Half, Half, Float, Float, CFG_MDL>);
    mm.Init(&t);  // <- init
    if (WRONG(1)) mm.SetBias(Global<float>(BIAS));
    Give(mm, a, b), mm.IterateAll(Global<float>(c));  // <- biased
}
KERNEL(served) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float> first, second;
    TBuf<> harmless; TSCM<TPosition::GM> early;
    pipe.InitBuffer(harmless, 32);
    if (WRONG(1)) pipe.InitBuffer(early, 1, 512);
    if (WRONG(2) && g_coreType == AIV) return;
    REGIST_MATMUL_OBJ(&pipe, WRONG(3) ? nullptr : SYSTEM, first, &t, second, &t);  // <- register
    CrossCoreSetFlag<1, PIPE_MTE3>(WRONG(4) ? 3 : 4);  // <- flag
    CrossCoreWaitFlag(WRONG(4) ? 3 : 4);
    if (GetSubBlockIdx()) return;
    for (Give(first, a, b); first.Iterate();) first.GetTensorC(Global<float>(c));
    if (!WRONG(5)) first.End();
    Give(second, a, b);
    if (WRONG(6)) second.SetOrgShape(t.M, t.N, t.Ka);  // <- shape
    if (WRONG(7)) second.SetBias(Global<float>(BIAS));
    second.IterateAll(Global<float>(c));  // <- second
}
KERNEL(order) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, SYSTEM, mm, &t);
    auto left = bench.In<half>(a, 1024);
    auto result = bench.New<float>(1024);
    auto staged = Global<half>(CACHE);
    auto product = Global<float>(CACHE + 4096);
    if (!WRONG(1)) DataCopy(staged, left, 1024);
    Give(mm, CACHE, b), mm.IterateAll<false>(product, 0, false, !WRONG(2));  // <- start
    if (WRONG(1)) DataCopy(staged, left, 1024);
    if (!WRONG(3)) mm.WaitIterateAll();  // <- wait
    DataCopy(result, product, 1024);
    bench.Out(c, result, 1024);
}
KERNEL(reuse) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<FromUb, Half, ToUb> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, SYSTEM, mm, &t);
    auto left = bench.New<half>(1024);
    auto tile = bench.New<float>(512), sizes = bench.New<float>(1024);
    DataCopy(left, Global<half>(a), WRONG(3) ? 512 : 1024);
    if (!WRONG(1)) SetFlag<HardEvent::MTE2_V>(0), WaitFlag<HardEvent::MTE2_V>(0);
    mm.SetTensorA(left);  // <- left
    mm.SetTensorB(Global<half>(b));
    for (int at = 0; mm.Iterate(); at += 512) {
        mm.GetTensorC(tile, 0, true);  // <- fetch
        Abs(sizes[at], tile, 512);
        if (!WRONG(2)) SetFlag<HardEvent::V_MTE2>(0), WaitFlag<HardEvent::V_MTE2>(0);
    }
    mm.End(), bench.Out(c, sizes, 1024);
}
KERNEL(chain) {
    ON_CUBE(MatmulImpl<Half, Half, Half>);
    MatmulImpl<Half, Half, Float> next;
    mm.Init(&t), next.Init(&t), Give(mm, a, b), mm.IterateAll(Global<half>(CACHE));
    if (!WRONG(1)) mm.End();
    if (!WRONG(2)) SetFlag<HardEvent::FIX_MTE2>(0), WaitFlag<HardEvent::FIX_MTE2>(0);
    Give(next, CACHE, b), next.IterateAll(Global<float>(c));  // <- next
}
KERNEL(own_l1) {
    ON_CUBE(MatmulImpl<Half, MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, Float>);
    mm.Init(&t);
    TBuf<TPosition::B1> buffer;
    pipe.InitBuffer(buffer, 2048);
    auto right = WRONG(1) ? LocalTensor<half>(TPosition::B1, 0, 1024) : buffer.Get<half>();
    DataCopy(right, Global<half>(b), 1024), PipeBarrier<PIPE_ALL>();
    mm.SetTensorA(Global<half>(a)), mm.SetTensorB(right), mm.IterateAll(Global<float>(c));  // <- beside
}
template <const auto& Config, class Owner, class... Types>
struct OwnPolicy : Impl::Detail::MatmulPolicy<Config, Owner, Types...> {};
// Only a queue in TSCM is split between the two vector cores.
KERNEL(whole_l1) {
    TPipe pipe; TBuf<TPosition::TSCM> whole;
    pipe.InitBuffer(whole, TOTAL_L1_SIZE);
}
KERNEL(refused) {
    ON_CUBE(MatmulImpl<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<>, OwnPolicy>);
    mm.Init(&t);  // <- policy
}
"""
)
SQUARE = numbers((32, 32))
KINDS = {"tiling": CUBE, "chain": CUBE, "own_l1": CUBE, "refused": CUBE, "served": MIXED, "whole_l1": MIXED}


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, is_mixed=True, flags=HEADER)


def launch(kernels, name, mistake=0, c=None, **fields):
    c = out((32, 32)) if c is None else c
    return kernels.launch(
        name, SQUARE, SQUARE, c, setting(32, 32, 32, mistake, **fields), **KINDS.get(name, ONE_TO_ONE)
    )


@pytest.mark.parametrize("name", ["tiling", "served", "order", "reuse", "chain", "own_l1"])
def test_the_clean_twins(kernels, name):
    assert not (outcome := launch(kernels, name)).findings, str(outcome)


def test_a_plain_buffer_in_tscm_may_take_all_of_l1(kernels):
    assert not (outcome := launch(kernels, "whole_l1", c=inout(np.zeros(8, np.float32)))).findings, str(outcome)


@pytest.mark.parametrize(
    ("name", "mistake", "kind", "mark", "words"),
    [
        ("served", 1, "matmul-use", "register", "comes after an InitBuffer in L1"),
        ("served", 2, "deadlock", "register", "must not return before the macro"),
        ("served", 3, "gm-bounds", "register", "null system workspace"),
        ("served", 4, "event", "flag", "Matmul has flags 0 to 3"),
        ("served", 5, "matmul-use", "second", "before End was called on another"),
        ("served", 6, "matmul-use", "shape", "discards the tensors"),
        ("served", 7, "matmul-use", "second", "isBias = 0"),
        ("order", 1, "core-overlap", "start", "IterateAll reads"),
        ("order", 2, "deadlock", "wait", "never announces"),
        ("order", 3, "core-overlap", "start", "IterateAll writes"),
        ("reuse", 1, "pipe-race", "left", "SetTensor"),
        ("reuse", 2, "pipe-race", "fetch", "GetTensorC writes UB"),
        ("reuse", 3, "uninitialised", "left", "never written"),
        ("chain", 1, "matmul-use", "next", "before End was called on another"),
        ("chain", 2, "pipe-race", "next", "FIX_MTE2"),
        ("own_l1", 1, "ub-bounds", "beside", "work space in L1"),
        ("refused", 0, "unsupported", "policy", "a policy of the kernel's own"),
    ],
)
def test_a_mistake_is_found_at_its_line(kernels, name, mistake, kind, mark, words):
    outcome = launch(kernels, name, mistake)
    assert outcome.failed
    assert (kind, kernels.line(mark)) in outcome.places, str(outcome)
    assert words in str(outcome)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"baseM": 256, "baseK": 128, "dbL0A": 2, "dbL0B": 2}, "131,072 bytes of L0A"),
        ({"baseN": 256, "baseK": 256}, "131,072 bytes of L0B"),
        ({"baseM": 128, "baseN": 256, "dbL0C": 2}, "262,144 bytes of L0C"),
        ({"baseM": 24}, "baseM = 24"),
        ({"baseN": 40}, "baseN = 40"),
        ({"depthA1": 3}, "depthA1 = 3"),
        ({"stepKb": 2}, "depthB1 = 1"),
        ({"stepKa": 512, "depthA1": 512}, "bytes of L1"),
        ({"usedCoreNum": 25}, "usedCoreNum = 25"),
        ({"baseK": 0}, "GetTiling fail"),
    ],
)
def test_a_tiling_beyond_the_limits(kernels, fields, words):
    outcome = launch(kernels, "tiling", **fields)
    assert outcome.places == [("matmul-tiling", kernels.line("init"))], str(outcome)
    assert words in str(outcome)


@pytest.mark.parametrize("fields", [{"baseN": 512}, {"stepKa": 510, "depthA1": 510}])
def test_a_bias_needs_room_only_if_it_is_used(kernels, fields):
    assert not launch(kernels, "tiling", isBias=1, **fields).findings
    assert launch(kernels, "tiling", 1, isBias=1, **fields).places == [("matmul-tiling", kernels.line("biased"))]


def test_a_tiling_may_fill_l0_exactly(kernels):
    assert not launch(kernels, "tiling", baseM=128, baseN=256, baseK=64, dbL0A=2, dbL0B=2).findings


def test_the_footprints_are_exact(kernels):
    assert [each.kind for each in launch(kernels, "tiling", singleCoreN=31).findings] == ["unwritten-output"]
    assert "gm-bounds" in str(launch(kernels, "tiling", c=inout(np.zeros(1000, np.float32))))
