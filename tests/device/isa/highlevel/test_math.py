import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.high_level import UNTOUCHED, Calls, assert_holds

EULER, LN2, PI, INF, NAN = 0.5772156649015329, math.log(2), math.pi, math.inf, math.nan

UNARY = {
    "Sin": {PI / 6: 0.5, -PI / 2: -1, 0: 0},
    "Cos": {PI / 3: 0.5, PI: -1, 0: 1},
    "Tan": {PI / 4: 1, -PI / 3: -(3**0.5)},
    "Asin": {0.5: PI / 6, -1: -PI / 2, 2: NAN},
    "Acos": {0.5: PI / 3, -1: PI},
    "Atan": {1: PI / 4, -INF: -PI / 2},
    "Sinh": {LN2: 0.75, -LN2: -0.75},
    "Cosh": {LN2: 1.25, 100: INF},
    "Tanh": {LN2: 0.6, -100: -1},
    "Asinh": {0.75: LN2, -0.75: -LN2},
    "Acosh": {1.25: LN2, 1: 0},
    "Atanh": {0.6: LN2},
    "Erf": {1: 0.8427007929, -INF: -1, 0: 0},
    "Erfc": {1: 0.1572992071, 5: 1.5374597944e-12, -INF: 2},
    "Lgamma": {5: math.log(24), 0.5: math.log(PI) / 2, -0.5: math.log(2 * PI**0.5), 0: INF, -3: INF, NAN: NAN},
    "Digamma": {1: -EULER, 0.5: -EULER - 2 * LN2, -0.5: 2 - EULER - 2 * LN2, 4: 11 / 6 - EULER, 0: -INF, -2: NAN}
    | {2: 1 - EULER, 3: 1.5 - EULER},
    "Log": {math.e: 1, 0: -INF, -1: NAN},
    "Log2": {8: 3, 0.25: -2},
    "Log10": {1000: 3},
    "Floor": {3.9: 3, -3.9: -4, 3e38: 3e38},
    "Ceil": {3.9: 4, -3.9: -3},
    "Round": {3.5: 4, 2.5: 2, -3.4: -3, -0.5: 0},
    "Trunc": {3.9: 3, -3.9: -3},
    "Frac": {5592.625: 0.625, -258.25: -0.25},
    "Sign": {-2.5: -1, 0: 0, 1e-40: 1, INF: 1},
    "Sigmoid": {0: 0.5, math.log(3): 0.75, -200: 0, 200: 1},
    "Silu": {1: 0.7310586, -2: -0.23840587},
    "Exp<T, 15>": {-7.5: 0.000553084, 7.5: 1808.04, -INF: 0, INF: INF},
    "Exp<T, 2>": {1.5: math.e * (1 + 0.5 + 0.125)},
    "Exp<T, 0, false>": {LN2: 2},
}
# The documentation's examples, which are in half.
GELUS = {
    "Gelu": {-2.56: -0.01295471, -0.7466: -0.17004395, 0.407: 0.26782227, 2.55: 2.5390625},
    "FasterGelu": {-1.83887: -0.0769653, 3.12891: 3.11328, 1.3291: 1.20312},
    "FasterGeluV2": {-1.251: -0.1411, 1.074: 0.916, 0.0841: 0.0486, 5.633: 5.633, -6.137: 0},
}
SEVERAL = {
    "Power(y0, x0, x1, tmp, N(0))": ([2, -2, 9, 0, -8], [10, 3, 0.5, 0, 0.5], [1024, -8, 3, 1, NAN]),
    "Power(y0, x0, T(2), N(0))": ([3, -0.5], [], [9, 0.25]),
    "Power(y0, T(2), x0, tmp, N(0))": ([3, -1], [], [8, 0.5]),
    "Fmod(y0, x0, x1, N(0))": ([2, -3, 7], [1.5, 1.25, -2], [0.5, -0.5, 1]),
    "ClampMax(y0, x0, tmp, T(2), N(0))": ([1, 2, 3], [], [1, 2, 2]),
    "ClampMin(y0, x0, T(2), N(0))": ([1, 2, 3], [], [2, 2, 3]),
    "Axpy(y0, x0, T(2), tmp, N(0))": ([1, -3], [], [UNTOUCHED + 2, UNTOUCHED - 6]),
    "Swish(y0, x0, N(0), T(1.702))": ([-4, 4], [], [-0.00441472, 3.995585]),
    "SwiGLU(y0, x0, x1, 1.0f, tmp, N(0))": ([-4, 4], [0.5, 0.5], [-1.2449187, 1.2449187]),
    "GeGLU(y0, x0, x1, N(0))": ([-2.56, 1], [2, 0], [-2.56 * 1.9545977, 0]),
    "ReGlu(y0, x0, x1, N(0))": ([2, 2], [-1.6, 0.3], [0, 0.6]),
}
FLOAT = {
    **{name: f"{name}(y0, x0, N(0))" for name in UNARY},
    **{call: call for call in SEVERAL},
    "every form": """x0.SetSize(8); Cos(y0, x0); Cos(y1, x0, tmp); Cos<T, false>(y2, x0, tmp, 8);
        Cos<T, false, anyRange>(y3, x0, 8)""",
    "any range": "Cos<T, false, anyRange>(y0, x0, 8)",
    "rows": "CumSum(y0, y1, x0, CumSumInfo{2, N(0)})",
    "columns": "CumSum<T, downColumns>(y0, y1, x0, tmp, {2, 8})",
    "kept in tmp": "Duplicate(As<T>(tmp), T(1), 2048); Sin(y0, x0, tmp, 64); Adds(y1, As<T>(tmp)[N(0)], T(0), 8)",
    "reused": "Sin<T, true>(y0, x0, 8); Adds(N(0) ? y1 : x1, x0, T(0), 8)",
    "kept in free UB": """LocalTensor<T> rest; PopStackBuffer<T, TPosition::VECCALC>(rest); Duplicate(rest, T(1), 8);
        if (N(0)) Sin(y0, x0, 8); Adds(y1, rest, T(0), 8); y2.SetValue(0, rest.GetSize())""",
    "later buffer": """LocalTensor<T> later; for (int turn = 0; turn < 2; ++turn) { Sin(y0, x0, 8);
        if (!turn) Duplicate(later = t.New<T>(8), T(5), 8); } Adds(y1, later, T(0), 8)""",
    "full UB": "t.New<uint8_t>(192 * 1024 - 10 * 4096 - 8192 - N(0)); Floor(y1, x0, 8); Sin(y0, x0, 8)",
    "overlap": "Sin(x0[N(0)], x0, 64)",
    "floor in place": "Floor(y0, y0, 64)",
    "tmp is src": "Sin(y0, x0, As<uint8_t>(x0), 8)",
    "no tmp": "Sin(y0, x0, LocalTensor<uint8_t>(), 8)",
    "short dst": "Sin(t.New<T>(8), x0, 9)",
    "unwritten": "auto x = t.New<T>(16); Duplicate(x, T(0), 8); Cos(x1, x, 16); Adds(y0, x1, T(0), N(0))",
}
HALF = {
    **{name: f"{name}(y0, x0, tmp, N(0))" for name in GELUS},
    "Sin": "Sin(y0, x0, N(0))",
    "reused": FLOAT["reused"],
}
PRELUDE = """
constexpr CosConfig anyRange = {CosAlgo::RADIAN_REDUCTION};
constexpr CumSumConfig downColumns{false, false, true};
"""


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(
        build_kernels,
        '#include "lib/math/cos.h"\n#include "adv_api/pad/broadcast.h"\n' + PRELUDE,
        float32=FLOAT,
        float16=HALF,
        int32={"Power": "Power(y0, x0, x1, N(0))", "Sin": "Sin(y0, x0, 8)"},
        int16={"Xor": "Xor(y0, x0, x1, tmp, N(0))"},
    )


