// The toolkit's undocumented types and traits.
#pragma once

#if __NPU_ARCH__ != 3510
// Chips without these formats still know their names, so that one source serves all.
using fp4x2_e2m1_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e4m3fn_t = uint8_t;
using fp8_e8m0_t = uint8_t;
#endif

namespace AscendC {

using TBufHandle = uint8_t*;
using TBuffAddr = opsrepo::BufferAddress;
using IntriInfo = opsrepo::Repeats;

struct ReduceLastND { uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK; };

// Hints that let the chip's compiler simplify a queue. InitBuffer's arguments decide all that a kernel can observe.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(const TQueConfig* given) { return *given; }
constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool grouped, uint32_t length, uint32_t buffers, uint32_t readers,
                                   const TPosition positions[], bool staticEvents, bool loops)
{
    TQueConfig made{nd2nz, nz2nd, grouped, length, buffers, readers, {}, staticEvents, loops};
    for (int index = 0; index < 8; ++index) made.consumer[index] = positions ? positions[index] : TPosition::MAX;
    return made;
}
constexpr TQueConfig GetTQueConfig(int32_t bits) { return GetTQueConfig(bits & 1, bits & 2, bits & 4, 0, 0, 0, nullptr, false, false); }

enum class ReduceMode : uint8_t { REDUCE_MAX, REDUCE_MIN, REDUCE_SUM };

union NotNumUnion {
    float f;
    uint32_t i;
};
union HalfUnion {
    half f;
    uint16_t i;
};

template <bool Value>
using BoolInst = std::bool_constant<Value>;
using TrueType = std::true_type;
using FalseType = std::false_type;
template <class...>
struct Tuple {};
template <class T>
using SizeOfBits = std::integral_constant<uint32_t, opsrepo::bitsOf<T>>;
template <class T>
struct GetPadValueType {
    using Type = T;
};

template <auto Value, auto... Choices>
constexpr bool SupportEnum() { return ((Value == Choices) || ...); }
template <class T, int... Choices>
constexpr bool SupportBytes() { return ((sizeof(T) == Choices) || ...); }
template <class T>
constexpr bool IsHalfByteDataType() { return opsrepo::bitsOf<T> == 4; }

namespace Std {

using std::is_class, std::is_class_v, std::is_function, std::is_function_v, std::is_union, std::is_union_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_rvalue_reference, std::is_rvalue_reference_v;
using std::remove_extent, std::remove_extent_t;
template <class A, class B>
using IsSame = bool_constant<is_same_v<A, B>>;
template <class A, class B>
using IsNotSame = bool_constant<!is_same_v<A, B>>;
template <class T, T Value, T... Choices>
inline constexpr bool is_one_of_value_v = ((Value == Choices) || ...);
template <class T, T Value, T... Choices>
using is_one_of_value = bool_constant<is_one_of_value_v<T, Value, Choices...>>;
template <class T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;
template <class T, class... Choices>
using is_one_of = bool_constant<is_one_of_v<T, Choices...>>;
template <size_t Value>
using Int = integral_constant<size_t, Value>;

template <class T>
inline constexpr bool is_tuple_v = false;
template <class... Types>
inline constexpr bool is_tuple_v<tuple<Types...>> = true;
template <class T>
using is_tuple = bool_constant<is_tuple_v<T>>;

template <class A, class B>
constexpr auto ceil_division(A dividend, B divisor) { return (dividend + divisor - 1) / divisor; }
template <class A, class B>
constexpr auto ceil_align(A value, B unit) { return ceil_division(value, unit) * unit; }

}  // namespace Std
}  // namespace AscendC
