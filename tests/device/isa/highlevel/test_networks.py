"""Softmax and the normalisations. Most known answers are the documentation's worked examples."""

import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.high_level import UNTOUCHED, Calls, assert_holds

SHAPE = "SoftMaxShapeInfo(N(0), N(1), N(0), N(2))"
EMPTY = "SoftMaxTiling()"
ROWS = "1, N(0), N(1), N(2)"
FLOAT = {
    "SoftMax": f"SoftMax<T>(y0, y1, y2, x0, tmp, {EMPTY}, {SHAPE})",
    "basic block": f"SoftMax<T, false, true>(y0, y1, y2, x0, {EMPTY}, {SHAPE})",
    "NZ": f"SoftMax<T, false, false, true>(y0, y1, y2, x0, {EMPTY}, {SHAPE})",
    "carried shape": f"""uint32_t shape[] = {{1, 8}}, original[] = {{1, 2}};
        x0.SetShapeInfo(ShapeInfo(2, shape, 2, original, DataFormat::ND)); SoftMax(y0, x0, {EMPTY})""",
    "tiled shape": f"SoftMax(y0, x0, SoftMaxFlashV2TilingFunc({SHAPE}, 4, 4, 1024))",
    "unwritten row": f"""auto x = t.New<T>(16); Duplicate(x, T(1), 15); SoftMax(x, x, {EMPTY}, {SHAPE});
        Abs(y0, x, N(3))""",
    "LogSoftMax": f"LogSoftMax(y0, y1, y2, x0, tmp, LogSoftMaxTiling(), {SHAPE})",
    "SimpleSoftMax": f"SimpleSoftMax<T>(y0, x1, x2, x0, {EMPTY}, {SHAPE})",
    "SoftmaxFlash": f"""SoftmaxFlash(y0, y2, x4, x0, y3, x5, x5, {EMPTY}, false, {SHAPE});
        SoftmaxFlash(y1, y2, x4, x1, y3, y2, x4, tmp, {EMPTY}, true, {SHAPE})""",
    "SoftmaxFlashV2": f"""SoftmaxFlashV2(y0, y2, x4, x0, y3, x5, x5, {EMPTY}, {SHAPE});
        SoftmaxFlashV2<T, true>(y1, y2, x4, x1, y3, y2, x4, tmp, {EMPTY}, {SHAPE})""",
    "compact": f"""SoftmaxFlashV2<T, true, false, false, false, compact>(
        x4, y0, y1, y2, x0, y3, x1, x2, SoftMaxFlashV2TilingFunc({SHAPE}, 4, 4, 1024), {SHAPE})""",
    "SoftmaxGrad": f"""SoftmaxGrad(y0, x0, x1, {EMPTY}, false, {SHAPE});
        SoftmaxGrad(y1, x0, x1, tmp, {EMPTY}, true, {SHAPE});
        SoftmaxGradFront(y2, x0, x1, {EMPTY}, {SHAPE})""",
    "Adjust": f"y1.SetValue(0, AdjustSoftMaxRes(y0, x0, 0x3f800000, T(5), {SHAPE}))",
    "LayerNorm": f"LayerNorm(y0, y1, y2, x0, x1, x2, tmp, T(1e-4), OneRound<LayerNormTiling>({ROWS}))",
    "DeepNorm": f"DeepNorm(y0, y1, y2, x0, x1, x2, x3, T(-5.5), T(1e-4), OneRound<DeepNormTiling>({ROWS}))",
    "RmsNorm": f"RmsNorm(y0, x0, x1, T(1e-6), OneRound<RmsNormTiling>({ROWS}))",
    "hand-filled": """RmsNormTiling tiling{1, 5, 8, 8};
        tiling.loopRound = N(0), tiling.mainBshLength = 16, tiling.tailBshLength = N(1);
        RmsNorm(y0, x0, x1, T(1), tiling)""",
    "BatchNorm": "BatchNorm(y0, y1, y2, x0, x1, x2, T(1e-3), OneRound(BatchNormTiling{8, 8}))",
    "GroupNorm": "GroupNorm(y0, y1, y2, x0, x1, x2, T(0), OneRound(GroupNormTiling{2, 8, 8, 4}))",
    "with rstd": """LayerNorm<T, T>(x3, y1, y2, x0, x1, x2, 0.0f, LayerNormPara{2, 2, 8}, OneRound(2, 8));
        Adds(y0, x3, T(0), 2); Adds(y0[8], x3[8], T(0), 2)""",
    "Normalize": """Normalize<T, T, false, NLCFG_NOBETA>(x4, y1, x1, x2, x0, x3, LocalTensor<T>(), tmp, 0.0f,
        {1, 3, 8}); Adds(y0, x4, T(0), 3)""",
    "LayerNormGrad": f"LayerNormGrad(y0, y1, x0, x1, x2, x3, x4, T(0), OneRound<LayerNormGradTiling>({ROWS}))",
    "LayerNormGradBeta": f"LayerNormGradBeta(y0, y1, x0, x1, tmp, OneRound<LayerNormGradBetaTiling>({ROWS}))",
    "Welford": """uint32_t pieces = (N(0) + 7) / 8, last = (N(0) + 7) % 8 + 1;
        for (uint32_t piece = 1; piece <= pieces; ++piece) WelfordUpdate(x1, x2, x1, x2, x0[8 * piece - 8], tmp,
            WelfordUpdateParam{1, 8, piece < pieces ? 8 : last, 1.0f / piece});
        WelfordFinalize(y0, y1, x1, x2,
            WelfordFinalizePara{pieces, 8, pieces, last, pieces - 1, 8 - last, 0.125f, 1.0f / N(0)})""",
    "with counts": "WelfordFinalize(y0, y1, x0, x0, As<int32_t>(x1), tmp, {4, 32, 0, 0, 0, 0, 0, 1.0f / 4096})",
}
HALF = {"float statistics": f"SoftMax<T>(y0, As<float>(y1), As<float>(y2), x0, {EMPTY}, {SHAPE})"}
PRELUDE = "constexpr SoftmaxConfig compact(true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC);\n"

