// What threads.cpp and harness.cpp offer each other.
#pragma once

#include <stdint.h>

#include "opsrepo/link.h"

#pragma GCC visibility push(hidden)
namespace opsrepo {

// These four are mirrored in opsrepo/device/memory/thread_runs.py.

// One line's accesses: `count` of them `stride` apart, by each of `threads` threads whose first ones are `pitch` apart.
// A turn is a thread's time between two events. Each further thread has the next number and the next turn.
struct ThreadRun {
    int64_t start, stride, count, pitch;
    const char* caller;
    int64_t turn;
    uint32_t size, flags;
    uint32_t tick;  // how many runs and writes came before it in its turn
    uint16_t thread, threads;
};

enum ThreadRunFlags { RESTORES = 1 << 11, SAME_VALUE = 1 << 12, SENDS = 1 << 13, AFTER_FENCE = 1 << 14, POLLS = 1 << 15, EVENT_SHIFT = 16 };
// opsrepo/device/memory/thread_runs.py says what each holds.
enum ThreadEvent { MET = 1, SENT, RECEIVED, INVALIDATED, WAITS_AT, GOES_FIRST };
enum ThreadStop { MORE_TO_COME, AT_BARRIER, ALL_ENDED, ALL_POLL };

struct ThreadLog {
    static constexpr uint64_t CAPACITY = 1 << 14;

    uint64_t stop, count, threads;
    ThreadRun runs[CAPACITY];
};

// A core's. All zeros is a valid state.
struct CoreThreads {
    struct ThreadBlock* block;
    bool is_running;
};

void OpenThreads(OpsrepoLink& link, ThreadLog& log, const uint64_t& ub_bytes);
void SelectThreads(CoreThreads& threads, bool starts_afresh);

// These are the harness's. Other cores may run before the first returns.
void ShowThreadLog();
void NoteProgress();

}  // namespace opsrepo
#pragma GCC visibility pop
