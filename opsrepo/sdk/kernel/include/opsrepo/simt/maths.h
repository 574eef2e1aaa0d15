// The functions on floats. Most are the C library's.
//
// Only its functions that end in f or l are called, since a kernel's entry may have a name such as `sin`.
#pragma once

#include "opsrepo/simt/conversions.h"

namespace opsrepo::simt {

// These are in src/simt_maths.cpp.
#pragma GCC visibility push(hidden)
long double SinPi(long double x), CosPi(long double x), TanPi(long double x);
long double InverseErf(long double x), InverseErfc(long double x), ScaledErfc(long double x);
long double BesselI(int order, long double x);
#pragma GCC visibility pop

// A number wins over NaN, and +0 is larger than -0.
OPSREPO_INLINE float Larger(float x, float y) { return x != x || x < y || (x == y && __builtin_signbit(x)) ? y : x; }
OPSREPO_INLINE float Smaller(float x, float y) { return x != x || y < x || (x == y && __builtin_signbit(y)) ? y : x; }

OPSREPO_INLINE float Flushed(float x) { return __builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : x; }

// The product is exact in a double. The sum is rounded to odd there, so that rounding it again does no harm.
template <class T>
T FusedIn16Bits(T x, T y, T z)
{
    const double product = static_cast<double>(x.ToFloat()) * y.ToFloat(), addend = z.ToFloat(), sum = product + addend;
    const double part = sum - product, error = (product - (sum - part)) + (addend - part);
    const uint64_t bits = BitsAs<uint64_t>(sum);
    if (!__builtin_isfinite(sum) || error == 0 || bits & 1) return T(sum);
    return T(BitsAs<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1));
}

template <class = void>
long double Length(int count, const float* values)
{
    long double sum = 0;
    bool isInfinite = false;
    // The first counts even where none is asked for.
    for (int index = 0; index < count || !index; ++index) {
        const long double value = values[index];
        sum += value * value, isInfinite |= __builtin_isinf(value);
    }
    return isInfinite ? __builtin_infl() : __builtin_sqrtl(sum);
}
template <class... Floats>
OPSREPO_INLINE long double LengthOf(Floats... each)
{
    const float values[] = {each...};
    return Length(sizeof...(each), values);
}

}  // namespace opsrepo::simt

#define OPSREPO_UNARY(name) OPSREPO_SIMT float name##f(float x) { return __builtin_##name##f(x); }
#define OPSREPO_BINARY(name) OPSREPO_SIMT float name##f(float x, float y) { return __builtin_##name##f(x, y); }
OPSREPO_UNARY(trunc) OPSREPO_UNARY(round) OPSREPO_UNARY(rint) OPSREPO_UNARY(nearbyint) OPSREPO_UNARY(floor) OPSREPO_UNARY(ceil)
OPSREPO_UNARY(fabs) OPSREPO_UNARY(sqrt) OPSREPO_UNARY(cbrt) OPSREPO_UNARY(exp) OPSREPO_UNARY(exp2) OPSREPO_UNARY(expm1)
OPSREPO_UNARY(log) OPSREPO_UNARY(log2) OPSREPO_UNARY(log10) OPSREPO_UNARY(log1p) OPSREPO_UNARY(logb)
OPSREPO_UNARY(sin) OPSREPO_UNARY(cos) OPSREPO_UNARY(tan) OPSREPO_UNARY(asin) OPSREPO_UNARY(acos) OPSREPO_UNARY(atan)
OPSREPO_UNARY(sinh) OPSREPO_UNARY(cosh) OPSREPO_UNARY(tanh) OPSREPO_UNARY(asinh) OPSREPO_UNARY(acosh) OPSREPO_UNARY(atanh)
OPSREPO_UNARY(erf) OPSREPO_UNARY(erfc) OPSREPO_UNARY(tgamma) OPSREPO_UNARY(lgamma)
OPSREPO_BINARY(fdim) OPSREPO_BINARY(fmod) OPSREPO_BINARY(remainder) OPSREPO_BINARY(nextafter)
OPSREPO_BINARY(atan2) OPSREPO_BINARY(hypot) OPSREPO_BINARY(pow)
#undef OPSREPO_UNARY
#undef OPSREPO_BINARY

namespace opsrepo::simt {
// Not every compiler has these built in.
float BesselJ(int order, float x) __asm__("jnf");
float BesselY(int order, float x) __asm__("ynf");
}

