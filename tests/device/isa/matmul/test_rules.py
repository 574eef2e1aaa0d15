"""The mistakes that kernels make with Matmul. Each kernel is clean while its first switch is 0."""

import numpy as np
import pytest

from tests.support.cube import CUBE
from tests.support.kernels import inout, out
from tests.support.matmul import HEADER, HELPERS, MIXED, ONE_TO_ONE, fractals, numbers, setting, times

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
    ON_CUBE(MatmulImpl<Half, MatmulType<TPosition::TSCM, CubeFormat::ND, half>, Float>);
    mm.Init(&t);
    TBuf<TPosition::B1> buffer;
    pipe.InitBuffer(buffer, 2048);
    auto right = WRONG(1) ? LocalTensor<half>(TPosition::B1, 0, 1024) : buffer.Get<half>();
    DataCopy(right, Global<half>(b), 1024), PipeBarrier<PIPE_ALL>();
    mm.SetTensorA(Global<half>(a)), mm.SetTensorB(right), mm.IterateAll(Global<float>(c));  // <- beside
}
// The kernel keeps an operand of its own in L1 and L0A, where SWITCH(1) and SWITCH(2) say, while Matmul works.
KERNEL(beside) {
    ON_CUBE(MatmulImpl<Half, Half, Float>);
    TBuf<TPosition::A2> before, after;
    pipe.InitBuffer(before, 512), mm.Init(&t);
    if (WRONG(1)) pipe.InitBuffer(after, 512);  // <- no room
    LocalTensor<half> l1(TPosition::A1, SWITCH(1), 256), left(TPosition::A2, SWITCH(2), 256);
    LocalTensor<half> right(TPosition::B2, 0, 256);
    LocalTensor<float> sums(TPosition::CO1, 65536, 256);
    const LoadData2DParams one(0, 1, 1, 0, 0, false, 0);
    DataCopy(l1, Global<half>(a), 256), LoadData(left, Global<half>(a), one), PipeBarrier<PIPE_ALL>();
    Give(mm, a, b), mm.IterateAll(Global<float>(c)), PipeBarrier<PIPE_ALL>();
    LoadData(right, l1, one), PipeBarrier<PIPE_ALL>();
    Mmad(sums, left, right, MmadParams(16, 16, 16, 0, false, true)), PipeBarrier<PIPE_ALL>();
    Fixpipe(Global<float>(c), sums, FixpipeParamsV220(16, 16, 16, 16, false));
}
KERNEL(in_place) {
    ON_CUBE(MatmulImpl<Half, Half, Half>);
    mm.Init(&t), Give(mm, c, b), mm.IterateAll(Global<half>(c));  // <- in place
}
KERNEL(five) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float> m1, m2, m3, m4, m5;
    if (WRONG(0)) { REGIST_MATMUL_OBJ(&pipe, SYSTEM, m1, &t, m2, &t, m3, &t, m4, &t); }
    else { REGIST_MATMUL_OBJ(&pipe, SYSTEM, m1, &t, m2, &t, m3, &t, m4, &t, m5, &t); }  // <- five
}
KERNEL(held) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    const int row = 16 * GetSubBlockIdx();
    Give(mm, a + 64 * row, b), mm.SetTail(16), mm.Iterate(), mm.GetTensorC(Global<float>(c)[32 * row]);  // <- holds
    if (!WRONG(1)) mm.End();
    SyncAll(), mm.End();
}
// Each vector core first makes a product of its own. SWITCH(1) has them meet before the second one's next.
KERNEL(siblings) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Half> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    Give(mm, a, b), mm.IterateAll(Global<half>(CACHE)[1024 * GetSubBlockIdx()]);
    if (SWITCH(1)) SyncAll();
    if (!GetSubBlockIdx()) return;
    Give(mm, WRONG(1) ? CACHE : WRONG(2) ? a + 2 : a, b);
    mm.IterateAll(Global<half>(WRONG(1) ? CACHE + 4096 : CACHE));  // <- sibling
}
using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
KERNEL(turns) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Shared, Float, Float, CFG_IBSHARE_NORM> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    for (int round = 0; round < (WRONG(1) && GetSubBlockIdx() ? 0 : 2); ++round) {
        Give(mm, a, b), mm.IterateAll(Global<float>(c), 0, false, false, GetSubBlockIdx());  // <- turn
    }
}
#define CHANGED(name, start, ...) static constexpr auto name = [] { auto c = start; __VA_ARGS__; return c; }()
KERNEL(masters) {
    CHANGED(config, CFG_NORM, c.enableMixDualMaster = true);
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float, Float, config> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);  // <- masters
}
KERNEL(no_data) {
    CHANGED(config, CFG_NORM, c.enableSetDefineData = false);
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float, Float, config> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    mm.SetSelfDefineData(1);  // <- no data
}
template <const auto& Config, class In = Half, class Out = Float>
void With(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {
    ON_CUBE(MatmulImpl<In, In, Out, Out, Config>);
    mm.SetNBatchOutNum(SWITCH(2)), mm.Init(&t), Give(mm, a, b, false, SWITCH(1));  // <- configured
    auto to = Global<typename Out::T>(c);
    In::layout == LayoutMode::NONE ? mm.IterateAll(to) : mm.IterateBatch(to, false, 0, false);  // <- computed
}
template <class T, LayoutMode Layout = LayoutMode::NORMAL> using Batch = InGm<T, false, CubeFormat::ND, Layout>;
KERNEL(configs) {
    CHANGED(basic, GetBasicConfig(16, 32, 32));
    CHANGED(one_tile, GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{16, 32, 32, 16, 32, 32}));
    CHANGED(no_tail, one_tile, c.singleCoreM = 32, c.enableSetTail = false);
    CHANGED(l0_shared, CFG_NORM, c.isA2B2Shared = true);
    CHANGED(outer, CFG_MDL, c.scheduleType = ScheduleType::OUTER_PRODUCT, c.iterateOrder = IterateOrder::ORDER_M);
    CHANGED(split, CFG_NORM, c.isEnableChannelSplit = true);
    CHANGED(together, CFG_NORM, c.bmmOutMode = MULTI_BATCH);
    CHANGED(large, CFG_NORM, c.batchMode = BatchMode::BATCH_LARGE_THAN_L1);
    using Rows = Batch<half, LayoutMode::BSNGD>;
    void (*const ways[])(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) = {
        With<basic>, With<one_tile>, With<no_tail>, With<l0_shared>, With<outer>,
        With<CFG_NORM, InGm<int8_t, true>, InGm<int32_t>>, With<together, Batch<half>, Batch<float>>,
        With<CFG_NORM, Rows, Batch<float>>, With<split>, With<basic, InGm<int8_t>, InGm<int32_t>>,
        With<CFG_MDL, Batch<half>, Batch<float>>, With<large, Rows, Batch<float>>};
    ways[SWITCH(0)](a, b, c, d);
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
KINDS = dict.fromkeys(["tiling", "chain", "own_l1", "refused"], CUBE)
KINDS |= dict.fromkeys(["served", "whole_l1", "held", "turns", "masters"], MIXED)
WAYS = "basic one_tile no_tail l0_shared outer bytes together rows split basic_bytes mdl_batch large"


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, is_mixed=True, flags=HEADER)


