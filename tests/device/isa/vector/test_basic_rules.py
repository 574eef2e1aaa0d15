"""What follows from how the Atlas A2's toolkit builds its basic APIs: work space, inner order and overlap."""

import numpy as np
import pytest

from tests.support.kernels import inout, out

KERNELS = """
KERNEL(extreme) {
    Bench t;
    auto x = t.In<float>(a, 512), y = t.New<float>(8), work = t.New<float>(8);
    ReduceMax(y, x, work, Int(c), Int(c, 1));  // <- extreme
    if (Int(c, 2)) PipeBarrier<PIPE_ALL>();
    DataCopyPad(Global<float>(b), y, DataCopyExtParams(1, 4, 0, 0, 0));  // <- extreme out
}
KERNEL(sum_then_copy) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(8), work = t.New<float>(128);
    ReduceSum(y, x, work, 64, Int(c), 0);
    DataCopyPad(Global<float>(b), y, DataCopyExtParams(1, 4, 0, 0, 0));  // <- sum out
}
KERNEL(registers) {
    Bench t;
    auto x = t.In<float>(a, 128), y = t.New<float>(8), work = t.New<float>(8);
    float value, index;
    ReduceSum(y, x, work, 4);
    ReduceSum(y, x, work, 64, 2, 8);
    ReduceMax(y, x, work, 128);
    GetReduceMaxMinCount<float>(value, index);
    y.SetValue(0, GetAccVal<float>()), y.SetValue(1, value), y.SetValue(2, index);
    t.Out(b, y, 3);
}
KERNEL(compare_then_select) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(64);
    auto bits = t.New<uint8_t>(32);
    CompareScalar(bits, x, 0.0f, CMPMODE::GT, 64);
    Select(y, bits, x, x, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
    Add(y, y, y, 64);
    t.Out(b, y, 64);
}
KERNEL(register_overwritten) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(64);
    auto bits = t.In<uint8_t>(a, 32);
    Compare(x, x, CMPMODE::EQ, 64, {});
    Select(y, bits, x, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    if (Int(b)) Compare(x, x, CMPMODE::EQ, 64, {});
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(y, x, x, 1, {});  // <- stale register
}
KERNEL(beyond_scratch) {
    Bench t;
    auto bits = t.In<uint8_t>(a, 32);
    t.New<uint8_t>(184 * 1024 + 96);
    auto kept = t.New<float>(8), y = t.New<float>(8);
    Duplicate(kept, 1.0f, 8);
    Select(y, bits, kept, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
    t.Out(b, kept, 8);
}
KERNEL(long_index) {
    Bench t;
    auto y = t.New<half>(384);
    CreateVecIndex(y, half(1921), 384);
    t.Out(a, y, 384);
}
KERNEL(masked_index) {
    Bench t;
    auto y = t.In<int32_t>(a, 64);
    CreateVecIndex(y, 1, uint64_t(Int(b)), Int(b, 1), 1, 8);  // <- masked index
    t.Out(a, y, 64);
}
KERNEL(dequantise) {
    Bench t;
    auto x = t.In<int32_t>(a, 64), y = t.In<int32_t>(a, 64);
    auto z = t.New<half>(64);
    SetDeqScale(half(0.5));
    AddDeqRelu(z, x, y, 64);
    t.Out(b, z, 64);
    t.Out(c, Int(d) == 0 ? x : y[Int(d, 1)], 32);
}
KERNEL(widen) {
    Bench t;
    auto y = t.In<float>(a, 128);
    Cast(y, y.ReinterpretCast<half>()[Int(b)], RoundMode::CAST_NONE, Int(b, 1));  // <- widen
    t.Out(a, y, 128);
}
KERNEL(odd_nibbles) {
    Bench t;
    Cast(t.New<uint8_t>(32).ReinterpretCast<int4b_t>(), t.In<half>(a, 16), RoundMode::CAST_RINT, 7);  // <- nibbles
}
KERNEL(chained) {
    Bench t;
    auto x = t.In<float>(a, 512);
    auto indices = t.In<uint32_t>(a, 64);
    const int at = Int(b, 1);
    switch (Int(b)) {
        case 0: WholeReduceSum(x[at], x, 64, 2, 1, 1, 8); break;  // <- chained 0
        case 1: BlockReduceMax(x[at], x, 2, 64, 1, 1, 8); break;  // <- chained 1
        case 2: CompareScalar(x[at].ReinterpretCast<uint8_t>(), x, 0.0f, CMPMODE::GT, 128); break;  // <- chained 2
        case 3: Sort32(x[at], x, indices, 2); break;  // <- chained 3
    }
}
KERNEL(broadcast_in_place) {
    Bench t;
    auto x = t.In<float>(a, 128);
    Brcb(x, x[Int(b, 1)], Int(b), {1, 8});
}
KERNEL(listed_twice) {
    Bench t;
    auto x = t.In<half>(a, 256), y = t.New<half>(256);
    auto to = t.New<uint64_t>(16), from = t.New<uint64_t>(16);
    for (int i = 0; i < 16; ++i) {
        to.SetValue(i, (uint64_t)y[16 * i].GetPhyAddr()), from.SetValue(i, (uint64_t)x[16 * i].GetPhyAddr());
    }
    for (int i = 0; i < Int(c); ++i) TransDataTo5HD<half>(to, from, {false, false, 1, 0, 0});  // <- listed
    t.Out(b, y, 256);
}
KERNEL(channels_last) {
    Bench t;
    const uint16_t channels = Int(c);
    auto x = t.In<half>(a, 16 * channels), y = t.New<half>(16 * channels);
    auto work = t.New<uint8_t>(Int(c, 1));
    Transpose(y, x, work, {1, channels, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC});  // <- channels
    t.Out(b, y, 16 * channels);
}
KERNEL(pad_register) {
    Bench t;
    auto y = t.New<int32_t>(16);
    SetPadValue<int32_t>(5);
    DataCopyPad(y, Global<int32_t>(a), DataCopyExtParams(1, 28, 0, 0, 0), {true, 0, 1, 9});
    DataCopyPad(y[8], Global<int32_t>(a), DataCopyExtParams(1, 28, 0, 0, 0), {false, 0, 1, 0});
    t.Out(b, y, 16);
}
TYPED(to_fractals, int16_t, float) {
    Bench t;
    auto y = t.In<T>(b, 128);
    DataCopy(y, Global<T>(a), Nd2NzParams(1, 2, 32, 0, 32, Int(c), Int(c, 1), 0));  // <- to fractals
    t.Out(b, y, 128);
}
TYPED(from_fractals, int16_t, float) {
    Bench t;
    DataCopy(Global<T>(b), t.In<T>(a, 64), Nz2NdParamsFull(1, 2, 20, 1, 2, 20, 1));
}
KERNEL(slices) {
    Bench t;
    auto y = t.New<float>(64);
    const uint32_t gap = Int(b);
    SliceInfo to[] = {{0, 15 + gap, gap, 1, 64}}, from[] = {{0, 18, 3, 1, 64}};
    DataCopy(y, Global<float>(a), to, from, 1);  // <- slices
}
KERNEL(bilinear) {
    Bench t;
    auto x = t.In<half>(a, 128), weights = t.In<half>(a, 64), y = t.New<half>(128);
    weights.SetSize(Int(c));
    BilinearInterpolation(y, x, t.In<uint32_t>(b, 8), weights, 128, 1, false, 1, 128, 1, t.New<uint8_t>(512));
}
"""
RAMP = np.arange(512, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def verdicts(outcome):
    return [(finding.kind, finding.severity) for finding in outcome.findings]


@pytest.mark.parametrize(("count", "with_index"), [(10, 1), (64, 1), (127, 1), (4 * 64 + 63, 0)])
def test_a_block_of_work_space_is_enough_for_an_extreme(kernels, count, with_index):
    y = out(1)
    kernels.run("extreme", RAMP, y, [count, with_index, 1])
    assert y[0] == count - 1


@pytest.mark.parametrize(("count", "with_index"), [(128, 1), (5 * 64, 0)])
def test_more_repeats_need_more_work_space(kernels, count, with_index):
    assert kernels.launch("extreme", RAMP, out(1), [count, with_index, 1]).places == [
        ("ub-bounds", kernels.line("extreme"))
    ]


def test_only_a_result_that_the_scalar_unit_stores_is_ordered_before_a_copy(kernels):
    kernels.run("extreme", RAMP, out(1), [64, 0, 0])
    kernels.run("extreme", RAMP, out(1), [65, 1, 0])
    assert kernels.launch("extreme", RAMP, out(1), [64, 1, 0]).places == [("pipe-race", kernels.line("extreme out"))]
    kernels.run("sum_then_copy", RAMP, out(1), [64])
    assert kernels.launch("sum_then_copy", RAMP, out(1), [65]).places == [("pipe-race", kernels.line("sum out"))]


def test_what_reductions_do_not_leave_in_registers(kernels):
    y = out(3)
    kernels.run("registers", RAMP, y)
    assert y[:2].tolist() == [0 + 1 + 2 + 3, 127]
    assert y.view(np.int32)[2] != 127


def test_select_has_barriers_of_its_own(kernels):
    kernels.run("compare_then_select", RAMP, out(64), auto_sync=False)


def test_select_overwrites_the_compare_register(kernels):
    kernels.run("register_overwritten", RAMP, [1])
    outcome = kernels.launch("register_overwritten", RAMP, [0])
    assert outcome.failed and outcome.places == [("uninitialised", kernels.line("stale register"))]


def test_select_spoils_only_the_start_of_the_scratch_space(kernels):
    kept = out(8)
    assert verdicts(kernels.launch("beyond_scratch", RAMP, kept)) == [("ub-bounds", "warning")]
    assert kept.tolist() == [1] * 8


def test_an_index_of_halves_is_rounded_at_each_addition(kernels):
    y = out(384, np.float16)
    kernels.run("long_index", y)
    # From 2,048 on, halves are 2 apart, and a tie goes to a multiple of 4.
    assert y[:128].tolist() == list(range(1921, 2049))
    assert y[[128, 130, 256, 258]].tolist() == [2048, 2052, 2176, 2180]


def test_a_masked_index(kernels):
    y = inout(np.zeros(64, np.int32))
    kernels.run("masked_index", y, [10, 0])
    assert y.tolist() == [*range(1, 11), *[0] * 54]
    assert kernels.launch("masked_index", y, [5, 1]).places == [("truncated-count", kernels.line("masked index"))]


def test_add_deq_relu_works_in_its_sources(kernels):
    x, z, rest = np.arange(-32, 32, dtype=np.int32), out(64, np.float16), out(32, np.int32)
    kernels.run("dequantise", x, z, rest, [1, 32])
    assert z.tolist() == [0] * 32 + list(range(32)) and rest.tolist() == list(range(32))
    for spoilt in ([0, 0], [1, 0]):
        assert verdicts(kernels.launch("dequantise", x, z, rest, spoilt)) == [("ub-bounds", "error")]


def test_cast_widens_from_the_upper_half_of_its_result(kernels):
    y = inout(np.tile(np.arange(128, dtype=np.float16), 2).view(np.float32))
    kernels.run("widen", y, [128, 128])
    assert y.tolist() == list(range(128))
    assert verdicts(kernels.launch("widen", y, [0, 64])) == [("ub-bounds", "warning")]
    assert verdicts(kernels.launch("widen", y, [0, 128])) == [("ub-bounds", "error")]


def test_int4_comes_in_pairs(kernels):
    assert verdicts(kernels.launch("odd_nibbles", RAMP)) == [("truncated-count", "warning")]


@pytest.mark.parametrize(("form", "safe", "unsafe"), [(0, 0, 64), (1, 0, 64), (2, 0, 64), (3, 64, 0)])
def test_no_repeat_may_read_an_earlier_result(kernels, form, safe, unsafe):
    kernels.run("chained", RAMP, [form, safe])
    assert kernels.launch("chained", RAMP, [form, unsafe]).places == [("ub-bounds", kernels.line(f"chained {form}"))]


@pytest.mark.parametrize(
    ("repeats", "source", "is_error"), [(1, 0, False), (2, 0, True), (2, 112, False), (2, 48, True)]
)
def test_brcb_may_overwrite_only_what_it_has_read(kernels, repeats, source, is_error):
    found = verdicts(kernels.launch("broadcast_in_place", RAMP, [repeats, source]))
    assert set(found) == {("ub-bounds", "warning"), *[("ub-bounds", "error")] * is_error}


def test_address_lists_in_ub_serve_one_call(kernels):
    x, y = np.arange(256, dtype=np.float16), out(256, np.float16)
    kernels.run("listed_twice", x, y, [1], auto_sync=False)
    assert (y.reshape(16, 16) == x.reshape(16, 16).T).all()
    assert kernels.launch("listed_twice", x, y, [2]).places == [("ub-bounds", kernels.line("listed"))]


def test_the_channels_of_a_transpose(kernels):
    x, y = np.arange(16, dtype=np.float16), out(16, np.float16)
    kernels.run("channels_last", x, y, [1, 32])
    assert y.tolist() == x.tolist()
    outcome = kernels.launch("channels_last", np.zeros(4096, np.float16), out(4096, np.float16), [256, 258 * 512])
    assert outcome.places == [("truncated-count", kernels.line("channels"))]


def test_a_copys_own_padding_replaces_the_set_value(kernels):
    y = out(16, np.int32)
    kernels.run("pad_register", np.zeros(8, np.int32), y)
    assert y[[7, 15]].tolist() == [9, 9]


def test_fractals_that_are_not_placed_as_documented(kernels):
    def strips(*starts):
        return [start + lane for start in starts for lane in range(16)]

    for name, dtype, strides in (("int16_t", np.int16, [2, 2]), ("float", np.float32, [4, 2])):
        y = inout(np.zeros(128, dtype))
        outcome = kernels.launch(f"to_fractals<{name}>", RAMP.astype(dtype), y, strides)
        assert verdicts(outcome) == [("unsupported", "warning")]
        assert y[:64].tolist() == strips(0, 32, 16, 48)
    assert kernels.launch("to_fractals<float>", RAMP, y, [2, 1]).failed


def test_a_narrow_last_fractal(kernels):
    y = out(40, np.int16)
    assert verdicts(kernels.launch("from_fractals<int16_t>", RAMP.astype(np.int16), y)) == [
        ("truncated-count", "warning")
    ]
    assert y.tolist() == [*range(16), *range(32, 36), *range(16, 32), *range(48, 52)]
    assert ("truncated-count", "error") in verdicts(kernels.launch("from_fractals<float>", RAMP, out(40)))


def test_a_slice_in_ub_is_whole_blocks(kernels):
    kernels.run("slices", RAMP, [8])
    assert kernels.launch("slices", RAMP, [3]).places == [("misaligned", kernels.line("slices"))]


def test_bilinear_interpolation_prepares_all_of_its_weights(kernels):
    x, offsets = np.ones(128, np.float16), np.zeros(8, np.uint32)
    kernels.run("bilinear", x, offsets, [8])
    assert verdicts(kernels.launch("bilinear", x, offsets, [16])) == [("ub-bounds", "error")]
    assert verdicts(kernels.launch("bilinear", x, offsets, [1])) == [("truncated-count", "error")]
