"""Arange, Extract and the rarer forms of DataCopy, as the Atlas A2 builds them from other instructions."""

import numpy as np
import pytest

from tests.support.high_level import UNTOUCHED, Calls, assert_holds
from tests.support.kernels import out

SPOILT = [("error", "ub-bounds")]
UNMASKED = "Adds<T, false>(y1, x0, T(0), MASK_PLACEHOLDER, 1, {1, 1, 8, 8})"
PRELUDE = """
KERNEL(scalar_range) {
    Bench t;
    auto x = t.New<int32_t>(8);
    Duplicate(x, 0, 8);
    Arange(x, 4, 3, 8);
    printf("%d", x.GetValue(7));
}
KERNEL(enhanced) {
    Bench t;
    auto x = t.New<float>(16), y = t.New<float>(16);
    const DataCopyEnhancedParams options(BlockMode::BLOCK_MODE_MATRIX, DeqScale::DEQ_NONE, 0, 0, Int(c),
                                         pad_t::PAD_NONE, 0);
    DataCopy(x, Global<float>(a), {2, 1, 1, 0}, DataCopyEnhancedParams()), PipeBarrier<PIPE_ALL>();
    DataCopy(y, x, {1, 2, 0, 0}, options), PipeBarrier<PIPE_ALL>();
    DataCopy(Global<float>(b), y, {1, 2, 0, 0}, DataCopyEnhancedParams());
}
KERNEL(shaped_slices) {
    Bench t;
    auto x = t.New<float>(16);
    auto from = Global<float>(a);
    const uint32_t wide[] = {24, 3}, narrow[] = {8, 2};
    if (Int(c)) from.SetShapeInfo(ShapeInfo(2, wide)), x.SetShapeInfo(ShapeInfo(2, narrow));
    const SliceInfo all[] = {{0, 7, 0, 1}, {0, 1, 0, 1}}, middle[] = {{8, 15, 0, 1}, {0, 2, 1, 1}};
    DataCopy(x, from, all, middle, 2);
    t.Out(b, x, 16);
}
"""
FLOAT = {
    "Arange": f"SetVectorMask<T>(3); Arange(y0, T(1), T(2), N(0)); {UNMASKED}",
    "counting": "SetMaskCount(); ArithProgression(y0, T(1), T(2), N(0)); SetMaskNorm()",
    "Extract": f"Extract(y0, As<uint32_t>(y2), x0, 1); {UNMASKED}",
    "over the scores": "Extract(x0, As<uint32_t>(y0), x0, 1)",
    "over the indices": "Extract(y0, As<uint32_t>(x0), x0, 1)",
    "converting": "DataCopy(As<half>(y0), x0, {1, 1, 0, 0}, DataCopyEnhancedParams())",
}
HALF = {
    "Arange": "Arange(y0, T(2048), T(0.0625), 32)",
    "Extract": "Extract(y0, As<uint32_t>(y1), x0, 1)",
    "little room": "Extract(y0, t.New<uint32_t>(N(0)), x0, 1)",
}


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, PRELUDE, float32=FLOAT, float16=HALF)


@pytest.mark.parametrize(
    ("count", "written", "lanes"), [(5, 5, 3), (9, 16, 8), (64, 64, 8), (75, 80, 16), (128, 128, 64)]
)
def test_arange_fills_whole_blocks_and_leaves_its_last_mask(calls, count, written, lanes):
    y = calls.run("Arange", n=[count])
    assert_holds(y[0], range(1, 2 * written, 2))
    assert_holds(y[1], [0] * lanes)


def test_arange_adds_to_what_it_has_rounded(calls):
    # Halves are 2 apart here. The first block rounds down to 2048, and so does 2048 + 1.
    assert_holds(calls.run("Arange", dtype="float16")[0], [2048] * 32)


def test_arange_of_more_than_a_block_needs_normal_mode(calls):
    assert [calls.findings("counting", n=[count]) for count in (8, 9)] == [[], [("error", "truncated-count")]]


def test_arange_of_one_block_is_scalar_code(calls):
    assert calls.kernels.run("scalar_range", auto_sync=False).printed == "25"


def test_extract_leaves_an_empty_mask(calls):
    y = calls.run("Extract", range(64))
    assert_holds(y[0], range(0, 64, 2))
    assert (y[1] == UNTOUCHED).all()


def test_extract_takes_the_scores_before_the_indices(calls):
    assert calls.findings("over the scores") == SPOILT
    assert calls.findings("over the indices") == []


def test_extract_of_halves_writes_twice_as_many_indices(calls):
    y = calls.run("Extract", np.arange(128, dtype=np.uint32), dtype="float16")
    assert y[1].view(np.uint32)[:64].tolist() == list(range(1, 128, 2))
    assert (y[1, 128:] == UNTOUCHED).all()
    findings = [calls.findings("little room", n=[room], dtype="float16") for room in (64, 32, 24)]
    assert findings == [[], [("warning", "ub-bounds")], SPOILT]


@pytest.mark.parametrize("relu", [False, True])
def test_an_enhanced_copy_is_a_plain_one(calls, relu):
    x, y = np.arange(-12, 12, dtype=np.float32), out(16)
    outcome = calls.kernels.launch("enhanced", x, y, int(relu))
    assert y.tolist() == [*range(-12, -4), *range(4, 12)]
    assert [(each.severity, each.kind) for each in outcome.findings] == [("warning", "unsupported")] * relu


def test_an_enhanced_copy_converts_nothing_in_ub(calls):
    assert calls.findings("converting") == [("error", "unsupported")]


def test_slices_take_their_lengths_from_the_tensors(calls):
    x, y = np.arange(72, dtype=np.float32), out(16)
    calls.kernels.run("shaped_slices", x, y, 1)
    assert y.tolist() == x.reshape(3, 24)[::2, 8:16].ravel().tolist()
    assert "give axis 0 no length" in str(calls.kernels.launch("shaped_slices", x, y, 0))
