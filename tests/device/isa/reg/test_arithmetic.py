"""The arithmetic of AscendC::Reg against its documented formulas."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from tests.support.registers import PRELUDE, SOC, TYPES, numbers, run


def wide(function):
    return lambda *operands: function(*(each.astype(np.float64) for each in operands))


# u and v are loaded from x and y, w starts as v, and m leaves the last 5 lanes out.
# The third entry gives w's active lanes.
LANEWISE = {
    "Add(w, u, v, m)": ("float half bfloat16_t int8_t uint64_t int64_t*2 complex64 complex64*2", np.add),
    "Sub(w, u, v, m)": ("float uint16_t", np.subtract),
    "Mul(w, u, v, m)": ("half int32_t int64_t*2 complex64*2", np.multiply),
    "Div(w, u, v, m)": ("half", np.divide),
    "Div<T, &EXACT>(w, u, v, m)": ("float", np.divide),
    "Div<T>(w, u, v, m)": ("int32_t int16_t", lambda u, v: np.trunc(u / v)),
    "Max(w, u, v, m)": ("float int8_t", np.maximum),
    "Min(w, u, v, m)": ("uint32_t", np.minimum),
    "Adds(w, u, 3, m)": ("half int64_t*2", lambda u, v: u + 3),
    "Muls(w, u, -2.5f, m)": ("float", lambda u, v: u * -2.5),
    "Maxs(w, u, 1, m)": ("int16_t", lambda u, v: np.maximum(u, 1)),
    "Mins(w, u, 1, m)": ("bfloat16_t", lambda u, v: np.minimum(u, 1)),
    "LeakyRelu(w, u, 0.25f, m)": ("float", lambda u, v: np.where(u > 0, u, u / 4)),
    "Prelu(w, u, v, m)": ("half", lambda u, v: np.where(u > 0, u, u * v)),
    "Abs(w, u, m)": ("float int8_t", lambda u, v: abs(u)),
    "Neg(w, u, m)": ("half int64_t", lambda u, v: -u),
    "Relu(w, u, m)": ("int32_t", lambda u, v: np.maximum(u, 0)),
    "Exp(w, u, m)": ("float half", wide(lambda u, v: np.exp(u))),
    "Abs(u, u, m); Sqrt(w, u, m)": ("float", lambda u, v: np.sqrt(abs(u))),
    "Abs(u, u, m); Ln(w, u, m)": ("float", wide(lambda u, v: np.log(abs(u)))),
    "Abs(u, u, m); Log2(w, u, m)": ("half", wide(lambda u, v: np.log2(abs(u)))),
    "Abs(u, u, m); Log10(w, u, m)": ("float", wide(lambda u, v: np.log10(abs(u)))),
    "FusedAbsSub(w, u, v, m)": ("float", lambda u, v: abs(u - v)),
    "ExpSub(w, u, v, m)": ("float", lambda u, v: np.exp((u - v).astype(np.float64))),
    "MulAddDst(w, u, u, m)": ("half bfloat16_t", wide(lambda u, v: u * u + v)),
    "Mula<T>(w, u, u, m)": ("int32_t", lambda u, v: u * u + v),
    "MulDstAdd(w, u, u, m)": ("half", wide(lambda u, v: v * u + u)),
    "Axpy(w, u, 3, m)": ("half", wide(lambda u, v: 3 * u + v)),
    "Truncate<T, RoundMode::CAST_FLOOR>(w, u, m)": ("float bfloat16_t", wide(lambda u, v: np.floor(u))),
    "And(w, u, v, m)": ("uint8_t int64_t*2", np.bitwise_and),
    "Or(w, u, v, m)": ("int16_t", np.bitwise_or),
    "Xor(w, u, v, m)": ("uint32_t", np.bitwise_xor),
    "Not(w, u, m)": ("int32_t", lambda u, v: ~u),
    "ShiftLefts(w, u, int16_t(3), m)": ("uint8_t int64_t", lambda u, v: u << 3),
    "ShiftRights(w, u, int16_t(200), m)": ("int8_t int32_t", lambda u, v: -(u < 0).astype(int)),
    "Arange(v, 0); ShiftRight(w, u, v, m)": ("int16_t", lambda u, v: u >> np.minimum(np.arange(len(u)) % 128, 15)),
    "Duplicate(w, 7, m)": ("half uint64_t*2", lambda u, v: np.full_like(u, 7)),
    "Duplicate(w, u, m)": ("float", lambda u, v: u[::64].repeat(64)),
    "Arange(v, 5); Adds(w, v, 0, m)": ("half int8_t", lambda u, v: 5 + np.arange(len(u)) % (256 // u.itemsize)),
    "Arange<T, IndexOrder::DECREASE_ORDER>(v, 5); Adds(w, v, 0, m)": (
        "int32_t",
        lambda u, v: 68 - np.arange(len(u)) % 64,
    ),
    "Compare<T, CMPMODE::LT>(k, u, v, m); Select(w, u, v, k); Max(w, w, w, m)": ("float int64_t int64_t*2", np.minimum),
    "CompareScalar<T, CMPMODE::GE>(k, u, 0, m); Duplicate(w, 1, k)": ("half int8_t", lambda u, v: u >= 0),
}
MERGING = {
    "Add<T, MERGING>(w, u, v, m)": ("float int64_t", np.add),
    "Move(w, u, m)": ("uint8_t int64_t*2", lambda u, v: u),
    "Duplicate<T, MERGING>(w, 2, m)": ("half", lambda u, v: np.full_like(u, 2)),
}
CASES = [
    (code, *[*type_.split("*"), "1"][:2], formula, table is MERGING)
    for table in (LANEWISE, MERGING)
    for code, (types, formula) in table.items()
    for type_ in types.split()
]

SOURCE = (
    PRELUDE
    + "constexpr DivSpecificMode EXACT = {MaskMergeMode::ZEROING, true};\n"
    + "".join(
        f"""KERNEL(case{number}) {{ using T = {type_}; VF(T, T, T)
    R<T, {count}> u, v, w; MaskReg k, all = CreateMask<T, MaskPattern::ALL, R<T, {count}>::trait>();
    constexpr uint32_t lanes = 256 * {count} / sizeof(T);
    for (int i = 0; i < 2; ++i) {{
        uint32_t n = lanes - 5;
        MaskReg m = UpdateMask<T, R<T, {count}>::trait>(n);
        LoadAlign(u, x + i * lanes); LoadAlign(v, y + i * lanes); w = v;
        {code};
        StoreAlign(z + i * lanes, w, all);
    }} END }}\n"""
        for number, (code, type_, count, _, _) in enumerate(CASES)
    )
    + """
