"""The mistakes that kernels for the cube unit make. Each kernel is clean while Int(d, 3) is 0."""

import numpy as np
import pytest

from opsrepo.device.profiling.profiler import Profiler
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.verify.profile.report import summary, write_profile
from tests.support.cube import CUBE, STEPS, times, whole_numbers, word
from tests.support.kernels import out

KERNELS = (
    STEPS
    + """
#define WRONG(number) (Int(d, 3) == number)
template <HardEvent Event> void Order(bool wanted = true) { if (wanted) SetFlag<Event>(3), WaitFlag<Event>(3); }
const LoadData2DParams ONE(0, 1, 1, 0, 0, false, 0);

KERNEL(operands) {
    Steps<half> s(d);
    s.LoadA(a), s.LoadB(b);
    LocalTensor<half> in_ub(TPosition::VECIN, 0, 256), small(TPosition::A2, 0, 128);
    LoadData(WRONG(1) ? small : s.a2[WRONG(2) ? 32768 : 0], s.a1, ONE), Settle();  // <- load
    if (WRONG(3)) Mmad(s.c, s.a2, s.b2.ReinterpretCast<bfloat16_t>(), s.Sizes());  // <- pair
    if (WRONG(4)) LoadData(s.a2[272], s.a1, ONE), Settle();  // <- crooked
    Mmad(s.c, WRONG(5) ? s.a1 : WRONG(6) ? in_ub : s.a2, s.b2, s.Sizes(!WRONG(7))), Settle();  // <- product
    if (WRONG(8)) Fixpipe(Global<half>(c), s.c, s.Rows());  // <- mode
    if (WRONG(9)) DataCopy(LocalTensor<float>(TPosition::C2, 0, 512), s.b1.ReinterpretCast<float>(), 512);  // <- bias
    s.Out(c);
}
KERNEL(boundaries) {
    Steps<half> s(d);
    TPipe pipe; TBuf<TPosition::A1> l1; TBuf<TPosition::CO1> l0c;
    pipe.InitBuffer(l1, 512 * 1024 + 32 * WRONG(1));  // <- l1 full
    pipe.InitBuffer(l0c, 128 * 1024 + 1024 * WRONG(2));  // <- l0c full
    DataCopy(s.a1[WRONG(3) ? 8 : 16], Global<half>(a), 256), Settle();  // <- l1 start
    LocalTensor<float> table(TPosition::C2, 0, 256);
    DataCopy(table[WRONG(4) ? 8 : 16], s.a1[16].ReinterpretCast<float>(), 16), Settle();  // <- table start
    s.LoadA(a), s.LoadB(b), Mmad(s.c[WRONG(5) ? 128 : 0], s.a2, s.b2, s.Sizes()), Settle();  // <- l0c start
    Fixpipe(Global<float>(c), s.c[WRONG(6) ? 8 : 0], s.Rows());  // <- drain start
}
KERNEL(drains) {
    Steps<half> s(d);
    s.Product(a, b);
    auto rows = s.Rows(), nz = FixpipeParamsV220(WRONG(1) ? 12 : 16, 8, 16, 16, false);
    Fixpipe<float, float, CFG_NZ>(Global<float>(c)[WRONG(2) ? 4 : 8], s.c, nz);  // <- as nz
    if (WRONG(3)) Fixpipe(Global<float>(c), s.c, s.b1.ReinterpretCast<uint64_t>(), rows);  // <- idle words
    Settle();
    nz.quantPre = F322F16, Fixpipe<half, float, CFG_NZ>(s.a1, s.c, nz);
    if (!WRONG(4)) PipeBarrier<PIPE_FIX>();
    Fixpipe<half, float, CFG_NZ>(s.a1, s.c, nz), s.Out(c);  // <- to l1 again
}
KERNEL(image) {
    Steps<half> s(d);
    s.LoadA(a), s.LoadB(b);
    LoadData3DParamsV2<half> p;
    p.l1H = 1, p.l1W = p.mExtension = p.kExtension = 16, p.channelSize = WRONG(1) ? 15 : 16;
    p.strideH = WRONG(2) ? 64 : 63;
    LoadData(s.a2, s.a1, p), Settle(), s.Multiply(), s.Out(c);  // <- image
}
KERNEL(nibbles) {
    Steps<int4b_t> s(d);
    LocalTensor<int32_t> table(TPosition::C2, 0, 256);
    s.k = 64, s.LoadA(a), s.LoadB(b), s.k -= WRONG(1);
    DataCopy(table[16 * WRONG(2)], s.a1.ReinterpretCast<int32_t>(), 16), Settle();
    Mmad(s.c, s.a2, s.b2, table[16 * WRONG(2)], s.Sizes(false)), s.Out(c);  // <- nibbles
}
KERNEL(padded_out) {
    Steps<half> s(d);
    s.Product(a, b), DataCopyPad(Global<half>(c), s.a1, DataCopyParams(1, 6, 0, 0)), s.Out(c);  // <- padded out
}
KERNEL(unassigned) {
    Steps<half> s(d);
    s.c = LocalTensor<float>()[256], s.Product(a, b), s.Out(c);
}
KERNEL(among_cubes) {
    CrossCoreSetFlag<0, PIPE_FIX>(1), CrossCoreWaitFlag(1);  // <- among cubes
}
// The result has two fractals, and its tensor room for one.
KERNEL(overrun) {
    Steps<half> s(d);
    TPipe pipe;
    TBuf<TPosition::CO1> buffer;
    s.c = LocalTensor<float>(TPosition::CO1, 0, 256);
    if (WRONG(1)) pipe.InitBuffer(buffer, 1024), s.c = buffer.Get<float>();
    if (WRONG(2)) pipe.InitBuffer(buffer, 2048);
    s.LoadA(a), s.LoadB(b);
    const MmadParams one(16, 16, 16, 0, false, true);
    LocalTensor<float> inside(TPosition::CO1, 1024, 256), beyond(TPosition::CO1, 2048, 256);
    if (WRONG(3)) Mmad(inside, s.a2, s.b2, one), Settle();
    Mmad(beyond, s.a2, s.b2, one), Settle();
    for (int n = 32; n <= (WRONG(4) ? 48 : 32); n += 16) {
        Mmad(s.c, s.a2, s.b2, MmadParams(16, n, 16, 0, false, true)), Settle();  // <- overrun
    }
    s.Out(c), Settle();
    if (WRONG(5)) Mmad(inside, s.a2, s.b2, one);
    if (WRONG(6)) mad((__cc__ float*)1024, (__ca__ half*)0, (__cb__ half*)0, 16, 16, 16, 0, false, false, true);
    if (WRONG(7)) Mmad(beyond[1 << 20], s.a2, s.b2, one);
}
KERNEL(loaded_twice) {
    Steps<half> s(d);
    s.In(s.a1, a, 16, 16), s.In(s.a1[256], b, 16, 16), s.LoadB(b);
    LoadData(s.a2, s.a1[256 * WRONG(1)], LoadData2DParams(0, 1, 1, 0, 0, WRONG(2), 0));
    if (WRONG(3)) DataCopy(s.a1, Global<half>(b), 256), Order<HardEvent::MTE2_MTE1>();
    LoadData(s.a2, s.a1, ONE), Settle();  // <- again
    s.Multiply(), s.Out(c);
}
// The first copy is never awaited, and lies far behind a loop that races with itself.
KERNEL(racing_loop) {
    Steps<half> s(d);
    DataCopy(s.b1, Global<half>(b), 256);
    for (int round = 0; round < 400; ++round) DataCopy(s.a1[round % 2 * 256], Global<half>(a), 256);  // <- rounds
    LoadData(s.a2, s.a1, ONE);  // <- after the loop
    LoadData(s.b2, s.b1, ONE);  // <- long after
}
KERNEL(queues) {
    Steps<half> s(d);
    TPipe pipe;
    TQue<TPosition::A1, 1> a1; TQue<TPosition::A2, 1> a2; TQue<TPosition::CO1, 1> co1;
    TBufPool<TPosition::B1> pool; TBuf<TPosition::B1> b1;
    pipe.InitBuffer(a1, 1, 512), pipe.InitBuffer(co1, 1, 1024), pipe.InitBufPool(pool, 512), pool.InitBuffer(b1, 512);
    pipe.InitBuffer(a2, 2, WRONG(1) ? 40000 : 32768);  // <- l0a
    s.b1 = b1.Get<half>(), s.LoadB(b);
    for (int round = 0; round < 3; ++round) {
        auto in = a1.AllocTensor<half>();
        DataCopy(in, Global<half>(a), 256), a1.EnQue(in), in = a1.DeQue<half>();
        auto left = a2.AllocTensor<half>();
        LoadData(left, in, ONE), a1.FreeTensor(in), a2.EnQue(left), left = a2.DeQue<half>();
        auto sums = co1.AllocTensor<float>();
        Mmad(sums, left, s.b2, s.Sizes()), a2.FreeTensor(left);
        if (!WRONG(2)) co1.EnQue(sums), sums = co1.DeQue<float>();
        Fixpipe(Global<float>(c), sums, s.Rows()), co1.FreeTensor(sums);  // <- unqueued
    }
}
KERNEL(flags) {
    Steps<half> s(d);
    s.LoadB(b);
    for (int round = 0; round < 2; ++round) {
        DataCopy(s.a1, Global<half>(a), 256), Order<HardEvent::MTE2_MTE1>(!WRONG(1));  // <- to l1
        LoadData(s.a2, s.a1, ONE), Order<HardEvent::MTE1_M>(!WRONG(2));  // <- to l0
        Order<HardEvent::MTE1_MTE2>(!WRONG(3));
        Mmad(s.c, s.a2, s.b2, s.Sizes()), Order<HardEvent::M_FIX>(!WRONG(4));  // <- mmad
        Order<HardEvent::M_MTE1>(!WRONG(5));
        Fixpipe(Global<float>(c), s.c, s.Rows()), Order<HardEvent::FIX_M>(!WRONG(6));  // <- out
    }
}
KERNEL(preset) {
    TPipe pipe;
    WaitFlag<HardEvent::M_MTE1>(WRONG(1) ? 3 : 0);  // <- preset
    if (!WRONG(1)) SetFlag<HardEvent::M_MTE1>(0);
    Steps<half> s(d); s.Product(a, b); s.Out(c);
}
KERNEL(in_a_row) {
    Steps<half> s(d);
    s.LoadA(a), s.LoadB(b), Mmad(s.c, s.a2, s.b2, s.Sizes());
    if (!WRONG(1)) PipeBarrier<PIPE_M>();
    Mmad(s.c, s.a2, s.b2, s.Sizes()), s.Out(c);  // <- second
}
KERNEL(units) {
    Steps<half> s(d);
    s.LoadA(a), s.LoadB(b);
    auto rows = s.Rows();
    rows.unitFlag = WRONG(1) ? 2 : WRONG(6) ? 0 : 3, rows.nSize -= 16 * WRONG(2);
    for (int round = 0; round < (Int(d, 3) && !WRONG(5) ? 1 : 3); ++round) {
        Mmad(s.c, s.a2, s.b2, s.Sizes(true, WRONG(3) ? 2 : WRONG(4) ? 0 : 3));  // <- releases
        if (!WRONG(5) || round) Fixpipe(Global<float>(c + GetBlockIdx() * s.m * s.n * 4), s.c, rows);  // <- drains
    }
}
KERNEL(overlaps) {
    Steps<half> s(d);
    DataCopy(s.a1, Global<half>(a), Nd2NzParams(1, 8, 32, 0, 32, WRONG(1) ? 7 : 8, 1, 0)), Settle();  // <- nz
    s.Product(a, b);
    auto rows = s.Rows();
    rows.dstStride -= WRONG(2);
    Fixpipe(Global<float>(c), s.c, rows);  // <- rows
}
KERNEL(scales) {
    Steps<half> s(d);
    s.LoadA(a), s.LoadB(b), Mmad(s.c, s.a2, s.b2, s.Sizes()), Settle();  // <- nan
    auto rows = s.Rows();
    rows.quantPre = QF322B8_PRE, rows.deqScalar = Int(d, 3);
    Fixpipe(Global<int8_t>(c), s.c, rows), Settle();  // <- scale
    auto words = s.a1.ReinterpretCast<uint64_t>();
    Fill(words.ReinterpretCast<uint32_t>(), InitConstValueParams<uint32_t>(1, 4, 0, Int(d, 4))), Settle();
    rows.quantPre = VQF322B8_PRE, Fixpipe(Global<int8_t>(c), s.c, words, rows);  // <- each scale
}
// The cube core waits in mid-product. The vector cores then double half of the result each.
KERNEL(fused) {
    const int first = get_block_idx() * 256;
    if ASCEND_IS_AIC {
        Steps<half> s(d);
        s.LoadA(a + 2 * first), s.LoadB(b), CrossCoreWaitFlag(1), s.Multiply(), s.Out(c + 4 * first);
        if (WRONG(1)) CrossCoreSetFlag<2, PIPE_MTE2>(2);  // <- early
        else if (WRONG(2)) CrossCoreSetFlag<2, PIPE_ALL>(2);  // <- all
        else if (WRONG(5)) CrossCoreSetFlag<2, PIPE_S>(2);  // <- scalar
        else if (!WRONG(3)) CrossCoreSetFlag<2, PIPE_FIX>(2);  // <- done
        for (int i = 0; i < 16 * WRONG(4) + WRONG(6); ++i) CrossCoreSetFlag<2, PIPE_FIX>(3);  // <- many
    } else {
        CrossCoreSetFlag<2, PIPE_MTE3>(1), CrossCoreWaitFlag(2);  // <- waits
        const int count = 256 / GetSubBlockNum();
        GM_ADDR own = c + 4 * (first + count * GetSubBlockIdx());
        Bench t;
        auto x = t.In<float>(own, count);
        Add(x, x, x, count), t.Out(own, x, count);
    }
}
"""
)
A, B = whole_numbers(0, np.float16, (16, 16), (16, 16))
MIXED = {"kernel_type": "MIX_AIC_1_2"}


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, is_mixed=True)


