// A kernel's side of src/threads.cpp.
#define OPSREPO_SETS_PLACE
#include "kernel_operator.h"

namespace opsrepo::simt {

void RunThreads(dim3 threads, dim3 blocks, void (*body)(const void*), const void* closure)
{
    // A thread cannot start threads.
    if (device->log_thread) __builtin_trap();
    const uint32_t block = device->block_index;
    const Extents index = {block % blocks.x, block / blocks.x % blocks.y, block / blocks.x / blocks.y};
    const Place started = {{}, {threads.x, threads.y, threads.z}, index, {blocks.x, blocks.y, blocks.z}, 0};
    const OpsrepoThreads given = {{threads.x, threads.y, threads.z}, &place.thread.x, &place.rank, body, closure, &place, &started, sizeof(Place)};
    device->run_threads(&given);
}

const OpsrepoLanes& Synchronise(uint32_t how, uint64_t value, uint32_t members, const OpsrepoThreadSite& site)
{
    if (!device->log_thread) isa::RefuseOutsideThreads(Site(site.file, site.line));
    return *device->sync_thread(how, value, members, &site);
}

bool IsOnStack(const volatile void* pointer)
{
    return pointer >= __builtin_frame_address(0) && reinterpret_cast<uint64_t>(pointer) < device->stack_end;
}

void NoteAccess(const volatile void* pointer, uint32_t size, uint32_t flags, const void* caller)
{
    const uint64_t address = reinterpret_cast<uint64_t>(pointer);
    const bool global = address - device->global_start < device->global_bytes;
    const bool local = !global && !((address - reinterpret_cast<uint64_t>(device->ub)) >> 32);
    const Site site(static_cast<const char*>(caller), ~0u);
    if (!device->log_thread) isa::RefuseOutsideThreads(site);
    if (flags & OPSREPO_ATOMIC && !global && (!local || size > 4)) isa::RefuseAtomic(local, site);
    if (flags & OPSREPO_ATOMIC && address % size) flags |= OPSREPO_MISALIGNED;
    if (global || local) device->log_thread(address, size, flags | (global ? OPSREPO_IN_GLOBAL : 0), site.file);
}

extern "C" bool opsrepo_use_old_value(const volatile void* pointer)
{
    device->old_values_used += reinterpret_cast<uint64_t>(pointer) - device->global_start < device->global_bytes;
    return true;
}

}  // namespace opsrepo::simt
