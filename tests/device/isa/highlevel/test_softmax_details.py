"""Where the Atlas A2's softmax differs from the formula: padding in the NZ format, and statistics that fill a block."""

import numpy as np
import pytest

from tests.support.high_level import UNTOUCHED, Calls, assert_holds

SHAPE = "SoftMaxTiling(), SoftMaxShapeInfo(N(0), N(1), N(2), N(3))"
BOTH = {
    "NZ": f"SoftMax<T, false, true, true>(y0, y1, y2, x0, {SHAPE})",
    "simple": f"SimpleSoftMax<T>(y0, x1, x2, x0, {SHAPE})",
    "simple NZ": f"SimpleSoftMax<T, false, false, true>(y0, x1, x2, x0, {SHAPE})",
}
FLOAT = {
    **BOTH,
    "flash NZ": f"SoftmaxFlashV2<T, false, false, false, true>(y0, y1, y2, x0, y3, x1, x2, {SHAPE})",
    "front NZ": f"SoftmaxGradFront<T, false, true>(y0, x0, x1, {SHAPE})",
    "flash": """SoftmaxFlash<T, false, true>(y0, y1, y2, x0, y3, x1, x2, SoftMaxTiling(), N(4),
        SoftMaxShapeInfo(N(0), N(1), N(2), N(3)))""",
}


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, float32=FLOAT, float16=BOTH)


@pytest.mark.parametrize(("dtype", "padding"), [("float32", UNTOUCHED), ("float16", 5)])
def test_nz_padding_is_left_out_of_the_formula(calls, dtype, padding):
    y = calls.run("NZ", [5] * 32, n=[2, 16, 1, 4], dtype=dtype)
    assert_holds(y[0], [0.25] * 4 + [padding] * 12)


def test_flash_copies_nz_padding(calls):
    assert_holds(calls.run("flash NZ", [5] * 32, n=[2, 16, 1, 4])[0], [1] * 4 + [5] * 12)


def test_only_the_last_strip_can_hold_padding(calls):
    assert_holds(calls.run("NZ", n=[1, 32, 1, 4])[1], [16 + 4] * 8)


def test_a_gradient_sums_nz_padding(calls):
    assert_holds(calls.run("front NZ", [2] * 16, [3] * 16, n=[1, 16, 1, 4])[0], [16 * 6] * 8)


@pytest.mark.parametrize(
    ("name", "dtype", "period"), [("simple", "float32", 8), ("simple", "float16", 8), ("simple NZ", "float16", 16)]
)
def test_simple_softmax_uses_each_element_of_a_statistic_and_no_ori_src_k(calls, name, dtype, period):
    y = calls.run(name, [], range(1, 17), n=[1, 32, 1, 0], dtype=dtype)
    assert_holds(y[0], 1 / (np.arange(32) % period + 1), rtol=1e-3)


@pytest.mark.parametrize(("dtype", "rows"), [("float32", 2), ("float16", 1)])
def test_simple_softmax_skips_padding_rows_only_of_halves(calls, dtype, rows):
    assert_holds(calls.run("simple", [], [2] * 32, n=[2, 16, 1, 16], dtype=dtype)[0], [0.5] * 16 * rows)


def test_flash_has_basic_blocks_only_for_an_update(calls):
    assert_holds(calls.run("flash", n=[1, 8, 1, 4, False])[1], [4] * 8)
    assert_holds(calls.run("flash", [], [1] * 64, n=[8, 64, 8, 4, True])[1], [1 + 64] * 64)


def test_flash_cannot_take_a_stretch_that_is_all_masked_out(calls):
    assert np.isnan(calls.run("flash", [-np.inf] * 512, [1] * 64, n=[8, 64, 8, 64, True])[1, :64]).all()
