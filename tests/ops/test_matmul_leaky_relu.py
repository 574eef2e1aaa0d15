"""matmul_leaky_relu, on products whose answers can be worked out on paper."""

import runpy
import sys

import numpy as np
import pytest

import opsrepo
from tests.support import cli

NAME = "matmul_leaky_relu"
GOLDEN = runpy.run_path(str(cli.ROOT / f"ops/experimental/math/{NAME}/tests/assets/golden.py"))[f"{NAME}_golden"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return cli.repository_with(tmp_path_factory.mktemp("product"), NAME)


@pytest.fixture(scope="module")
def product(root):
    with opsrepo.open(root) as repo:
        yield repo.op(NAME)


@pytest.mark.parametrize("mode", ["eager", "graph"])
def test_the_examples_pass_without_a_warning(root, mode):
    done = cli.succeeded(cli.opsrepo(root, "run_example", NAME, mode))
    assert f"{NAME}: PASSED" in done.stdout
    assert "warning" not in done.stdout + done.stderr


def test_a_kernel_on_every_core_fits_a_limit_of_4_gib_on_addresses(root):
    command = [sys.executable, "-m", "opsrepo", "-C", root, "run_example", NAME, "graph"]
    cli.succeeded(cli.run(["sh", "-c", 'ulimit -v 4194304; exec "$@"', "sh", *command], OPENBLAS_NUM_THREADS=1))


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize(("m", "k", "n"), [(1, 1, 1), (17, 33, 49), (3, 700, 5), (1100, 20, 1800)])
def test_rows_of_an_identity_pick_rows_of_b(product, dtype, m, k, n):
    random = np.random.default_rng(0)
    picked, b, bias = random.integers(k, size=m), random.integers(-99, 99, (k, n)), random.integers(-9, 9, n)
    sums = b[picked] + bias
    for implementation in (product, GOLDEN):
        y = implementation(np.eye(k, dtype=dtype)[picked], b.astype(dtype), bias.astype(np.float32))
        np.testing.assert_array_equal(y, np.maximum(sums, sums / 8).astype(dtype), strict=True)


def test_sums_are_kept_in_float32(product):
    """In float16, adding 1 to 2048 changes nothing."""
    y = product(np.ones((1, 5000), np.float16), np.ones((5000, 1), np.float16), np.float32([-4999]))
    assert y.tolist() == [[1]]


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(2, 3), (4, 5), (5,)], r"b must be \[K, N\]"),
        ([(2, 3), (3, 5), (2,)], r"bias must be \[N\]"),
        ([(3,), (3, 5), (5,)], "two axes"),
        ([(2, 0), (0, 5), (5,)], "must not be empty"),
        ([(1, 65536), (65536, 1), (1,)], "at most 65535"),
    ],
)
def test_shapes_that_do_not_fit_are_refused(product, shapes, message):
    with pytest.raises(opsrepo.Refused, match=message):
        product(*(np.ones(shape, np.float32) for shape in shapes))
