// The functions on integers.
#pragma once

#include "opsrepo/simt/threads.h"

namespace opsrepo::simt {

template <class T>
OPSREPO_INLINE T HighProduct(T x, T y)
{
    using Signed = std::conditional_t<sizeof(T) == 8, __int128, int64_t>;
    using Wide = std::conditional_t<std::is_signed_v<T>, Signed, std::conditional_t<sizeof(T) == 8, unsigned __int128, uint64_t>>;
    return static_cast<T>(static_cast<Wide>(x) * y >> 8 * sizeof(T));
}

// Narrower types count as an int.
template <class T>
OPSREPO_INLINE uint64_t Unsigned(T x) { return static_cast<std::make_unsigned_t<decltype(+x)>>(x); }

}  // namespace opsrepo::simt

OPSREPO_SIMT int __mulhi(int x, int y) { return opsrepo::simt::HighProduct(x, y); }
OPSREPO_SIMT unsigned __umulhi(unsigned x, unsigned y) { return opsrepo::simt::HighProduct(x, y); }
OPSREPO_SIMT long long __mul64hi(long long x, long long y) { return opsrepo::simt::HighProduct(x, y); }
OPSREPO_SIMT unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return opsrepo::simt::HighProduct(x, y); }
OPSREPO_SIMT long long __mul_i32toi64(int x, int y) { return 1LL * x * y; }
OPSREPO_SIMT unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return 1ULL * x * y; }
OPSREPO_SIMT unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
OPSREPO_SIMT int __mul24(int x, int y) { return (x * 256 >> 8) * (y * 256 >> 8); }
OPSREPO_SIMT unsigned __sad(int x, int y, unsigned z) { return (x < y ? y - x : x - y) + z; }
OPSREPO_SIMT unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x < y ? y - x : x - y) + z; }
OPSREPO_SIMT int __hadd(int x, int y) { return (0LL + x + y) >> 1; }
OPSREPO_SIMT int __rhadd(int x, int y) { return (1LL + x + y) >> 1; }
OPSREPO_SIMT unsigned __uhadd(unsigned x, unsigned y) { return (0LL + x + y) >> 1; }
OPSREPO_SIMT unsigned __urhadd(unsigned x, unsigned y) { return (1LL + x + y) >> 1; }

template <class T> OPSREPO_INLINE int __popc(T x) { return __builtin_popcountll(opsrepo::simt::Unsigned(x)); }
template <class T> OPSREPO_INLINE int __ffs(T x) { return __builtin_ffsll(opsrepo::simt::Unsigned(x)); }
template <class T>
OPSREPO_INLINE int __clz(T x) { return (x ? __builtin_clzll(opsrepo::simt::Unsigned(x)) : 64) - 64 + 8 * sizeof(+x); }
template <class T>
auto __brev(T x)
{
    std::make_unsigned_t<decltype(+x)> bits = x, reversed = 0;
    for (size_t count = 8 * sizeof(bits); count; --count, bits >>= 1) reversed = reversed << 1 | (bits & 1);
    return reversed;
}
OPSREPO_SIMT unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    unsigned result = 0;
    for (int byte = 0; byte < 4; ++byte) result |= ((uint64_t{y} << 32 | x) >> 8 * (selector >> 4 * byte & 7) & 0xFF) << 8 * byte;
    return result;
}

OPSREPO_SIMT long labs(long x) { return x < 0 ? -x : x; }
OPSREPO_SIMT long long llabs(long long x) { return x < 0 ? -x : x; }
#define OPSREPO_EXTREMES(prefix, T)                          \
    OPSREPO_SIMT T prefix##max(T x, T y) { return x < y ? y : x; } \
    OPSREPO_SIMT T prefix##min(T x, T y) { return y < x ? y : x; }
OPSREPO_EXTREMES(ll, long long) OPSREPO_EXTREMES(ull, unsigned long long) OPSREPO_EXTREMES(u, unsigned)
#undef OPSREPO_EXTREMES

namespace AscendC {

// For Simt::UintDiv: x / divisor is (x + the high half of x * magic) >> shift.
template <class T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor)
{
    static_assert(std::is_same_v<T, uint32_t> || std::is_same_v<T, uint64_t>, "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    shift = divisor > 1 ? 64 - __builtin_clzll(divisor - 1) : 0;
    // Kernels ask for every axis, even those that they never divide by. The chip does not stop at a division by 0.
    const unsigned __int128 excess = (static_cast<unsigned __int128>(1) << shift) - divisor;
    magic = divisor ? static_cast<T>((excess << 8 * sizeof(T)) / divisor + 1) : 0;
}

}  // namespace AscendC
