// Atomic updates, loads and stores that choose their way past the cache, and the memory that a pointer is in.
#pragma once

#include "opsrepo/simt/maths.h"

namespace opsrepo::simt {

enum class Update { ADD, SUB, INC, DEC, XOR, AND, OR, MAX, MIN, CAS, EXCH };

template <bool IsLarger, class T>
OPSREPO_INLINE T Extreme(T x, T y)
{
    if constexpr (std::is_integral_v<T>) return (x < y) == IsLarger ? y : x;
    else if constexpr (isOneOf<T, half2, bfloat16x2_t>) return {Extreme<IsLarger>(x.x, y.x), Extreme<IsLarger>(x.y, y.y)};
    else return T(IsLarger ? Larger(x, y) : Smaller(x, y));
}

template <Update How, class T>
constexpr bool IsAtomicType()
{
    if constexpr (std::is_integral_v<T>) return sizeof(T) >= 4 && (std::is_unsigned_v<T> || (How != Update::INC && How != Update::DEC));
    if (How >= Update::INC && How <= Update::OR) return false;
    return isOneOf<T, float, half2, bfloat16x2_t> || (isOneOf<T, half, bfloat16_t> && (How == Update::ADD || How == Update::MAX || How == Update::MIN));
}

// Threads run in turn, so any update is atomic. It is logged as one access.
template <Update How, class T>
OPSREPO_OUTLINE T UpdateAtomically(T* address, T value, T compared)
{
    static_assert(IsAtomicType<How, T>(), "this atomic function does not take this type");
    constexpr uint32_t kind = How <= Update::XOR ? OPSREPO_ACCUMULATES : How == Update::EXCH ? OPSREPO_REPLACES : How == Update::CAS ? OPSREPO_COMPARES : 0;
    NoteAccess(address, sizeof(T), OPSREPO_WRITES | +OPSREPO_ATOMIC | kind, __builtin_return_address(0));
    const T old = *address;
    if constexpr (How == Update::ADD) value = old + value;
    if constexpr (How == Update::SUB) value = old - value;
    if constexpr (How == Update::INC) value = old >= value ? 0 : old + 1;
    if constexpr (How == Update::DEC) value = old == 0 || old > value ? value : old - 1;
    if constexpr (How == Update::XOR) value ^= old;
    if constexpr (How == Update::AND) value &= old;
    if constexpr (How == Update::OR) value |= old;
    if constexpr (How == Update::MAX || How == Update::MIN) value = Extreme<How == Update::MAX>(old, value);
    if (How != Update::CAS || !__builtin_memcmp(&old, &compared, sizeof(T))) opsrepo_copy_unlogged(address, &value, sizeof(T));
    // The chip's old value is not to be trusted for these types.
    if constexpr (isOneOf<T, half, bfloat16_t>) return BitsAs<T>(uint16_t{0xFFFF});
    return old;
}

// The chip has a quicker instruction for an update whose old value is not used. This counts the others for the profiler:
// it always returns true, and is declared pure so that the compiler drops the call along with an unused value.
__attribute__((pure, visibility("hidden"))) bool UseOldValue(const volatile void* address) __asm__("opsrepo_use_old_value");

template <Update How, class T>
OPSREPO_INLINE T UpdateAndTell(T* address, T value, T compared)
{
    const T old = UpdateAtomically<How>(address, value, compared);
    return UseOldValue(address) ? old : value;
}

template <class T>
OPSREPO_OUTLINE T LoadPastCache(const T* address)
{
    T value;
    NoteAccess(address, sizeof(T), OPSREPO_READS | +OPSREPO_PAST_CACHE, __builtin_return_address(0));
    opsrepo_copy_unlogged(&value, address, sizeof(T));
    return value;
}

template <class T>
OPSREPO_OUTLINE void StorePastCache(T* address, T value)
{
    NoteAccess(address, sizeof(T), OPSREPO_WRITES | +OPSREPO_PAST_CACHE, __builtin_return_address(0));
    opsrepo_copy_unlogged(address, &value, sizeof(T));
}

OPSREPO_INLINE bool IsInUb(const volatile void* pointer)
{
    return reinterpret_cast<size_t>(pointer) - reinterpret_cast<size_t>(device->ub) < ASC_UB_SIZE;
}

template <class T>
using Plain = std::remove_cv_t<T>;

}  // namespace opsrepo::simt

#define OPSREPO_ATOMIC_FUNCTION(name, how)                                                                                \
    template <class T>                                                                                                    \
    OPSREPO_INLINE opsrepo::simt::Plain<T> name(T* address, opsrepo::simt::Plain<T> value)                                \
    {                                                                                                                     \
        return opsrepo::simt::UpdateAndTell<opsrepo::simt::Update::how>(const_cast<decltype(value)*>(address), value, value); \
    }
