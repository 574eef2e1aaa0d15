#pragma once

#include <math.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "opdev/bfloat16.h"

namespace op {

constexpr uint16_t DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3, DIM_4 = 4, DIM_5 = 5, DIM_6 = 6, DIM_7 = 7, DIM_8 = 8,
                   DIM_9 = 9, DIM_10 = 10, DIM_11 = 11, DIM_12 = 12, DIM_13 = 13, DIM_14 = 14, DIM_15 = 15, DIM_16 = 16;

// IEEE binary16. Arithmetic and comparison go through float. A uint16_t is taken as its bits, not as a number.
struct fp16_t {
    fp16_t() = default;
    constexpr fp16_t(uint16_t bits) : val(bits) {}
    fp16_t(bfloat16 number) : val(Nearest(number)) {}
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    fp16_t(T number) : val(Nearest(static_cast<float>(number)))
    {}

    operator float() const { return toFloat(); }
    float toFloat() const;
    double toDouble() const { return toFloat(); }
    int8_t toInt8() const { return Rounded<int8_t>(); }
    uint8_t toUInt8() const { return Rounded<uint8_t>(); }
    int16_t toInt16() const { return Rounded<int16_t>(); }
    uint16_t toUInt16() const { return Rounded<uint16_t>(); }
    int32_t toInt32() const { return Rounded<int32_t>(); }
    uint32_t toUInt32() const { return Rounded<uint32_t>(); }
    fp16_t& operator+=(float other) { return *this = toFloat() + other; }
    fp16_t& operator-=(float other) { return *this = toFloat() - other; }
    fp16_t& operator*=(float other) { return *this = toFloat() * other; }
    fp16_t& operator/=(float other) { return *this = toFloat() / other; }
    int IsInf() const { return val == 0x7C00 ? 1 : val == 0xFC00 ? -1 : 0; }

    uint16_t val = 0;

private:
    template <typename T>
    T Rounded() const
    {
        return std::clamp<double>(std::nearbyint(toDouble()), std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    }
    static uint16_t Nearest(float number);
};

}  // namespace op

namespace std {
inline bool isnan(op::fp16_t number) { return isnan(number.toFloat()); }
inline bool isinf(op::fp16_t number) { return number.IsInf() != 0; }
inline bool isfinite(op::fp16_t number) { return isfinite(number.toFloat()); }
inline bool isnan(op::bfloat16 number) { return isnan(float(number)); }
inline bool isinf(op::bfloat16 number) { return isinf(float(number)); }
inline bool isfinite(op::bfloat16 number) { return isfinite(float(number)); }
}  // namespace std

template <>
struct std::numeric_limits<op::fp16_t> {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
    static constexpr bool has_infinity = true, has_quiet_NaN = true;
    static constexpr op::fp16_t min() { return uint16_t{0x0400}; }
    static constexpr op::fp16_t max() { return uint16_t{0x7BFF}; }
    static constexpr op::fp16_t lowest() { return uint16_t{0xFBFF}; }
    static constexpr op::fp16_t epsilon() { return uint16_t{0x1400}; }
    static constexpr op::fp16_t infinity() { return uint16_t{0x7C00}; }
    static constexpr op::fp16_t quiet_NaN() { return uint16_t{0x7E00}; }
    static constexpr op::fp16_t denorm_min() { return uint16_t{0x0001}; }
};
