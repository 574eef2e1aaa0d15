"""How much work space each high-level API needs on the Atlas A2, and how much of it it spoils."""

import pytest

from tests.support.high_level import Calls

ERROR, WARNING = [("error", "ub-bounds")], [("warning", "ub-bounds")]
ROOM = "auto room = t.New<uint8_t>(N(0));"
SHAPE = "SoftMaxShapeInfo(4, 128, 4, 128)"
BYTES = "As<uint8_t>(y0), As<uint8_t>(x0)"
ANTI = """auto x = As<int8_t>(x0); auto s = As<bfloat16_t>(x1); x.SetSize(128), s.SetSize(64);
    AscendAntiQuant<int8_t, bfloat16_t, %s"""


def reduce(name, axes, rows, columns, operands="y0, x0", template="T"):
    return (
        f"uint32_t s[] = {{{rows}, {columns}}}; {name}<{template}, Pattern::Reduce::{axes}>({operands}, room, s, true)"
    )


def broadcast(axis, source, target, operands="y0, x0", template="T"):
    return f"uint32_t s[] = {{{source}}}, r[] = {{{target}}}; Broadcast<{template}, 2, {axis}>({operands}, r, s, room)"


# Each call, and the fewest bytes that it can run with.
LEAST = {
    "SoftMax": (f"SoftMax(y0, x0, room, SoftMaxTiling(), {SHAPE})", (8 + 64) * 4),
    "half SoftMax": (f"SoftMax(As<half>(y0), As<half>(x0), room, SoftMaxTiling(), {SHAPE})", (8 + 128 + 64) * 4),
    "SoftmaxGrad": (f"SoftmaxGrad(y0, x0, x1, room, SoftMaxTiling(), false, {SHAPE})", (16 + 128 + 64) * 4),
    "sum of rows": (reduce("ReduceSum", "AR", 3, 200), 3 * 128 * 4),
    "sum of columns": (reduce("ReduceSum", "RA", 5, 20), 4 * 24 * 4),
    "max of rows": (reduce("ReduceMax", "AR", 3, 64), 3 * 256),
    "max of short rows": (reduce("ReduceMax", "AR", 3, 16), 3 * 32),
    "product of rows": (reduce("ReduceProd", "AR", 3, 8), 256 + 3 * 32),
    "any of bytes": (reduce("ReduceAny", "AR", 3, 40, BYTES, "uint8_t"), 64 * 2 + 3 * 32),
    "Mean": ("Mean<half, float>(As<half>(y0), As<half>(x0), room, MeanParams{1, 32, 32})", 32 * 4 + 32),
    "ReduceXorSum": ("ReduceXorSum(As<int16_t>(y0), As<int16_t>(x0), As<int16_t>(x1), room, 512)", 3 * 512 * 2),
    "column": (broadcast(1, "4, 1", "4, 8"), 8 * 32),
    "column to ragged rows": (broadcast(1, "4, 1", "4, 9"), 8 * (32 + 64)),
    "row of bytes": (broadcast(0, "1, 32", "4, 32", BYTES, "uint8_t"), (32 + 128) * 2 + 32),
    "Power": ("Power(y0, x0, x1, room, 512)", 256 + 4 * 128),
    "Power of a scalar": ("Power(y0, T(2), x1, room, 512)", 256 + 5 * 128),
    "half Power": ("Power(As<half>(y0), As<half>(x0), half(2), room, 512)", 256 + 7 * 128),
    "integer Power": ("Power(As<int32_t>(y0), As<int32_t>(x0), As<int32_t>(x1), room, 512)", 6 * 128),
    "AscendAntiQuant": (ANTI % "false>(As<bfloat16_t>(y0), x, s, room, 2, {1, 64, 1, 64})", 8 * 64),
    "transposed AscendAntiQuant": (ANTI % "true>(As<bfloat16_t>(y0), x, s, room, 64)", 80 * 64 * 4),
    "CumSum": ("CumSum<T>(y0, y1, x0, room, CumSumInfo{2, 16})", 16 * 16 * 8),
    "AscendQuant": ("AscendQuant(As<int8_t>(y0), x0, room, 1.0f, 0.0f, 64)", 64),
    "AscendDequant": ("AscendDequant(y0, As<int32_t>(x0), x1, room, {2, 64, 60})", (64 + 64) * 4),
    "LayerNorm": ("LayerNorm(y0, y1, y2, x0, x1, x2, room, T(1), OneRound<LayerNormTiling>(1, 2, 64, 64))", 3 * 64 * 4),
    "RmsNorm": ("RmsNorm(y0, x0, x1, room, T(1), OneRound<RmsNormTiling>(1, 2, 64, 64))", (64 + 8) * 4),
    "Normalize": ("Normalize<T, T>(y0, y1, x1, x2, x0, x3, x4, room, 1.0f, {2, 64, 64})", 2 * 64 * 4),
    "TopK": ("TopK<T>(y0, As<int32_t>(y1), x0, {}, {}, room, 1, TopkTiling(), {2, 64, 64})", 20 * 64),
    "WelfordFinalize": ("WelfordFinalize(y0, y1, x0, x1, room, {1, 8, 1, 8, 0, 0, 1, 1})", 4 * 256),
    "WelfordUpdate": ("WelfordUpdate(y0, y1, x1, x2, x0, room, WelfordUpdateParam{1, 8, 8, 1.0f})", 2 * 256),
}
NONE = {
    "short sums": reduce("ReduceSum", "AR", 3, 64),
    "short Sum": "Sum(y0, x0, room, SumParams{2, 64, 64})",
    "ClampMax": "ClampMax(y0, x0, room, T(1), 64)",
    "Axpy": "Axpy(y0, x0, T(1), room, 64)",
    "plain Exp": "Exp<T, 0>(y0, x0, room, 64)",
    "GeGLU": "GeGLU(y0, x0, x1, room, 64)",
    "SwiGLU": "SwiGLU(y0, x0, x1, 1.0f, room, 64)",
    "ReGlu": "ReGlu(y0, x0, x1, room, 64)",
    "CumSum down columns": "CumSum<T, downColumns>(y0, y1, x0, room, CumSumInfo{2, 16})",
    "SimpleSoftMax": f"SimpleSoftMax<T>(y0, x1, x2, x0, room, SoftMaxTiling(), {SHAPE})",
    "half SoftmaxFlash": f"""auto x = As<half>(x0), y = As<half>(y0);
        SoftmaxFlash(y, y[512], y[576], x, y[640], x[512], x[576], room, SoftMaxTiling(), true, {SHAPE})""",
    "aligned Pad": "Pad(y0, x0, PadParams(0, 2, 0), room, PadTiling{2, 8})",
    "UnPad": "UnPad(y0, x0, UnPadParams{0, 3}, room, UnPadTiling{2, 8})",
}
KEEPING = "auto room = As<uint8_t>(x5); %s; Abs(y3, x5[N(0)], 8)"
FLOAT = {
    **{name: ROOM + call for name, (call, _) in LEAST.items()},
    **{name: KEEPING % call for name, call in NONE.items()},
    "row": KEEPING % broadcast(0, "1, 8", "4, 8"),
    "Select": ROOM + "SelectWithBytesMask(y0, T(1), x0, As<bool>(x1), room, {2, 32, 32})",
    "Lgamma": ROOM + "Lgamma(y0, x0, room, 64)",
    "tiled": ROOM
    + f"""SoftMaxTiling tiling; tiling.srcM = 4, tiling.srcK = 128, tiling.splitM = N(1);
        SoftMax(y0, x0, room, tiling, {SHAPE})""",
}


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, "constexpr CumSumConfig downColumns{false, false, false};\n", float32=FLOAT)


