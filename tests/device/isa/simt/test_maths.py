"""The functions that SIMT threads compute with, against NumPy, Python's math and whole-number arithmetic."""

import math
import statistics

import ml_dtypes
import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.kernels import out

NORMAL = statistics.NormalDist()
FLOATS = {
    "sinpif(x)": lambda x: math.sin(math.pi * x),
    "cospif(x)": lambda x: math.cos(math.pi * x),
    "Simt::Tanpi(x)": lambda x: math.tan(math.pi * x),
    "erfinvf(x)": lambda x: NORMAL.inv_cdf((x + 1) / 2) / 2**0.5,
    "erfcinvf(x * x * 1e-20f)": lambda x: -NORMAL.inv_cdf(x * x * 1e-20 / 2) / 2**0.5,
    "normcdfinvf(x / 2 + 0.5f)": lambda x: NORMAL.inv_cdf(x / 2 + 0.5),
    "Simt::Normcdf(x)": NORMAL.cdf,
    "erfcxf(4 * x)": lambda x: math.exp(16 * x * x) * math.erfc(4 * x),
    "cyl_bessel_i0f(16 * x)": lambda x: np.i0(16 * x),
    "cyl_bessel_i1f(x)": lambda x: (np.i0(x + 1e-5) - np.i0(x - 1e-5)) / 2e-5,
    "j0f(x)": lambda x: np.cos(x * np.sin(np.arange(64) * np.pi / 64)).mean(),
    "rsqrtf(x + 1)": lambda x: (x + 1) ** -0.5,
    "Simt::Rcbrt(x)": lambda x: 1 / np.cbrt(x),
    "exp10f(x)": lambda x: 10**x,
    "rnorm3df(x, 2, 3)": lambda x: 1 / math.hypot(x, 2, 3),
    "Simt::Atan2(x, 2.0f)": lambda x: math.atan2(x, 2),
    "Simt::Max(x, ASCRT_NAN_F) + fminf(ASCRT_PI_F, 4)": lambda x: x + math.pi,
    "__saturatef(2 * x)": lambda x: min(max(2 * x, 0), 1),
    "lroundf(8 * x)": lambda x: math.copysign(math.floor(abs(8 * x) + 0.5), x),
    "__high2float(__haddx2(make_half2(1, x), h2floor(make_half2(1, 2.5))))": lambda x: x + 2,
    "__hcmadd(make_half2(x, 1), make_half2(0, 1), make_half2(1, 0)).y": lambda x: x,
    "__hgeux2_mask(make_bfloat162(ASCRT_NAN_BF16, -1), make_bfloat162(x, x))": lambda x: 0xFFFF,
    "copysignf(x, -0.0f) + 2 * copysignf(1, ASCRT_NAN_F)": lambda x: abs(x) - 2,
    "normf(0, &x)": abs,
    "100 * sizeof(float3) + 10 * alignof(short3) + sizeof(uchar3)": lambda x: 1684,
    "__isGlobal(nullptr) + 2 * __isGlobal(from) + 4 * __isLocal(&x) + 8 * __isLocal(from)": lambda x: 6,
    "__hne(ASCRT_NAN_FP16, half(x))": lambda x: 0,
}
WHOLE = {
    "__brev(x)": lambda x: int(f"{x:032b}"[::-1], 2),
    "__clz(int(x))": lambda x: 32 - x.bit_length(),
    "Simt::Popc(x)": int.bit_count,
    "__ffs(int(x))": lambda x: (x & -x).bit_length(),
    "__umulhi(x, x)": lambda x: x * x >> 32,
    "__mulhi(x, -3)": lambda x: (x - (x >> 31 << 32)) * -3 >> 32,
    "__mul_i32toi64(x, 5u) >> 4": lambda x: 5 * x >> 4,
    "__byte_perm(x, 0xAABBCCDD, 0x0174)": lambda x: (x & 0xFF) << 24 | (x >> 8 & 0xFF) << 16 | 0xAADD,
    "__urhadd(x, ~0u)": lambda x: (x + 2**32) // 2,
    "__umul24(x, 3)": lambda x: x % 2**24 * 3,
    "__usad(x, 9, 1)": lambda x: abs(x - 9) + 1,
}
KERNELS = r"""
#include "simt_api/asc_fp8.h"

#define MAP(name, From, To, ...)                                                   \
    __simt_vf__ inline void name##_threads(From* from, To* to) {                   \
        const From x = from[threadIdx.x];                                          \
        const To results[] = {__VA_ARGS__};                                        \
        to += threadIdx.x * (sizeof(results) / sizeof(To));                        \
        for (const To& each : results) *to++ = each;                               \
    }                                                                              \
    static void kernel_##name(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {        \
        if (Int(c, 1) == 60) SetCtrlSpr<60, 60>(0);                                \
        if (Int(c, 1) == 48) SetCtrlSpr<48, 48>(0);                                \
        asc_vf_call<name##_threads>(dim3(Int(c)), (From*)a, (To*)b);               \
    }
#define THREADS MAP

template <class T>
T Divided(T x, T divisor) {
    T magic, shift;
    GetUintDivMagicAndShift(magic, shift, divisor);
    return Simt::UintDiv(x, magic, shift);
}

THREADS(floats, float, float, FLOATS)
THREADS(whole, uint32_t, uint32_t, WHOLE)
THREADS(divided, ulong2, uint64_t, Divided(x.x, x.y), Divided<uint32_t>(x.x >> 33, x.y % 0x7FFFFFFF + 1))
THREADS(to_half, float, half, __float2half_rn(x), __float2half_rd(x), __float2half_ru(x), __float2half_rz(x),
        __float2half_rn_sat(x))
THREADS(to_int, float, int, __float2int_rn(x), __float2int_rd(x), Simt::Cast<int, float, RoundMode::CAST_CEIL>(x),
        __float2int_rz(x))
THREADS(from_long, long long, float, __ll2float_rd(x), __ll2float_ru(x), __ll2bfloat16_rz(x))
THREADS(overflows, float, float, __hadd(half(x), half(x)), hlog(half(-x)), __hfma(half(x), half(-x), half(1)),
        __hmul(bfloat16_t(x), bfloat16_t(1e38f)))
THREADS(fused, half2, half, __hfma(x.x, x.y, half(1)))
THREADS(quarters, float2, uint16_t, __asc_cvt_float2_to_fp8x2(x, __ASC_NOSAT, __ASC_E4M3),
        __asc_cvt_float2_to_fp8x2(x, __ASC_NOSAT, __ASC_E5M2))
""".replace("FLOATS", ", ".join(f"float({each})" for each in FLOATS)).replace(
    "WHOLE", ", ".join(f"uint32_t({each})" for each in WHOLE)
)
RNG = np.random.default_rng(7)


