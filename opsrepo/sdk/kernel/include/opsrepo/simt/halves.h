// The functions on half and bfloat16_t, and on pairs of them.
#pragma once

#include "opsrepo/simt/constants.h"

#if __NPU_ARCH__ == 3510 && !defined(OPSREPO_SCAN)
#define OPSREPO_HALF template <int Bits> OPSREPO_INLINE
#define OPSREPO_ONE opsrepo::Float16<Bits>
#define OPSREPO_TWO opsrepo::simt::Pair<opsrepo::Float16<Bits>>

#define OPSREPO_LIMITED(result) opsrepo::simt::Limited<OPSREPO_ONE>(result)
// The chip has this arithmetic for bfloat16_t too, but that never saturates.
#define OPSREPO_LIMITED_IF_HALF(result) std::is_same_v<OPSREPO_ONE, half> ? OPSREPO_LIMITED(result) : result

#define OPSREPO_UNARY(one, two, result)                                   \
    OPSREPO_HALF OPSREPO_ONE one(OPSREPO_ONE x) { return result; }        \
    OPSREPO_HALF OPSREPO_TWO two(OPSREPO_TWO x) { return {one(x.x), one(x.y)}; }
#define OPSREPO_AS_FLOAT(name) OPSREPO_UNARY(h##name, h2##name, OPSREPO_LIMITED(name##f<>(x)))
OPSREPO_AS_FLOAT(cos) OPSREPO_AS_FLOAT(sin) OPSREPO_AS_FLOAT(tanh) OPSREPO_AS_FLOAT(exp) OPSREPO_AS_FLOAT(exp2)
OPSREPO_AS_FLOAT(exp10) OPSREPO_AS_FLOAT(log) OPSREPO_AS_FLOAT(log2) OPSREPO_AS_FLOAT(log10) OPSREPO_AS_FLOAT(sqrt)
OPSREPO_AS_FLOAT(rsqrt) OPSREPO_AS_FLOAT(floor) OPSREPO_AS_FLOAT(rint) OPSREPO_AS_FLOAT(ceil) OPSREPO_AS_FLOAT(trunc)
OPSREPO_UNARY(hrcp, h2rcp, OPSREPO_LIMITED(1 / x.ToFloat()))
OPSREPO_UNARY(__habs, __habsx2, __builtin_fabsf(x))
OPSREPO_UNARY(__hneg, __hnegx2, OPSREPO_LIMITED_IF_HALF(-x))

#define OPSREPO_BINARY(one, two, result)                                               \
    OPSREPO_HALF OPSREPO_ONE one(OPSREPO_ONE x, OPSREPO_ONE y) { return result; }      \
    OPSREPO_HALF OPSREPO_TWO two(OPSREPO_TWO x, OPSREPO_TWO y) { return {one(x.x, y.x), one(x.y, y.y)}; }
OPSREPO_BINARY(__hadd, __haddx2, OPSREPO_LIMITED_IF_HALF(x + y))
OPSREPO_BINARY(__hsub, __hsubx2, OPSREPO_LIMITED_IF_HALF(x - y))
OPSREPO_BINARY(__hmul, __hmulx2, OPSREPO_LIMITED_IF_HALF(x * y))
OPSREPO_BINARY(__hdiv, __hdivx2, OPSREPO_LIMITED(x / y))
OPSREPO_BINARY(__hmax, __hmaxx2, opsrepo::simt::Larger(x, y))
OPSREPO_BINARY(__hmin, __hminx2, opsrepo::simt::Smaller(x, y))
OPSREPO_BINARY(__hmax_nan, __hmaxx2_nan, x != x ? x : y != y ? y : __hmax(x, y))
OPSREPO_BINARY(__hmin_nan, __hminx2_nan, x != x ? x : y != y ? y : __hmin(x, y))

