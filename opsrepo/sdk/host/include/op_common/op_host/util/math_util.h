// Division by zero gives the dividend, and alignment to zero gives zero, as documented.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "op_common/op_host/util/opbase_export.h"

namespace Ops::Base {

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T x, T y)
{
    return y == 0 ? x : x / y;
}

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T x, T y)
{
    return y == 0 ? x : x / y + (x % y != 0 && (x > 0) == (y > 0));
}

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T x, T unit)
{
    return FloorDiv(x, unit) * unit;
}

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T x, T unit)
{
    const T units = CeilDiv(x, unit), most = std::numeric_limits<T>::max();
    return unit > 0 && units > most / unit ? most : units * unit;
}

template <typename T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b)
{
    return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

// The largest power of two that is at most n, and 1 for 0.
inline uint64_t LastPow2(uint64_t n) { return uint64_t(1) << (63 - __builtin_clzll(n | 1)); }

uint32_t MurmurHash(const void* bytes, uint32_t size, uint32_t seed = 271828);

struct SplitResult {
    int32_t splitCount = 0;
    int64_t splitFactor = 0;  // the length of each part but the last
    int64_t splitTailFactor = 0;
};
// Both fail unless their numbers are positive. By factor, a single part has a splitFactor of 0.
bool SplitIntoEqualByParts(int64_t length, int32_t mostParts, SplitResult& result);
bool SplitIntoEqualByFactor(int64_t length, int32_t factor, SplitResult& result);

}  // namespace Ops::Base