@pytest.fixture(scope="module")
def mapped(build_kernels):
    kernels = build_kernels(KERNELS, soc=soc_named("ascend950"))

    def run(name, x, count, dtype, cleared_bit=0):
        y = out((len(x), count), dtype)
        kernels.run(name, x, y, [len(x), cleared_bit])
        return np.asarray(y.T)

    return run


def test_functions_on_floats(mapped):
    x = np.arange(-15, 16, 2, dtype=np.float32) / 16
    for (name, function), found in zip(FLOATS.items(), mapped("floats", x, len(FLOATS), np.float32), strict=True):
        np.testing.assert_allclose(found, [function(each) for each in x.tolist()], rtol=3e-7, err_msg=name)


def test_functions_on_integers(mapped):
    x = np.uint32([0, 1, 2**31, 2**32 - 1, *RNG.integers(0, 2**32, 20)])
    for (name, function), found in zip(WHOLE.items(), mapped("whole", x, len(WHOLE), np.uint32), strict=True):
        assert found.tolist() == [function(each) % 2**32 for each in x.tolist()], name


def test_magic_numbers_divide(mapped):
    x = RNG.integers(1, 2**63, (500, 2), np.uint64)
    x[:, 1] = np.maximum(x[:, 1] >> RNG.integers(0, 64, 500, np.uint64), 1)
    wide, narrow = mapped("divided", x, 2, np.uint64).tolist()
    assert wide == [a // b for a, b in x.tolist()]
    assert narrow == [(a >> 33) // (b % 0x7FFFFFFF + 1) for a, b in x.tolist()]


def test_roundings_to_half(mapped):
    x = (RNG.normal(size=500) * 2.0 ** RNG.integers(-26, 13, 500)).astype(np.float32)
    nearest, down, up, inward, _ = mapped("to_half", x, 5, np.float16)
    assert (nearest == x.astype(np.float16)).all() and (inward == np.where(x > 0, down, up)).all()
    assert (down <= x).all() and (x <= up).all() and (up == np.where(down == x, down, np.nextafter(down, np.inf))).all()


def test_saturation_is_chosen_by_the_control_register(mapped):
    x = np.float32([1e6, -np.inf, np.nan])
    np.testing.assert_equal(mapped("to_half", x, 5, np.float16)[[0, 4]], [[np.inf, -np.inf, np.nan]] * 2)
    np.testing.assert_equal(
        mapped("to_half", x, 5, np.float16, 60)[[0, 4]], [[np.inf, -np.inf, np.nan], [65504, -65504, 0]]
    )


def test_functions_on_half_saturate_if_the_control_register_says_so(mapped):
    x = np.float32([60_000])
    np.testing.assert_equal(mapped("overflows", x, 4, np.float32).ravel(), [np.inf, np.nan, -np.inf, np.inf])
    np.testing.assert_equal(mapped("overflows", x, 4, np.float32, 48).ravel(), [65504, 0, -65504, np.inf])


def test_conversions_of_integers(mapped):
    x = np.float32([0.5, 1.5, -2.5, 3.25, 1e20, -1e20, np.nan])
    limited = np.nan_to_num(x.astype(float)).clip(-(2**31), 2**31 - 1)
    assert (
        mapped("to_int", x, 4, np.int32) == [each(limited) for each in (np.rint, np.floor, np.ceil, np.trunc)]
    ).all()
    assert mapped("from_long", np.int64([2**62 + 1]), 3, np.float32).ravel().tolist() == [2**62, 2**62 + 2**39, 2**62]


def test_a_fused_sum_is_rounded_once(mapped):
    x = RNG.normal(size=(500, 2)).astype(np.float16)
    assert (mapped("fused", x, 1, np.float16)[0] == (x.astype(float).prod(1) + 1).astype(np.float16)).all()


def test_pairs_of_8_bit_floats(mapped):
    x = (RNG.normal(size=(200, 2)) * 30).astype(np.float32)
    for found, dtype in zip(
        mapped("quarters", x, 2, np.uint16), (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2), strict=True
    ):
        assert (found == x.astype(dtype).view(np.uint16).ravel()).all()
