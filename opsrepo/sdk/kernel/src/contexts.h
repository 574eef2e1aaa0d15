// Saves a place in the code, and jumps back to it from another stack.
#pragma once

#include <setjmp.h>

namespace {

// gdb takes the C library's longjmp for the end of a `next`, and does not notice the compiler's own.
#if defined(__x86_64__) && !defined(__clang__)
using Context = void* [8];
#define SAVE __builtin_setjmp
// Keeps callers from assuming that any register survives a switch.
#define SWITCHES __attribute__((noipa))
[[noreturn]] SWITCHES void Jump(Context context) { __builtin_longjmp(context, 1); }
#else
using Context = jmp_buf;
#define SAVE _setjmp
#define SWITCHES
[[noreturn]] void Jump(Context context) { _longjmp(context, 1); }
#endif

}  // namespace
