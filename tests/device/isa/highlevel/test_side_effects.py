"""What the high-level APIs do to padding, to their sources and to the mask on the Atlas A2."""

import math

import numpy as np
import pytest

from tests.support.high_level import UNTOUCHED, Calls, assert_holds
from tests.support.kernels import out

SPOILT = [("error", "ub-bounds")]
ONE_ROW = "SoftMaxTiling(), SoftMaxShapeInfo(1, 8, 1, 8)"
GRADIENT = "x0, x1, x2, x3, x4, T(1), OneRound<LayerNormGradTiling>(1, 1, 8, N(1))"
UNMASKED = "Adds<T, false>(y1, x0, T(0), MASK_PLACEHOLDER, 1, {1, 1, 8, 8})"
PRELUDE = """
constexpr SoftmaxConfig twoColumns = {true, 1, 2}, unchecked = {false};
constexpr CumSumConfig downColumns{false, false, false};
"""
FLOAT = {
    "fewer rows": "SoftMax(y0, x0, SoftMaxTiling(), SoftMaxShapeInfo(2, 8, 1, 8))",
    "constant shape": f"SoftMax<T, false, false, twoColumns>(y0, x0, {ONE_ROW})",
    "basic block": "SoftMax<T, false, true>(y0, y1, y2, x0, SoftMaxTiling(), SoftMaxShapeInfo(8, 64, 8, 2))",
    "no basic block": f"SoftMax<T, false, true>(y0, x0, {ONE_ROW})",
    "unchecked": f"SoftmaxFlashV2<T, false, false, false, false, unchecked>(y0, y1, y2, x0, y3, x1, x2, {ONE_ROW})",
    "SoftMax reuses": f"SoftMax<T, true>(y0, x0, {ONE_ROW}); Abs(y1, x0, 8)",
    "SoftMax in place": f"SoftMax<T, true>(y0, y0, {ONE_ROW})",
    "LayerNorm": "LayerNorm(y0, y1, y2, x0, x1, x2, T(0), OneRound<LayerNormTiling>(1, 1, 8, 4))",
    "with rstd": """LayerNorm<T, T>(x3, y1, y2, x0, x1, x2, 0.0f, {1, 2, 8}, OneRound(1, 8));
        Abs(y0, x3, N(0))""",
    "GroupNorm": "GroupNorm(y0, y1, y2, x0, x1, x2, T(0), OneRound(GroupNormTiling{1, 1, 2, 1}))",
    "GroupNorm in place": "GroupNorm(y0, y1, y2, y0, x1, x2, T(1), OneRound(GroupNormTiling{1, 1, 8, 1}))",
    "gradient": f"LayerNormGrad(y0, y1, {GRADIENT})",
    "gradient reuses": f"LayerNormGrad<T, true>(y0, y1, {GRADIENT}); Abs(y2, x0[N(0)], 8)",
    "beta reuses": """LayerNormGradBeta<T, true>(y0, y1, x0, x1, OneRound<LayerNormGradBetaTiling>(1, 1, 8, 6));
        Abs(y2, x0[N(0)], 6)""",
    "scales": "AscendQuant(As<int8_t>(y0), x0, x1, x2, 32, 32, 32); Abs(y1, x0[N(0)], 8)",
    "counted": """auto x = As<int32_t>(x0); x.SetSize(24); x1.SetSize(8);
        if (N(0)) AscendDequant(y0, x, x1, N(0)); else AscendDequant(y0, x, x1)""",
    "xor reuses": """ReduceXorSum<int16_t, true>(As<int16_t>(y0), As<int16_t>(x0), As<int16_t>(x1), 32);
        Abs(y1, x0[N(0)], 8)""",
    "sum reuses": """Abs(x0[8], As<T>(tmp), 8); uint32_t shape[] = {2, 16};
        ReduceSum<T, Pattern::Reduce::RA, true>(x3, x0, shape, true); Abs(y0, x3, N(0))""",
    "Power in place": "Adds(y0, x0, T(0), 8); Power(y0, y0, x1, 8)",
    "integer Power in place": """auto y = As<int32_t>(y0); Duplicate(y, 3, 8); Power(y, y, int32_t(N(0)), 8)""",
    "Digamma": "Digamma(y0, x0, 3)",
    "Pad": "Pad(y0, x0, PadParams(1, 2, 9), PadTiling{1, N(0), 4})",
    "DropOut": "DropOut(y0, x0, As<uint8_t>(x1), 0.5f, DropOutShapeInfo(N(0), 8, N(1)))",
    "short Select": "x0.SetSize(N(0)); SelectWithBytesMask(y0, T(1), x0, As<bool>(x1), tmp, {2, 32, 32})",
    "Sum's mask": f"Sum(y0, x1, tmp, SumParams{{1, 320, N(0)}}); {UNMASKED}",
    "Mean's mask": f"Mean(y0, x1, tmp, MeanParams{{2, 128, 128}}); {UNMASKED}",
    "CumSum's mask": f"CumSum<half, downColumns>(As<half>(y0), As<half>(y2), As<half>(x1), {{2, 16}}); {UNMASKED}",
}
WRONG_IN_PLACE = {
    "Acos": "Acos(y0, y0, 8)",
    "Sin, reusing": "Sin<T, true>(y0, y0, 8)",
    "Exp, reusing": "Exp<T, 8, true>(y0, y0, 8)",
    "GeGLU": "GeGLU(y0, y0, x1, 8)",
    "SwiGLU": "SwiGLU(y0, x0, y0, 1.0f, 8)",
    "ReGlu": "ReGlu(y0, y0, x1, 8)",
    "Power's exponent": "Power(y0, x0, y0, 8)",
    "Digamma in place": "Digamma(y0, y0, 8)",
    "Lgamma, reusing": "Lgamma<T, true>(y0, y0, 8)",
    "Xor": "Xor(As<int16_t>(y0), As<int16_t>(y0), As<int16_t>(x1), 16)",
}
RIGHT_IN_PLACE = {
    "ReGlu's gate": "ReGlu(y0, x0, y0, 8)",
    "half GeGLU": "GeGLU(As<half>(y0), As<half>(y0), As<half>(x1), 16)",
    "half Power": "Power(As<half>(y0), As<half>(y0), half(3), 16)",
    "integer Power's exponent": "auto y = As<int32_t>(y0); Duplicate(y, 3, 8); Power(y, 2, y, 8)",
    "half Digamma": "Digamma(As<half>(y0), As<half>(y0), 16)",
    "Lgamma": "Lgamma(y0, y0, 8)",
    "Sigmoid": "Sigmoid(y0, y0, 8)",
    "Tanh": "Tanh(y0, y0, 8)",
    "ClampMin": "ClampMin(y0, y0, T(0), 8)",
    "Exp": "Exp<T, 8>(y0, y0, 8)",
    "Sin": "Sin(y0, y0, 8)",
    "Erf": "Erf(y0, y0, 8)",
    "Broadcast": "uint32_t from[] = {1, 8}, to[] = {4, 8}; Broadcast<T, 2, 0>(y0, y0, to, from)",
}
HALF = {"zero": "FasterGeluV2(y0, x0, 1); FasterGeluV2<T, true>(y1, x0, 1)"}


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, PRELUDE, float32=FLOAT | WRONG_IN_PLACE | RIGHT_IN_PLACE, float16=HALF)


