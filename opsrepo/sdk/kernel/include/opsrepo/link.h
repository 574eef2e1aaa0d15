// The whole binary interface between a kernel library and the device.
// Kernels are stored in packages, so fields and values may be appended but never changed.
#pragma once

#include <stdint.h>

#define OPSREPO_LINK_VERSION 1

enum { OPSREPO_RECORD_WORDS = 3072, OPSREPO_ADDRESSES = 32, OPSREPO_OPEN_RUNS = 128 };

// A record is three words (signature, file, line), then three words for each value. The low byte of a value's first
// word is its kind, the next its dtype code, and the top 16 bits the dtype's width. opsrepo/device/link/records.py reads it.
enum OpsrepoValueKind {
    OPSREPO_NUMBER = 0,
    OPSREPO_TYPE = 1,
    OPSREPO_ENUMERATOR = 2,
    OPSREPO_LOCAL_TENSOR = 3,
    OPSREPO_LOCAL_POINTER = 4,
    OPSREPO_GLOBAL = 5,
    OPSREPO_ARRAY = 6,
    OPSREPO_STRUCT = 7,
    OPSREPO_TEXT = 8,
    OPSREPO_VARIABLE = 9,
    OPSREPO_LIVE_NUMBER = 10,
    OPSREPO_KERNEL_MEMORY = 16,
};

enum OpsrepoScalarFlags { OPSREPO_READS = 1, OPSREPO_WRITES = 2, OPSREPO_IN_GLOBAL = 4, OPSREPO_THROUGH_POINTER = 8 };

// Scalar accesses from one line to consecutive elements.
struct OpsrepoRun {
    uint64_t start, end, limit;
    uint64_t tag;  // line << 32 | buffer << 16 | flags << 8 | element size
    const char* file;  // for a raw pointer, the return address of the call that logged it
};

// What else a SIMT thread may say of an access.
enum OpsrepoThreadFlags {
    OPSREPO_VOLATILE = 16,
    OPSREPO_PAST_CACHE = 32,
    OPSREPO_ATOMIC = 64,
    OPSREPO_ACCUMULATES = 128,  // an atomic update that never leaves the value alone
    OPSREPO_REPLACES = 256,     // one that does not depend on the old value
    OPSREPO_COMPARES = 512,     // a compare and swap, by which a thread may take a lock
    OPSREPO_MISALIGNED = 1024,
};

enum OpsrepoThreadSync {
    OPSREPO_BARRIER = 0,
    OPSREPO_EXCHANGE = 1,
    OPSREPO_BLOCK_FENCE = 2,
    OPSREPO_FENCE = 3,
    OPSREPO_INVALIDATE = 4,  // the cache line at the value, or all of them at 0
    OPSREPO_PAUSE = 5,
    OPSREPO_PART = 6,  // the lanes that come here together are now a warp to themselves
    OPSREPO_JOIN = 7,  // until they have all come here. The value is what PART gave as `outer`
    OPSREPO_GROUP_SYNC = 8,  // an exchange that also orders the lanes' accesses
};

// A block of SIMT threads. The harness sets `index` and `rank` for the one that runs.
struct OpsrepoThreads {
    uint32_t shape[3];
    uint32_t *index, *rank;
    void (*body)(const void* closure);
    const void* closure;
    // What else they read of their place. Other cores overwrite it, so it is copied from `own_place` after each pause.
    void* place;
    const void* own_place;
    uint64_t place_bytes;
};

struct OpsrepoThreadSite {
    const char *file, *function;
    uint32_t line, number;  // the number tells places in one line apart
};

// The lanes of a warp that reached an exchange together, and what each brought.
struct OpsrepoLanes {
    uint32_t mask, outer;
    uint64_t values[32];
};

struct OpsrepoLink {
    uint64_t tiling_key;
    int64_t block_index, block_count, sub_block_index, sub_block_count;
    uint8_t* ub;
    uint8_t* system_workspace;
    uint8_t* user_workspace;
    uint8_t** arguments;
    uint64_t result[4];
    // Addresses, and some numbers, change with every tile. They travel beside the record, so that equal calls have equal records.
    uint64_t addresses[OPSREPO_ADDRESSES];
    uint64_t record[OPSREPO_RECORD_WORDS];
    struct OpsrepoRun* open_runs[OPSREPO_OPEN_RUNS];
    void (*issue)(const uint64_t* record_end);
    void (*log_scalar)(uint32_t slot, uint64_t address, uint64_t tag, const char* file);
    // The bytes that tiling set, or null.
    const uint8_t *tiling, *tiling_end;
    uint64_t global_start, global_bytes, address_limit;
    void (*log_pointer)(uint32_t slot, uint64_t address, uint64_t size, uint64_t flags, const char* caller);
    // A bit for each buffer, by its id modulo 64, that a kernel has taken a pointer into.
    uint64_t pointed_at;
    // A program's kernel has one entry, which looks here to choose the code of the core.
    uint64_t is_cube_core;
    void (*run_threads)(const struct OpsrepoThreads* threads);
    // Null unless threads are running.
    void (*log_thread)(uint64_t address, uint64_t size, uint64_t flags, const char* caller);
    // `members` are the lanes that an exchange is meant for.
    const struct OpsrepoLanes* (*sync_thread)(uint32_t how, uint64_t value, uint32_t members, const struct OpsrepoThreadSite* site);
    // Differs for each call of run_threads.
    uint64_t thread_block;
    // Differs for each launch.
    uint64_t launch_number;
    // Just above the running core's variables.
    uint64_t stack_end;
    // For the profiler: what threads have done since their log was last shown, and that leaves no trace in it.
    uint64_t long_functions, large_angles, old_values_used;
};

typedef void (*OpsrepoEntry)(unsigned char** arguments);

// A kernel library exports:
//   const uint32_t opsrepo_link_version;
//   OpsrepoEntry opsrepo_find_kernel(struct OpsrepoLink* link, uint64_t key);
// And, if it has code for cube cores:
//   OpsrepoEntry opsrepo_find_cube_kernel(uint64_t key);
// And, if it logs what is done through raw pointers:
//   const uint32_t opsrepo_logs_pointers;
