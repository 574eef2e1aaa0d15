// Writes one instruction's arguments where the device reads them.
#pragma once

#include <stddef.h>

#include "opsrepo/link.h"
#include "opsrepo/numbers.h"

#define OPSREPO_INLINE inline __attribute__((always_inline))
// One copy of each instruction's marshalling keeps compiles short. What it does to memory is not the kernel's doing,
// and is not logged.
#define OPSREPO_OUTLINE inline __attribute__((noinline, no_sanitize_thread))

// g++ 12 crashes if such a reference is given a static member of a class template. The build then tries C++20.
#if __GNUC__ == 12 && __cplusplus > 201703
#define OPSREPO_SETTINGS(Type) Type
#else
#define OPSREPO_SETTINGS(Type) const Type&
#endif

// These are in src/pointers.cpp.
extern "C" __attribute__((visibility("hidden"))) void opsrepo_note_read(const volatile void*, size_t, const void* caller);
extern "C" __attribute__((visibility("hidden"))) void opsrepo_copy_unlogged(void* to, const void* from, size_t);

namespace opsrepo {

inline __attribute__((visibility("hidden"))) OpsrepoLink* device = nullptr;
// No device memory lies at or above this. Most accesses are to the stack, and one comparison rules them out.
inline __attribute__((visibility("hidden"))) uint64_t deviceLimit = 0;

inline __attribute__((no_sanitize_thread)) void Attach(OpsrepoLink* link) { device = link, deviceLimit = link->address_limit; }

// The caller's line. A struct, so that a surplus argument cannot pass for one.
struct Site {
    const char* file;
    uint32_t line;

    OPSREPO_INLINE constexpr explicit Site(const char* callerFile = __builtin_FILE(), uint32_t callerLine = __builtin_LINE())
        : file(callerFile), line(callerLine) {}
};

// Kernels pass instructions as function pointers, whose type has no Site. These overloads fit any such type. No call
// can choose them, because only a pointer's type can give Result. The site is then an address, which the device looks up.
#define OPSREPO_ADDRESSABLE(Name)                                        \
    template <class... Types, class Result, class... Given>              \
    OPSREPO_OUTLINE Result Name(Given... given)                          \
    {                                                                    \
        return AscendC::Name<Types...>(given..., OPSREPO_RETURN_SITE);   \
    }                                                                    \
    template <class T, auto First, auto... Rest, class Result, class... Given> \
    OPSREPO_OUTLINE Result Name(Given... given)                          \
    {                                                                    \
        return AscendC::Name<T, First, Rest...>(given..., OPSREPO_RETURN_SITE); \
    }
#define OPSREPO_RETURN_SITE ::opsrepo::Site(static_cast<const char*>(__builtin_return_address(0)), ~0u)

// Stands for a uint8_t parameter, and keeps what the caller meant, so that the device can say when it did not fit.
struct Byte {
    int64_t meant;

    template <class T, std::enable_if_t<std::is_arithmetic<T>::value || std::is_enum<T>::value, int> = 0>
    OPSREPO_INLINE constexpr Byte(T value) : meant(static_cast<int64_t>(value)) {}
};

constexpr uint64_t DTypeWord(uint64_t code, uint64_t bits) { return code << 8 | bits << 48; }

template <class T>
constexpr uint64_t PlainDType()
{
    constexpr uint64_t bits = 8 * sizeof(T);
    if constexpr (std::is_integral<T>::value && bits <= 64) {
        constexpr bool isSigned = std::is_signed<T>::value;
        return DTypeWord(bits == 8 ? (isSigned ? 2 : 4) : bits == 16 ? (isSigned ? 6 : 7) : bits == 32 ? (isSigned ? 3 : 8) : (isSigned ? 9 : 10), bits);
    }
    return DTypeWord(255, bits);
}

// Codes are those of opsrepo/model/dtype.py.
template <class T> inline constexpr uint64_t dtypeOf = PlainDType<T>();
template <class T> inline constexpr uint64_t dtypeOf<const T> = dtypeOf<T>;
template <class T> inline constexpr uint64_t dtypeOf<volatile T> = dtypeOf<T>;
template <> inline constexpr uint64_t dtypeOf<void> = DTypeWord(4, 8);
template <> inline constexpr uint64_t dtypeOf<float> = DTypeWord(0, 32);
template <> inline constexpr uint64_t dtypeOf<half> = DTypeWord(1, 16);
template <> inline constexpr uint64_t dtypeOf<double> = DTypeWord(11, 64);
template <> inline constexpr uint64_t dtypeOf<bool> = DTypeWord(12, 8);
template <> inline constexpr uint64_t dtypeOf<Complex<float>> = DTypeWord(16, 64);
template <> inline constexpr uint64_t dtypeOf<bfloat16_t> = DTypeWord(27, 16);
template <> inline constexpr uint64_t dtypeOf<Complex<half>> = DTypeWord(33, 32);
template <int Code, int Bits> inline constexpr uint64_t dtypeOf<Opaque<Code, Bits>> = DTypeWord(Code, Bits);
#if __NPU_ARCH__ == 3510
template <> inline constexpr uint64_t dtypeOf<int4x2_t> = DTypeWord(29, 8);
#endif
template <class T> inline constexpr uint64_t bitsOf = dtypeOf<T> >> 48;

// "A=0,B=1" for each enum that is declared in Python. The device knows enumerators by name.
template <class T> inline constexpr const char* enumeratorsOf = nullptr;

class Record;
template <class T, class = void> inline constexpr bool sendsItself = false;
template <class T>
inline constexpr bool sendsItself<T, decltype(std::declval<const T&>().OpsrepoSend(std::declval<Record&>()))> = true;

class Record {
public:
    // These three are in src/prebuilt.cpp.
    Record(const char* signature, Site site);
    void Words(uint64_t head, uint64_t first = 0, uint64_t second = 0);
    void Address(uint64_t head, const volatile void* address);

