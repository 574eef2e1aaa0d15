// Runs the probe that PROBE names, and prints out. Like many real examples, it exits with 0 whatever happens.
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_probe.h"

static void* Upload(float first)
{
    const float values[] = {first, first + 1, first + 2, first + 3, first + 4, first + 5};
    void* memory = nullptr;
    aclrtMalloc(&memory, sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE);
    return memory;
}

static void Run(aclOpExecutor* executor, uint64_t size, void* out)
{
    void* workspace = nullptr;
    if (size > 0 && getenv("NO_WORKSPACE") == nullptr) {
        aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    }
    float values[6];
    if (aclnnProbe(workspace, size, executor, nullptr) == 0 && aclrtSynchronizeDevice() == 0) {
        aclrtMemcpy(values, sizeof(values), out, sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST);
        printf("out %g %g %g %g %g %g\n", values[0], values[1], values[2], values[3], values[4], values[5]);
    }
}

int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    const int64_t shape[] = {2, 3};
    void* result = Upload(-6);
    aclTensor* x = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, Upload(1));
    aclTensor* out = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, result);
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    if (aclnnProbeGetWorkspaceSize(getenv("PROBE") ? getenv("PROBE") : "chain", x, out, &size, &executor) != 0) {
        printf("recent: %s\n", aclGetRecentErrMsg());
        return 0;
    }
    const bool again = getenv("AGAIN") != nullptr && aclSetAclOpExecutorRepeatable(executor) == 0;
    Run(executor, size, result);
    if (again) {
        result = Upload(-6);
        aclSetInputTensorAddr(executor, 0, x, Upload(11));
        aclSetOutputTensorAddr(executor, 0, out, result);
        Run(executor, size, result);
        aclDestroyAclOpExecutor(executor);
    }
    aclFinalize();
}