@pytest.mark.parametrize(
    "name", ["operands", "boundaries", "drains", "image", "queues", "flags", "preset", "in_a_row", "units", "overlaps"]
)
def test_the_clean_twins(kernels, name):
    result = out((16, 16))
    kernels.run(name, A, B, result, [16, 16, 16, 0], **CUBE)
    assert np.array_equal(result, times(A, B.T))


@pytest.mark.parametrize(
    ("name", "fault", "kind", "mark", "words"),
    [
        ("operands", 1, "ub-bounds", "load", "of a buffer of 256"),
        ("operands", 2, "ub-bounds", "load", "covers L0A bytes 65,536"),
        ("operands", 3, "unsupported", "pair", "float32:float16:bfloat16"),
        ("operands", 4, "misaligned", "crooked", "512-byte"),
        ("operands", 5, "unsupported", "product", "must be in L0A"),
        ("operands", 6, "unsupported", "product", "is in UB"),
        ("operands", 7, "uninitialised", "product", "L0C that was never written"),
        ("operands", 8, "unsupported", "mode", "F322F16"),
        ("operands", 9, "ub-bounds", "bias", "the bias table"),
        ("boundaries", 1, "ub-overflow", "l1 full", "of L1"),
        ("boundaries", 2, "ub-overflow", "l0c full", "of L0C"),
        ("boundaries", 3, "misaligned", "l1 start", "32-byte"),
        ("boundaries", 4, "misaligned", "table start", "64-byte"),
        ("boundaries", 5, "misaligned", "l0c start", "1024-byte"),
        ("boundaries", 6, "misaligned", "drain start", "64-byte"),
        ("drains", 1, "truncated-count", "as nz", "multiple of 16"),
        ("drains", 2, "misaligned", "as nz", "multiples of 8"),
        ("drains", 3, "unsupported", "idle words", "writes nothing"),
        ("drains", 4, "pipe-race", "to l1 again", "PipeBarrier<PIPE_FIX>"),
        ("image", 1, "truncated-count", "image", "channelSize"),
        ("image", 2, "truncated-count", "image", "strideH"),
        ("nibbles", 1, "truncated-count", "nibbles", "must be even"),
        ("nibbles", 2, "unsupported", "nibbles", "start of the bias table"),
        ("queues", 1, "ub-overflow", "l0a", "65,536 of L0A"),
        ("queues", 2, "pipe-race", "unqueued", "TQue<CO1>"),
        ("flags", 1, "pipe-race", "to l0", "MTE2_MTE1"),
        ("flags", 2, "pipe-race", "mmad", "MTE1_M"),
        ("flags", 3, "pipe-race", "to l1", "MTE1_MTE2"),
        ("flags", 4, "pipe-race", "out", "M_FIX"),
        ("flags", 5, "pipe-race", "to l0", "M_MTE1"),
        ("flags", 6, "pipe-race", "mmad", "FIX_M"),
        ("preset", 1, "event", "preset", "has no SetFlag"),
        ("in_a_row", 1, "pipe-race", "second", "PipeBarrier<PIPE_M>"),
        ("units", 1, "event", "releases", "no Fixpipe drains"),
        ("units", 2, "event", "releases", "no Fixpipe drains"),
        ("units", 3, "event", "drains", "no Mmad has released"),
        ("units", 4, "event", "drains", "no Mmad has released"),
        ("units", 5, "event", "releases", "no Fixpipe has drained"),
        ("units", 6, "event", "releases", "no Fixpipe drains"),
        ("overlaps", 1, "ub-bounds", "nz", "twice"),
        ("overlaps", 2, "gm-bounds", "rows", "twice"),
    ],
)
def test_each_mistake_is_found_at_its_line(kernels, name, fault, kind, mark, words):
    outcome = kernels.launch(name, A, B, out((16, 16)), [16, 16, 16, fault], **CUBE)
    assert outcome.failed and (kind, kernels.line(mark)) in outcome.places and words in str(outcome), str(outcome)