KERNEL(fused) { VF(float, float, float) R<float> u, v, w; MaskReg m = ALL(float);
    LoadAlign(u, x); LoadAlign(v, x + 64); LoadAlign(w, y); MulAddDst(w, u, v, m); StoreAlign(z, w, m); END }
KERNEL(long_numbers) { VF(uint32_t, uint32_t, uint32_t) R<uint32_t> u, v, s, t, low, high;
    MaskReg m = ALL(float), carry;
    LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(u, v, x); LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(s, t, y);
    Add(carry, low, u, s, m); AddC(carry, high, v, t, carry, m);
        StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(z, low, high, m);
    Sub(carry, low, u, s, m); SubC(carry, high, v, t, carry, m);
        StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(z + 128, low, high, m);
    AddCarryOut(carry, low, u, s, m); SubCarryOuts(carry, high, v, t, carry, m); StoreAlign(z + 384, high, m);
    Mull(low, high, u, s, m); StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(z + 256, low, high, m); END }
KERNEL(reductions) { VF(float, float, float) R<float> u, w; uint32_t n = 50;
    MaskReg m = UpdateMask<float>(n), all = ALL(float);
    LoadAlign(u, x);
    Reduce<ReduceType::SUM>(w, u, m); StoreAlign(z, w, all);
    Reduce<ReduceType::MAX>(w, u, m); StoreAlign(z + 64, w, all);
    ReduceMin(w, u, m); StoreAlign(z + 128, w, all);
    ReduceDataBlock<ReduceType::MAX>(w, u, all); StoreAlign(z + 192, w, all);
    PairReduceElem(w, u, m); StoreAlign(z + 256, w, all); END }