ROW = [-9, -8, -7, -6, -5, -4, -3, -2]
SHARES = [0.0005766128, 0.001567396, 0.004260624, 0.011581578, 0.031481992, 0.08557693, 0.23262219, 0.63233274]
NORMALISED = [0, -0.09107912, 0.69070506, 2.3453526, 4.8728633, 8.273237, 12.546474, 17.692575]
VALUES = st.integers(-80, 80).map(lambda n: n / 8)


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, PRELUDE, float32=FLOAT, float16=HALF)


def softmax(row):
    return [math.exp(value) / math.fsum(map(math.exp, row)) for value in row]


def test_softmax_fills_a_block_with_each_statistic(calls):
    y = calls.run("SoftMax", [ROW, [3] * 8], n=[2, 8, 8])
    assert_holds(y[0], [SHARES, [0.125] * 8])
    assert_holds(y[1], [[1.5814459] * 8, [8] * 8])
    assert_holds(y[2], [[-2] * 8, [3] * 8])


def test_half_softmax_with_float_statistics(calls):
    y = calls.run("float statistics", [3] * 32, n=[2, 16, 16], dtype="float16")
    assert_holds(y[0], [1 / 16] * 32)
    assert y[1, :32].view(np.float32).tolist() == [16] * 16
    assert y[1, 32] == UNTOUCHED


@given(st.lists(VALUES, min_size=1, max_size=24))
def test_softmax_ignores_the_padding(calls, row):
    y = calls.run("SoftMax", row + [50] * (24 - len(row)), n=[1, 24, len(row)])
    np.testing.assert_allclose(y[0, : len(row)], softmax(row), rtol=1e-6)