def test_int4_takes_a_bias_from_the_start_of_the_table(kernels):
    kernels.run("nibbles", A, B, out((16, 16), np.int32), [16, 16, 16, 0], **CUBE)


def test_a_padded_copy_out_of_l1_is_an_error_that_does_nothing(kernels):
    result = out((16, 16))
    outcome = kernels.launch("padded_out", A, B, result, [16, 16, 16, 0], **CUBE)
    assert outcome.failed and outcome.places == [("unsupported", kernels.line("padded out"))]
    assert np.array_equal(result, times(A, B.T))


def severities(kernels, outcome, mark):
    return {each.severity for each in outcome.findings if each.line == kernels.line(mark)}


def test_an_unassigned_result_tensor_starts_at_the_beginning_of_l0c(kernels):
    result = out((16, 16))
    outcome = kernels.launch("unassigned", A, B, result, [16, 16, 16, 0], **CUBE)
    assert {(each.kind, each.severity) for each in outcome.findings} == {("queue", "warning")}
    assert np.array_equal(result, times(A, B.T))


def test_a_static_tensor_that_runs_into_unused_memory_is_a_warning(kernels):
    [b], result = whole_numbers(4, np.float16, (32, 16)), out((16, 32))
    outcome = kernels.launch("overrun", A, b, result, [16, 16, 32, 0], **CUBE)
    assert not outcome.failed and severities(kernels, outcome, "overrun") == {"warning"}, str(outcome)
    assert np.array_equal(result, times(A, b.T))