#define OPSREPO_ATOMIC_FUNCTIONS(prefix, add, sub, inc, dec, xor_, and_, or_, max, min, exch, cas)                        \
    OPSREPO_ATOMIC_FUNCTION(prefix##add, ADD) OPSREPO_ATOMIC_FUNCTION(prefix##sub, SUB) OPSREPO_ATOMIC_FUNCTION(prefix##inc, INC) \
    OPSREPO_ATOMIC_FUNCTION(prefix##dec, DEC) OPSREPO_ATOMIC_FUNCTION(prefix##xor_, XOR) OPSREPO_ATOMIC_FUNCTION(prefix##and_, AND) \
    OPSREPO_ATOMIC_FUNCTION(prefix##or_, OR) OPSREPO_ATOMIC_FUNCTION(prefix##max, MAX) OPSREPO_ATOMIC_FUNCTION(prefix##min, MIN) \
    OPSREPO_ATOMIC_FUNCTION(prefix##exch, EXCH)                                                                           \
    template <class T>                                                                                                    \
    OPSREPO_INLINE opsrepo::simt::Plain<T> prefix##cas(T* address, opsrepo::simt::Plain<T> compared, opsrepo::simt::Plain<T> value) \
    {                                                                                                                     \
        return opsrepo::simt::UpdateAndTell<opsrepo::simt::Update::CAS>(const_cast<decltype(value)*>(address), value, compared); \
    }
OPSREPO_ATOMIC_FUNCTIONS(asc_atomic, _add, _sub, _inc, _dec, _xor, _and, _or, _max, _min, _exch, _cas)
// The chip's compiler has these built in.
OPSREPO_ATOMIC_FUNCTIONS(atomic, Add, Sub, Inc, Dec, XOr, And, Or, Max, Min, Exch, CAS)

template <class T>
OPSREPO_INLINE opsrepo::simt::Plain<T> asc_ldca(T* address) { return *const_cast<const opsrepo::simt::Plain<T>*>(address); }
template <class T>
OPSREPO_INLINE opsrepo::simt::Plain<T> asc_ldcg(T* address) { return opsrepo::simt::LoadPastCache(const_cast<const opsrepo::simt::Plain<T>*>(address)); }
template <class T>
OPSREPO_INLINE void asc_stcg(T* address, opsrepo::simt::Plain<T> value) { opsrepo::simt::StorePastCache(const_cast<decltype(value)*>(address), value); }
template <class T>
OPSREPO_INLINE void asc_stwt(T* address, opsrepo::simt::Plain<T> value) { asc_stcg(address, value); }

template <bool IsEntire = false>
OPSREPO_INLINE void asc_dcci_single(const volatile void* address, OPSREPO_THREAD_SITE)
{
    if (opsrepo::simt::IsInUb(address)) opsrepo::isa::InvalidateInUb<IsEntire>(opsrepo::Site(site.file, site.line));
    opsrepo::simt::Synchronise(OPSREPO_INVALIDATE, IsEntire ? 0 : reinterpret_cast<uint64_t>(address), 0, site);
}
template <bool IsEntire = true>
OPSREPO_INLINE void asc_dcci_entire(const volatile void* address, OPSREPO_THREAD_SITE) { asc_dcci_single<IsEntire>(address, site); }

OPSREPO_SIMT size_t __cvta_generic_to_global(const void* pointer) { return reinterpret_cast<size_t>(pointer); }
OPSREPO_SIMT size_t __cvta_generic_to_local(const void* pointer) { return reinterpret_cast<size_t>(pointer); }
OPSREPO_SIMT size_t __cvta_generic_to_ubuf(const void* pointer) { return static_cast<const uint8_t*>(pointer) - opsrepo::device->ub; }
OPSREPO_SIMT void* __cvta_global_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
OPSREPO_SIMT void* __cvta_local_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
OPSREPO_SIMT void* __cvta_ubuf_to_generic(size_t offset) { return opsrepo::device->ub + offset; }
OPSREPO_SIMT unsigned __isUbuf(const void* pointer) { return opsrepo::simt::IsInUb(pointer); }
OPSREPO_SIMT unsigned __isLocal(const void* pointer) { return opsrepo::simt::IsOnStack(pointer); }
OPSREPO_SIMT unsigned __isGlobal(const void* pointer) { return pointer && !__isUbuf(pointer) && !__isLocal(pointer); }
