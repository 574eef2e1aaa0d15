// ascend950's limits of numbers, and its scalar conversions.
#pragma once

namespace AscendC {

template <class T, std::enable_if_t<std::is_class<T>::value, int> = 0>
constexpr float ToFloat(const T& value) { return static_cast<float>(value); }
template <class T, class U = float, std::enable_if_t<std::is_class<T>::value && std::is_convertible<T, float>::value, int> = 0>
constexpr U Cast(T value) { return static_cast<float>(value); }

// The same bits as another type.
template <class T, class U>
U GetScalarBitcodeValue(T value)
{
    const uint64_t bits = GetScalarBitcodeValue(value);
    U result;
    __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof(U));
    return result;
}

template <class T>
class NumericLimits {
    using Builtin = std::numeric_limits<std::conditional_t<std::is_class<T>::value, float, T>>;

    // The bits are for half and for bfloat16_t.
    template <class Value>
    static constexpr T Choose(Value builtin, uint16_t halfBits, uint16_t bfloatBits)
    {
        if constexpr (std::is_class<T>::value) {
            T value{};
            value.val = std::is_same<T, half>::value ? halfBits : bfloatBits;
            return value;
        } else {
            return builtin;
        }
    }

public:
#define OPSREPO_LIMIT(Name, ...)                                                                     \
    static constexpr T Name() { return Choose(__VA_ARGS__); }                                        \
    static void Name(const LocalTensor<T>& dst, uint32_t count, opsrepo::Site site = opsrepo::Site()) \
    {                                                                                                \
        Duplicate(dst, Name(), count, site);                                                         \
    }
    OPSREPO_LIMIT(Max, Builtin::max(), 0x7BFF, 0x7F7F)
    OPSREPO_LIMIT(Lowest, Builtin::lowest(), 0xFBFF, 0xFF7F)
    OPSREPO_LIMIT(Min, Builtin::min(), 0x0400, 0x0080)
    OPSREPO_LIMIT(Infinity, Builtin::infinity(), 0x7C00, 0x7F80)
    OPSREPO_LIMIT(NegativeInfinity, -Builtin::infinity(), 0xFC00, 0xFF80)
    OPSREPO_LIMIT(QuietNaN, Builtin::quiet_NaN(), 0x7E00, 0x7FC0)
    OPSREPO_LIMIT(SignalingNaN, Builtin::signaling_NaN(), 0x7D00, 0x7FA0)
    OPSREPO_LIMIT(DeNormMin, Builtin::denorm_min(), 1, 1)
#undef OPSREPO_LIMIT
};

}  // namespace AscendC