@pytest.mark.parametrize(
    "fault",
    range(1, 8),
    ids=["not static", "a buffer", "used before", "one round goes further", "used later", "a pointer", "no end"],
)
def test_it_is_an_error_if_anything_else_may_be_there(kernels, fault):
    [b] = whole_numbers(4, np.float16, (32, 16))
    outcome = kernels.launch("overrun", A, b, out((16, 32)), [16, 16, 32, fault], **CUBE)
    assert severities(kernels, outcome, "overrun") == {"error"}, str(outcome)


def test_two_loads_to_one_place_are_a_warning_only_if_they_are_the_same(kernels):
    outcomes = [kernels.launch("loaded_twice", A, B, out((16, 16)), [16, 16, 16, fault], **CUBE) for fault in range(4)]
    assert [outcome.failed for outcome in outcomes] == [False, True, True, True]
    assert [severities(kernels, outcome, "again") for outcome in outcomes[:3]] == [{"warning"}, {"error"}, {"error"}]


def test_a_loop_that_races_with_itself_hides_no_other_race(kernels):
    outcome = kernels.launch("racing_loop", A, B, A, [16, 16, 16, 0], **CUBE)
    for mark in ("rounds", "after the loop", "long after"):
        assert severities(kernels, outcome, mark) == {"error"}, str(outcome)


