"""Reductions, Broadcast, sorting, padding and filters."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.high_level import UNTOUCHED, Calls, assert_holds

REDUCTIONS = {
    "ReduceSum": sum,
    "ReduceMean": lambda values: sum(values) / len(values),
    "ReduceProd": math.prod,
    "ReduceMax": max,
    "ReduceMin": min,
    "ReduceAny": any,
    "ReduceAll": all,
}
SHAPE = "uint32_t shape[] = {N(0), N(1)}"
SHAPES = "uint32_t from[] = {N(0), N(1)}, to[] = {N(2), N(3)}"
SORT = """LocalTensor<T> scores; Concat(scores, x0, x5, N(0) * 2); auto pairs = t.New<T>(GetSortLen<T>(N(0) * 32));
    Sort<T, %s>(pairs, scores, As<uint32_t>(x1), t.New<T>(GetSortOffset<T>(N(1))), N(0));
    Extract(y0, As<uint32_t>(y1), pairs, N(0)); Duplicate(y1[N(0) * 128 / sizeof(T)], T(77), N(0) * 64)"""
TOP_K = "(y0, As<int32_t>(y1), x0, As<int32_t>(x1), As<bool>(x2), %s N(0), TopkTiling(), {2, 32, int(N(1))}, N(2))"
BOTH = {
    "Sum": "Sum(y0, x0, tmp, SumParams{N(0), N(1), N(2)})",
    "Mean": "Mean<T, float>(y0, x0, MeanParams{N(0), N(1), N(2)})",
    "full sort": SORT % "true",
    "Pad": "Pad(y0, x0, PadParams(N(0), N(1), 321), PadTiling{2, N(2)})",
}
FLOAT = {
    **BOTH,
    **{
        f"{name} {axes}": f"{SHAPE}; {name}<T, Pattern::Reduce::{axes}>(y0, x0, {tmp} shape, true)"
        for name in REDUCTIONS
        for axes, tmp in (("AR", "tmp,"), ("RA", ""))
    },
    "unwritten padding": f"""{SHAPE}; auto x = t.New<T>(16); Duplicate(x, T(1), 5); Duplicate(x[8], T(2), 5);
        ReduceSum<T, Pattern::Reduce::AR>(y0, x, shape, true)""",
    "reused": f"{SHAPE}; ReduceSum<T, Pattern::Reduce::AR, true>(y0, x0, tmp, shape, true); Abs(y1, x0, 8)",
    "spread columns": f"{SHAPES}; Broadcast<T, 2, 1>(y0, x0, to, from)",
    "spread rows": f"{SHAPES}; BroadCast<T, 2, 0>(y0, x0, to, from, tmp)",
    "spread one": f"{SHAPES}; Broadcast<T, 1, 0>(y0, x0, to, from)",
    "runs": SORT % "false",
    "top": "TopK<T, false, true>" + TOP_K % "",
    "small top": "TopK<T, true, false, false, TopKMode::TOPK_NSMALL>" + TOP_K % "tmp,",
    "no room": f"{SHAPE}; t.New<T>(36 * 1024); ReduceMax<T, Pattern::Reduce::AR>(y0, x0, shape, true)",
    "UnPad": "UnPad(y0, x0, UnPadParams{0, 3}, tmp, UnPadTiling{2, 8})",
    "scalar second": "Select(y0, x0, T(-1), As<uint8_t>(x1), tmp, SelectWithBytesMaskShapeInfo(2, 8, 32))",
    "scalar first": "SelectWithBytesMask(y0, T(-1), x0, As<bool>(x1), tmp, {2, 8, 32})",
    "DropOut": "DropOut(y0, x0, As<uint8_t>(x1), 0.5f, DropOutShapeInfo(2, 8, N(0)))",
}


@pytest.fixture(scope="module")
def calls(build_kernels):
    int16 = {"ReduceXorSum": "ReduceXorSum(y0, x0, x1, tmp, 32)", "spread columns": FLOAT["spread columns"]}
    return Calls.build(build_kernels, float32=FLOAT, float16=BOTH, int16=int16)


@given(st.sampled_from(list(REDUCTIONS)), st.integers(1, 9), st.integers(1, 20), st.randoms())
def test_a_pattern_reduces_either_axis_of_padded_rows(calls, name, rows, columns, random):
    choices = (0, 1, 1, 1) if name in ("ReduceAny", "ReduceAll") else (-2, 0.5, 1, 3)
    values = [random.choices(choices, k=columns) for _ in range(rows)]
    x = [row + [math.nan] * (-columns % 8) for row in values]
    for axes, groups in (("AR", values), ("RA", zip(*values, strict=True))):
        y = calls.run(f"{name} {axes}", x, n=[rows, columns])
        assert_holds(y[0], [float(REDUCTIONS[name](group)) for group in groups])


@pytest.mark.parametrize(
    ("name", "expected"),
    [("ReduceSum", [13, 9]), ("ReduceMean", [1.625, 1.125]), ("ReduceMax", [7, 8]), ("ReduceMin", [-1, -9])],
)
def test_the_documented_pattern_examples(calls, name, expected):
    x = [[0, 4, 2, 0, -1, 2, -1, 7], [0, 1, -9, 2, 2, 2, 8, 3]]
    assert_holds(calls.run(f"{name} AR", x, n=[2, 8])[0], expected)


@pytest.mark.parametrize(
    ("name", "expected"), [("ReduceProd", [0, 1, 0]), ("ReduceAny", [1, 1, 0]), ("ReduceAll", [0, 1, 0])]
)
def test_reductions_of_zeros_and_ones(calls, name, expected):
    assert_holds(calls.run(f"{name} AR", [[1] * 7 + [0], [1] * 8, [0] * 8], n=[3, 8])[0], expected)


def test_a_reduction_reads_no_padding_and_may_spoil_its_source(calls):
    assert_holds(calls.run("unwritten padding", n=[2, 5])[0], [5, 10])
    assert calls.findings("unwritten padding", n=[2, 6]) == [("error", "uninitialised")]
    assert calls.findings("reused", n=[1, 64]) == []
    assert calls.findings("reused", n=[1, 72]) == [("error", "ub-bounds")]
    assert calls.findings("no room", n=[1, 8]) == []
    assert calls.findings("no room", n=[1, 16]) == [("warning", "ub-overflow")]


def test_sum_and_mean_of_rows(calls):
    x = [[1, 2, 3] + [9] * 13, [4, 5, 6] + [9] * 13]
    assert_holds(calls.run("Sum", x, n=[2, 16, 3], dtype="float16")[0], [6, 15])
    assert_holds(calls.run("Mean", x, n=[2, 16, 3])[0], [2, 5])
    assert calls.findings("Sum", n=[2, 3, 3]) == [("error", "misaligned")]
    assert calls.findings("Sum", n=[2, 8, 9]) == [("error", "truncated-count")]


def test_half_sums_round_pair_by_pair_unless_the_accumulator_is_wider(calls):
    assert_holds(calls.run("Sum", [2048, 1, 1, 0], n=[1, 16, 4], dtype="float16")[0], [2048])
    assert_holds(calls.run("Mean", [60000] * 4, n=[1, 16, 4], dtype="float16")[0], [60000])


def test_xor_sum_saturates(calls):
    assert_holds(calls.run("ReduceXorSum", [3] * 32, [5] * 32, dtype="int16")[0], [6 * 32])
    assert_holds(calls.run("ReduceXorSum", [30000] * 32, dtype="int16")[0], [32767])


@given(st.integers(1, 20), st.integers(1, 40))
def test_a_column_is_spread_into_dense_rows(calls, rows, columns):
    y = calls.run("spread columns", range(rows), n=[rows, 1, rows, columns])
    assert_holds(y[0], [row for row in range(rows) for _ in range(columns)])


def test_other_broadcasts(calls):
    assert_holds(calls.run("spread rows", range(8), n=[1, 8, 3, 8])[0], [range(8)] * 3)
    assert_holds(calls.run("spread one", [5], n=[1, 0, 11, 0])[0], [5] * 11)
    assert calls.findings("spread rows", n=[1, 5, 3, 5]) == [("error", "misaligned")]
    assert calls.findings("spread columns", n=[1, 8, 3, 8]) == [("error", "truncated-count")]
    assert calls.findings("spread columns", n=[2, 1, 2, 16], dtype="int16") == [("warning", "unsupported")]


@given(st.integers(1, 5), st.sampled_from(["float16", "float32"]), st.randoms())
def test_a_full_sort_descends_and_keeps_ties_in_order(calls, repeats, dtype, random):
    count = 32 * repeats
    scores = [random.randint(-9, 9) for _ in range(count)]
    y = calls.run("full sort", scores, np.arange(count, dtype=np.uint32), n=[repeats, count], dtype=dtype)
    assert_holds(y[0], sorted(scores, reverse=True))
    assert y[1].view(np.uint32)[:count].tolist() == sorted(range(count), key=lambda index: -scores[index])


def test_sorting_runs_needs_no_work_buffer_but_merging_them_does(calls):
    assert_holds(calls.run("runs", range(64), n=[2, 8])[0], [range(31, -1, -1), range(63, 31, -1)])
    assert calls.findings("full sort", n=[2, 32]) == [("error", "ub-bounds")]


def test_top_k_pads_its_rows_and_voids_finished_ones(calls):
    y = calls.run("top", [range(32, 0, -1), range(32)], [], np.array([False, True]), n=[3, 32, False])
    assert_holds(y[0], [1, 2, 3] + [UNTOUCHED] * 5 + [0, 1, 2])
    assert y[1].view(np.int32)[[0, 1, 2, 8, 9, 10]].tolist() == [31, 30, 29, 32, 32, 32]
    assert calls.findings("top", n=[18, 17, True]) == [("error", "truncated-count")]


@pytest.mark.parametrize(("largest", "values", "indices"), [(True, [9, 9], [101, 103]), (False, [-4, 0], [100, 104])])
def test_small_top_k_is_dense_and_puts_nan_first(calls, largest, values, indices):
    row = [-4, 9, math.nan, 9] + [0] * 28
    y = calls.run("small top", [row, row], np.arange(100, 164, dtype=np.int32), n=[3, 32, largest])
    assert_holds(y[0], [math.nan, *values] * 2)
    assert y[1].view(np.int32)[:6].tolist() == [102, *indices, 134, *(index + 32 for index in indices)]


def test_padding(calls):
    y = calls.run("Pad", range(30), n=[0, 1, 15], dtype="float16")
    assert_holds(y[0], [*range(15), 321, *range(15, 30), 321])
    assert_holds(calls.run("Pad", range(10), n=[1, 2, 5])[0], [321, *range(5), 321, 321, 321, *range(5, 10), 321, 321])
    assert_holds(calls.run("Pad", range(16), n=[0, 2, 8])[0], [*range(6), 321, 321, *range(8, 14), 321, 321])
    assert calls.findings("Pad", n=[2, 2, 5]) == [("error", "truncated-count")]
    assert_holds(calls.run("UnPad", range(16))[0], [*range(5), *range(8, 13)])


def test_a_zero_byte_selects_the_first_source(calls):
    mask = np.zeros((2, 32), np.uint8)
    mask[0, 1] = mask[1, 7] = mask[0, 8:] = 1
    assert_holds(calls.run("scalar second", range(16), mask)[0], [0, -1, *range(2, 15), -1])
    assert_holds(calls.run("scalar first", range(16), mask)[0], [-1, 1, *[-1] * 13, 15])


@pytest.mark.parametrize(
    "mask", [[[0b10010101], [0b10]], [[1, 0, 1, 0, 1, 0, 0, 1] + [1] * 24, [0, 1, 0, 0, 0, 0, 0, 0] + [1] * 24]]
)
def test_drop_out_takes_bits_or_bytes(calls, mask):
    y = calls.run("DropOut", range(1, 17), np.uint8(mask), n=[len(mask[0])])
    assert_holds(y[0], [2, 0, 6, 0, 10, 0, 0, 16, 0, 20, 0, 0, 0, 0, 0, 0])
