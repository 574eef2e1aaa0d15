#include "base/dlog_pub.h"
#include "opsrepo/host/register_api_tiling.h"
#include "tiling/platform/platform_ascendc.h"

void opsrepo::host::RefuseRadixHelper(const char* name)
{
    if (platform_ascendc::PlatformAscendCManager::GetInstance()->GetCurNpuArch() == NpuArch::DAV_3510) {
        OPSREPO_NEEDS("ascend950's own high-level APIs", name)
    }
    dlog_error(ASCENDCKERNEL, "%s is only for ascend950, and has left its results as they were", name);
}