def test_which_part_of_the_matrix_softmax_takes(calls):
    assert_holds(calls.run("fewer rows")[0], [1 / 8] * 8)
    assert calls.run("constant shape")[0, :2].tolist() == [0.5, 0.5]
    assert_holds(calls.run("basic block")[0], [1 / 64] * 512)
    assert_holds(calls.run("no basic block")[0], [1 / 8] * 8)
    assert calls.findings("unchecked") == [("error", "truncated-count")]


def test_layer_norm_sums_its_padding(calls):
    y = calls.run("LayerNorm", [1, 3, 1, 3])
    assert_holds(y[1], [2])
    assert_holds(y[2], [(4 * 1 + 4 * 2**2) / 4])


def test_layer_norm_with_rstd_lets_a_nan_in_and_leaves_rubbish_in_the_padding(calls):
    assert calls.run("with rstd", [1, 3, 50], n=[2])[1, 0] == 2
    assert math.isnan(calls.run("with rstd", [1, 3, math.nan], n=[2])[1, 0])
    assert calls.findings("with rstd", [1, 3], n=[3]) == SPOILT


def test_group_norm_needs_zeros_after_each_plane(calls):
    assert_holds(calls.run("GroupNorm", [1, 3], [2], [10])[0], [8, 12] + [0] * 6)
    assert_holds(calls.run("GroupNorm", [1, 3, 6], [2], [10])[1], [5])


def test_the_gradient_sums_its_padding(calls):
    """With x at its mean and a deviation of 1, the gradient is dy less the average of dy."""
    dy = [1, 2, 3, 4, 10, 0, 0, 0]
    assert_holds(calls.run("gradient", dy, [], [], [], [1] * 8, n=[0, 4])[0], [each - 20 / 4 for each in dy])


