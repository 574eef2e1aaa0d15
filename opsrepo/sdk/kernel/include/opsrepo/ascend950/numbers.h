// ascend950's floats of eight bits or fewer, as scalar code converts them. Of a packed pair it sees the first.
#pragma once

namespace opsrepo {

constexpr float PowerOfTwo(int exponent) { return FloatOf(static_cast<uint32_t>(127 + exponent) << 23); }

// A format gives the magnitude for each code without its sign bit. Encoding looks for the nearest; ties go to even.
template <class Format, int Sign>
struct SignAndMagnitude {
    static constexpr float Decode(uint8_t bits) { return bits & Sign ? -Format::Size(bits % Sign) : Format::Size(bits % Sign); }
    static constexpr uint8_t Encode(double value)
    {
        const double size = value < 0 ? -value : value;
        const auto distance = [size](int code) { return size < Format::Size(code) ? Format::Size(code) - size : size - Format::Size(code); };
        if (value != value) return Format::notANumber;
        int best = size >= Format::overflowsAt ? Format::overflow : 0;
        for (int code = 1; code < Sign && size < Format::overflowsAt; ++code) {
            const bool winsTie = Format::tiesAway ? Format::Size(code) > Format::Size(best) : code % 2 == 0;
            if (distance(code) < distance(best) || (distance(code) == distance(best) && winsTie)) best = code;
        }
        return best | (value < 0 && best ? Sign : 0);
    }
};

template <int FractionBits, int Bias, int Overflow, int NotANumber>
struct TinyFloat {
    static constexpr int overflow = Overflow, notANumber = NotANumber;
    static constexpr bool tiesAway = false;

    static constexpr float Finite(int code)
    {
        const int exponent = code >> FractionBits, fraction = code % (1 << FractionBits);
        return (exponent ? (1 << FractionBits) + fraction : 2 * fraction) * PowerOfTwo(exponent - Bias - FractionBits);
    }
    static constexpr float Size(int code)
    {
        return !NotANumber || code < Overflow ? Finite(code) : code == Overflow && code != NotANumber ? __builtin_inff() : __builtin_nanf("");
    }
    // A tie with the largest finite number stays with it, if that is even.
    static constexpr double overflowsAt = (Finite(Overflow - 1) + Finite(Overflow)) / 2.0 * (Overflow % 2 && NotANumber ? 1 + 0x1p-52 : 1);
};

// After the sign, a prefix says how many bits the exponent has. That has a sign, and a hidden leading 1.
struct HiFloat {
    static constexpr int overflow = 0x6F, notANumber = 0x80;
    static constexpr bool tiesAway = true;
    static constexpr double overflowsAt = 40960;

    static constexpr float Size(int code)
    {
        if (code < 8) return code ? PowerOfTwo(code - 23) : 0;
        if (code == overflow) return __builtin_inff();
        const int exponentBits = code < 16 ? 0 : code < 32 ? 1 : 1 + code / 32, fractionBits = code < 64 ? 3 : 5 - exponentBits;
        const int field = (code >> fractionBits) % (1 << exponentBits), leading = (1 << exponentBits) / 2;
        return ((1 << fractionBits) + code % (1 << fractionBits)) * PowerOfTwo((field < leading ? leading + field : -field) - fractionBits);
    }
};

template <>
struct Encoding<34> : SignAndMagnitude<HiFloat, 128> {
    static constexpr float Decode(uint8_t bits) { return bits == HiFloat::notANumber ? __builtin_nanf("") : SignAndMagnitude::Decode(bits); }
};
template <>
struct Encoding<35> : SignAndMagnitude<TinyFloat<2, 15, 0x7C, 0x7F>, 128> {};
template <>
struct Encoding<36> : SignAndMagnitude<TinyFloat<3, 7, 0x7F, 0x7F>, 128> {};
template <>
struct Encoding<40> : SignAndMagnitude<TinyFloat<1, 1, 7, 0>, 8> {};
template <>
struct Encoding<41> : SignAndMagnitude<TinyFloat<2, 1, 7, 0>, 8> {};

// A float's exponent alone.
template <>
struct Encoding<37> {
    static constexpr float Decode(uint8_t bits) { return bits == 255 ? __builtin_nanf("") : bits ? PowerOfTwo(bits - 127) : 0x1p-127f; }
    static constexpr uint8_t Encode(double value)
    {
        const int exponent = static_cast<int>(BitsOf(value) >> 52 & 0x7FF) - 1023 + 127;
        return value != value ? 255 : exponent < 0 ? 0 : exponent > 254 ? 254 : exponent;
    }
};

}  // namespace opsrepo

// Two int4 in a byte. Unlike int4b_t, it is indexed and copied in pairs.
struct int4x2_t {
    uint8_t data;
};
