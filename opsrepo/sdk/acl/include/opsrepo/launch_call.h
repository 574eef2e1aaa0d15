// What a program that holds kernels calls in libascendcl. Programs outlive upgrades, so this interface only grows.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct OpsrepoLink;

// An executable or a library that was compiled as Ascend C.
struct OpsrepoModule {
    uint32_t link_version;
    uint32_t is_cpu_style;
    const char* soc;
    // With null when the launch is over.
    void (*attach)(struct OpsrepoLink* link);
};

struct OpsrepoLaunch {
    size_t size;  // of this struct
    const char* file;
    uint32_t line;
    uint32_t is_cpu_style;
    const char* kernel;
    const char* arguments;  // as the caller wrote them
    int64_t blocks;
    uint32_t is_on_stream;
    const void* stream;
    // One for each argument: null for one that is passed by value.
    const void* const* pointers;
    size_t count;
    // Calls the kernel, with the arguments that the closure holds.
    void (*call)(void* closure);
    void* closure;
    // For a launch that is captured, and runs later.
    void* (*copy)(const void* closure);
    void (*destroy)(void* closure);
    // The second or third number in <<<>>>. Negative if none was given.
    int64_t ub_bytes;
    // For a kernel that is all SIMT: three for the grid, and three for a block.
    uint32_t has_extents, extents[6];
};

#pragma GCC visibility push(default)
void OpsrepoAddModule(const struct OpsrepoModule* module);
void OpsrepoRemoveModule(const struct OpsrepoModule* module);
int OpsrepoLaunchKernel(const struct OpsrepoLaunch* launch);
// The SoC that is chosen by OPSREPO_SOC, or else by the modules. Null if by neither.
const char* OpsrepoProgramSoc(void);

// The CPU style. Its settings hold for the whole process.
void* OpsrepoAllocateShared(size_t size);
void OpsrepoFreeShared(void* pointer);
void OpsrepoSetTilingKey(uint64_t key);
void OpsrepoSetKernelMode(const char* mode);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
