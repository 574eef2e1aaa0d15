import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.kernels import out

TYPES = {
    "float": np.float32,
    "half": np.float16,
    "bfloat16_t": ml_dtypes.bfloat16,
    "int8_t": np.int8,
    "uint8_t": np.uint8,
    "int16_t": np.int16,
    "int32_t": np.int32,
    "int64_t": np.int64,
}
MODES = ["NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"]
ROUNDED = MODES[1:6]
PAIRS = {
    ("float", "half"): MODES,
    **{("float", target): ROUNDED for target in ("bfloat16_t", "int16_t", "int32_t", "int64_t", "float")},
    **{("half", target): ROUNDED for target in ("int8_t", "uint8_t", "int16_t", "int32_t")},
    ("bfloat16_t", "int32_t"): ROUNDED,
    ("int16_t", "half"): MODES[:6],
    ("int32_t", "float"): MODES[:6],
    ("int64_t", "float"): ROUNDED,
    **{(source, "float"): ["NONE"] for source in ("half", "bfloat16_t", "int16_t")},
    **{pair: ["NONE"] for pair in [("int8_t", "half"), ("int32_t", "int16_t"), ("int64_t", "int32_t")]},
}
COUNT = 512

KERNELS = """
template <class From, class To>
void Convert(GM_ADDR a, GM_ADDR b, GM_ADDR c) {
    Bench t;
    auto x = t.In<From>(a, Int(c, 1));
    auto y = t.New<To>(Int(c, 1));
    Cast(y, x, RoundMode(Int(c)), Int(c, 1));  // <- cast
    t.Out(b, y, Int(c, 1));
}
KERNEL(packed) {
    Bench t;
    auto x = t.In<half>(a, 6);
    auto bytes = t.New<uint8_t>(32);
    Cast(bytes.ReinterpretCast<int4b_t>(), x, RoundMode::CAST_RINT, 6);
    Cast(x, bytes.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 6);
    t.Out(b, bytes, 3);
    t.Out(c, x, 6);
}
KERNEL(scaled) {
    Bench t;
    auto x = t.In<int32_t>(a, 2);
    auto y = t.New<half>(2);
    SetDeqScale(half(0.5));
    Cast(y, x, RoundMode::CAST_NONE, 2);
    t.Out(b, y, 2);
}
KERNEL(widen_by_repeats) {
    Bench t;
    auto x = t.In<half>(a, 128);
    auto y = t.New<float>(128);
    Cast(y, x, RoundMode::CAST_NONE, 64, 2, {1, 1, 8, 4});
    t.Out(b, y, 128);
}
TYPED(scalars, half, bfloat16_t) {
    static_assert(T(1.5) + T(2) == 3.5f && sizeof(T) == 2 && std::is_trivial_v<T>);
    for (int i = 0; i < Int(d); ++i) {
        Global<T>(b).SetValue(i, Global<float>(a).GetValue(i));
        Global<float>(c).SetValue(i, Global<T>(b).GetValue(i));
    }
}
""" + "".join(f"KERNEL({a}_to_{b}) {{ Convert<{a}, {b}>(a, b, c); }}\n" for a, b in PAIRS)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def cast(kernels, source, target, mode, values):
    result = out(len(values), TYPES[target])
    kernels.run(f"{source}_to_{target}", np.array(values, TYPES[source]), result, [MODES.index(mode), len(values)])
    return np.array(result)


def to_integer(value, mode):
    down, up = math.floor(value), math.ceil(value)
    away = up if value > 0 else down
    return {
        "NONE": round(value),
        "RINT": round(value),
        "FLOOR": down,
        "CEIL": up,
        "ROUND": away if value - down == Fraction(1, 2) else round(value),
        "TRUNC": math.trunc(value),
        "ODD": down if down % 2 else up,
    }[mode]