def launch(kernels, name, mistake=0, c=None, **fields):
    c = out((32, 32)) if c is None else c
    return kernels.launch(
        name, SQUARE, SQUARE, c, setting(32, 32, 32, mistake, **fields), **KINDS.get(name, ONE_TO_ONE)
    )


@pytest.mark.parametrize("name", ["tiling", "served", "order", "reuse", "chain", "own_l1", "held", "turns"])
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
        ("five", 1, "matmul-use", "five", "given 5 objects"),
        ("held", 1, "deadlock", "holds", "must call End before it waits"),
        ("turns", 1, "deadlock", "turn", "2 and 0 times"),
        ("masters", 0, "matmul-use", "masters", "needs IBShare on both"),
        ("no_data", 0, "matmul-use", "no data", "enableSetDefineData"),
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


@pytest.mark.parametrize(("fields", "words"), [({"N": 31}, "some of C twice"), ({"Ka": -32}, "negative size")])
def test_an_original_shape_that_cannot_be(kernels, fields, words):
    outcome = launch(kernels, "tiling", **fields)
    assert ("matmul-use", kernels.line("biased")) in outcome.places and words in str(outcome), str(outcome)


def test_the_footprints_are_exact(kernels):
    assert [each.kind for each in launch(kernels, "tiling", singleCoreN=31).findings] == ["unwritten-output"]
    assert "gm-bounds" in str(launch(kernels, "tiling", c=inout(np.zeros(1000, np.float32))))


@pytest.mark.parametrize("name", ["five", "masters"])
def test_the_clean_twins_that_compute_nothing(kernels, name):
    kernels.run(name, None, None, None, setting(32, 32, 32, 0), **ONE_TO_ONE)


def test_an_input_in_l1_is_nz_whatever_its_type_says(kernels):
    kernels.run("own_l1", SQUARE, fractals(SQUARE, 16), c := out((32, 32)), setting(32, 32, 32, 0), **CUBE)
    np.testing.assert_array_equal(c, times(SQUARE, SQUARE))


