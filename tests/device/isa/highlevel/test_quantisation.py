"""Quantisation, TransData and SoftmaxFlashV3, against the documentation's examples and formulas."""

import itertools

import numpy as np
import pytest

from opsrepo.device.values import BFLOAT16
from tests.support.high_level import UNTOUCHED, Calls, assert_holds
from tests.support.kernels import out

PRELUDE = """
constexpr AscendQuantConfig fixed = {32, 0, 0, 256};
constexpr TransDataConfig toBlocks = {DataFormat::NCDHW, DataFormat::NDC1HWC0},
    fromBlocks = {DataFormat::NDC1HWC0, DataFormat::NCDHW}, toFractal = {DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D},
    fromFractal = {DataFormat::FRACTAL_Z_3D, DataFormat::NCDHW};
#define LAYOUT(...) MakeLayout(MakeShape(__VA_ARGS__), MakeStride())
#define CONVERT(there, back, ...) auto plain = LAYOUT(N(0), N(1), N(2), N(3), N(4)); auto cut = LAYOUT(__VA_ARGS__); \\
    TransData<there>(y0, x0, t.New<uint8_t>(N(6)), TransDataParams<decltype(plain), decltype(cut)>{plain, cut}); \\
    TransData<back>(y3, y0, TransDataParams<decltype(cut), decltype(plain)>{cut, plain}); \\
    if (N(7)) { uint64_t pads[] = {0xFFFFu >> N(7) << N(7), 0}; Duplicate(y3, T(0), pads, N(0) * N(1) * N(2), 1, 1); }

SoftMaxTiling Rounds(uint32_t rows, uint32_t k, uint32_t split) {
    SoftMaxTiling tiling;
    tiling.srcM = rows, tiling.srcK = k, tiling.splitM = split;
    return tiling;
}
// Two stretches of 8 rows. The first is skipped if Int(d, 1) is 0, and the statistics then start at 0.5.
// Int(d, 2) is how far the new statistics are from the earlier ones.
KERNEL(flash) {
    Bench t;
    const uint32_t k = Int(d), count = 8 * k, apart = Int(d, 2);
    auto x = t.In<half>(a, 2 * count), shrink = t.New<half>(128);
    auto mean = t.New<float>(384), sum = mean[64], most = mean[128];
    Duplicate(mean, 0.5f, 192);
    SoftMaxParams params(8, k, 8, k, 2, 8, 0.9375f);
    if (Int(d, 1)) SoftmaxFlashV3<half, float>(x, mean, sum, most, x, shrink, mean, sum, most, Rounds(8, k, 8), params);
    SoftmaxFlashV3<half, float, true>(x[count], mean[apart], sum[apart], most[apart], x[count], shrink, mean, sum, most,
                                      Rounds(8, k, 8), Int(d, 1) ? params : SoftMaxParams(8, k, 8, k, 1, 8, 0.9375f));
    t.Out(b, x, 2 * count), t.Out(b + 4 * count, shrink, 128), t.Out(c, mean[apart], 192);
}
// The tiling's rows and splitM, the real rows, and the bytes of work space.
KERNEL(rounds) {
    Bench t;
    auto x = t.New<half>(16 * 512), shrink = t.New<half>(256);
    auto s = t.New<float>(384);
    Duplicate(x, half(1), 16 * 512);
    const SoftMaxParams params(Int(a, 2), 512, Int(a, 2), 512, 1, 8, 0.5f);
    SoftmaxFlashV3<half, float>(x, s, s[128], s[256], x, shrink, s, s, s, t.New<uint8_t>(Int(a, 3)),
                                Rounds(Int(a), 512, Int(a, 1)), params);
}
"""
FLOAT = {
    "by tensor": "AscendQuant(As<int8_t>(y0), x0, tmp, 0.02f, 0.9f, N(0))",
    "by constants": "AscendQuant<T, false, fixed>(As<int8_t>(y0), x0, 1.0f, 0.0f)",
    "by channel": "AscendQuant(As<int8_t>(y0), x0, x1, x2, N(1), N(1), N(0))",
    "one offset": "AscendQuant(As<int8_t>(y0), x0, tmp, x1, T(3), N(1), N(0))",
    "dequant": "AscendDequant(y0, As<int32_t>(x0), x1, tmp, {N(0), N(1), N(2)})",
    "one row": """AscendDequant<T, T, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(
        y0, As<int32_t>(x0), x1, DequantParams{N(0), N(1), N(2)})""",
    "to bfloat16": "AscendDequant(As<bfloat16_t>(y0), As<int32_t>(x0), 0.5f, {2, 8, 8})",
    "to half": "AscendDequant(As<half>(y0), As<int32_t>(x0), As<uint64_t>(x1), {1, 8, 2})",
}
HALF = {
    "anti": """auto x = As<int8_t>(x0); x.SetSize(128);
        AscendAntiQuant<int8_t, T, false>(y0, x, x1, x2, tmp, N(0), {N(1), N(2), N(1), N(2)})""",
    "anti transposed": """auto x = As<int8_t>(x0); x.SetSize(128); uint32_t shape[] = {2, 2};
        x2.SetShapeInfo(ShapeInfo(2, shape)); tmp.SetSize(32);
        AscendAntiQuant<int8_t, T, true>(y0, x, x2, tmp, 64)""",
    "anti, scales only": """auto x = As<int8_t>(x0); x.SetSize(128);
        AscendAntiQuant<int8_t, T, false>(y0, x, x2, tmp, N(0), {0, 0, N(1), N(2)})""",
    "anti by rows": """auto x = As<int8_t>(x0); x.SetSize(N(0) * 64); auto room = As<uint8_t>(x5); room.SetSize(N(2));
        AscendAntiQuant<int8_t, T, true>(y0, x, x2, room, 64, {0, 0, N(0), N(1)}); Abs(y1, x5[N(3)], 16)""",
    "anti int4": """auto x = As<int4b_t>(x0); x.SetSize(64);
        AscendAntiQuant<int4b_t, bfloat16_t, false>(As<bfloat16_t>(y0), x, bfloat16_t(0.5f), bfloat16_t(2), 1)""",
    "blocks": "CONVERT(toBlocks, fromBlocks, N(0), N(2), N(5), N(3), N(4), 16)",
    "fractal": "CONVERT(toFractal, fromFractal, N(2), N(5), N(3), N(4), 1, 16, 16)",
}


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, PRELUDE, float32=FLOAT, float16=HALF)


