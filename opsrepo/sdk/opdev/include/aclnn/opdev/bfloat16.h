#pragma once

#include <complex>
#include <cstdint>
#include <limits>

namespace op {

using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

// The upper half of a float. Arithmetic and comparison go through float.
struct bfloat16 {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    bfloat16(float number);  // to the nearest, ties to even
    operator float() const;
    bfloat16& operator+=(float other) { return *this = *this + other; }
    bfloat16& operator-=(float other) { return *this = *this - other; }
    bfloat16& operator*=(float other) { return *this = *this * other; }
    bfloat16& operator/=(float other) { return *this = *this / other; }

    static bfloat16 round_to_bfloat16(float number) { return number; }
    static constexpr bfloat16 epsilon() { return {0x3C00, {}}; }
    static constexpr bfloat16 highest() { return {0x7F7F, {}}; }
    static constexpr bfloat16 lowest() { return {0xFF7F, {}}; }
    static constexpr bfloat16 min_positive_normal() { return {0x0080, {}}; }
    bool IsZero() const { return (value & 0x7FFF) == 0; }

    uint16_t value = 0;
};

}  // namespace op

template <>
struct std::numeric_limits<op::bfloat16> {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
    static constexpr bool has_infinity = true, has_quiet_NaN = true;
    static constexpr op::bfloat16 min() { return op::bfloat16::min_positive_normal(); }
    static constexpr op::bfloat16 max() { return op::bfloat16::highest(); }
    static constexpr op::bfloat16 lowest() { return op::bfloat16::lowest(); }
    static constexpr op::bfloat16 epsilon() { return op::bfloat16::epsilon(); }
    static constexpr op::bfloat16 infinity() { return {0x7F80, {}}; }
    static constexpr op::bfloat16 quiet_NaN() { return {0x7FC0, {}}; }
    static constexpr op::bfloat16 denorm_min() { return {0x0001, {}}; }
};
