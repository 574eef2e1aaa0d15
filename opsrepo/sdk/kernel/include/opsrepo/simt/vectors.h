// The short vector types. One of three elements takes the room of four.
#pragma once

#include "opsrepo/simt/threads.h"

#define OPSREPO_VECTORS(name, T)                                                  \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
    struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };                         \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                      \
    OPSREPO_SIMT name##2 make_##name##2(T x, T y) { return {x, y}; }              \
    OPSREPO_SIMT name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }      \
    OPSREPO_SIMT name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
OPSREPO_VECTORS(char, signed char)
OPSREPO_VECTORS(uchar, unsigned char)
OPSREPO_VECTORS(short, short)
OPSREPO_VECTORS(ushort, unsigned short)
OPSREPO_VECTORS(int, int)
OPSREPO_VECTORS(uint, unsigned int)
OPSREPO_VECTORS(long, long)
OPSREPO_VECTORS(ulong, unsigned long)
OPSREPO_VECTORS(longlong, long long)
OPSREPO_VECTORS(ulonglong, unsigned long long)
OPSREPO_VECTORS(float, float)
#undef OPSREPO_VECTORS

namespace opsrepo::simt {

template <class T>
struct alignas(2 * sizeof(T)) Pair {
    T x, y;

    OPSREPO_INLINE Pair operator-() const { return {-x, -y}; }
    OPSREPO_INLINE Pair& operator++() { return ++x, ++y, *this; }
    OPSREPO_INLINE Pair& operator--() { return --x, --y, *this; }
    OPSREPO_INLINE Pair operator++(int) { return {x++, y++}; }
    OPSREPO_INLINE Pair operator--(int) { return {x--, y--}; }
#define OPSREPO_OPERATOR(op)                                                                           \
    OPSREPO_INLINE Pair operator op(const Pair& other) const { return {x op other.x, y op other.y}; }  \
    OPSREPO_INLINE Pair& operator op##=(const Pair& other) { return *this = *this op other; }
    OPSREPO_OPERATOR(+) OPSREPO_OPERATOR(-) OPSREPO_OPERATOR(*) OPSREPO_OPERATOR(/)
#undef OPSREPO_OPERATOR
};

template <class T, class... Choices>
constexpr bool isOneOf = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

}  // namespace opsrepo::simt

using half2 = opsrepo::simt::Pair<half>;
using bfloat16x2_t = opsrepo::simt::Pair<bfloat16_t>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e4m3x2_t = opsrepo::simt::Pair<fp8_e4m3fn_t>;
using float8_e5m2x2_t = opsrepo::simt::Pair<fp8_e5m2_t>;
using hifloat8x2_t = opsrepo::simt::Pair<hifloat8_t>;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
