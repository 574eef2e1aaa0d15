#pragma once

#include <cstdint>
#include <type_traits>

namespace Ops::Base {

// IEEE binary16. Arithmetic and comparison go through float.
struct fp16_t {
    fp16_t() = default;
    constexpr fp16_t(uint16_t bits) : val(bits) {}
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    fp16_t(T value) : val(Nearest(static_cast<double>(value)))
    {}

    operator float() const { return toFloat(); }
    float toFloat() const;
    double toDouble() const { return toFloat(); }
    int IsInf() const { return (val & 0x7fff) != 0x7c00 ? 0 : val & 0x8000 ? -1 : 1; }
    fp16_t& operator+=(fp16_t other) { return *this = toFloat() + other; }
    fp16_t& operator-=(fp16_t other) { return *this = toFloat() - other; }
    fp16_t& operator*=(fp16_t other) { return *this = toFloat() * other; }
    fp16_t& operator/=(fp16_t other) { return *this = toFloat() / other; }

    uint16_t val = 0;

private:
    static uint16_t Nearest(double value);
};
using tagFp16 = fp16_t;

}  // namespace Ops::Base