@pytest.mark.parametrize("name", UNARY)
def test_known_values(calls, name):
    known = UNARY[name]
    assert_holds(calls.run(name, list(known), n=[len(known)])[0], list(known.values()), rtol=4e-6, atol=1e-30)


@pytest.mark.parametrize("name", GELUS)
def test_the_documented_gelu_examples(calls, name):
    known = GELUS[name]
    y = calls.run(name, list(known), n=[len(known)], dtype="float16")
    assert_holds(y[0], list(known.values()), rtol=5e-3)


@pytest.mark.parametrize("call", SEVERAL)
def test_known_values_of_several_operands(calls, call):
    *inputs, expected = SEVERAL[call]
    assert_holds(calls.run(call, *inputs, n=[len(expected)])[0], expected)


def test_integer_powers_wrap_and_truncate(calls):
    y = calls.run("Power", [3, -2, 2, 2, -1, -1, 1, 0], [4, 31, 32, -1, -3, -2, -5, 0], n=[8], dtype="int32")
    assert_holds(y[0], [81, -(2**31), 0, 0, -1, 1, 1, 1], rtol=0)


@given(st.lists(st.tuples(*[st.integers(-(2**15), 2**15 - 1)] * 2), min_size=1, max_size=300))
def test_xor_of_any_pairs(calls, pairs):
    y = calls.run("Xor", *zip(*pairs, strict=True), n=[len(pairs)], dtype="int16")
    assert_holds(y[0], [a ^ b for a, b in pairs], rtol=0)


