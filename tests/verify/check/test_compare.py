import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.dtype import dtype_named
from opsrepo.model.tensor import TensorSpec
from opsrepo.verify.cases.compare import Tolerance, Tolerances, compare, with_early_overflow
from opsrepo.verify.cases.values import DISTRIBUTIONS, Values

NAN, INF = np.nan, np.inf


def agrees(actual, expected, dtype, tolerance=None):
    arrays = (np.array(each, dtype) for each in (actual, expected))
    return compare("y", *arrays, tolerance or Tolerances().of(np.dtype(dtype).name)).agrees


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.float64])
@pytest.mark.parametrize(
    ("actual", "expected", "same"),
    [(NAN, NAN, True), (NAN, 1, False), (1, NAN, False), (INF, INF, True), (INF, -INF, False), (1, INF, False),
     (INF, 1, False), (NAN, INF, False), (-0.0, 0.0, True), (1.05, 1, False)],
)  # fmt: skip
def test_special_values(dtype, actual, expected, same):
    assert agrees([2, actual], [2, expected], dtype) == same


def test_no_tolerance_lets_nan_through():
    assert not agrees([NAN] + [1] * 99, [1] * 100, np.float32, Tolerance(1e9, 1e9, outliers=0.5))
    assert agrees([7] + [1] * 99, [1] * 100, np.float32, Tolerance(outliers=0.01))
    assert not agrees([7, 7] + [1] * 98, [1] * 100, np.float32, Tolerance(outliers=0.01))


@given(st.integers(-(2**63), 2**63 - 1), st.integers(-2, 2) | st.integers(-(2**64), 2**64))
def test_integers_are_exact_at_any_size(value, step):
    other = min(max(value + step, -(2**63)), 2**63 - 1)
    assert agrees([value], [other], np.int64) == (value == other)


def test_a_poisoned_bool_is_not_true():
    assert not compare("y", np.array([255], np.uint8).view(bool), np.array([True]), Tolerance()).agrees


def test_tiny_values_are_not_hidden_by_atol():
    assert not agrees([0] * 100, [1e-6] * 100, np.float32)


def test_one_step_of_rounding_is_tolerated():
    assert agrees([1 + 2**-10], [1], np.float16)
    assert agrees([1 + 2**-7], [1], ml_dtypes.bfloat16)


def test_only_values_near_the_limit_may_overflow_early():
    actual, expected = np.float16([INF, INF, -INF, 1]), np.float16([40000, 9000, 40000, 40000])
    assert with_early_overflow(actual, expected).tolist() == [INF, 9000, 40000, 40000]


def test_overrides():
    tolerances = Tolerances(rtol={"": 0.1, "float16": 0.5}, atol={"int8": 1})
    assert [tolerances.of(name).rtol for name in ("float32", "float16", "int32")] == [0.1, 0.5, 0]
    assert agrees([127, -128], [126, -127], np.int8, tolerances.of("int8"))
    assert not agrees([127], [-128], np.int8, tolerances.of("int8"))


def test_differences_are_counted_across_chunks():
    actual = np.zeros(600_000, np.float32)
    actual[[5, 599_999]] = 1
    assert str(compare("y", actual, np.zeros_like(actual), Tolerance())) == (
        "2 of 600,000 elements of y differ from the reference, between index 5 and 599,999"
    )


@given(st.sampled_from(["float32", "bfloat16", "int8", "uint64", "bool", "complex64"]), st.integers(0, 70))
def test_a_shorter_tensor_is_the_start_of_a_longer_one(dtype, length):
    short, long = (Values(-300, 300).make(TensorSpec(dtype_named(dtype), (n,)), (1,)) for n in (length, 70))
    assert short.dtype.name == dtype
    assert np.array_equal(short, long[:length])


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_distributions_stay_in_range(distribution):
    values = Values(0, 1, distribution).make(TensorSpec(dtype_named("float32"), (500,)), (1,))
    assert values.min() >= 0
    assert values.min() < values.max() <= 1


@given(st.integers(0, 2**32), st.sampled_from([np.floor, np.ceil, np.trunc, np.rint]))
def test_only_rounding_to_nearest_leans_to_no_side(seed, rounding):
    exact = np.random.default_rng(seed).uniform(-1000, 1000, 2000)
    side = compare("y", rounding(exact), exact, Tolerance(atol=1)).lean.side
    sides = {np.floor: "below the", np.ceil: "above the", np.trunc: "nearer to zero than the"}
    assert side == (f"{sides[rounding]} reference" if rounding in sides else "")


def test_a_sum_that_cancels_is_held_to_the_error_of_a_typical_one():
    actual, expected, tolerance = np.float32([0.2772]), np.float32([0.2773]), Tolerances().of("float32")
    assert not compare("y", actual, expected, tolerance, 400_000).agrees
    assert compare("y", actual, expected, tolerance, 400_000, np.float32([-900, 1500, 300])).agrees
    # A mean is small for any data, so it gains nothing.
    assert not compare("y", actual, expected, tolerance, 400_000, np.float32([0.2, 0.3, 0.25])).agrees