def test_softmax_in_the_nz_format(calls):
    x = np.arange(64).reshape(2, 32) % 7
    y = calls.run("NZ", np.concatenate([x[:, :16], x[:, 16:]]), n=[2, 32, 32])
    first, second = map(softmax, x.tolist())
    assert_holds(y[0], first[:16] + second[:16] + first[16:] + second[16:])


def test_the_shape_may_come_from_the_tensor_or_the_tiling(calls):
    assert calls.run("carried shape")[0, :2].tolist() == [0.5, 0.5]
    assert_holds(calls.run("tiled shape", ROW, n=[1, 8, 8])[0], SHARES)
    assert calls.findings("tiled shape", n=[0, 0, 0]) == [("error", "truncated-count")]


@pytest.mark.parametrize(
    ("name", "n", "expected"),
    [
        ("SoftMax", [2, 6, 6], [("error", "misaligned")]),
        ("basic block", [8, 64, 64], []),
        ("basic block", [4, 64, 64], [("error", "misaligned")]),
        ("unwritten row", [2, 8, 8, 8], []),
        ("unwritten row", [2, 8, 8, 9], [("error", "uninitialised")]),
        ("unwritten row", [2, 8, 7, 15], []),
        ("LayerNorm", [0, 0, 0], [("error", "truncated-count")]),
    ],
)
def test_misuse(calls, name, n, expected):
    assert calls.findings(name, n=n) == expected


def test_log_softmax_is_in_base_ten(calls):
    expected = [-3.2391157, -2.8048213, -2.3705268, -1.9362322, -1.5019379, -1.0676433, -0.6333489, -0.19905435]
    assert_holds(calls.run("LogSoftMax", ROW, n=[1, 8, 8])[0], expected)


def test_simple_softmax(calls):
    assert_holds(calls.run("SimpleSoftMax", ROW, [1.5814459] * 8, [-2] * 8, n=[1, 8, 8])[0], SHARES)


@given(st.lists(VALUES, min_size=16, max_size=16))
def test_two_flash_steps_make_the_softmax_of_the_whole_row(calls, row):
    for name in ("SoftmaxFlash", "SoftmaxFlashV2"):
        first, second, total, rescale = calls.run(name, row[:8], row[8:], n=[1, 8, 8])[:, :8]
        whole = np.concatenate([first * rescale, second]) / (total[0] if name == "SoftmaxFlashV2" else 1)
        np.testing.assert_allclose(whole, softmax(row), rtol=2e-6)


def test_flash_with_one_statistic_a_row(calls):
    y = calls.run("compact", [[0] * 8, [1] * 8], [2, 2], [math.log(4), 1], n=[2, 8, 8])
    for result, expected in zip(y, ([0, 1], [2 + 8 / 4, 2 + 8], [math.log(4), 1], [1, 1]), strict=True):
        assert_holds(result, expected)


def test_softmax_gradients(calls):
    y = calls.run("SoftmaxGrad", [2] * 8, ROW, n=[1, 8, 8])
    assert_holds(y[0], [(2 + 88) * value for value in ROW])
    assert_holds(y[1], [-88] * 8)
    assert_holds(y[2], [-88] * 8)


def test_adjusting_the_rows_with_a_given_maximum(calls):
    y = calls.run("Adjust", [[0] * 8, [1] * 8, [2] * 8], n=[3, 16, 16])
    assert_holds(y[0], [UNTOUCHED] * 16 + [5] * 16)
    assert (y[1, 0], calls.run("Adjust", n=[3, 16, 16])[1, 0]) == (1, 0)


def test_layer_norm(calls):
    y = calls.run("LayerNorm", range(16), range(8), range(8), n=[2, 8, 8])
    assert_holds(y[0], NORMALISED * 2, atol=2e-6)
    assert_holds(y[1], [3.5, 11.5])
    assert_holds(y[2], [5.25, 5.25])