@given(st.lists(st.floats(-65504, 65504, width=16), min_size=1, max_size=200))
def test_a_half_result_is_the_true_one_rounded(calls, x):
    y = calls.run("Sin", x, n=[len(x)], dtype="float16")
    assert_holds(y[0], np.float16([math.sin(value) for value in x]), rtol=0, atol=0)


@given(st.lists(st.integers(-2000, 2000).map(lambda n: n / 64 + 1 / 128), min_size=1, max_size=50))
def test_the_gamma_functions_obey_their_recurrences(calls, x):
    x = np.array(x)
    for name, step in (("Digamma", 1 / x), ("Lgamma", np.log(np.abs(x)))):
        here, next_one = (calls.run(name, values, n=[len(x)])[0, : len(x)] for values in (x, x + 1))
        np.testing.assert_allclose(next_one - here, step, atol=5e-5)


def test_every_form_gives_the_same_and_no_count_means_the_whole_source(calls):
    for result in calls.run("every form", [0, PI] * 4):
        assert_holds(result, [1, -1] * 4)


def test_cumulative_sums(calls):
    x = [[1] * 8, range(8)]
    y = calls.run("rows", x, n=[8])
    assert_holds(y[0], [range(1, 9), [0, 1, 3, 6, 10, 15, 21, 28]])
    assert_holds(y[1], [])
    y = calls.run("columns", x)
    assert_holds(y[0], [[1] * 8, range(1, 9)])
    assert_holds(y[1], range(1, 9))
    assert calls.findings("rows", n=[6]) == [("error", "misaligned")]


def test_the_work_buffer_is_spoilt_as_far_as_the_host_helper_says(calls):
    assert calls.findings("kept in tmp", n=[3 * 64 - 8]) == [("error", "ub-bounds")]
    assert_holds(calls.run("kept in tmp", n=[3 * 64])[1], [1] * 8)


def test_a_reused_float_source_is_spoilt(calls):
    assert_holds(calls.run("reused", [PI / 2] * 8)[0], [1] * 8)
    assert calls.findings("reused", n=[1]) == [("error", "ub-bounds")]
    assert_holds(calls.run("reused", [2] * 8, n=[1], dtype="float16")[1], [2] * 8)


def test_without_a_work_buffer_the_free_ub_is_used(calls):
    y = calls.run("kept in free UB")
    assert y[2, 0] == (192 * 1024 - 10 * 4096 - 8192) / 4
    assert calls.findings("kept in free UB", n=[1]) == [("error", "ub-bounds")]
    assert_holds(calls.run("later buffer")[1], [5] * 8)


@pytest.mark.parametrize(
    ("name", "n", "expected"),
    [
        ("full UB", 0, [("error", "ub-overflow")]),
        ("full UB", 352, [("error", "ub-overflow")]),
        ("full UB", 384, [("warning", "ub-overflow")]),
        ("full UB", 768, []),
        ("overlap", 0, []),
        ("overlap", 8, [("error", "ub-bounds")]),
        ("overlap", 64, []),
        ("overlap", 65, [("error", "misaligned")]),
        ("floor in place", 0, []),
        ("no tmp", 0, [("error", "queue")]),
        ("short dst", 0, [("error", "ub-bounds")]),
        ("unwritten", 8, []),
        ("unwritten", 9, [("error", "uninitialised")]),
    ],
)
def test_misuse(calls, name, n, expected):
    assert calls.findings(name, n=[n]) == expected


def test_a_work_buffer_over_an_operand(calls):
    assert "sharedTmpBuffer overlaps its srcTensor" in str(calls.launch("tmp is src")[1])


def test_an_argument_beyond_the_documented_range(calls):
    assert calls.findings("Cos", [1e6], n=[1]) == [("warning", "unsupported")]
    assert calls.findings("Cos", [INF, NAN, 65504], n=[3]) == []
    assert calls.findings("any range", [1e6]) == []


def test_dtypes_and_socs_are_those_documented(calls):
    assert "Sin does not take int32 on ascend910b" in str(calls.launch("Sin", dtype="int32")[1])
    assert "ascend310b has no Sin" in str(calls.launch("Sin", n=[8], soc="ascend310b")[1])
    assert_holds(calls.run("Floor", [1.5], n=[1], soc="ascend310b")[0], [1])
