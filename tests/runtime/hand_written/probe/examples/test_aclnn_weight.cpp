// Converts a 17 x 18 weight whose elements count up, and prints its storage. It launches no kernel.
#include <stdio.h>

#include <vector>

#include "acl/acl.h"
#include "aclnn/opdev/fp16_t.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"

int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    const int64_t shape[] = {17, 18}, batch[] = {3, 17, 33};
    uint64_t count = 0, bytes = 0, size = 0;
    aclnnCalculateMatmulWeightSize(aclCreateIntArray(shape, 2), &count);
    aclnnCalculateMatmulWeightSizeV2(aclCreateIntArray(batch, 3), ACL_INT8, &bytes);
    printf("%lu %lu\n", count, bytes);

    std::vector<op::fp16_t> values(count);
    for (size_t index = 0; index < count; ++index) values[index] = float(index + 1);
    void *memory = nullptr, *workspace = nullptr;
    aclrtMalloc(&memory, 2 * count, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, 2 * count, values.data(), 2 * count, ACL_MEMCPY_HOST_TO_DEVICE);
    aclTensor* weight = aclCreateTensor(shape, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, shape, 2, memory);
    aclOpExecutor* executor = nullptr;
    if (aclnnTransMatmulWeightGetWorkspaceSize(weight, &size, &executor) != 0) return 1;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (aclnnTransMatmulWeight(workspace, size, executor, nullptr) != 0 || aclrtSynchronizeDevice() != 0) return 1;

    aclFormat format;
    aclGetFormat(weight, &format);
    printf("%d\n", format == ACL_FORMAT_FRACTAL_NZ);
    aclrtMemcpy(values.data(), 2 * count, memory, 2 * count, ACL_MEMCPY_DEVICE_TO_HOST);
    for (op::fp16_t value : values) printf("%g ", float(value));
    aclFinalize();
}