def exactly(value, source, target, mode):
    """The conversion in rational arithmetic."""
    value, dtype = Fraction(value), TYPES[target]
    if "int" in target:
        return min(max(to_integer(value, mode), np.iinfo(dtype).min), np.iinfo(dtype).max)
    if source == target or not value:
        return to_integer(value, mode)
    info = ml_dtypes.finfo(dtype)
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    rounded = to_integer(value / unit, mode) * unit
    if abs(rounded) <= float(info.max):
        return float(rounded)
    stays = mode in ("TRUNC", "ODD") or mode == ("FLOOR" if value > 0 else "CEIL")
    return math.copysign(float(info.max) if stays else math.inf, value)


def samples(source):
    """Random bits with their low ones cleared here and there, which makes ties; and small halves."""
    dtype, random = np.dtype(TYPES[source]), np.random.default_rng(7)
    bits = np.frombuffer(random.bytes(COUNT * dtype.itemsize), f"u{dtype.itemsize}")
    shift = random.integers(0, 8 * dtype.itemsize - 4, COUNT).astype(bits.dtype)
    values = (bits >> shift << shift).view(dtype)
    if "int" in source:
        return [*(values >> random.integers(0, 4, COUNT).astype(dtype)).tolist(), np.iinfo(dtype).max, 0]
    edges = [65504, -65519, 65520, 2**31, -(2**31), 2**63, 2**-25, 0.5 - 2**-25] if source == "float" else []
    with np.errstate(invalid="ignore"):
        finite = [value for value in values.astype(np.float64).tolist() if math.isfinite(value)]
    return [*finite, *np.arange(-4, 4, 0.25).tolist(), *edges]


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_every_mode_agrees_with_rational_arithmetic(kernels, source, target):
    values = samples(source)
    for mode in PAIRS[source, target]:
        result = cast(kernels, source, target, mode, values)
        got = result.tolist() if "int" in target else result.astype(np.float64).tolist()
        assert got == [exactly(value, source, target, mode) for value in values], mode


def test_nan_and_infinity(kernels):
    special = [np.nan, np.inf, -np.inf]
    assert cast(kernels, "float", "int64_t", "RINT", special).tolist() == [0, 2**63 - 1, -(2**63)]
    assert cast(kernels, "half", "uint8_t", "CEIL", special).tolist() == [0, 255, 0]
    for mode in MODES:
        np.testing.assert_array_equal(cast(kernels, "float", "half", mode, special), special)


def test_rounding_to_an_integral_float_drops_the_sign_of_zero(kernels):
    assert not np.signbit(cast(kernels, "float", "float", "TRUNC", [-0.0, -0.3])).any()


def test_a_mode_that_the_chip_lacks_is_named(kernels):
    outcome = kernels.launch("int8_t_to_half", np.int8([1]), out(1, np.float16), [MODES.index("RINT"), 1])
    assert outcome.places == [("unsupported", kernels.line("cast"))]
    assert "use CAST_NONE" in str(outcome)


def test_int4_is_packed_low_half_first(kernels):
    packed, back = out(3, np.uint8), out(6, np.float16)
    kernels.run("packed", np.float16([1, -1, 2.5, 9, -9, 0]), packed, back)
    assert (packed.tolist(), back.tolist()) == ([0xF1, 0x72, 0x08], [1, -1, 2, 7, -8, 0])


def test_int32_to_half_is_scaled(kernels):
    y = out(2, np.float16)
    kernels.run("scaled", np.int32([3, -100000]), y)
    assert y.tolist() == [1.5, -49984]


def test_the_wider_type_sets_the_lanes_of_a_repeat(kernels):
    y = out(128)
    kernels.run("widen_by_repeats", np.arange(128, dtype=np.float16), y)
    assert y.tolist() == list(range(128))


@pytest.mark.parametrize("type_", ["half", "bfloat16_t"])
@given(values=st.lists(st.floats(width=32) | st.floats(-70000, 70000, width=32), min_size=1))
def test_scalar_conversions_in_cpp_agree_with_numpy(kernels, type_, values):
    x = np.float32([*values, 65520, 2**-25, 3 * 2**-25, 1 + 2**-11, 1 + 2**-8])
    narrow, back = out(len(x), TYPES[type_]), out(len(x))
    kernels.run(f"scalars<{type_}>", x, narrow, back, len(x))
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(back, x.astype(TYPES[type_]).astype(np.float32))
