// Logs what kernels do through raw pointers. They are compiled with -fsanitize=thread, which calls these before each
// access to memory. The sanitizer's own library is never linked.
#include "opsrepo/record.h"

using opsrepo::device;

namespace {

template <uint32_t Flags, uint64_t Alignment = 1>
OPSREPO_INLINE void Note(const volatile void* pointer, uint64_t size, const void* caller)
{
    const uint64_t address = reinterpret_cast<uint64_t>(pointer);
    if (__builtin_expect(address >= opsrepo::deviceLimit, 1)) return;
    const OpsrepoLink* link = device;
    if (!link) return;  // a program, between its launches
    const bool global = address - link->global_start < link->global_bytes;
    // No 32-bit offset from the start of the core's window reaches anything else.
    if (!global && (address - reinterpret_cast<uint64_t>(link->ub)) >> 32) return;
    if (link->log_thread) {
        uint64_t flags = Flags | (global ? OPSREPO_IN_GLOBAL : 0);
        // A compiler tells of 16 bytes at once even if their type is aligned to only 8.
        if (__builtin_expect(address % (Alignment < 8 ? Alignment : 8), 0)) flags |= OPSREPO_MISALIGNED;
        return link->log_thread(address, size, flags, static_cast<const char*>(caller));
    }

    const uint32_t slot = (reinterpret_cast<uint64_t>(caller) + (address >> 18) * 4) % OPSREPO_OPEN_RUNS;
    OpsrepoRun* run = link->open_runs[slot];
    if (__builtin_expect(run->file == caller, 1)) {
        if (__builtin_expect(run->end == address && address < run->limit, 1)) {
            run->end = address + size;
            return;
        }
        if (run->start <= address && address + size <= run->end) return;
    }
    const uint64_t flags = (Flags & ~OPSREPO_VOLATILE) | OPSREPO_THROUGH_POINTER | (global ? OPSREPO_IN_GLOBAL : 0);
    link->log_pointer(slot, address, size, flags, static_cast<const char*>(caller));
}

}  // namespace

#define CALLER __builtin_return_address(0)

extern "C" {

extern __attribute__((visibility("default"))) const uint32_t opsrepo_logs_pointers = 1;

void opsrepo_note_read(const volatile void* address, size_t size, const void* caller)
{
    Note<OPSREPO_READS>(address, size, caller);
}

#define CALLBACKS(name, flags, size)                                                           \
    void __tsan_##name##size(void* address) { Note<flags, size>(address, size, CALLER); }      \
    void __tsan_unaligned_##name##size(void* address) { Note<flags>(address, size, CALLER); }
#define SIZED(size)                                                                            \
    CALLBACKS(read, OPSREPO_READS, size) CALLBACKS(write, OPSREPO_WRITES, size)                \
    CALLBACKS(volatile_read, OPSREPO_READS | +OPSREPO_VOLATILE, size)                          \
    CALLBACKS(volatile_write, OPSREPO_WRITES | +OPSREPO_VOLATILE, size)
SIZED(1) SIZED(2) SIZED(4) SIZED(8) SIZED(16)

void __tsan_read_range(void* address, size_t size) { if (size) Note<OPSREPO_READS>(address, size, CALLER); }
void __tsan_write_range(void* address, size_t size) { if (size) Note<OPSREPO_WRITES>(address, size, CALLER); }

// The linker sends calls here, because the compiler leaves these three to the sanitizer's library.
// An object may pass through two such links, so the C library's own are called by other names.
void* Move(void*, const void*, size_t, size_t room) __asm__("__memmove_chk");
void* Fill(void*, int, size_t, size_t room) __asm__("__memset_chk");
constexpr size_t ROOM = SIZE_MAX / 2;  // with all of it, clang++ would call the plain names again

void* __wrap_memmove(void* to, const void* from, size_t size)
{
    // The two runs need keys of their own. Both addresses lie in the call.
    if (size) Note<OPSREPO_READS>(from, size, CALLER), Note<OPSREPO_WRITES>(to, size, static_cast<char*>(CALLER) - 1);
    return Move(to, from, size, ROOM);
}
void* __wrap_memset(void* to, int byte, size_t size)
{
    if (size) Note<OPSREPO_WRITES>(to, size, CALLER);
    return Fill(to, byte, size, ROOM);
}
void* __wrap_memcpy(void*, const void*, size_t) __attribute__((alias("__wrap_memmove")));
void* __tsan_memcpy(void*, const void*, size_t) __attribute__((alias("__wrap_memmove")));
void* __tsan_memmove(void*, const void*, size_t) __attribute__((alias("__wrap_memmove")));
void* __tsan_memset(void*, int, size_t) __attribute__((alias("__wrap_memset")));

void opsrepo_copy_unlogged(void* to, const void* from, size_t size) { Move(to, from, size, ROOM); }

// These serve only the sanitizer's own bookkeeping.
void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}

}  // extern "C"
