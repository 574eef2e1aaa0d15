// A vector function's calls are written on a tape, which opsrepo/device/isa/reg executes. src/tape.cpp keeps it.
// Packages hold the layouts of Form and Row, so they may not change.
#pragma once

#include "opsrepo/record.h"

namespace opsrepo::reg {

struct Declared {
    uint32_t line;

    OPSREPO_INLINE constexpr explicit Declared(uint32_t callerLine = __builtin_LINE()) : line(callerLine) {}
};

// It holds no data, only the number of the result that it was last given.
struct Register {
    Register(Declared at = Declared());
    Register(const Register&);
    Register& operator=(const Register&);
    ~Register();

    uint64_t handle;
    uint32_t line;  // tells it from the variables that have its address at other times
};

// An operand's word is its dtype's, with these and its number of registers in the low byte.
enum : uint64_t { COUNT_BITS = 3, IS_RESULT = 4 };

// What all the calls of one overload have in common.
struct Form {
    const char* descriptor;
    uint32_t operands, has_scalar;
    uint64_t words[10];  // the operands', then the constants
};

// A pointer is a number that can point outside UB, where the device refuses it.
void Append(const Form& form, Site site, const void* const* operands, uint64_t pointer, uint32_t number, uint64_t scalar);

// Has what is on the tape executed now.
void Flush();

// One vector function.
class Scope {
public:
    Scope();
    ~Scope();
    Scope(const Scope&) = delete;
};

template <class T>
OPSREPO_INLINE uint64_t ScalarBits(T value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, static_cast<const void*>(&value), sizeof(T));
    return bits;
}

template <class T>
OPSREPO_INLINE T* BytesOn(T* pointer, int64_t bytes) { return reinterpret_cast<T*>(reinterpret_cast<uint64_t>(pointer) + bytes); }

}  // namespace opsrepo::reg
