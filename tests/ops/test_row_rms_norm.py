"""row_rms_norm, on rows whose answers can be worked out on paper."""

import runpy

import numpy as np
import pytest

import opsrepo
from opsrepo.model.dtype import dtype_named
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.python_api.calls import OperatorCall
from tests.support import cli

DTYPES = pytest.mark.parametrize("dtype", [np.float32, np.float16])
GOLDEN = runpy.run_path(str(cli.ROOT / "ops/experimental/math/row_rms_norm/tests/assets/golden.py"))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return cli.repository_with(tmp_path_factory.mktemp("norm"), "row_rms_norm")


@pytest.fixture(scope="module")
def norm(root):
    with opsrepo.open(root) as repo:
        yield repo.op("row_rms_norm")


def assert_gives(norm, x, gamma, y, rstd, **attributes):
    """Holds the reference to the same answers as the kernel."""
    for implementation in (norm, GOLDEN["row_rms_norm_golden"]):
        actual_y, actual_rstd = implementation(x, gamma, **attributes)
        np.testing.assert_allclose(actual_y, np.array(y, x.dtype), rtol=4 * np.finfo(x.dtype).eps, strict=True)
        np.testing.assert_allclose(actual_rstd, np.float32(rstd), rtol=1e-6, strict=True)


def test_the_example_passes(root):
    assert "row_rms_norm: PASSED" in cli.succeeded(cli.opsrepo(root, "run_example", "row_rms_norm", "eager")).stdout


@DTYPES
@pytest.mark.parametrize("shape", [(1,), (0, 5), (49, 1), (2, 3, 5, 7, 33), (3, 4096), (3, 4097), (50, 8195)])
def test_rows_of_one_magnitude_each_become_signs(norm, dtype, shape):
    random = np.random.default_rng(0)
    signs, gamma = random.choice([-1, 1], shape), random.integers(-9, 9, shape[-1])
    magnitudes = random.integers(1, 32, (*shape[:-1], 1))
    x = (signs * magnitudes).astype(dtype)
    assert_gives(norm, x, gamma.astype(dtype), signs * gamma, 1 / magnitudes, epsilon=0.0)


@DTYPES
def test_every_tile_counts_towards_the_mean(norm, dtype):
    x = np.zeros((3, 100**2), dtype)
    x[[0, 1, 2], [0, 5000, -1]] = 200
    assert_gives(norm, x, np.ones(100**2, dtype), x / 2, [[0.5]] * 3, epsilon=0.0)


@DTYPES
def test_epsilon_is_added_under_the_root(norm, dtype):
    gamma = np.array([1, 2], dtype)
    assert_gives(norm, np.array([1, 7], dtype), gamma, [1 / 6, 14 / 6], [1 / 6], epsilon=11.0)
    assert_gives(norm, np.zeros(2, dtype), gamma, [0, 0], [1000])


@DTYPES
def test_infinities_and_nan_stay_in_their_rows(norm, dtype):
    x = np.tile(np.array([[-np.inf, 1], [np.nan, 1], [2, -2]], dtype), (33, 1))
    y, rstd = [[np.nan, 0], [np.nan, np.nan], [1, -1]], [[0], [np.nan], [0.5]]
    assert_gives(norm, x, np.ones(2, dtype), y * 33, rstd * 33, epsilon=0.0)


@pytest.mark.parametrize(("dtype", "magnitudes"), [(np.float16, [2**-24, 65504]), (np.float32, [2**-60, 2**60])])
def test_wide_magnitudes(norm, dtype, magnitudes):
    column = np.float64(magnitudes).reshape(2, 1)
    assert_gives(norm, (column * [1, -1]).astype(dtype), np.ones(2, dtype), [[1, -1]] * 2, 1 / column, epsilon=0.0)


@pytest.mark.parametrize(
    ("x", "gamma", "options", "message"),
    [
        ((), (1,), {}, "at least one axis"),
        ((2, 0), (0,), {}, "a row has no mean"),
        ((2, 3), (2,), {}, "gamma must have one axis"),
        ((2, 3), (2, 3), {}, "gamma must have one axis"),
        ((2, 3), (3,), {"epsilon": -1.0}, "epsilon must be 0 or more"),
        ((2, 3), (3,), {"epsilon": np.nan}, "epsilon must be 0 or more"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(norm, x, gamma, options, message):
    with pytest.raises(opsrepo.Refused, match=message):
        norm(np.ones(x, np.float32), np.ones(gamma, np.float32), **options)


@pytest.mark.parametrize(("name", "shapes"), [("y", [[(3, 2)], [(2, 1)]]), ("rstd", [[(2, 3)], [(1, 1)]])])
def test_tiling_refuses_outputs_that_do_not_fit(norm, name, shapes):
    """As a program may pass them. The Python API would refuse such an out= first."""
    x, gamma = (TensorSpec(dtype_named("float32"), shape) for shape in ((2, 3), (3,)))
    call = OperatorCall(0, [[x], [gamma]], [[x], [x]]).with_output_shapes(shapes)
    (answer,) = norm.built.probe([call], infer=False)
    assert f"{name} must have the shape of x" in answer.refusal