@pytest.mark.parametrize("name", LEAST)
def test_one_block_less_than_the_least_is_an_error(calls, name):
    least = LEAST[name][1]
    assert calls.findings(name, n=[least]) == []
    assert calls.findings(name, n=[least - 32]) == ERROR


@pytest.mark.parametrize("name", NONE)
def test_some_forms_leave_their_work_buffer_alone(calls, name):
    assert calls.findings(name) == []


def test_copying_a_row_spoils_one_block(calls):
    assert [calls.findings("row", n=[start]) for start in (0, 8)] == [ERROR, []]


def test_select_may_run_with_less_than_it_asks_for(calls):
    assert [calls.findings("Select", n=[nbytes]) for nbytes in (288, 992, 1024)] == [ERROR, WARNING, []]


def test_lgamma_takes_eight_copies_of_32_elements_or_more(calls):
    assert [calls.findings("Lgamma", n=[nbytes]) for nbytes in (992, 1024, 2048)] == [ERROR, WARNING, []]


def test_softmax_follows_a_tiling_that_was_made_for_more_room_or_too_little(calls):
    assert calls.findings("tiled", n=[4 * 288, 4]) == []
    assert calls.findings("tiled", n=[3 * 288, 4]) == WARNING
    assert calls.findings("tiled", n=[4 * 288, 0]) == [("error", "truncated-count")]