OPSREPO_SIMT float fmaxf(float x, float y) { return opsrepo::simt::Larger(x, y); }
OPSREPO_SIMT float fminf(float x, float y) { return opsrepo::simt::Smaller(x, y); }
// The chip's goes by the value, so -0 counts as positive and NaN as negative.
OPSREPO_SIMT float copysignf(float x, float y) { return y >= 0 ? __builtin_fabsf(x) : -__builtin_fabsf(x); }
OPSREPO_SIMT float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
OPSREPO_SIMT float fdividef(float x, float y) { using opsrepo::simt::Flushed; return Flushed(Flushed(x) / Flushed(y)); }
OPSREPO_SIMT float __fdividef(float x, float y) { return fdividef<>(x, y); }
OPSREPO_SIMT float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }
OPSREPO_SIMT float rsqrtf(float x) { return 1 / __builtin_sqrtl(x); }
OPSREPO_SIMT float rcbrtf(float x) { return 1 / __builtin_cbrtl(x); }
OPSREPO_SIMT float exp10f(float x) { return __builtin_powf(10, x); }
OPSREPO_SIMT float sinpif(float x) { return opsrepo::simt::SinPi(x); }
OPSREPO_SIMT float cospif(float x) { return opsrepo::simt::CosPi(x); }
OPSREPO_SIMT float tanpif(float x) { return opsrepo::simt::TanPi(x); }
OPSREPO_SIMT void sincosf(float x, float* sine, float* cosine) { *sine = __builtin_sinf(x), *cosine = __builtin_cosf(x); }
OPSREPO_SIMT void sincospif(float x, float* sine, float* cosine) { *sine = sinpif<>(x), *cosine = cospif<>(x); }
OPSREPO_SIMT float erfinvf(float x) { return opsrepo::simt::InverseErf(x); }
OPSREPO_SIMT float erfcinvf(float x) { return opsrepo::simt::InverseErfc(x); }
OPSREPO_SIMT float erfcxf(float x) { return opsrepo::simt::ScaledErfc(x); }
OPSREPO_SIMT float normcdff(float x) { return __builtin_erfcl(-x / __builtin_sqrtl(2)) / 2; }
OPSREPO_SIMT float normcdfinvf(float x) { return 0 - __builtin_sqrtl(2) * opsrepo::simt::InverseErfc(2.0L * x); }
OPSREPO_SIMT float cyl_bessel_i0f(float x) { return opsrepo::simt::BesselI(0, x); }
OPSREPO_SIMT float cyl_bessel_i1f(float x) { return opsrepo::simt::BesselI(1, x); }
OPSREPO_SIMT float jnf(int order, float x) { return order < 0 ? __builtin_nanf("") : opsrepo::simt::BesselJ(order, x); }
OPSREPO_SIMT float ynf(int order, float x) { return order < 0 ? __builtin_nanf("") : opsrepo::simt::BesselY(order, x); }
OPSREPO_SIMT float j0f(float x) { return jnf<>(0, x); }
OPSREPO_SIMT float j1f(float x) { return jnf<>(1, x); }
OPSREPO_SIMT float y0f(float x) { return ynf<>(0, x); }
OPSREPO_SIMT float y1f(float x) { return ynf<>(1, x); }

OPSREPO_SIMT float rhypotf(float a, float b) { return 1 / opsrepo::simt::LengthOf(a, b); }
OPSREPO_SIMT float norm3df(float a, float b, float c) { return opsrepo::simt::LengthOf(a, b, c); }
OPSREPO_SIMT float rnorm3df(float a, float b, float c) { return 1 / opsrepo::simt::LengthOf(a, b, c); }
OPSREPO_SIMT float norm4df(float a, float b, float c, float d) { return opsrepo::simt::LengthOf(a, b, c, d); }
OPSREPO_SIMT float rnorm4df(float a, float b, float c, float d) { return 1 / opsrepo::simt::LengthOf(a, b, c, d); }
OPSREPO_SIMT float normf(int count, const float* values) { return opsrepo::simt::Length(count, values); }
OPSREPO_SIMT float rnormf(int count, const float* values) { return 1 / opsrepo::simt::Length(count, values); }

OPSREPO_SIMT float ldexpf(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
OPSREPO_SIMT float scalbnf(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
OPSREPO_SIMT float scalblnf(float x, long exponent) { return __builtin_scalblnf(x, exponent); }
OPSREPO_SIMT int ilogbf(float x) { return x == 0 || x != x ? INT32_MIN : __builtin_ilogbf(x); }
// The C library's own stores are not logged.
OPSREPO_SIMT float modff(float x, float* whole) { float own; return x = __builtin_modff(x, &own), *whole = own, x; }
OPSREPO_SIMT float frexpf(float x, int* exponent) { int own = 0; return x = __builtin_frexpf(x, &own), *exponent = own, x; }
OPSREPO_SIMT float remquof(float x, float y, int* quotient) { int own = 0; return x = __builtin_remquof(x, y, &own), *quotient = own, x; }

OPSREPO_SIMT long lrintf(float x) { return __float2ll_rn(x); }
OPSREPO_SIMT long long llrintf(float x) { return __float2ll_rn(x); }
OPSREPO_SIMT long lroundf(float x) { return __float2ll_rna(x); }
OPSREPO_SIMT long long llroundf(float x) { return __float2ll_rna(x); }
OPSREPO_SIMT bool isfinite(float x) { return __builtin_isfinite(x); }
OPSREPO_SIMT bool isnan(float x) { return x != x; }
OPSREPO_SIMT bool isinf(float x) { return __builtin_isinf(x); }
OPSREPO_SIMT int signbit(float x) { return __builtin_signbit(x) != 0; }

// The chip's compiler has these built in.
#define OPSREPO_BUILT_IN(name) \
    template <class... Floats> OPSREPO_INLINE auto __##name(Floats... each) -> decltype(name<>(each...)) { return name<>(each...); }
OPSREPO_BUILT_IN(ceilf) OPSREPO_BUILT_IN(floorf) OPSREPO_BUILT_IN(rintf) OPSREPO_BUILT_IN(roundf) OPSREPO_BUILT_IN(fabsf)
OPSREPO_BUILT_IN(expf) OPSREPO_BUILT_IN(logf) OPSREPO_BUILT_IN(powf) OPSREPO_BUILT_IN(sqrtf) OPSREPO_BUILT_IN(fmaxf)
OPSREPO_BUILT_IN(fminf) OPSREPO_BUILT_IN(isnan) OPSREPO_BUILT_IN(isinf) OPSREPO_BUILT_IN(isfinite)
#undef OPSREPO_BUILT_IN
