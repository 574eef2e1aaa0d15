// -fsanitize=thread turns C++ atomics into these calls. Host code in a kernel's source has some, as in shared_ptr.
#include <stdint.h>

#define ORDER __ATOMIC_SEQ_CST
#define UPDATE(bits, name, builtin) \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* at, uint##bits##_t value, int) { return builtin(at, value, ORDER); }
#define FETCH(bits, name) UPDATE(bits, name, __atomic_##name)
#define COMPARE(bits, name)                                                                                          \
    int __tsan_atomic##bits##_compare_exchange_##name(uint##bits##_t* at, uint##bits##_t* old, uint##bits##_t value, int, int) \
    {                                                                                                                \
        return __atomic_compare_exchange_n(at, old, value, false, ORDER, ORDER);                                     \
    }
#define ATOMICS(bits)                                                                                                \
    uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t* at, int) { return __atomic_load_n(at, ORDER); }        \
    void __tsan_atomic##bits##_store(uint##bits##_t* at, uint##bits##_t value, int) { __atomic_store_n(at, value, ORDER); } \
    uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(uint##bits##_t* at, uint##bits##_t old, uint##bits##_t value, int, int) \
    {                                                                                                                \
        return __sync_val_compare_and_swap(at, old, value);                                                          \
    }                                                                                                                \
    UPDATE(bits, exchange, __atomic_exchange_n)                                                                      \
    FETCH(bits, fetch_add) FETCH(bits, fetch_sub) FETCH(bits, fetch_and)                                             \
    FETCH(bits, fetch_or) FETCH(bits, fetch_xor) FETCH(bits, fetch_nand)                                             \
    COMPARE(bits, strong) COMPARE(bits, weak)

extern "C" {

ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)

void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(ORDER); }
void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(ORDER); }

}  // extern "C"