OPSREPO_HALF OPSREPO_ONE __hfma(OPSREPO_ONE x, OPSREPO_ONE y, OPSREPO_ONE z) { return OPSREPO_LIMITED_IF_HALF(opsrepo::simt::FusedIn16Bits(x, y, z)); }
OPSREPO_HALF OPSREPO_ONE __hfma_relu(OPSREPO_ONE x, OPSREPO_ONE y, OPSREPO_ONE z) { return __hmax_nan(__hfma(x, y, z), OPSREPO_ONE(0)); }
OPSREPO_HALF OPSREPO_TWO __hfmax2(OPSREPO_TWO x, OPSREPO_TWO y, OPSREPO_TWO z) { return {__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y)}; }
OPSREPO_HALF OPSREPO_TWO __hfmax2_relu(OPSREPO_TWO x, OPSREPO_TWO y, OPSREPO_TWO z) { return {__hfma_relu(x.x, y.x, z.x), __hfma_relu(x.y, y.y, z.y)}; }
OPSREPO_HALF OPSREPO_TWO __hcmadd(OPSREPO_TWO x, OPSREPO_TWO y, OPSREPO_TWO z)
{
    return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

OPSREPO_HALF bool __hisnan(OPSREPO_ONE x) { return x != x; }
OPSREPO_HALF bool __hisinf(OPSREPO_ONE x) { return __builtin_isinf(x.ToFloat()); }
OPSREPO_HALF OPSREPO_TWO __isnanx2(OPSREPO_TWO x) { return {__hisnan(x.x), __hisnan(x.y)}; }

#define OPSREPO_COMPARISON_OF_HALVES(name, holds)                                                                             \
    OPSREPO_HALF bool __h##name(OPSREPO_ONE x, OPSREPO_ONE y) { return holds; }                                               \
    OPSREPO_HALF bool __hb##name##x2(OPSREPO_TWO x, OPSREPO_TWO y) { return __h##name(x.x, y.x) && __h##name(x.y, y.y); }     \
    OPSREPO_HALF OPSREPO_TWO __h##name##x2(OPSREPO_TWO x, OPSREPO_TWO y) { return {__h##name(x.x, y.x), __h##name(x.y, y.y)}; } \
    OPSREPO_HALF unsigned __h##name##x2_mask(OPSREPO_TWO x, OPSREPO_TWO y) { return __h##name(x.x, y.x) * 0xFFFFu | __h##name(x.y, y.y) * 0xFFFF0000u; }
// Those that end in u hold for NaN.
#define OPSREPO_COMPARISONS(name, holds) OPSREPO_COMPARISON_OF_HALVES(name, holds) OPSREPO_COMPARISON_OF_HALVES(name##u, x != x || y != y || (holds))
OPSREPO_COMPARISONS(eq, x == y) OPSREPO_COMPARISONS(ne, x < y || x > y) OPSREPO_COMPARISONS(le, x <= y)
OPSREPO_COMPARISONS(ge, x >= y) OPSREPO_COMPARISONS(lt, x < y) OPSREPO_COMPARISONS(gt, x > y)

OPSREPO_HALF float __low2float(OPSREPO_TWO x) { return x.x; }
OPSREPO_HALF float __high2float(OPSREPO_TWO x) { return x.y; }
OPSREPO_HALF OPSREPO_TWO __lowhigh2highlow(OPSREPO_TWO x) { return {x.y, x.x}; }

#define OPSREPO_SATURATING(suffix, mode, name, From, To) \
    OPSREPO_SIMT To __##name##_##suffix##_sat(From x) { return opsrepo::simt::Convert<To, AscendC::RoundMode::mode, true>(x); }
#define OPSREPO_FROM_FLOATS(suffix, mode, name, T, Two)                                                                                \
    OPSREPO_CONVERSION(suffix, mode, float2##name, float, T) OPSREPO_SATURATING(suffix, mode, float2##name, float, T)                  \
    OPSREPO_SIMT Two __float22##name##2_##suffix(float2 x) { return {__float2##name##_##suffix(x.x), __float2##name##_##suffix(x.y)}; } \
    OPSREPO_SIMT Two __float22##name##2_##suffix##_sat(float2 x) { return {__float2##name##_##suffix##_sat(x.x), __float2##name##_##suffix##_sat(x.y)}; }
#define OPSREPO_NAMED_FOR(name, T, Two)                                                               \
    OPSREPO_WHOLE_NUMBERS(name, T)                                                                    \
    OPSREPO_EACH_ROUNDING(OPSREPO_FROM_FLOATS, name, T, Two)                                          \
    OPSREPO_SIMT T __float2##name(float x) { return __float2##name##_rn(x); }                         \
    OPSREPO_SIMT float __##name##2float(T x) { return x; }                                            \
    OPSREPO_SIMT float2 __##name##22float2(Two x) { return {x.x, x.y}; }                              \
    OPSREPO_SIMT T __ushort_as_##name(unsigned short x) { return opsrepo::simt::BitsAs<T>(x); }       \
    OPSREPO_SIMT Two make_##name##2(T x, T y) { return {x, y}; }                                      \
    OPSREPO_SIMT Two __halves2##name##2(T x, T y) { return {x, y}; }                                  \
    OPSREPO_SIMT Two __floats2##name##2_rn(float x, float y) { return __float22##name##2_rn({x, y}); } \
    OPSREPO_SIMT T __low2##name(Two x) { return x.x; }                                                \
    OPSREPO_SIMT T __high2##name(Two x) { return x.y; }                                               \
    OPSREPO_SIMT Two __low2##name##2(Two x) { return {x.x, x.x}; }                                    \
    OPSREPO_SIMT Two __high2##name##2(Two x) { return {x.y, x.y}; }                                   \
    OPSREPO_SIMT Two __lows2##name##2(Two x, Two y) { return {x.x, y.x}; }                            \
    OPSREPO_SIMT Two __highs2##name##2(Two x, Two y) { return {x.y, y.y}; }
OPSREPO_NAMED_FOR(half, half, half2)
OPSREPO_NAMED_FOR(bfloat16, bfloat16_t, bfloat16x2_t)
OPSREPO_FROM_FLOATS(ro, CAST_ODD, half, half, half2)
OPSREPO_BOTH_WAYS(half, half, bfloat16, bfloat16_t)
OPSREPO_EACH_ROUNDING(OPSREPO_SATURATING, int2half, int, half)
OPSREPO_EACH_ROUNDING(OPSREPO_SATURATING, uint2half, unsigned int, half)
OPSREPO_EACH_ROUNDING(OPSREPO_SATURATING, bfloat162half, bfloat16_t, half)
OPSREPO_SIMT bfloat16x2_t __float2bfloat162_rn(float x) { return __floats2bfloat162_rn(x, x); }
OPSREPO_SIMT bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }

#undef OPSREPO_UNARY
#undef OPSREPO_BINARY
#endif

#define ASCRT_INF_FP16 __ushort_as_half(0x7C00)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(1)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7FFF)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3C00)
#define ASCRT_ZERO_FP16 __ushort_as_half(0)
#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0)
