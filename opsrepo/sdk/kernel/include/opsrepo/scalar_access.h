// GetValue and SetValue log themselves, with their line and buffer. So they must not be logged as raw pointers too.
#pragma once

#include "opsrepo/record.h"

namespace opsrepo {

#ifdef __x86_64__
// The compiler logs whatever is inlined into a kernel, except assembly. A call for each access would be much slower.
#define OPSREPO_SCALAR_ACCESS OPSREPO_INLINE

template <class T>
constexpr bool fitsRegister = std::is_trivially_copyable<T>::value && sizeof(T) <= 8 && !(sizeof(T) & (sizeof(T) - 1));

template <class T>
OPSREPO_INLINE std::remove_cv_t<T> Load(T& at)
{
    std::remove_cv_t<T> value;
    if constexpr (std::is_same<decltype(value), float>::value) {
        asm("movss %1, %0" : "=x"(value) : "m"(at));
    } else if constexpr (fitsRegister<T> && sizeof(T) <= 2) {
        // A load of part of a register would wait for the rest of it.
        uint32_t bits;
        if constexpr (sizeof(T) == 1) asm("movzbl %1, %0" : "=r"(bits) : "m"(at));
        if constexpr (sizeof(T) == 2) asm("movzwl %1, %0" : "=r"(bits) : "m"(at));
        const std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t> narrow = bits;
        __builtin_memcpy((void*)&value, &narrow, sizeof(T));
    } else if constexpr (fitsRegister<T> && std::is_scalar<T>::value) {
        asm("mov %1, %0" : "=r"(value) : "m"(at));
    } else {
        opsrepo_copy_unlogged((void*)&value, (const void*)&at, sizeof(T));
    }
    return value;
}

template <class T>
OPSREPO_INLINE void Store(T& at, std::remove_cv_t<T> value)
{
    if constexpr (std::is_same<decltype(value), float>::value) {
        asm("movss %1, %0" : "=m"(at) : "x"(value));
    } else if constexpr (fitsRegister<T> && std::is_scalar<T>::value) {
        asm("mov %1, %0" : "=m"(at) : "r"(value));
    } else if constexpr (fitsRegister<T> && sizeof(T) == 2) {
        uint16_t bits;
        __builtin_memcpy(&bits, (const void*)&value, 2);
        Store(*(uint16_t*)&at, bits);
    } else {
        opsrepo_copy_unlogged((void*)&at, (const void*)&value, sizeof(T));
    }
}

#define OPSREPO_COMPARISON(Name, condition)                                  \
    OPSREPO_INLINE bool Name(uint64_t value, const uint64_t& at)             \
    {                                                                        \
        bool holds;                                                          \
        asm("cmp %2, %1" : "=@cc" condition(holds) : "r"(value), "m"(at));   \
        return holds;                                                        \
    }
OPSREPO_COMPARISON(Equals, "e")
OPSREPO_COMPARISON(IsBelow, "b")
#else
#define OPSREPO_SCALAR_ACCESS OPSREPO_OUTLINE

OPSREPO_INLINE bool Equals(uint64_t value, const uint64_t& at) { return value == at; }
OPSREPO_INLINE bool IsBelow(uint64_t value, const uint64_t& at) { return value < at; }

template <class T>
OPSREPO_INLINE std::remove_cv_t<T> Load(T& at) { return at; }
template <class T>
OPSREPO_INLINE void Store(T& at, std::remove_cv_t<T> value) { at = value; }
#endif

// Notes a scalar access, and returns only if it stays inside its memory. The common cases extend a run, or lie in one.
template <class T, uint32_t Flags>
OPSREPO_INLINE T* Touch(const OpsrepoLink* link, uint64_t address, uint32_t buffer, Site site)
{
    const uint64_t tag = static_cast<uint64_t>(site.line) << 32 | Flags << 8 | (sizeof(T) & 0xFF) | uint64_t{buffer} << 16;
    const uint64_t stream = Flags & OPSREPO_IN_GLOBAL ? address >> 18 : buffer;
    const uint64_t slot = (site.line * 14 + Flags + stream * 4) % OPSREPO_OPEN_RUNS;
    OpsrepoRun* run = Load(link->open_runs[slot]);
    if (__builtin_expect(Equals(tag, run->tag), 1)) {
        if (__builtin_expect(Equals(address, run->end), 1)) {
            if (__builtin_expect(IsBelow(address, run->limit), 1)) {
                Store(run->end, address + sizeof(T));
                return reinterpret_cast<T*>(address);
            }
        } else if (!IsBelow(address, run->start) && IsBelow(address + sizeof(T) - 1, run->end)) {
            return reinterpret_cast<T*>(address);
        }
    }
    Load(link->log_scalar)(slot, address, tag, site.file);
    return reinterpret_cast<T*>(address);
}

}  // namespace opsrepo
