// Starts SIMT threads, tells each where it is, and lets them wait for each other. src/threads.cpp schedules them.
#pragma once

#include "opsrepo/simt/dim3.h"

// Being templates, these yield to a function of the same name in the C library or in the kernel's source.
#define OPSREPO_SIMT template <class = void> OPSREPO_INLINE

namespace opsrepo::simt {

// g++ takes no object of a type with constructors for a constant.
struct Extents {
    uint32_t x, y, z;

    OPSREPO_INLINE constexpr operator dim3() const { return {x, y, z}; }
};

struct Place {
    Extents thread, threads, block, blocks;
    uint32_t rank;
};
// No thread sees it change. As a constant it stays in registers, and reads of it are not logged.
#ifdef OPSREPO_SETS_PLACE
__attribute__((weak, visibility("hidden"))) Place place;
#else
extern __attribute__((visibility("hidden"))) const Place place;
#endif

struct ThreadSite : OpsrepoThreadSite {
    OPSREPO_INLINE explicit ThreadSite(const char* inFile = __builtin_FILE(), const char* inFunction = __builtin_FUNCTION(),
                                       uint32_t atLine = __builtin_LINE())
        : OpsrepoThreadSite{inFile, inFunction, atLine, 0} {}
};
#define OPSREPO_THREAD_SITE ::opsrepo::simt::ThreadSite site = ::opsrepo::simt::ThreadSite()

// These are in src/simt_calls.cpp.
#pragma GCC visibility push(hidden)
void RunThreads(dim3 threads, dim3 blocks, void (*body)(const void*), const void* closure);
const OpsrepoLanes& Synchronise(uint32_t how, uint64_t value, uint32_t members, const OpsrepoThreadSite& site);
void NoteAccess(const volatile void* address, uint32_t size, uint32_t flags, const void* caller);
bool IsOnStack(const volatile void* pointer);
#pragma GCC visibility pop

template <class T>
OPSREPO_INLINE bool PointsAtVariable(const T& argument)
{
    if constexpr (std::is_convertible_v<T, const volatile void*> && std::is_pointer_v<T>) return IsOnStack(argument);
    return false;
}

template <auto Function, class... Arguments>
__attribute__((noinline)) void CallThreads(dim3 threads, Arguments... arguments)
{
    if constexpr (AscendC::g_coreType == AscendC::AIV) {
        const auto call = [&] { Function(arguments...); };
        isa::StartThreads<false>(threads.x, threads.y, threads.z, OPSREPO_RETURN_SITE);
        if ((PointsAtVariable(arguments) || ...)) isa::PassVariableToThreads(OPSREPO_RETURN_SITE);
        const dim3 blocks(device->block_count * device->sub_block_count);
        RunThreads(threads, blocks, [](const void* closure) { (*static_cast<decltype(&call)>(closure))(); }, &call);
    }
}

// What opsrepo/toolchain makes of the body of a kernel that is all SIMT. Each thread has its own copy of the parameters.
template <class Body>
void RunKernel(const Body& body, Site site = Site())
{
    const auto shape = [site](bool ofBlocks) {
        return dim3(isa::LaunchedExtent(ofBlocks, 0, site), isa::LaunchedExtent(ofBlocks, 1, site), isa::LaunchedExtent(ofBlocks, 2, site));
    };
    const dim3 threads = shape(false);
    isa::StartThreads<true>(threads.x, threads.y, threads.z, site);
    RunThreads(threads, shape(true), [](const void* closure) { Body(*static_cast<const Body*>(closure))(); }, &body);
}

// And what it begins each thread function with.
template <int64_t Bound>
OPSREPO_OUTLINE void CheckBound(Site site = Site())
{
    static_assert(Bound >= 1 && Bound <= 2048, "a launch bound is from 1 to 2048");
    if (place.rank == Bound) isa::PassLaunchBound(place.threads.x * place.threads.y * place.threads.z, Bound, site);
}

}  // namespace opsrepo::simt

// Many kernels have variables of these names, so they are no macros.
inline namespace opsrepo_built_ins {
inline constexpr const auto &threadIdx = opsrepo::simt::place.thread, &blockDim = opsrepo::simt::place.threads;
inline constexpr const auto &blockIdx = opsrepo::simt::place.block, &gridDim = opsrepo::simt::place.blocks;
inline constexpr int32_t warpSize = 32;
using uint = unsigned int;
}  // namespace opsrepo_built_ins

template <auto Function, class... Arguments>
OPSREPO_INLINE void asc_vf_call(dim3 threads, Arguments&&... arguments)
{
    opsrepo::simt::CallThreads<Function>(threads, arguments...);
}

OPSREPO_SIMT void asc_syncthreads(OPSREPO_THREAD_SITE) { opsrepo::simt::Synchronise(OPSREPO_BARRIER, 0, 0, site); }
OPSREPO_SIMT void asc_threadfence(OPSREPO_THREAD_SITE) { opsrepo::simt::Synchronise(OPSREPO_FENCE, 0, 0, site); }
OPSREPO_SIMT void asc_threadfence_block(OPSREPO_THREAD_SITE) { opsrepo::simt::Synchronise(OPSREPO_BLOCK_FENCE, 0, 0, site); }
OPSREPO_SIMT void __trap(opsrepo::Site site = opsrepo::Site()) { AscendC::Trap(site); }
OPSREPO_SIMT void asc_nop(OPSREPO_THREAD_SITE) { opsrepo::simt::Synchronise(OPSREPO_PAUSE, 0, 0, site); }
