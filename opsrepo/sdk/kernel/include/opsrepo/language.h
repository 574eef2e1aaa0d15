// What Ascend C adds to C++: macros, and the small library that kernels use without including it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>

#include "opsrepo/qualifiers.h"
#include "opsrepo/record.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// A mixed kernel is compiled once for each kind of core.
#define ASCEND_IS_AIV constexpr(::AscendC::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(::AscendC::g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR (::opsrepo::device->tiling_key)
#endif

#ifndef OPSREPO_SCAN
#define TILING_KEY_IS(key) (TILING_KEY_VAR == static_cast<uint64_t>(key))
#define TILING_KEY_LIST(...) (::opsrepo::IsAnyOf(TILING_KEY_VAR, __VA_ARGS__))
// These speak to the build, which reads them in a pass of its own.
#define REGISTER_TILING_DEFAULT(type) using OpsrepoTilingData [[maybe_unused]] = type
#define REGISTER_TILING_FOR_TILINGKEY(expression, type)
#define REGISTER_NONE_TILING
#endif
#define ENABLE_FEATURE_FOR_COMPILE(feature, value)
#define ENABLE_DETERMINISTIC()

#define __tiling_data_ptr__ const
#define GET_TILING_DATA_WITH_STRUCT(type, name, source) \
    type name;                                          \
    ::opsrepo::CopyTiling(&name, source, 0, sizeof(name))
#define GET_TILING_DATA(name, source) GET_TILING_DATA_WITH_STRUCT(OpsrepoTilingData, name, source)
#define GET_TILING_DATA_MEMBER(type, member, name, source) \
    decltype(type::member) name;                           \
    ::opsrepo::CopyTiling(&name, source, offsetof(type, member), sizeof(name))
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, source) const type* name = (const type*)(source)
#define COPY_TILING_WITH_STRUCT(type, source, name) \
    GET_TILING_DATA_WITH_STRUCT(type, name##OpsrepoCopy, (const void*)(source)); \
    const type* name = &name##OpsrepoCopy
#define COPY_TILING_WITH_ARRAY(type, count, source, name) const type(*name)[count] = (const type(*)[count])(source)

namespace opsrepo {

template <class... Keys>
constexpr bool IsAnyOf(uint64_t key, Keys... keys) { return ((key == static_cast<uint64_t>(keys)) || ...); }

}  // namespace opsrepo

// The scalar unit's built-in functions. Being templates, they yield to <cmath> and <algorithm>.
template <class A, class B>
constexpr auto min(A a, B b) -> std::common_type_t<A, B> { return b < a ? b : a; }
template <class A, class B>
constexpr auto max(A a, B b) -> std::common_type_t<A, B> { return a < b ? b : a; }
template <class T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
constexpr T abs(T value) { return value < 0 ? -value : value + 0; }
template <class = void>
float sqrt(float value) { return __builtin_sqrtf(value); }

constexpr uint64_t ASC_UB_SIZE = OPSREPO_UB_BYTES, ASC_L1_SIZE = OPSREPO_L1_BYTES, ASC_BT_SIZE = OPSREPO_BIAS_TABLE_BYTES;
constexpr uint64_t ASC_L0A_SIZE = OPSREPO_L0A_BYTES, ASC_L0B_SIZE = OPSREPO_L0B_BYTES, ASC_L0C_SIZE = OPSREPO_L0C_BYTES;

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
#ifdef OPSREPO_CUBE_CORE
constexpr int32_t g_coreType = AIC;
#else
constexpr int32_t g_coreType = AIV;
#endif

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t BLOCK_CUBE = 16;
constexpr uint64_t FULL_MASK = ~0ull;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

template <class A, class B>
using IsSameType = std::is_same<A, B>;
template <bool Condition, class A, class B>
using Conditional = std::conditional<Condition, A, B>;
template <class T, class... Choices>
constexpr bool SupportType() { return (std::is_same<T, Choices>::value || ...); }

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }
constexpr int32_t CeilDivision(int32_t dividend, int32_t divisor) { return divisor ? (dividend + divisor - 1) / divisor : 0; }
constexpr uint32_t Ceil(uint32_t dividend, uint32_t divisor) { return (dividend + divisor - 1) / divisor; }
constexpr uint32_t DivCeil(uint32_t dividend, uint32_t divisor) { return Ceil(dividend, divisor); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return Ceil(value, unit) * unit; }

constexpr float ToFloat(bfloat16_t value) { return value.ToFloat(); }
constexpr bfloat16_t ToBfloat16(float value) { return bfloat16_t(value); }

namespace Std {
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::remove_pointer, std::remove_pointer_t, std::decay, std::decay_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type, std::void_t;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::is_array, std::is_array_v, std::is_const, std::is_const_v, std::is_pointer, std::is_pointer_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v;
using std::is_integral, std::is_integral_v, std::is_signed, std::is_signed_v, std::is_unsigned, std::is_unsigned_v;
using std::is_reference, std::is_reference_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_volatile;
using std::remove_reference, std::remove_reference_t, std::remove_volatile_t;

template <class T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || SupportType<remove_cv_t<T>, half, bfloat16_t>();
template <class T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;
template <class T, class... Choices>
constexpr bool is_one_of_v = SupportType<T, Choices...>();
template <class A, class B>
using IsSame = bool_constant<is_same_v<A, B>>;
template <class A, class B>
using IsNotSame = bool_constant<!is_same_v<A, B>>;

template <class A, class B>
constexpr A min(A a, B b) { return b < a ? b : a; }
template <class A, class B>
constexpr A max(A a, B b) { return a < b ? b : a; }
template <class T>
constexpr T abs(T value) { return value < 0 ? -value : value; }
template <class T>
T sqrt(T value) { return static_cast<T>(__builtin_sqrt(value)); }
}  // namespace Std

}  // namespace AscendC