def test_ten_fractals_need_no_barrier_and_nine_do(kernels):
    a, b = whole_numbers(1, np.float16, (48, 16), (80, 16))
    kernels.run("in_a_row", a, b, out((32, 80)), [32, 16, 80, 1], **CUBE)
    assert kernels.launch("in_a_row", a, b, out((48, 48)), [48, 16, 48, 1], **CUBE).failed


def test_padding_does_not_count_towards_the_ten(kernels):
    a, b = whole_numbers(1, np.float16, (17, 16), (80, 16))
    outcome = kernels.launch("in_a_row", a, b, out((17, 80)), [17, 16, 80, 1], **CUBE)
    assert outcome.places == [("pipe-race", kernels.line("second"))]


def test_unit_flags_order_edge_fractals_on_every_core(kernels):
    a, b = whole_numbers(2, np.float16, (19, 16), (40, 16))
    result = out((6, 19, 40))
    kernels.run("units", a, b, result, [19, 16, 40, 0], cores=6, **CUBE)
    assert (result == times(a, b.T)).all()


def test_nan_and_scales_that_the_chip_does_not_take(kernels):
    def places(a, scale, each=1):
        d = [16, 16, 16, word(scale), word(each)]
        return kernels.launch("scales", a, B, out((16, 16), np.int8), d, **CUBE).places

    assert places(A, 0.5) == places(A, 0) == []
    assert places(np.where(np.eye(16, k=7), np.nan, A).astype(np.float16), 0.5) == [("nan", kernels.line("nan"))]
    assert places(A, np.inf) == places(A, np.nan) == places(A, 1e-39) == [("nan", kernels.line("scale"))]
    assert places(A, 1, each=np.inf) == [("nan", kernels.line("each scale"))]


