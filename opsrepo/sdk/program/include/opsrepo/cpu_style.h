#pragma once

#include "opsrepo/launch_call.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

// Device memory that the host may use directly. It starts as zeros.
inline void* GmAlloc(size_t size) { return OpsrepoAllocateShared(size); }
inline void GmFree(void* pointer) { OpsrepoFreeShared(pointer); }

inline void SetKernelMode(KernelMode mode)
{
    OpsrepoSetKernelMode(mode == KernelMode::AIV_MODE ? "AIV" : mode == KernelMode::AIC_MODE ? "AIC" : "MIX");
}

}  // namespace AscendC
