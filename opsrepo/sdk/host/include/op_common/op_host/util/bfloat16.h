#pragma once

#include <cstdint>

namespace Ops::Base {

// The upper half of a float. Arithmetic and comparison go through float.
struct bfloat16 {
    bfloat16() = default;
    bfloat16(float number);  // to the nearest, ties to even
    operator float() const;

    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}

    static constexpr uint16_t NAN_VALUE = 0x7FC0;
    static bfloat16 round_to_bfloat16(float number) { return number; }
    static constexpr bfloat16 epsilon() { return {0x3C00, from_bits()}; }
    static constexpr bfloat16 highest() { return {0x7F7F, from_bits()}; }
    static constexpr bfloat16 lowest() { return {0xFF7F, from_bits()}; }
    static constexpr bfloat16 min_positive_normal() { return {0x0080, from_bits()}; }
    bool IsZero() const { return float(*this) == 0; }

    uint16_t value = 0;
};

}  // namespace Ops::Base
