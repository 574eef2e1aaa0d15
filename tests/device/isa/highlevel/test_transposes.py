"""The transposes of attention heads, with tilings that a kernel fills in as the toolkit lays them out."""

import numpy as np
import pytest

from tests.support.high_level import UNTOUCHED, Calls, assert_holds

SPOILT, REFUSED = [("error", "ub-bounds")], [("error", "truncated-count")]
PRELUDE = """
#define TILING ConfusionTransposeTiling{8, N(1), N(2), N(3), N(4), N(5), N(6), N(7)}
#define SCENE TransposeType(N(0))
"""
FLOAT = {
    "heads": "Transpose(y0, x0, SCENE, TILING)",
    "in place": "ConfusionTranspose(y0, y0, SCENE, TILING)",
    "with room": "Transpose(y0, x0, t.New<uint8_t>(N(8)), SCENE, TILING)",
    "first halves": "Transpose(x1, x0, SCENE, TILING); DataCopy(y0, x1, {32, 1, 1, 0})",
    "masked": """SetVectorMask<T>(3); Transpose(y0, x0, SCENE, TILING);
        Adds<T, false>(y1, x0, T(0), MASK_PLACEHOLDER, 1, {1, 1, 8, 8})""",
}
HEADS = np.arange(2 * 16 * 32).reshape(2, 16, 32)


@pytest.fixture(scope="module")
def calls(build_kernels):
    return Calls.build(build_kernels, PRELUDE, float32=FLOAT)


def tiling(scene, heads, width, elements_of_room=256):
    """For one batch of 16 rows."""
    if scene <= 2:
        return [scene, 1, heads, width, 16, 0, elements_of_room, 0]
    return [scene, 1, heads, width, 0, 0, *((0, 1) if scene == 3 else (1, 0))]


def matrix(rows, columns):
    return [7, rows, columns, rows // 16, rows, columns // 8, 0, 0]


def nz(rows):
    return [value for first in range(0, len(rows[0]), 16) for row in rows for value in row[first : first + 16]]


def test_between_separate_and_merged_heads(calls):
    merged, apart = np.hstack(HEADS), [nz(head) for head in HEADS]
    for scene, source, expected in (
        (1, apart, merged),
        (2, apart, [nz(heads) for heads in HEADS.swapaxes(0, 1)]),
        (3, nz(merged), apart),
        (4, nz(merged), HEADS),
        (5, apart, merged),
        (6, apart, nz(merged)),
    ):
        assert_holds(calls.run("heads", source, n=tiling(scene, 2, 32))[0], expected)


def test_a_matrix_follows_its_tiling_and_leaves_the_mask_alone(calls):
    y = calls.run("masked", HEADS[0], n=matrix(16, 32))
    assert_holds(y[0], HEADS[0].T)
    assert np.flatnonzero(y[1] != UNTOUCHED).tolist() == [0, 1, 2]
    assert calls.findings("heads", n=[7, 16, 32, 1, 16, 2, 0, 0]) == REFUSED


def test_narrow_heads_are_padded_with_rubbish(calls):
    merged = np.arange(16 * 16).reshape(16, 16)
    assert_holds(calls.run("first halves", merged, n=tiling(4, 2, 8))[0], [merged[:, :8], merged[:, 8:]])
    assert calls.findings("heads", merged, n=tiling(4, 2, 8)) == SPOILT


def test_merged_rows_must_fill_a_square(calls):
    assert REFUSED[0] in calls.findings("first halves", n=tiling(5, 2, 4))


def test_none_works_in_place(calls):
    assert calls.findings("in place", n=matrix(16, 16)) == calls.findings("in place", n=tiling(1, 2, 32)) == SPOILT


def test_work_space_is_two_squares_or_what_the_tiling_was_given(calls):
    for numbers, nbytes in ((tiling(5, 2, 32), 2048), (tiling(1, 2, 32), 1024), (tiling(1, 2, 32, 512), 1984)):
        assert calls.findings("with room", n=[*numbers, nbytes]) == []
        assert calls.findings("with room", n=[*numbers, nbytes - 32]) == SPOILT
    assert calls.findings("heads", n=tiling(1, 2, 32, 0)) == REFUSED
