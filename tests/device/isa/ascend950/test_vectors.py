"""What ascend950 adds to the classic vector instructions: dtypes, operands, casts and saturation."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.values import FLOAT4_E1M2, HIFLOAT8
from opsrepo.model.soc import soc_named
from tests.support.kernels import inout, out

KERNELS = """
#include "ascendc/host_api/tiling/template_argument.h"
#include "op_kernel/load_store_utils.h"
constexpr SyncAllConfig AFTER_STORES = {PIPE_MTE3, PIPE_MTE2};
// Halves from a become floats and then Ts, in b. Through the unaligned functions they stay halves, in c.
TYPED(as_floats, bfloat16_t, int8_t, int16_t, int32_t, float) {
    Bench t;
    auto x = t.In<half>(a, 128), same = t.New<half>(64);
    auto y = t.New<T>(64);
    half *from = (half*)x.GetPhyAddr(), *to = (half*)same.GetPhyAddr();
    __VEC_SCOPE__ {
        Reg::RegTensor<float> first, second;
        Reg::UnalignReg read, written;
        auto all = Reg::CreateMask<float>();
        ops::LoadTwoTensorForDtypeT(from, from, first, second, all, all, 0, 64);
        ops::StoreOneTensorForDtypeT((T*)y.GetPhyAddr(), second, all, 0);
        Reg::LoadUnAlignPre(read, ++from);
        ops::LoadUnAlignOneTensor(from, first, read, all, 64);
        ops::StoreUnAlignOneTensor(to, first, written, all, 64);
        Reg::StoreUnAlignPost(to, written, 0);
    }
    t.Out(b, y, 64), t.Out(c, same, 64);
    SyncAll<true, AFTER_STORES>();
    WriteGmByPassDCache((uint32_t*)d, GetRuntimeUBSize());
}
constexpr BinaryConfig FIRST = {0};
constexpr DivConfig EXACT = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
TYPED(complex, complex32, complex64) {
    Bench t;
    auto x = t.In<T>(a, 8), y = t.In<T>(b, 8), z = t.New<T>(40);
    Add(z, x, y, 8), Mul(z[8], x, y, 8), Div(z[16], x, y, 8), Muls(z[24], x, T(0, 1), 8), Subs(z[32], T(1), x, 8);
    auto sizes = t.New<typename T::EleType>(8);
    Abs(sizes, x, 8);
    t.Out(c, z, 40), t.Out(d, sizes, 8);
}
KERNEL(scalars) {
    Bench t;
    auto x = t.In<float>(a, 8), z = t.New<float>(64);
    auto bits = t.New<uint8_t>(32);
    Subs(z, x, 1.0f, 8), Divs(z[8], 6, x, 8), Adds(z[16], x, x[3], 8), Duplicate(z[24], x[2], 8);
    Subs<BinaryDefaultType, true, FIRST>(z[32], x[1], x, 8, 1, UnaryRepeatParams());
    Compares(bits, 3.0f, x, CMPMODE::LT, 8), PipeBarrier<PIPE_V>();
    Select(z[40], bits, -1.0f, x, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
    Div<float, EXACT>(z[48], x, x, 8), Neg(z[56], x, 8);
    t.Out(b, z, 64);
}
template <class T>
struct Exactly {
    static constexpr ExpConfig config = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
    static void Run(LocalTensor<float> x) { Exp<float, config>(x, x, 8); }
};
template struct Exactly<int>;
static_assert(Std::IsSame<TypeFromId<C_DT_BF16>::type, bfloat16_t>::value && Std::is_one_of_value_v<int, 2, 1, 2>);
KERNEL(pairs) {
    Bench t;
    auto x = t.In<int32_t>(a, 8), y = t.In<int32_t>(b, 8), z = t.New<int32_t>(56);
    Mull(z, z[8], x, y, 8), Interleave(z[16], z[24], x, y, 8);
    DeInterleave(z[32], z[40], x, y, 8), ShiftRight(z[48], x, y, 8);
    t.Out(c, z, 56);
}
TYPED(unequal, float, int64_t) {
    Bench t;
    auto x = t.In<T>(a, 11), y = t.In<T>(b, 11);
    auto bits = t.New<uint8_t>(32);
    Compare(bits, x, y, CMPMODE::NE, 11);
    t.Out(c, bits, 8);
}
KERNEL(fused) {
    Bench t;
    auto x = t.In<float>(a, 1), sum = t.In<float>(b, 1);
    MulAddDst(sum, x, x, 1);
    t.Out(c, sum, 1);
}
KERNEL(wide_with_mask) {
    Bench t;
    auto x = t.In<int64_t>(a, 8);
    Add(x, x, x, 8, 1, BinaryRepeatParams());  // <- wide
}
template <class To, class From>
void Convert(GM_ADDR from, GM_ADDR to, RoundMode mode, int bytes, Bench&& t = Bench()) {
    auto x = t.In<From>(from, 8);
    auto y = t.New<To>(8);
    Cast(y, x, mode, 8);
    t.Out(to, y.template ReinterpretCast<uint8_t>(), bytes);
}
KERNEL(to_e4m3) {
    SetSaturationFlag<SaturationMode::FLOAT>(Int(c));
    Convert<fp8_e4m3fn_t, float>(a, b, RoundMode::CAST_RINT, 8);
}
KERNEL(to_fp4) { Convert<fp4x2_e2m1_t, bfloat16_t>(a, b, RoundMode::CAST_RINT, 4); }
KERNEL(from_fp4) { Convert<bfloat16_t, fp4x2_e1m2_t>(a, b, RoundMode::CAST_NONE, 16); }
KERNEL(to_bytes) {
    Bench t;  // A TPipe resets these bits.
    SetCtrlSpr<59, 59>(Int(c, 0)), SetCtrlSpr<60, 60>(Int(c, 1));
    Convert<uint8_t, half>(a, b, RoundMode::CAST_RINT, 8, (Bench&&)t);
}
KERNEL(saturating_sum) {
    Bench t;
    auto x = t.In<half>(a, 3);
    ResetCtrlSpr<48, 48>();
    Add(x, x, x, 3);
    printf("%d %d", int(GetCtrlSpr<48, 48>()), int(GetCtrlSpr<59, 60>()));
    t.Out(b, x, 3);
}
KERNEL(saturating_integers) { SetCtrlSpr<53, 53>(1); }  // <- integers
TYPED(scalar_codes, fp8_e4m3fn_t, fp8_e5m2_t, hifloat8_t, fp4x2_e2m1_t) {
    for (int code = 0; code < 256; ++code) {
        T value;
        value.storage = code % (1 << opsrepo::bitsOf<T>);
        ((float*)a)[code] = ToFloat(value), ((float*)b)[code] = Cast(T(ToFloat(value)));
    }
    DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(Global<float>(a));
}
KERNEL(dumped) { DumpTensor(Global<hifloat8_t>(a), 1, 2); }
KERNEL(volatile_half) {
    volatile half* values = (volatile half*)a;
    half first = values[0];
    first = values[1];
    values[2] = first + values[0], values[3] = values[2], values[3] += 1, values[4] = 0.5f;
    printf("%g %g %g", float(values[3]), float(bfloat16_t(values[4])), float(NumericLimits<half>::Lowest()));
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, soc=soc_named("ascend950"))


@pytest.mark.parametrize(("name", "part"), [("complex32", np.float16), ("complex64", np.float32)])
def test_complex_arithmetic(kernels, name, part):
    x, y = np.arange(8) * (3 + 4j), np.full(8, 1 - 1j)
    results, sizes = out(80, part), out(8, part)
    kernels.run(f"complex<{name}>", x.view(float).astype(part), y.view(float).astype(part), results, sizes)
    assert results.astype(float).view(complex).tolist() == np.concatenate([x + y, x * y, x / y, x * 1j, 1 - x]).tolist()
    assert sizes.tolist() == list(range(0, 40, 5))


def test_a_scalar_may_come_first_or_be_an_element(kernels):
    x, z = np.arange(1, 9, dtype=np.float32), out((8, 8))
    kernels.run("scalars", x, z)
    assert np.array_equal(z, [x - 1, 6 / x, x + 4, np.full(8, 3), 2 - x, np.where(x > 3, -1, x), x / x, -x])


def test_instructions_with_two_results(kernels):
    x, y, z = [-(2**31), -7, 2**30, 3, 4, 5, 6, 7], [3, 40, 8, 1, 2, 0, 32, 1], out((7, 8), np.int32)
    kernels.run("pairs", np.int32(x), np.int32(y), z)
    assert [int(high) * 2**32 + int(low) % 2**32 for low, high in z[:2].T] == [p * q for p, q in zip(x, y, strict=True)]
    assert z[2:4].ravel().tolist() == [value for pair in zip(x, y, strict=True) for value in pair]
    assert z[4:].tolist() == [(x + y)[::2], (x + y)[1::2], [p >> q for p, q in zip(x, y, strict=True)]]


def test_a_comparison_takes_any_count_and_finds_nan_unequal(kernels):
    bits, x = out(8, np.uint8), np.float32([np.nan, *range(10)])
    kernels.run("unequal<float>", x, np.where(x == 8, 0, x), bits)
    assert bits.tolist() == [1, 2, 0, 0, 0, 0, 0, 0]
    kernels.run("unequal<int64_t>", np.full(11, 2**60), np.full(11, 2**60 + 1), bits)
    assert bits.tolist() == [255, 7, 0, 0, 0, 0, 0, 0]


def test_a_product_is_not_rounded_before_it_is_added(kernels):
    total = out(1)
    kernels.run("fused", np.float32([1 + 2**-13]), np.float32([-1 - 2**-12]), total)
    assert total[0] == 2**-26


def test_wide_types_need_a_count(kernels):
    assert kernels.launch("wide_with_mask", np.arange(8)).places == [("unsupported", kernels.line("wide"))]


def test_float8_overflows_to_nan_unless_it_saturates(kernels):
    x, y = np.float32([1.0625, 1.1875, -(2**-10), 464, 465, -np.inf, np.nan, 3]), out(8, ml_dtypes.float8_e4m3fn)
    kernels.run("to_e4m3", x, y, 0)
    assert np.array_equal(y.astype(float), [1, 1.25, 0, 448, np.nan, np.nan, np.nan, 3], equal_nan=True)
    kernels.run("to_e4m3", x, y, 1)
    assert y.astype(float).tolist() == [1, 1.25, 0, 448, 448, -448, 0, 3]


def test_float4_comes_two_to_a_byte(kernels):
    codes, values = out(4, np.uint8), out(8, ml_dtypes.bfloat16)
    kernels.run("to_fp4", np.array([0.5, 2.5, -3.5, 100, np.nan, -np.inf, 0.25, 1.5], ml_dtypes.bfloat16), codes)
    assert codes.tolist() == [0x41, 0x7E, 0xF0, 0x30]
    kernels.run("from_fp4", np.uint8([0x10, 0x72, 0xF9, 0x04, 0, 0, 0, 0]), values)
    assert values.astype(float).tolist() == [0, 0.25, 0.5, 1.75, -0.25, -1.75, 1, 0]


@pytest.mark.parametrize(("bits", "wraps"), [([0, 1], False), ([1, 1], True), ([1, 0], False)])
def test_casts_to_integers_wrap_only_in_the_global_mode(kernels, bits, wraps):
    y = out(8, np.uint8)
    kernels.run("to_bytes", np.float16([257, -1, np.inf, -np.inf, np.nan, 2.5, 255, 256]), y, bits)
    assert y.tolist() == ([1, 255, 255, 0, 0, 2, 255, 0] if wraps else [255, 0, 255, 0, 0, 2, 255, 255])


def test_halves_can_saturate_and_integers_cannot(kernels):
    y = out(3, np.float16)
    assert kernels.run("saturating_sum", np.float16([-40000, np.nan, 2]), y).printed == "0 2"
    assert y.tolist() == [-65504, 0, 4]
    assert kernels.launch("saturating_integers").places == [("unsupported", kernels.line("integers"))]


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("fp8_e4m3fn_t", "float8_e4m3fn"),
        ("fp8_e5m2_t", "float8_e5m2"),
        ("fp4x2_e2m1_t", "float4_e2m1fn"),
        ("hifloat8_t", ""),
    ],
)
def test_scalar_code_converts_every_tiny_float(kernels, name, dtype):
    values, again = out(256), out(256)
    kernels.run(f"scalar_codes<{name}>", values, again)
    assert np.array_equal(values, again, equal_nan=True)
    if dtype:
        codes = np.arange(256) % (16 if "float4" in dtype else 256)
        assert np.array_equal(values, codes.astype(np.uint8).view(dtype).astype(np.float32), equal_nan=True)
    else:
        assert (values[0b00101110], values[1], values[0b01101110]) == (14, 2**-22, 2**15)


