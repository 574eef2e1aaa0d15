// The spellings in AscendC::Simt.
#pragma once

#include "opsrepo/api/debugging.h"
#include "opsrepo/simt/integers.h"
#include "opsrepo/simt/warps.h"

namespace AscendC::Simt {

using Dim3 = ::dim3;
enum class SatMode { NO_SAT, SAT };
using AscendC::printf, AscendC::PRINTF;

template <auto Function, class... Arguments>
OPSREPO_INLINE void VF_CALL(Dim3 threads, Arguments&&... arguments) { opsrepo::simt::CallThreads<Function>(threads, arguments...); }

template <int32_t Axis = 0>
OPSREPO_INLINE uint32_t GetThreadNum() { return Axis == 0 ? ::blockDim.x : Axis == 1 ? ::blockDim.y : ::blockDim.z; }
template <int32_t Axis = 0>
OPSREPO_INLINE uint32_t GetThreadIdx() { return Axis == 0 ? ::threadIdx.x : Axis == 1 ? ::threadIdx.y : ::threadIdx.z; }
OPSREPO_INLINE uint32_t GetBlockIdx() { return ::blockIdx.x; }
OPSREPO_INLINE uint32_t GetBlockNum() { return ::gridDim.x; }
OPSREPO_INLINE int32_t GetWarpSize() { return ::warpSize; }

OPSREPO_SIMT void ThreadBarrier(OPSREPO_THREAD_SITE) { asc_syncthreads(site); }
OPSREPO_SIMT void ThreadFence(OPSREPO_THREAD_SITE) { asc_threadfence(site); }
OPSREPO_ATOMIC_FUNCTIONS(Atomic, Add, Sub, Inc, Dec, Xor, And, Or, Max, Min, Exch, Cas)

OPSREPO_SIMT int32_t WarpAllSync(int32_t holds, OPSREPO_THREAD_SITE) { return asc_all(holds, site); }
OPSREPO_SIMT int32_t WarpAnySync(int32_t holds, OPSREPO_THREAD_SITE) { return asc_any(holds, site); }
OPSREPO_SIMT uint32_t WarpBallotSync(int32_t holds, OPSREPO_THREAD_SITE) { return asc_ballot(holds, site); }
OPSREPO_SIMT uint32_t WarpActiveMask(OPSREPO_THREAD_SITE) { return asc_activemask(site); }
OPSREPO_SIMT int32_t Uni(int32_t holds, OPSREPO_THREAD_SITE) { return asc_all(holds, site) | !asc_any(holds, site); }
#define OPSREPO_SHUFFLE(Name, name, Argument) \
    template <class T> OPSREPO_INLINE T Name(T value, Argument given, int32_t width = ::warpSize, OPSREPO_THREAD_SITE) { return name(value, given, width, site); }
OPSREPO_SHUFFLE(WarpShflSync, asc_shfl, int32_t)
OPSREPO_SHUFFLE(WarpShflUpSync, asc_shfl_up, uint32_t)
OPSREPO_SHUFFLE(WarpShflDownSync, asc_shfl_down, uint32_t)
OPSREPO_SHUFFLE(WarpShflXorSync, asc_shfl_xor, int32_t)
#undef OPSREPO_SHUFFLE
template <class T> OPSREPO_INLINE T WarpReduceAddSync(T value, OPSREPO_THREAD_SITE) { return asc_reduce_add(value, site); }
template <class T> OPSREPO_INLINE T WarpReduceMaxSync(T value, OPSREPO_THREAD_SITE) { return asc_reduce_max(value, site); }
template <class T> OPSREPO_INLINE T WarpReduceMinSync(T value, OPSREPO_THREAD_SITE) { return asc_reduce_min(value, site); }

template <class To, class From, RoundMode Mode, SatMode Saturation = SatMode::NO_SAT>
OPSREPO_INLINE To Cast(From x) { return opsrepo::simt::Convert<To, Mode, Saturation == SatMode::SAT>(x); }

#define OPSREPO_ON_FLOATS(Name, name)                                                                      \
    template <class T, class... Others>                                                                    \
    OPSREPO_INLINE T Name(T x, Others... others)                                                           \
    {                                                                                                      \
        static_assert(opsrepo::simt::isOneOf<T, float, half, bfloat16_t>, #Name " takes a floating type"); \
        return T(::name<>(x, others...));                                                                  \
    }
#define OPSREPO_FOUR(A, a, B, b, C, c, D, d) OPSREPO_ON_FLOATS(A, a) OPSREPO_ON_FLOATS(B, b) OPSREPO_ON_FLOATS(C, c) OPSREPO_ON_FLOATS(D, d)
OPSREPO_FOUR(Round, roundf, Rint, rintf, Floor, floorf, Ceil, ceilf)
OPSREPO_FOUR(Trunc, truncf, NearbyInt, nearbyintf, Fdim, fdimf, RemQuo, remquof)
OPSREPO_FOUR(Mod, fmodf, Remainder, remainderf, CopySign, copysignf, NextAfter, nextafterf)
OPSREPO_FOUR(Sin, sinf, Cos, cosf, Tan, tanf, Atan2, atan2f)
OPSREPO_FOUR(Sinpi, sinpif, Cospi, cospif, Tanpi, tanpif, Pow, powf)
OPSREPO_FOUR(Asin, asinf, Acos, acosf, Atan, atanf, ScaLbn, scalblnf)
OPSREPO_FOUR(Sinh, sinhf, Cosh, coshf, Tanh, tanhf, Ldexp, ldexpf)
OPSREPO_FOUR(Asinh, asinhf, Acosh, acoshf, Atanh, atanhf, Logb, logbf)
OPSREPO_FOUR(Exp, expf, Exp2, exp2f, Exp10, exp10f, Expm1, expm1f)
OPSREPO_FOUR(Log, logf, Log2, log2f, Log10, log10f, Log1p, log1pf)
OPSREPO_FOUR(Sqrt, sqrtf, Rsqrt, rsqrtf, Cbrt, cbrtf, Rcbrt, rcbrtf)
OPSREPO_FOUR(Norm3d, norm3df, Rnorm3d, rnorm3df, Norm4d, norm4df, Rnorm4d, rnorm4df)
OPSREPO_FOUR(Erf, erff, Erfc, erfcf, Erfinv, erfinvf, Erfcinv, erfcinvf)
OPSREPO_FOUR(Erfcx, erfcxf, Normcdf, normcdff, Tgamma, tgammaf, Lgamma, lgammaf)
OPSREPO_FOUR(Hypot, hypotf, Rhypot, rhypotf, CylBesselI0, cyl_bessel_i0f, CylBesselI1, cyl_bessel_i1f)
OPSREPO_FOUR(J0, j0f, J1, j1f, Y0, y0f, Y1, y1f)
#undef OPSREPO_FOUR
#undef OPSREPO_ON_FLOATS

template <class Order, class T> OPSREPO_INLINE T Jn(Order order, T x) { return ::jnf<>(order, x); }
template <class Order, class T> OPSREPO_INLINE T Yn(Order order, T x) { return ::ynf<>(order, x); }
template <class Count, class T> OPSREPO_INLINE T Norm(Count count, T* values) { return ::normf(count, values); }
template <class Count, class T> OPSREPO_INLINE T Rnorm(Count count, T* values) { return ::rnormf(count, values); }
template <class T> OPSREPO_INLINE void Sincos(T x, T& sine, T& cosine) { sine = Sin(x), cosine = Cos(x); }
template <class T> OPSREPO_INLINE void Sincospi(T x, T& sine, T& cosine) { sine = Sinpi(x), cosine = Cospi(x); }
template <class T, class Exponent> OPSREPO_INLINE T Frexp(T x, Exponent& exponent) { return ::frexpf<>(x, &exponent); }
template <class T> OPSREPO_INLINE int Ilogb(T x) { return ::ilogbf<>(x); }
template <class T> OPSREPO_INLINE bool IsFinite(T x) { return __builtin_isfinite(static_cast<float>(x)); }
template <class T> OPSREPO_INLINE bool IsNan(T x) { return __builtin_isnan(static_cast<float>(x)); }
template <class T> OPSREPO_INLINE bool IsInf(T x) { return __builtin_isinf(static_cast<float>(x)); }
template <class T> OPSREPO_INLINE T Max(T x, T y) { return opsrepo::simt::Extreme<true>(x, y); }
template <class T> OPSREPO_INLINE T Min(T x, T y) { return opsrepo::simt::Extreme<false>(x, y); }

template <class T>
OPSREPO_INLINE T Abs(T x)
{
    if constexpr (std::is_integral_v<T>) return x < 0 ? -x : x;
    else return T(__builtin_fabsf(x));
}
template <class T>
OPSREPO_INLINE T Fma(T x, T y, T z)
{
    if constexpr (std::is_same_v<T, float>) return __builtin_fmaf(x, y, z);
    else return opsrepo::simt::FusedIn16Bits(x, y, z);
}

template <class T> OPSREPO_INLINE T Brev(T x) { return ::__brev(x); }
template <class T> OPSREPO_INLINE int32_t Clz(T x) { return ::__clz(x); }
template <class T> OPSREPO_INLINE int32_t Popc(T x) { return ::__popc(x); }
template <class T> OPSREPO_INLINE int32_t Ffs(T x) { return ::__ffs(x); }
template <class T> OPSREPO_INLINE T BytePerm(T x, T y, T selector) { return ::__byte_perm(x, y, selector); }
template <class T> OPSREPO_INLINE T MulHi(T x, T y) { return opsrepo::simt::HighProduct(x, y); }

// The sum wraps as on the chip, so a dividend with its top bit set may give a wrong quotient.
template <class T>
OPSREPO_INLINE T UintDiv(T dividend, T magic, T shift)
{
    static_assert(opsrepo::simt::isOneOf<T, uint32_t, uint64_t>, "UintDiv takes uint32_t or uint64_t");
    return shift < 8 * sizeof(T) ? (dividend + MulHi(dividend, magic)) >> shift : 0;
}

}  // namespace AscendC::Simt
