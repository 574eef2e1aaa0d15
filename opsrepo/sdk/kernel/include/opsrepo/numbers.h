// The element types that C++ lacks. Their scalar conversions round to nearest, ties to even.
#pragma once

#include <stdint.h>

#include <type_traits>

#ifdef __has_builtin
#if __has_builtin(__builtin_bit_cast)
#define OPSREPO_HAS_BIT_CAST
#endif
#endif

namespace opsrepo {

#ifdef OPSREPO_HAS_BIT_CAST
constexpr uint64_t BitsOf(double value) { return __builtin_bit_cast(uint64_t, value); }
constexpr float FloatOf(uint32_t bits) { return __builtin_bit_cast(float, bits); }
#else
// Before g++ 11, only arithmetic reaches a number's bits in a constant expression.
constexpr uint64_t BitsOf(double value)
{
    uint64_t bits = 0;
    if (!__builtin_is_constant_evaluated()) return __builtin_memcpy(&bits, &value, 8), bits;
    if (value != value) return 0x7FF8ull << 48;
    if (value < 0) return BitsOf(-value) | 1ull << 63;
    if (value < 1e-300 || value > 1e300) return value > 1 ? 0x7FFull << 52 : 0;
    for (bits = 1023; value >= 2; value /= 2) ++bits;
    for (; value < 1; value *= 2) --bits;
    return bits << 52 | static_cast<uint64_t>((value - 1) * 0x1p52);
}
constexpr float FloatOf(uint32_t bits)
{
    float value = 0;
    if (!__builtin_is_constant_evaluated()) return __builtin_memcpy(&value, &bits, 4), value;
    if (bits >> 31) return -FloatOf(bits << 1 >> 1);
    if (bits >= 0x7F800000) return bits << 9 ? __builtin_nanf("") : __builtin_inff();
    value = (bits >> 23 ? (bits & 0x7FFFFF) | 0x800000 : bits) * 0x1p-149f;
    for (uint32_t exponent = bits >> 23; exponent > 1; --exponent) value *= 2;
    return value;
}
#endif

template <int FractionBits>
constexpr uint16_t Encode16(double value)
{
    constexpr int bias = (1 << (14 - FractionBits)) - 1;
    constexpr uint64_t infinity = 0x7FFF >> FractionBits << FractionBits;
    const uint64_t bits = BitsOf(value);
    const uint64_t sign = bits >> 63 << 15;
    if (value != value) return static_cast<uint16_t>(sign | 0x7FFF);
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + bias;
    const int dropped = 52 - FractionBits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return static_cast<uint16_t>(sign);
    const uint64_t significand = (bits << 12 >> 12) | 1ull << 52;
    const uint64_t kept = (significand + (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    // The significand's leading one carries into the exponent, as does a rounding overflow.
    const uint64_t magnitude = kept + (exponent < 1 ? 0 : static_cast<uint64_t>(exponent - 1) << FractionBits);
    return static_cast<uint16_t>(sign | (magnitude < infinity ? magnitude : infinity));
}

template <int FractionBits>
struct Float16 {
    uint16_t val;

    Float16() = default;
    template <class T, std::enable_if_t<std::is_arithmetic<T>::value || std::is_enum<T>::value, int> = 0>
    constexpr Float16(T value) : val(Encode16<FractionBits>(static_cast<double>(value))) {}
    template <int Other>
    constexpr explicit Float16(Float16<Other> value) : val(Encode16<FractionBits>(value.ToFloat())) {}

    // g++ does not log an object that goes straight into a call or out of one. It logs these. The type stays trivial.
    Float16(const Float16&) = default;
    template <class = void>
    __attribute__((always_inline)) constexpr Float16(Float16& other) : val(other.val) {}
    Float16& operator=(const Float16&) = default;
    template <class = void>
    __attribute__((always_inline)) constexpr Float16& operator=(Float16&& other) { return val = other.val, *this; }

    // The chip's types are built in, so they may be volatile.
    template <class = void>
    __attribute__((always_inline)) Float16(const volatile Float16& other) : val(other.val) {}
    template <class = void>
    __attribute__((always_inline)) Float16& operator=(const volatile Float16& other) { return val = other.val, *this; }
    template <class = void>
    __attribute__((always_inline)) void operator=(Float16 other) volatile { val = other.val; }
    __attribute__((always_inline)) operator float() const volatile { return Float16(*this).ToFloat(); }

    constexpr operator float() const { return ToFloat(); }
    constexpr float ToFloat() const
    {
        if (FractionBits == 7) return FloatOf(static_cast<uint32_t>(val) << 16);
        const uint32_t shifted = (val & 0x8000u) << 16 | (val & 0x7FFFu) << 13;
        return (val & 0x7C00) == 0x7C00 ? FloatOf(shifted | 0x7F800000) : FloatOf(shifted) * 0x1p112f;
    }

    constexpr Float16 operator-() const
    {
        Float16 negated = *this;
        negated.val ^= 0x8000;
        return negated;
    }
    constexpr Float16& operator++() { return *this += 1; }
    constexpr Float16& operator--() { return *this -= 1; }
    constexpr Float16 operator++(int) { const Float16 old = *this; return ++*this, old; }
    constexpr Float16 operator--(int) { const Float16 old = *this; return --*this, old; }

// With an integer or another such number the result stays 16 bits wide; with a float, the built-in operator serves.
#define OPSREPO_OPERATOR(op)                                                                                     \
    template <class T, std::enable_if_t<std::is_integral<T>::value || std::is_same<T, Float16>::value, int> = 0> \
    constexpr Float16 operator op(T right) const { return ToFloat() op Float16(right).ToFloat(); }               \
    template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0>                                    \
    friend constexpr Float16 operator op(T left, Float16 right) { return Float16(left) op right; }               \
    template <class T>                                                                                           \
    constexpr Float16& operator op##=(T right) { return *this = *this op right; }                                \
    template <class T>                                                                                           \
    __attribute__((always_inline)) void operator op##=(T right) volatile { *this = Float16(*this) op right; }
    OPSREPO_OPERATOR(+)
    OPSREPO_OPERATOR(-)
    OPSREPO_OPERATOR(*)
    OPSREPO_OPERATOR(/)
#undef OPSREPO_OPERATOR
};

template <class T>
inline constexpr bool isFloat16 = std::is_same<T, Float16<10>>::value || std::is_same<T, Float16<7>>::value;

// An operand of a ?:, in the type that it has in common with the other. See toolchain/kernels/mixed_choices.py.
template <class OtherOperand, class Operand>
__attribute__((always_inline)) inline constexpr decltype(auto) Beside(Operand&& value)
{
    using T = std::decay_t<Operand>;
    using Other = std::decay_t<OtherOperand>;
    constexpr bool isWhole = std::is_integral<T>::value || std::is_enum<T>::value;
    if constexpr (isFloat16<T> ? std::is_floating_point<Other>::value : isWhole && isFloat16<Other>) return Other(value);
    else return static_cast<Operand>(value);  // a variable stays one, as the ?: may be assigned to
}

template <class T>
struct Complex {
    using EleType = T;
    T real = 0, imag = 0;

    Complex() = default;
    constexpr Complex(T realPart, T imaginaryPart) : real(realPart), imag(imaginaryPart) {}
    template <class U, std::enable_if_t<std::is_constructible<T, U>::value, int> = 0>
    constexpr Complex(U realPart) : real(T(realPart)) {}

    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
    constexpr bool operator!=(const Complex& other) const { return !(*this == other); }
};

// How scalar code converts the type with that dtype code.
template <int Code>
struct Encoding;

template <>
struct Encoding<29> {
    static constexpr int8_t Decode(uint8_t bits) { return (bits & 7) - (bits & 8); }
    static constexpr uint8_t Encode(double value) { return static_cast<int64_t>(value) & 15; }
};

// A type that kernels only move and convert, known by its dtype code.
template <int Code, int Bits>
struct Opaque {
    uint8_t storage;

    Opaque() = default;
    template <class T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
    constexpr Opaque(T value) : storage(Encoding<Code>::Encode(value)) {}
    constexpr operator std::conditional_t<Code == 29, int8_t, float>() const { return Encoding<Code>::Decode(storage); }
};

}  // namespace opsrepo

using half = opsrepo::Float16<10>;
using bfloat16_t = opsrepo::Float16<7>;
// A macro, since newer compilers have a type of this name, which is not ours.
#define __bf16 bfloat16_t
using float16_t = half;
using float32_t = float;
using int4b_t = opsrepo::Opaque<29, 4>;

namespace AscendC {
using ::bfloat16_t;
using ::half;
using ::int4b_t;
}  // namespace AscendC

// Kernels for the other SoCs declare some of these names for themselves.
#if __NPU_ARCH__ == 3510
#include "opsrepo/ascend950/numbers.h"

using complex32 = opsrepo::Complex<half>;
using complex64 = opsrepo::Complex<float>;
using hifloat8_t = opsrepo::Opaque<34, 8>;
using fp8_e5m2_t = opsrepo::Opaque<35, 8>;
using fp8_e4m3fn_t = opsrepo::Opaque<36, 8>;
using fp8_e8m0_t = opsrepo::Opaque<37, 8>;
using fp4x2_e2m1_t = opsrepo::Opaque<40, 4>;
using fp4x2_e1m2_t = opsrepo::Opaque<41, 4>;

namespace AscendC {
using opsrepo::Complex;
using ::complex32;
using ::complex64;
}  // namespace AscendC
#endif