def test_deep_norm_gives_the_variance(calls):
    y = calls.run("DeepNorm", range(8), range(8), range(8), range(8), n=[1, 8, 8])
    assert_holds(y[0], [2 * beta - value for beta, value in enumerate(NORMALISED)], atol=2e-4)
    assert_holds(y[1], [-15.75])
    assert_holds(y[2], [106.3125])


def test_rms_norm(calls):
    y = calls.run("RmsNorm", range(16), range(16), n=[1, 16, 16])
    assert_holds(y[0], [0.11359233 * index**2 for index in range(16)])
    assert_holds(calls.run("RmsNorm", [3, -3], [2] * 8, n=[1, 8, 2])[0], [2, -2, 0, 0, 0, 0, 0, 0])


def test_batch_norm_scales_each_sample(calls):
    y = calls.run("BatchNorm", range(64), range(8), range(8))
    column = [0, -0.091073155, 0.6907122, 2.345356, 4.8728585, 8.27322, 12.546439, 17.692516]
    assert_holds(y[0], np.repeat(column, 8), atol=2e-4)
    assert_holds(y[1], range(28, 36))
    assert_holds(y[2], [336] * 8)


def test_group_norm(calls):
    y = calls.run("GroupNorm", range(128), range(8), [1] * 8)
    assert_holds(y[0], [(index % 16 - 7.5) / 21.25**0.5 * (index // 8 % 8) + 1 for index in range(128)])
    assert_holds(y[1], np.arange(8) * 16 + 7.5)
    assert_holds(y[2], [21.25] * 8)


def test_layer_norm_with_rstd_and_normalize(calls):
    y = calls.run("with rstd", [[1, 5] + [9] * 6, [2, 1] + [9] * 6], [2, 3], [10, 20])
    assert_holds(y[0], [8, 23] + [UNTOUCHED] * 6 + [12, 17])
    assert_holds(y[1], [3, 1.5])
    assert_holds(y[2], [0.5, 2])
    y = calls.run("Normalize", [1, 3, 7], [1], [4], [1, 2, 3])
    assert_holds(y[0], [0, 2, 9])
    assert_holds(y[1], [0.5])


def test_the_gradient_of_layer_norm_matches_finite_differences(calls):
    x, dy, gamma = np.random.default_rng(0).normal(size=(3, 8))

    def loss(x):
        return np.sum((x - x.mean()) / x.std() * gamma * dy)

    y = calls.run("LayerNormGrad", dy, x, [x.var()], [x.mean()], gamma, n=[1, 8, 8])
    assert_holds(y[0], [(loss(x + step) - loss(x - step)) / 2e-6 for step in np.eye(8) * 1e-6], atol=1e-5)
    assert_holds(y[1], (x - x.mean()) / x.std(), atol=1e-6)


def test_the_gradients_of_gamma_and_beta(calls):
    y = calls.run("LayerNormGradBeta", range(64), range(64), n=[8, 8, 8])
    assert_holds(y[0], [8960, 9416, 9888, 10376, 10880, 11400, 11936, 12488])
    assert_holds(y[1], range(224, 288, 8))


@given(st.lists(VALUES, min_size=8, max_size=50))
def test_welford_finds_the_mean_and_variance_of_any_row(calls, row):
    y = calls.run("Welford", row, n=[len(row)])
    assert_holds(y[0], [statistics.mean(row)] + [0] * 7, atol=1e-5)
    assert_holds(y[1], [statistics.pvariance(row)] + [0] * 7, atol=1e-4)


def test_welford_with_counts(calls):
    y = calls.run("with counts", range(32), np.full(32, 4, np.int32))
    assert_holds(y[0], [0.484375] + [0] * 7)
    assert_holds(y[1], [9.831062] + [0] * 7)


@pytest.mark.parametrize(("rounds", "tail", "is_short"), [(2, 8, False), (2, 0, True), (0, 0, True)])
def test_a_tiling_whose_rounds_leave_rows_out_is_an_error(calls, rounds, tail, is_short):
    assert calls.findings("hand-filled", n=(rounds, tail)) == [("error", "truncated-count")] * is_short
