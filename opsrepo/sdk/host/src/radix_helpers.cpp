#include "base/dlog_pub.h"
#include "opsrepo/host/register_api_tiling.h"
#include "tiling/platform/platform_ascendc.h"

bool opsrepo::host::HasRadixSorts(const char* helper)
{
    if (platform_ascendc::PlatformAscendCManager::GetInstance()->GetCurNpuArch() == NpuArch::DAV_3510) return true;
    dlog_error(ASCENDCKERNEL, "%s is only for ascend950, and has left its results as they were", helper);
    return false;
}