def test_quantising_rounds_ties_to_even_and_saturates(calls):
    example = calls.run("by tensor", np.arange(-512, 512), n=[1022])[0].view(np.int8)
    assert (example[:3].tolist(), example[1021]) == ([-9, -9, -9], 11)
    # A half holds 2.5004 as 2.5.
    y = calls.run("by constants", [0.5, 1.5, 2.5004, -2.5, 300, -300])[0]
    assert y.view(np.int8)[:6].tolist() == [0, 2, 2, -2, 127, -128]
    assert (y[8:] == UNTOUCHED).all()


def test_each_channel_has_its_scale_and_offset(calls):
    x, scales, offsets = np.repeat([1, -2], 32), np.arange(32), np.arange(32) % 5
    y = calls.run("by channel", x, scales, offsets, n=[64, 32])[0].view(np.int8)
    assert y[:64].tolist() == [row * column + column % 5 for row in (1, -2) for column in range(32)]
    assert calls.run("one offset", x, scales, n=[64, 32])[0].view(np.int8)[[5, 37]].tolist() == [8, -7]
    assert calls.findings("by channel", x, scales, offsets, n=[48, 32]) == [("error", "truncated-count")]


def test_dequantising_the_documented_example(calls):
    y = calls.run("dequant", np.arange(-16, 16, dtype=np.int32), [2.2, -2.2] * 3, n=[4, 8, 6])[0]
    np.testing.assert_allclose(y[:6], [-35.2, 33, -30.8, 28.6, -26.4, 24.2], 1e-6)
    np.testing.assert_allclose(y[24:30], [17.6, -19.8, 22, -24.2, 26.4, -28.6], 1e-6)