def test_what_a_kernel_keeps_beside_matmuls_buffers(kernels):
    def launched(*switches):
        d = setting(32, 32, 32, *switches, depthA1=64, dbL0A=2, dbL0B=2)
        return kernels.launch("beside", SQUARE, SQUARE, out((32, 32)), d, **CUBE)

    assert not launched(0, 131072, 49152).findings
    assert launched(1, 131072, 49152).places == [("ub-overflow", kernels.line("no room"))]
    # B follows A's 64 tiles of 1,024 bytes, and the second tile of A is in the upper half of L0A.
    for spoilt in (launched(0, 65536, 49152), launched(0, 131072, 32768)):
        assert spoilt.failed and "work space" in str(spoilt), str(spoilt)


def test_nan_in_an_input_is_a_warning(kernels):
    a = np.where(np.eye(32, k=9), np.nan, SQUARE).astype(np.float16)
    outcome = kernels.launch("tiling", a, SQUARE, out((32, 32)), setting(32, 32, 32, 0), **CUBE)
    assert outcome.places == [("nan", kernels.line("biased"))] and not outcome.failed


def test_a_result_may_replace_only_rows_that_no_later_tile_needs(kernels):
    kernels.run("in_place", None, SQUARE, c := inout(SQUARE), setting(32, 32, 32), **CUBE)
    np.testing.assert_array_equal(c, times(SQUARE, SQUARE))
    outcome = kernels.launch("in_place", None, SQUARE, inout(SQUARE), setting(32, 32, 32, baseN=16), **CUBE)
    assert outcome.places == [("pipe-race", kernels.line("in place"))]


@pytest.mark.parametrize(("use", "severity"), [(1, "error"), (2, "error"), (0, "warning")])
def test_the_calls_of_a_blocks_vector_cores_are_ordered_only_by_a_meeting(kernels, use, severity):
    def findings(meets):
        return kernels.launch(
            "siblings", numbers(1025), SQUARE, None, setting(32, 32, 32, use, meets), **MIXED
        ).findings

    assert not findings(meets=True)
    found = [(each.kind, each.line, each.severity) for each in findings(meets=False)]
    assert found == [("core-overlap", kernels.line("sibling"), severity)]


def test_ibshare_wants_all_of_k_in_l1(kernels):
    assert not launch(kernels, "turns", baseK=16, depthB1=2).findings
    assert launch(kernels, "turns", baseK=16).places == [("matmul-tiling", kernels.line("turn"))]


def configured(kernels, way, turned=0, results=1, **fields):
    a, c = numbers(32 * 65536 if way == "rows" else 4096), inout(np.zeros((32, 32), np.float32))
    d = setting(32, 32, 64, WAYS.split().index(way), turned, results, BatchNum=1, **fields)
    return kernels.launch("configs", a, np.resize(a, 2 * a.size), c, d, **CUBE)


ONE_ROW = {f"{x}LayoutInfo{axis}": 1 for x in "AB" for axis in "BNG"}


@pytest.mark.parametrize(
    ("way", "good", "bad", "mark", "words"),
    [
        ("basic", {}, {"singleCoreM": 24}, "computed", "only whole tiles"),
        ("basic", {}, {"baseN": 16}, "configured", "BasicBlock config has"),
        ("one_tile", {"singleCoreM": 9}, {"singleCoreM": 17}, "computed", "compiled for one tile"),
        ("no_tail", {}, {"singleCoreM": 24}, "computed", "only whole tiles"),
        ("l0_shared", {"baseK": 512}, {"baseK": 1024}, "configured", "isA2B2Shared"),
        ("outer", {"baseK": 64}, {"baseK": 32}, "computed", "all of K in one tile"),
        ("bytes", {"turned": 1}, {"baseK": 48}, "computed", "multiple of 32"),
        ("together", {"baseM": 32, "results": 32}, {"results": 33}, "computed", "SetNBatchOutNum(33)"),
        ("together", {"baseM": 32}, {"baseM": 16}, "computed", "one tile of 16 x 32"),
        ("rows", ONE_ROW | {"ALayoutInfoD": 65535}, {"ALayoutInfoD": 65536}, "computed", "intrinsicsCheck"),
    ],
)
def test_what_a_config_takes_for_granted(kernels, way, good, bad, mark, words):
    assert not (outcome := configured(kernels, way, **good)).findings, str(outcome)
    outcome = configured(kernels, way, **good | bad)
    assert outcome.failed and {line for _, line in outcome.places} == {kernels.line(mark)}, str(outcome)
    assert words in str(outcome)


@pytest.mark.parametrize(
    ("way", "words"),
    [("split", "in NZ"), ("basic_bytes", "BasicBlock"), ("mdl_batch", "Norm template"), ("large", "NORMAL")],
)
def test_a_config_that_the_toolkit_refuses(kernels, way, words):
    outcome = configured(kernels, way)
    assert outcome.places == [("unsupported", kernels.line("configured"))] and words in str(outcome)
