// Conversions between numbers, in each rounding mode.
#pragma once

#include "opsrepo/simt/vectors.h"

namespace opsrepo::simt {

using AscendC::RoundMode;

// The digits of a floating type, the exponent of its smallest step, and its largest number.
struct Format {
    int digits, finest;
    float largest;
};
template <class T> inline constexpr Format formatOf = {24, -149, __FLT_MAX__};
template <> inline constexpr Format formatOf<half> = {11, -24, 65504};
template <> inline constexpr Format formatOf<bfloat16_t> = {8, -133, 0x1.FEp127f};
template <> inline constexpr Format formatOf<fp8_e4m3fn_t> = {4, -9, 448};
template <> inline constexpr Format formatOf<fp8_e5m2_t> = {3, -16, 57344};

// These are in src/simt_maths.cpp. A long double holds every 64-bit integer.
#pragma GCC visibility push(hidden)
long double RoundToWhole(long double value, RoundMode mode);
float RoundToFormat(long double value, Format format, RoundMode mode);
#pragma GCC visibility pop

// The control register says whether a conversion may choose.
template <class = void>
bool Saturates(bool isAsked) { return AscendC::GetCtrlSpr<60, 60>() ? !AscendC::GetCtrlSpr<48, 48>() : isAsked; }

// A result of that type, which may be out of its range. Floats never saturate.
template <class T>
OPSREPO_INLINE T Limited(float result, bool isAsked = false)
{
    constexpr float largest = formatOf<T>.largest;
    if (std::is_same_v<T, float> || (result >= -largest && result <= largest) || !Saturates(isAsked)) return T(result);
    return T(result != result ? 0 : result < 0 ? -largest : largest);
}

template <class To, RoundMode Mode, bool IsSaturating = false, class From>
OPSREPO_INLINE To Convert(From value)
{
    using Wide = std::conditional_t<std::is_integral_v<From>, long double, float>;
    if constexpr (std::is_integral_v<To>) {
        const long double whole = RoundToWhole(static_cast<Wide>(value), Mode);
        constexpr To low = std::numeric_limits<To>::min(), high = std::numeric_limits<To>::max();
        return whole != whole ? 0 : whole < low ? low : whole > high ? high : static_cast<To>(whole);
    } else if constexpr (std::is_same_v<To, float> && !std::is_integral_v<From>) {
        return value;
    } else {
        constexpr float largest = formatOf<To>.largest;
        const Wide wide = static_cast<Wide>(value);
        if (Mode == RoundMode::CAST_RINT && !std::is_integral_v<From> && wide >= -largest && wide <= largest) return To(wide);
        return Limited<To>(RoundToFormat(wide, formatOf<To>, Mode), IsSaturating);
    }
}

template <RoundMode Mode, class T>
OPSREPO_INLINE T Whole(T value) { return Limited<T>(RoundToWhole(static_cast<float>(value), Mode)); }

template <class To, class From>
OPSREPO_INLINE To BitsAs(From value)
{
    static_assert(sizeof(To) == sizeof(From));
    To result;
    __builtin_memcpy(static_cast<void*>(&result), &value, sizeof(To));
    return result;
}

}  // namespace opsrepo::simt

#define OPSREPO_EACH_ROUNDING(EACH, ...)                                                       \
    EACH(rn, CAST_RINT, __VA_ARGS__) EACH(rz, CAST_TRUNC, __VA_ARGS__) EACH(rd, CAST_FLOOR, __VA_ARGS__) \
    EACH(ru, CAST_CEIL, __VA_ARGS__) EACH(rna, CAST_ROUND, __VA_ARGS__)
#define OPSREPO_CONVERSION(suffix, mode, name, From, To) \
    OPSREPO_SIMT To __##name##_##suffix(From x) { return opsrepo::simt::Convert<To, AscendC::RoundMode::mode>(x); }
#define OPSREPO_ROUNDING(suffix, mode, name, T) \
    OPSREPO_SIMT T __##name##_##suffix(T x) { return opsrepo::simt::Whole<AscendC::RoundMode::mode>(x); }
#define OPSREPO_BOTH_WAYS(name, T, otherName, Other)                       \
    OPSREPO_EACH_ROUNDING(OPSREPO_CONVERSION, name##2##otherName, T, Other) \
    OPSREPO_EACH_ROUNDING(OPSREPO_CONVERSION, otherName##2##name, Other, T)
#define OPSREPO_WHOLE_NUMBERS(name, T)                                                           \
    OPSREPO_EACH_ROUNDING(OPSREPO_ROUNDING, name##2##name, T)                                    \
    OPSREPO_BOTH_WAYS(name, T, int, int) OPSREPO_BOTH_WAYS(name, T, uint, unsigned int)          \
    OPSREPO_BOTH_WAYS(name, T, ll, long long) OPSREPO_BOTH_WAYS(name, T, ull, unsigned long long)

OPSREPO_WHOLE_NUMBERS(float, float)
OPSREPO_SIMT float __int_as_float(int x) { return opsrepo::simt::BitsAs<float>(x); }
OPSREPO_SIMT float __uint_as_float(unsigned int x) { return opsrepo::simt::BitsAs<float>(x); }
OPSREPO_SIMT int __float_as_int(float x) { return opsrepo::simt::BitsAs<int>(x); }
OPSREPO_SIMT unsigned int __float_as_uint(float x) { return opsrepo::simt::BitsAs<unsigned int>(x); }
