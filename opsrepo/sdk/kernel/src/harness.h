// What harness.cpp offers to Python, and to remote.cpp.
#pragma once

#include <stddef.h>

#include "opsrepo/link.h"

extern "C" {
// The link begins the harness's state. Null if there is no room for the window.
OpsrepoLink* opsrepo_open();
size_t opsrepo_state_bytes();
// Catches this thread's crashes until opsrepo_end. A budget of 0 seconds starts no watchdog.
void opsrepo_begin(double budget_seconds);
void opsrepo_end();
void* opsrepo_new_fiber();
// Chooses the fiber that Resume runs. With an entry it starts afresh.
void opsrepo_select(void* fiber, OpsrepoEntry entry);
}

#pragma GCC visibility push(hidden)
namespace opsrepo {

constexpr size_t WINDOW_BYTES = 2 << 20;
#ifdef __x86_64__
constexpr size_t PAGE_BYTES = 4 << 10;
#else
constexpr size_t PAGE_BYTES = 64 << 10;
#endif

long Resume();

using MakeInt = void* (*)(long);

// Describes a function as Python's PyMethodDef does, given PyLong_FromLong. This way nothing needs Python's headers.
template <long (*Function)()>
const void* AsMethod(MakeInt from_long)
{
    constexpr int NO_ARGUMENTS = 4;
    static MakeInt make_int;
    static const struct {
        const char* name;
        void* (*function)(void*, void*);
        int flags;
        const char* documentation;
    } method = {"resume", [](void*, void*) { return make_int(Function()); }, NO_ARGUMENTS, nullptr};
    make_int = from_long;
    return &method;
}

}  // namespace opsrepo
#pragma GCC visibility pop