@pytest.mark.parametrize(
    ("name", "spoilt"),
    [
        ("gradient reuses", [True, True, False]),
        ("beta reuses", [True, False, False]),
        ("xor reuses", [False, True, False]),
        ("scales", [False, True, True]),
    ],
)
def test_which_of_the_first_three_sources_are_overwritten(calls, name, spoilt):
    assert [calls.findings(name, n=[1024 * source, 8]) == SPOILT for source in range(3)] == spoilt


def test_softmax_reuses_its_source_unless_that_is_the_result(calls):
    assert calls.findings("SoftMax reuses") == SPOILT
    assert_holds(calls.run("SoftMax in place")[0], [1 / 8] * 8)


def test_a_result_derives_from_its_source_as_it_was_before_it_was_spoilt(calls):
    assert_holds(calls.run("sum reuses", range(32), n=[8])[0], range(16, 32, 2))
    assert calls.findings("sum reuses", n=[9]) == [("error", "uninitialised")]


def test_the_gradients_of_gamma_and_beta_have_no_padding(calls):
    assert_holds(calls.run("beta reuses", [2] * 8, [3] * 8, n=[1024])[0], [6] * 6)


def test_the_count_of_dequantising_is_that_of_the_source(calls):
    x, expected = np.full(24, 2, np.int32), [*range(0, 16, 2)] * 3
    assert_holds(calls.run("counted", x, range(8))[0], expected)
    assert_holds(calls.run("counted", x, range(8), n=[11])[0], expected[:11])


def test_padding_starts_at_the_original_width_and_must_fill_its_block(calls):
    assert_holds(calls.run("Pad", range(8), n=[8])[0], [0, 1, 2, 3, 9, 9, 6, 7])
    assert calls.findings("Pad", n=[4]) == [("error", "misaligned")]


def test_a_byte_of_the_drop_out_mask_is_a_factor(calls):
    y = calls.run("DropOut", [1, 1, 1, math.nan], np.uint8([0, 1, 3, 0]), n=[1, 8])
    assert_holds(y[0], [0, 2, 6, math.nan, 0, 0, 0, 0])
    assert calls.findings("DropOut", n=[2, 16]) == [("error", "misaligned")]


def test_select_goes_by_the_size_of_its_source(calls):
    assert [calls.findings("short Select", n=[size]) for size in (64, 32)] == [[], [("error", "truncated-count")]]


@pytest.mark.parametrize(
    ("name", "n", "lanes"),
    [
        ("Sum's mask", 64, range(64)),
        ("Sum's mask", 320, [0, 2]),
        ("Mean's mask", 0, [1]),
        ("CumSum's mask", 0, range(32)),
    ],
)
def test_a_count_stays_behind_in_the_mask(calls, name, n, lanes):
    assert np.flatnonzero(calls.run(name, n=[n])[1] != UNTOUCHED).tolist() == list(lanes)


@pytest.mark.parametrize("name", [*WRONG_IN_PLACE, "GroupNorm in place", *RIGHT_IN_PLACE])
def test_working_in_place(calls, name):
    assert calls.findings(name) == ([] if name in RIGHT_IN_PLACE else SPOILT)


def test_working_in_place_is_a_warning_where_it_is_only_forbidden(calls):
    assert calls.findings("Power in place") == [("warning", "ub-bounds")]


def test_power_in_place_is_wrong_where_it_needs_its_base_again(calls):
    def is_wrong(name, *inputs, **options):
        return SPOILT[0] in calls.findings(name, *inputs, **options)

    assert [is_wrong("Power in place", [-2], [exponent]) for exponent in (2, 3, 0.5)] == [False, True, True]
    assert [is_wrong("integer Power in place", n=[exponent]) for exponent in (4, 5)] == [False, True]


def test_digamma_goes_on_to_a_multiple_of_eight(calls):
    harmonic = np.cumsum([0, *(1 / np.arange(1, 8))])
    assert_holds(calls.run("Digamma", range(1, 9))[0], harmonic - np.euler_gamma)


def test_faster_gelu_v2_of_a_half_zero(calls):
    low, high = calls.run("zero", dtype="float16")[:2, 0]
    assert math.isnan(low)
    assert high == 0


SPREAD = """
KERNEL(spread) {
    Bench t;
    auto x = t.In<float>(a, 8), y = t.New<float>(16);
    const uint32_t from[] = {1, uint32_t(Int(c))}, to[] = {2, 8};
    Broadcast<float, 2, 0>(y, x, to, from), Adds(y, y, 1.0f, 16), t.Out(b, y, 16);
}
"""


def test_broadcast_ends_with_a_barrier(build_kernels):
    kernels, x, y = build_kernels(SPREAD), np.arange(8, dtype=np.float32), out((2, 8))
    for columns in (1, 8):
        kernels.run("spread", x, y, columns, auto_sync=False)
        assert (y == x[:columns] + 1).all()
