#include <cstdio>

#include "acl/acl.h"
#include "aclnn_seven.h"
#include "aclnn_shift.h"

template <typename First, typename Second>
int Last(First first, Second second, int64_t length)
{
    int32_t values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    const int64_t stride = 1;
    void* memory[2];
    aclTensor* tensors[2];
    for (int side = 0; side < 2; ++side) {
        aclrtMalloc(&memory[side], sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(memory[side], sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE);
        tensors[side] = aclCreateTensor(&length, 1, ACL_INT32, &stride, 0, ACL_FORMAT_ND, &length, 1, memory[side]);
    }
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    if (first(tensors[0], tensors[1], &size, &executor) || second(nullptr, size, executor, nullptr)) {
        return -999;
    }
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof(values), memory[1], sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST);
    return values[length - 1];
}

int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    printf("results: %d", Last(aclnnShiftGetWorkspaceSize, aclnnShift, 3));
    printf(" %d", Last(aclnnShiftGetWorkspaceSize, aclnnShift, 8));
    printf(" %d\n", Last(aclnnSevenGetWorkspaceSize, aclnnSeven, 1));
    return aclFinalize();
}