@pytest.mark.parametrize("kernel_type", ["MIX_AIC_1_1", "MIX_AIC_1_2"])
def test_a_fused_kernel_keeps_each_cube_cores_memories_while_it_waits(kernels, kernel_type):
    [a], result = whole_numbers(3, np.float16, (48, 16)), out((48, 16))
    kernels.run("fused", a, B, result, [16, 16, 16, 0], cores=3, kernel_type=kernel_type)
    assert np.array_equal(result, 2 * times(a, B.T))


@pytest.mark.parametrize(
    ("fault", "kind", "mark"),
    [
        (1, "pipe-race", "early"),
        (2, "event", "all"),
        (3, "deadlock", "waits"),
        (4, "event", "many"),
        (5, "event", "scalar"),
    ],
)
def test_mistakes_with_cross_core_flags(kernels, fault, kind, mark):
    outcome = kernels.launch("fused", A, B, out((16, 16)), [16, 16, 16, fault], **MIXED)
    places = [(finding.kind, finding.line) for finding in outcome.findings]
    assert outcome.failed and (kind, kernels.line(mark)) in places, str(outcome)


def test_a_cross_core_flag_that_no_one_awaits_is_a_warning(kernels):
    outcome = kernels.launch("fused", A, B, out((16, 16)), [16, 16, 16, 6], **MIXED)
    assert outcome.places == [("event", kernels.line("many"))] and not outcome.failed


def test_flags_among_cube_cores_need_a_mixed_type(kernels):
    kernels.run("among_cubes", cores=2, kernel_type="MIX_AIC_1_0")
    assert kernels.launch("among_cubes", cores=2, **CUBE).places == [("deadlock", kernels.line("among cubes"))]


def test_flags_between_the_kinds_need_both(kernels):
    outcome = kernels.launch("fused", A, B, out((16, 16)), [16, 16, 16, 0], kernel_type="AIV_ONLY")
    assert outcome.places == [("unsupported", kernels.line("waits"))]


def test_the_profile_shows_the_cubes_pipes_and_memories(kernels, tmp_path):
    made = []

    def observer(context):
        made.append(Profiler(context))
        return made[0]

    kernels.run("fused", A, B, out((16, 16)), [16, 16, 16, 0], observers=[observer], **MIXED)
    profile = made[0].profile
    vector, _, cube = profile.blocks
    timing = DEFAULT_SOC.timing
    assert (cube.busy["MTE1"], cube.busy["M"]) == (
        512 // 256 + 512 // 128 + 2 * timing.load_start,
        1 + timing.cube_latency,
    )
    assert vector.start + vector.spans[0].start >= cube.start + cube.spans[-1].end
    assert summary(profile)["L0C used"].startswith("1 KiB of 128 KiB")
    write_profile(profile, tmp_path)
    assert all(words in (tmp_path / "report.html").read_text() for words in ("cube core 0", "M cube"))