    template <class T>
    OPSREPO_INLINE void Put(const T& value)
    {
        if constexpr (sendsItself<T>) {
            value.OpsrepoSend(*this);
        } else if constexpr (std::is_array<T>::value && !std::is_convertible<T, const char*>::value) {
            PutArray(value, std::extent<T>::value);
        } else if constexpr (std::is_convertible<T, const char*>::value) {
            Words(OPSREPO_TEXT, reinterpret_cast<uint64_t>(static_cast<const char*>(value)));
        } else if constexpr (std::is_enum<T>::value) {
            Words(OPSREPO_ENUMERATOR, static_cast<uint64_t>(value), reinterpret_cast<uint64_t>(enumeratorsOf<T>));
        } else if constexpr (std::is_pointer<T>::value) {
            Words(OPSREPO_NUMBER | dtypeOf<uint64_t>, reinterpret_cast<uint64_t>(value));
        } else {
            static_assert(sizeof(T) <= 8, "this argument's type is not one that the instruction takes");
            uint64_t bits = 0;
            __builtin_memcpy(&bits, const_cast<const std::remove_volatile_t<T>*>(&value), sizeof(T));
            Words(OPSREPO_NUMBER | dtypeOf<T>, bits);
        }
    }

    OPSREPO_INLINE void Put(Byte value) { Words(OPSREPO_NUMBER | dtypeOf<uint8_t>, value.meant & 0xFF, value.meant); }

    template <class T>
    OPSREPO_OUTLINE void PutArray(const T* values, uint64_t count)
    {
        Words(OPSREPO_ARRAY, values ? count : 0);
        for (uint64_t index = 0; values && index < count; ++index) Put(values[index]);
    }

    template <class T> OPSREPO_INLINE void PutType() { Words(OPSREPO_TYPE | dtypeOf<T>); }
    template <class T> OPSREPO_INLINE void PutGlobal(T* pointer, uint64_t bypassesL2 = 0) { Address(OPSREPO_GLOBAL | dtypeOf<T> | bypassesL2 << 16, pointer); }
    template <class T> OPSREPO_INLINE void PutVariable(T& variable) { Address(OPSREPO_VARIABLE | dtypeOf<T>, &variable); }
    template <class T>
    OPSREPO_INLINE void PutLocal(T* pointer)
    {
        // UB starts at a multiple of 4 GiB, so the low half of a pointer is its offset.
        Words(OPSREPO_LOCAL_POINTER | dtypeOf<T>, reinterpret_cast<uint64_t>(pointer),
              reinterpret_cast<uint64_t>(device->ub));
    }
    template <class T>
    OPSREPO_INLINE void PutLive(const T& value)
    {
        if constexpr (sendsItself<T>) return value.OpsrepoSend(*this);
        // The reference may be to an element in device memory.
        opsrepo_note_read(&value, sizeof(T), __builtin_return_address(0));
        void* bits = nullptr;
        __builtin_memcpy(&bits, const_cast<const std::remove_volatile_t<T>*>(&value), sizeof(T) < 8 ? sizeof(T) : 8);
        Address(OPSREPO_LIVE_NUMBER | dtypeOf<T>, bits);
    }
    OPSREPO_INLINE void PutStruct(const char* fields) { Words(OPSREPO_STRUCT, reinterpret_cast<uint64_t>(fields)); }

    // Hands the record to the device. It returns only if the instruction was executed.
    template <class Result = void>
    OPSREPO_INLINE Result Issue()
    {
        device->issue(next);
        if constexpr (!std::is_void<Result>::value) {
            static_assert(sizeof(Result) <= sizeof(device->result));
            Result result;
            __builtin_memcpy(static_cast<void*>(&result), device->result, sizeof(Result));
            return result;
        }
    }

private:
    uint64_t* next;
    uint64_t addresses = 0;
};

// As an argument, it lets the planner read the kernel's own memory.
struct KernelMemory {
    OPSREPO_INLINE void OpsrepoSend(Record& record) const { record.Words(OPSREPO_KERNEL_MEMORY); }
};

}  // namespace opsrepo