def test_a_half_may_be_volatile(kernels):
    assert kernels.launch("volatile_half", inout(np.float16([1, 2, 0, 0, 0]))).printed == "4 0.5 -65504"


@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float4_e2m1fn])
def test_every_half_rounds_as_in_ml_dtypes(dtype):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = halves[~np.isnan(halves)].astype(np.float32)
    rounded = convert(values, np.dtype(dtype), "CAST_RINT").astype(np.float32)
    assert np.array_equal(rounded, values.astype(dtype).astype(np.float32), equal_nan=True)


def test_formats_that_ml_dtypes_lacks():
    def through(dtype, values, mode):
        return convert(convert(np.float32(values), dtype, mode), np.dtype(np.float32), "CAST_NONE").tolist()

    given, nearest = [1.0625, -18, 2**-23, -(2**-24), 40959, 40960], [1.125, -20, 2**-22, 0, 32768, math.inf]
    assert through(HIFLOAT8, given, "CAST_ROUND") == nearest
    assert through(FLOAT4_E1M2, [0.3, -0.3, 9], "CAST_FLOOR") == [0.25, -0.5, 1.75]


def test_integers_round_to_doubles_in_each_direction():
    values = np.random.default_rng(0).integers(-(2**63), 2**63, 200) >> np.arange(200) % 16
    low, near, high = (convert(values, np.dtype(float), f"CAST_{mode}") for mode in ("FLOOR", "RINT", "CEIL"))
    for value, below, nearest, above in zip(values.tolist(), low, near, high, strict=True):
        assert Fraction(below) <= value <= Fraction(above) and nearest == float(value)
        assert above == (below if Fraction(below) == value else math.nextafter(below, math.inf))


@pytest.mark.parametrize("name", ["bfloat16_t", "int8_t", "int16_t", "int32_t", "float"])
def test_the_common_librarys_loads_and_stores_go_through_floats(kernels, name):
    dtype = {"bfloat16_t": ml_dtypes.bfloat16, "float": np.float32}.get(name, name.removesuffix("_t"))
    x, y, same, size = np.arange(128, dtype=np.float16) * -0.75, out(64, dtype), out(64, np.float16), out(1, np.uint32)
    kernels.run(f"as_floats<{name}>", x, y, same, size)
    assert np.array_equal(y, x[64:].astype(np.float32).astype(dtype)) and np.array_equal(same, x[1:65])
    assert size[0] == 248 * 1024


def test_a_dump_shows_the_values_of_hifloat8(kernels):
    printed = kernels.run("dumped", np.uint8([0x08, 0x88])).printed
    assert printed.endswith("dtype=hifloat8, position=GM\n[1.0, -1.0]\n")