def test_a_single_row_is_cut_into_rows_unless_the_mode_says_otherwise(calls):
    ones, scales = np.ones(16, np.int32), np.arange(8)
    assert_holds(calls.run("dequant", ones, scales, n=[1, 16, 8])[0], [*range(8), *range(8)])
    assert_holds(calls.run("one row", ones, scales, n=[1, 16, 8])[0], [*range(8), *[1] * 8])


def test_dequantising_to_sixteen_bits(calls):
    x = np.arange(16, dtype=np.int32)
    rows = calls.run("to bfloat16", x)[0].view(BFLOAT16)[:32].reshape(2, 16)
    assert rows[:, :8].astype(float).ravel().tolist() == [value / 2 for value in range(16)]
    assert calls.run("to half", x + 1, [0.25, 99, -3, 99])[0].view(np.float16)[:2].tolist() == [0.25, -6]


def test_anti_quantising_by_groups_of_rows_and_of_columns(calls):
    ones = np.ones(128, np.int8)
    assert_holds(calls.run("anti", ones, [2] * 64, [3] * 64, n=[2, 1, 64], dtype="float16")[0], [9] * 128)
    grouped = calls.run("anti, scales only", ones, [], range(64), n=[4, 2, 32], dtype="float16")[0]
    assert_holds(grouped, [*range(32)] * 2 + [*range(32, 64)] * 2)
    assert_holds(calls.run("anti transposed", ones, [], [1, 2, 3, 4], dtype="float16")[0], np.repeat([1, 2, 3, 4], 32))
    assert calls.findings("anti", ones, n=[4, 3, 32], dtype="float16") == [("error", "truncated-count")]


def test_with_offsets_the_first_row_of_scales_serves_every_group(calls):
    operands, first_row = (np.ones(128, np.int8), [1] * 64, range(64)), [*range(0, 64, 2)] * 4
    assert_holds(calls.run("anti", *operands, n=[4, 0, 0], dtype="float16")[0], first_row)
    y, outcome = calls.launch("anti", *operands, n=[4, 2, 32], dtype="float16")
    assert_holds(y[0], first_row)
    assert outcome.failed and "ignores groups" in str(outcome)
    assert calls.findings("anti", *operands, n=[16, 1, 8], dtype="float16") == [("error", "misaligned")]


def test_a_transposed_half_spreads_its_scales_if_it_has_room(calls):
    def findings(rows, groups, room, kept=128):
        return calls.findings("anti by rows", n=[rows, groups, room, kept], dtype="float16")

    y = calls.run("anti by rows", np.ones(512, np.int8), [], range(8), n=[8, 1, 256, 128], dtype="float16")
    assert_holds(y[0], np.repeat(range(8), 64))
    assert findings(8, 1, 256, kept=112) == [("error", "ub-bounds")]
    assert [findings(8, 2, 256), findings(8, 2, 224, kept=0)] == [[("error", "unsupported")], []]
    assert [findings(4, 1, 128), findings(4, 1, 96)] == [[("error", "truncated-count")], []]


