#include <cstdio>

#include "shift.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void shift(GM_ADDR y, GM_ADDR workspace, Shift tiling);
#else
#include "acl/acl.h"
#include "aclrtlaunch_shift.h"
#endif

int main()
{
    const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
    const size_t workspaceBytes = platform->GetLibApiWorkSpaceSize();
    Shift tiling = {40};
#ifdef ASCENDC_CPU_DEBUG
    auto* y = static_cast<int32_t*>(AscendC::GmAlloc(128));
    ICPU_RUN_KF(shift, 2, (uint8_t*)y, (uint8_t*)AscendC::GmAlloc(workspaceBytes), tiling);
#else
    int32_t y[32];
    void *onDevice, *workspace;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&onDevice, sizeof(y), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&workspace, workspaceBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(shift)(2, nullptr, onDevice, workspace, &tiling);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(y, sizeof(y), onDevice, sizeof(y), ACL_MEMCPY_DEVICE_TO_HOST);
#endif
    printf("result: %d %d, workspace %d, %u cores\n", y[0], y[16], y[1], platform->GetCoreNum());
}