KERNEL(histogram) { VF(uint8_t, char, uint16_t) R<uint8_t> u; R<uint16_t> low, high; MaskReg m = ALL(uint8_t);
    Duplicate(low, 0); Duplicate(high, 0);
    for (int i = 0; i < 3; ++i) {
        LoadAlign<uint8_t, UPDATE>(u, x, 256);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(low, u, m);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(high, u, m);
    }
    StoreAlign(z, low, m); StoreAlign(z + 128, high, m); END }
#define PUT(...) __VA_ARGS__; StoreAlign<T, UPDATE>(z, w, 256 / sizeof(T), m)
#define PAIRS VF(T, T, T) R<T> u, v, w; MaskReg m = ALL(T); LoadAlign(u, x); LoadAlign(v, y);
constexpr DivSpecificMode FINE_DIV = {MaskMergeMode::ZEROING, false, DivAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr SqrtSpecificMode FINE_SQRT = {MaskMergeMode::ZEROING, false, SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr ExpSpecificMode FINE_EXP = {MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr LnSpecificMode FINE_LN = {MaskMergeMode::ZEROING, LnAlgo::PRECISION_1ULP_FTZ_FALSE};
TYPED(subnormals, half, float) { PAIRS
    PUT(Div(w, u, v, m)); PUT(Sqrt(w, u, m)); PUT(Exp(w, v, m)); PUT(Ln(w, u, m));
    PUT(Div<T, &FINE_DIV>(w, u, v, m)); PUT(Sqrt<T, &FINE_SQRT>(w, u, m)); PUT(Exp<T, &FINE_EXP>(w, v, m));
    PUT(Ln<T, &FINE_LN>(w, u, m)); END }
TYPED(zeros, half, float) { PAIRS PUT(Relu(w, u, m)); PUT(Prelu(w, u, v, m)); END }
KERNEL(saturating_or_not) { using T = half; SetCtrlSpr<48, 48>(0); PAIRS
    static constexpr CastTrait trait = {RegLayout::UNKNOWN, SatMode::UNKNOWN, MaskMergeMode::ZEROING,
        RoundMode::CAST_RINT};
    PUT(Truncate<T, RoundMode::CAST_RINT>(w, u, m)); PUT(Arange(w, 65504));
    PUT(Cast<bfloat16_t, T, trait>((R<bfloat16_t>&)w, u, m)); END }
KERNEL(moduli) { VF(complex64, char, float) R<complex64> u; R<float> w; MaskReg m = ALL(complex64), all = ALL(float);
    LoadAlign(u, x); Abs(w, u, m); StoreAlign(z, w, all); END }
"""
)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[" ".join(each[:3]) for each in CASES])
def test_lane_by_lane(kernels, number):
    _, type_, count, formula, merges = CASES[number]
    dtype = TYPES[type_]
    lanes = 256 * int(count) // dtype.itemsize
    u, v = numbers(2 * lanes, dtype), numbers(2 * lanes, dtype, 1)
    is_active = np.arange(2 * lanes) % lanes < lanes - 5
    expected = np.where(is_active, formula(u, v).astype(dtype), v if merges else dtype.type(0))
    np.testing.assert_array_equal(run(kernels, f"case{number}", u, v, dtype)[: 2 * lanes], expected)


def test_a_fused_product_is_rounded_once(kernels):
    # The exact sum lies just below the middle of two floats, by less than a double can tell.
    left, right, addend = np.float32(1 + 2**-23), np.float32(2**-24 - 2**-47), np.float32(1 + 2**-23)
    assert Fraction(float(left)) * Fraction(float(right)) + Fraction(float(addend)) < 1 + Fraction(3, 2**24)
    assert run(kernels, "fused", np.repeat([left, right], 64), np.full(64, addend))[0] == addend


def test_carries_and_long_products(kernels):
    x, y = numbers(64, np.uint64), numbers(64, np.uint64, 1)
    z = run(kernels, "long_numbers", x, y, np.uint64)
    np.testing.assert_array_equal(z[:192], np.concatenate([x + y, x - y, (x % 2**32) * (y % 2**32)]))
    borrowed = x % 2**32 + y % 2**32 < 2**32
    np.testing.assert_array_equal(z[192:224].view(np.uint32), ((x >> 32) - (y >> 32) - borrowed) % 2**32)


def test_reductions(kernels):
    x = np.random.default_rng(0).integers(-9, 9, 64).astype(np.float32)
    sums, largest, least, blocks, pairs = run(kernels, "reductions", x)[:320].reshape(5, 64)
    assert sums.tolist() == [x[:50].sum()] + [0] * 63
    assert (largest[0], largest.view(np.int32)[1]) == (x[:50].max(), x[:50].argmax())
    assert (least[0], least.view(np.int32)[1]) == (x[:50].min(), x[:50].argmin())
    assert blocks.tolist() == x.reshape(8, 8).max(1).tolist() + [0] * 56
    assert pairs.tolist() == x[:50].reshape(25, 2).sum(1).tolist() + [0] * 39


def test_sums_add_neighbours_and_zeros_have_an_order(kernels):
    assert run(kernels, "reductions", np.float32([2**24, 0, 1, 1]))[0] == 2**24 + 2
    z = run(kernels, "reductions", np.float32([-0.0, 0.0, -0.0, *[0.0] * 61]))
    assert z.view(np.uint32)[[64, 65, 128, 129]].tolist() == [0, 1, 2**31, 0]


def test_histograms(kernels):
    x = np.random.default_rng(0).integers(0, 256, 768).astype(np.uint8)
    counts = np.bincount(x, minlength=256)
    assert run(kernels, "histogram", x, dtype=np.uint16)[:256].tolist() == [*counts[:128], *counts.cumsum()[128:]]


@pytest.mark.parametrize("name", ["half", "float"])
def test_only_some_algorithms_keep_subnormals(kernels, name):
    dtype = TYPES[name]
    least = float(np.finfo(dtype).smallest_normal)
    x, y = np.array([least / 4, least, 1], dtype), np.array([np.log(least) - 1, 2, -least / 2], dtype)
    flushed, kept = run(kernels, f"subnormals<{name}>", x, y, dtype).reshape(2, 4, -1)[..., :3]
    u, v = x.astype(np.float64), y.astype(np.float64)
    np.testing.assert_array_equal(kept, np.array([u / v, np.sqrt(u), np.exp(v), np.log(u)], dtype))
    assert flushed[0].tolist() == [0, 0, -np.inf]
    assert flushed[1:, 0].tolist() == [0, 0, -np.inf]
    np.testing.assert_array_equal(flushed[1:, 1:], kept[1:, 1:])


@pytest.mark.parametrize("name", ["half", "float"])
def test_the_sign_of_a_zero_decides_in_rectifiers(kernels, name):
    dtype = TYPES[name]
    x, slopes = np.array([-0.0, 0, 0, np.nan], dtype), np.array([-1, np.inf, -1, 1], dtype)
    for each in run(kernels, f"zeros<{name}>", x, slopes, dtype).reshape(8, -1)[:2]:
        assert each[:3].tobytes() == bytes(3 * dtype.itemsize)
        assert np.isnan(each[3])


def test_which_results_saturate(kernels):
    z = run(kernels, "saturating_or_not", np.float16([np.inf]), dtype=np.float16)
    assert (z[0], z[255], z[256:].view(ml_dtypes.bfloat16)[0]) == (np.inf, 65504, np.inf)


def test_moduli(kernels):
    assert run(kernels, "moduli", np.complex64([3 + 4j, -5 - 12j]))[:3].tolist() == [5, 13, 0]