def test_anti_quantising_int4(calls):
    y = calls.run("anti int4", np.array([0x7F, 0x18], np.uint8), dtype="float16")[0].view(BFLOAT16)
    assert y[:4].astype(float).tolist() == [2 * (value + 0.5) for value in (-1, 7, -8, 1)]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("blocks", (1, 32, 2, 2, 8)),
        ("blocks", (2, 3, 2, 3, 5)),
        ("fractal", (2, 17, 1, 1, 3)),
        ("fractal", (3, 2, 2, 2, 2)),
    ],
)
def test_trans_data_puts_each_element_where_its_format_says_and_brings_it_back(calls, name, shape):
    batch, channels, depth, height, width = shape
    c1, area = -(-channels // 16), height * width
    x = np.arange(1, 1 + batch * channels * depth * 16).reshape(batch, channels, depth, 16)
    expected = np.zeros((batch, depth, c1, area, 16) if name == "blocks" else (depth, c1, area, 16, 16))
    for n, c, d, at in itertools.product(*map(range, (batch, channels, depth, area))):
        expected[(n, d, c // 16, at, c % 16) if name == "blocks" else (d, c // 16, at, n, c % 16)] = x[n, c, d, at]
    y = calls.run(name, x, n=[*shape, c1, 20480, area * (name == "blocks")], dtype="float16")
    x[..., area:] = 0
    assert_holds(y[:3].ravel(), expected)
    assert_holds(y[3], x)


def test_trans_data_takes_a_padded_copy_and_leaves_rubbish_after_each_plane(calls):
    def findings(nbytes, cleared_from):
        return calls.findings("blocks", n=[1, 3, 2, 3, 5, 1, nbytes, cleared_from], dtype="float16")

    copy_and_zeros = 2 * (16 + 1) * 2 * 16
    assert findings(copy_and_zeros, 15) == []
    assert findings(copy_and_zeros - 32, 15) == findings(copy_and_zeros, 0) == [("error", "ub-bounds")]


def test_trans_data_refuses_shapes_that_disagree(calls):
    assert calls.findings("blocks", n=[1, 32, 2, 2, 8, 1, 32, 0], dtype="float16") == [("error", "truncated-count")]


def flash(calls, first, second, has_first, apart=192):
    y, statistics = out(2 * second.size + 128, np.float16), out((3, 8, 8))
    x = np.array([first, second], np.float16)
    outcome = calls.kernels.launch("flash", x, y, statistics, [second.shape[1], has_first, apart])
    assert [finding.severity for finding in outcome.findings] == ([] if apart else ["warning"])
    return np.array(y[:-128], float).reshape(2, 8, -1), np.array(y[-128::16], float), np.array(statistics[..., 0])


def test_softmax_flash_v3_gives_the_documented_example(calls):
    x = np.linspace(0, 20, 8 * 2048).reshape(8, -1)
    y = flash(calls, x, x, 0)[0][1]
    np.testing.assert_allclose(y[[0, 1, 2, 5, 6, 7], 0], [0.0049, 0.00488, 0.004868, 0.004894, 0.00472, 0.004684], 5e-4)
    np.testing.assert_allclose(y[0, -3:], [0.998, 1, 1], 5e-4)


def test_softmax_flash_v3_recovers_the_softmax_of_scores_that_were_shifted(calls):
    scores = np.random.default_rng(0).normal(size=(2, 8, 8, 64)) + np.array([3, 4]).reshape(2, 1, 1, 1)
    shifted = (scores - 0.9375 * scores.mean(-1, keepdims=True)).reshape(2, 8, 512)
    (first, second), shrink, (_, total, _) = flash(calls, *shifted, 1)
    powers = np.exp(np.hstack(scores.reshape(2, 8, 512)))
    joined = np.hstack([first * shrink[:, None], second]) / total[:, None]
    np.testing.assert_allclose(joined, powers / powers.sum(1, keepdims=True), 1e-2)


def test_softmax_flash_v3_forgets_a_maximum_that_it_updates_in_place(calls):
    high, low = np.full((8, 512), 0.25), np.zeros((8, 512))
    # Constant scores were 16 times as large before they were shifted, so the second stretch is 4 lower.
    np.testing.assert_allclose(flash(calls, high, low, 1)[0][1], np.exp(-4), 1e-3)
    assert (flash(calls, high, low, 1, apart=0)[0][1] == 1).all()


def test_softmax_flash_v3_follows_its_tiling(calls):
    def findings(*numbers):
        return [(each.severity, each.kind) for each in calls.kernels.launch("rounds", list(numbers)).findings]

    room = 4 * (8 * (512 + 96) + 512)
    assert findings(16, 8, 16, room) == []
    assert findings(16, 8, 16, room - 32) == [("warning", "ub-bounds")]
    assert findings(0, 0, 16, room) == [("error", "truncated-count")]
    assert findings(16, 16, 16, 2 * room) == [("warning", "unsupported")]
    assert findings(4, 4, 4, room) == [("warning", "misaligned")]
