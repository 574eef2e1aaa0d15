// Conversions of pairs of 8-bit floats.
#pragma once

#include "opsrepo/simt/halves.h"

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

#if __NPU_ARCH__ == 3510 && !defined(OPSREPO_SCAN)
namespace opsrepo::simt {

template <class T>
uint16_t Quarter(float value, bool isSaturating)
{
    constexpr RoundMode mode = RoundMode::CAST_RINT;
    return BitsAs<uint8_t>(isSaturating ? Convert<T, mode, true>(value) : Convert<T, mode>(value));
}

// The type's own conversion rounds ties away from zero.
template <class = void>
hifloat8_t HiFloat(float value, bool isSaturating)
{
    constexpr float largest = 0x1p15f;
    if (__builtin_fabsf(value) <= largest || !Saturates(isSaturating)) return hifloat8_t(value);
    return hifloat8_t(value != value ? 0 : __builtin_copysignf(largest, value));
}

}  // namespace opsrepo::simt

OPSREPO_SIMT __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturation, __asc_fp8_interpretation_t kind)
{
    const auto convert = kind == __ASC_E4M3 ? opsrepo::simt::Quarter<fp8_e4m3fn_t> : opsrepo::simt::Quarter<fp8_e5m2_t>;
    return convert(x.x, saturation == __ASC_SATFINITE) | convert(x.y, saturation == __ASC_SATFINITE) << 8;
}
OPSREPO_SIMT float2 __e4m3x22float2(float8_e4m3x2_t x) { return {x.x, x.y}; }
OPSREPO_SIMT float2 __e5m2x22float2(float8_e5m2x2_t x) { return {x.x, x.y}; }
OPSREPO_SIMT float2 __hif822float2(hifloat8x2_t x) { return {x.x, x.y}; }
OPSREPO_SIMT half2 __hif822half2(hifloat8x2_t x) { return {static_cast<float>(x.x), static_cast<float>(x.y)}; }

#define OPSREPO_TO_HIFLOAT(name, From, isSaturating) \
    OPSREPO_SIMT hifloat8x2_t name(From x) { return {opsrepo::simt::HiFloat(x.x, isSaturating), opsrepo::simt::HiFloat(x.y, isSaturating)}; }
OPSREPO_TO_HIFLOAT(__float22hif82_rna, float2, false)
OPSREPO_TO_HIFLOAT(__float22hif82_rna_sat, float2, true)
OPSREPO_TO_HIFLOAT(__half22hif82_rna, half2, false)
OPSREPO_TO_HIFLOAT(__half22hif82_rna_sat, half2, true)
#undef OPSREPO_TO_HIFLOAT
#endif
