// Precedes every Ascend C source of a program. It brings in nothing of Ascend C but the qualifiers.
#ifndef OPSREPO_PROGRAM_H
#define OPSREPO_PROGRAM_H

#include <type_traits>

#include "opsrepo/launch_call.h"
#include "opsrepo/qualifiers.h"

// Such a source has the built-in variables and functions with no header.
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#include "kernel_operator.h"
#endif

// Each executable and library has its own of all this. What is only declared is in src/module.cpp.
#pragma GCC visibility push(hidden)
namespace opsrepo::program {

#ifdef ASCENDC_CPU_DEBUG
constexpr bool IS_CPU_STYLE = true;
#else
constexpr bool IS_CPU_STYLE = false;
#endif

struct Target {
    const char* soc;
    bool is_cpu_style;
};
#ifdef OPSREPO_SOC_NAME
__attribute__((used)) inline const Target builtFor = {OPSREPO_SOC_NAME, IS_CPU_STYLE};
#else
extern __attribute__((weak)) const Target builtFor;
#endif

template <class T>
const void* PointerIn(T* pointer, int) { return (const void*)pointer; }
template <class T>
const void* PointerIn(const T&, long) { return nullptr; }

template <class Kernel>
struct Launcher {
    OpsrepoLaunch launch;
    Kernel kernel;

    template <class... Arguments>
    int operator()(Arguments... arguments)
    {
        auto call = [kernel = kernel, arguments...]() mutable { kernel(arguments...); };
        using Call = decltype(call);
        const void* const pointers[] = {PointerIn(arguments, 0)..., nullptr};
        launch.pointers = pointers, launch.count = sizeof...(arguments), launch.closure = &call;
        launch.call = [](void* closure) { (*static_cast<Call*>(closure))(); };
        launch.copy = [](const void* closure) -> void* { return new Call(*static_cast<const Call*>(closure)); };
        launch.destroy = [](void* closure) { delete static_cast<Call*>(closure); };
        return OpsrepoLaunchKernel(&launch);
    }
};

struct Caller {
    const char* file;
    uint32_t line;

    explicit Caller(const char* inFile = __builtin_FILE(), uint32_t atLine = __builtin_LINE()) : file(inFile), line(atLine) {}
};

template <class Kernel>
Launcher<Kernel> OnCpu(Caller caller, const char* name, const char* arguments, Kernel kernel, int64_t blocks)
{
    return {{sizeof(OpsrepoLaunch), caller.file, caller.line, IS_CPU_STYLE, name, arguments, blocks, false, {}, {}, {}, {}, {}, {}, {}, -1, {}, {}}, kernel};
}

// What kernel<<<blocks, bytes, stream>>> is rewritten to. An extern array takes the rest of UB, whatever the bytes.
template <class Kernel, class Bytes = int>
Launcher<Kernel> OnStream(Caller caller, const char* name, const char* arguments, Kernel kernel, int64_t blocks,
                          [[maybe_unused]] Bytes bytes = {}, const void* stream = nullptr)
{
    Launcher<Kernel> launcher = OnCpu(caller, name, arguments, kernel, blocks);
    launcher.launch.is_on_stream = true, launcher.launch.stream = stream;
    // Older programs pass a null pointer here.
    if constexpr (std::is_integral_v<Bytes>) launcher.launch.ub_bytes = bytes;
    return launcher;
}

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
// And kernel<<<grid, threads, bytes, stream>>>.
template <class Kernel>
Launcher<Kernel> OnGrid(Caller caller, const char* name, const char* arguments, Kernel kernel, dim3 grid, dim3 threads,
                        size_t bytes = 0, const void* stream = nullptr)
{
    Launcher<Kernel> launcher = OnStream(caller, name, arguments, kernel, int64_t{grid.x} * grid.y * grid.z, bytes, stream);
    uint32_t* extent = launcher.launch.extents;
    for (const uint32_t each : {grid.x, grid.y, grid.z, threads.x, threads.y, threads.z}) *extent++ = each;
    launcher.launch.has_extents = true;
    return launcher;
}
#endif

// What opsrepo/toolchain/programs/prologues.py writes into each kernel.

// Tells the device how the kernel must be launched. Returns whether this is a cube core.
bool Declare(const char* type, int scheduleMode, bool autoSync, const char* cubeCode, Caller caller = Caller());
uint64_t TilingKey();
// Makes it the system's workspace, and returns the kernel's part.
void* TakeWorkspace(const void* workspace);

template <int Cubes, int Vectors>
constexpr const char* MixedType()
{
    static_assert(Cubes == 1 ? Vectors >= 0 && Vectors <= 2 : Cubes == 0 && Vectors == 1, "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    return Cubes == 0 ? "MIX_AIV_1_0" : Vectors == 0 ? "MIX_AIC_1_0" : Vectors == 1 ? "MIX_AIC_1_1" : "MIX_AIC_1_2";
}

// A source is compiled again for cube cores. The build gathers one of these for each of its kernels in a section.
template <class Code>
struct alignas(32) CubeKernel {
    const char *unit, *signature;
    Code code;
};
// Null if there is none.
void* FindCubeKernel(const char* unit, const char* signature);

}  // namespace opsrepo::program
#pragma GCC visibility pop

#endif
