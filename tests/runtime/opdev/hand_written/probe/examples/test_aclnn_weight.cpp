// Turns an 18 x 17 matrix whose elements count up into a weight, and prints its storage. It launches no kernel.
#include <stdio.h>

#include <vector>

#include "acl/acl.h"
#include "aclnn/opdev/fp16_t.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"

int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    const int64_t shape[] = {17, 18}, turned[] = {18, 17}, axes[] = {1, 0}, batch[] = {3, 17, 33};
    uint64_t count = 0, bytes = 0, size = 0;
    aclnnCalculateMatmulWeightSize(aclCreateIntArray(shape, 2), &count);
    aclnnCalculateMatmulWeightSizeV2(aclCreateIntArray(batch, 3), ACL_INT8, &bytes);
    printf("%lu %lu\n", count, bytes);

    std::vector<float> wide(count);
    for (size_t index = 0; index < count; ++index) wide[index] = index + 1;
    void *given = nullptr, *memory = nullptr, *workspace = nullptr;
    aclrtMalloc(&given, 4 * count, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(given, 4 * count, wide.data(), 4 * count, ACL_MEMCPY_HOST_TO_DEVICE);
    aclTensor* floats = aclCreateTensor(turned, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, turned, 2, given);
    aclrtMalloc(&memory, 2 * count, ACL_MEM_MALLOC_HUGE_FIRST);
    aclTensor* halves = aclCreateTensor(turned, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, turned, 2, memory);
    aclrtMalloc(&memory, 2 * count, ACL_MEM_MALLOC_HUGE_FIRST);
    aclTensor* weight = aclCreateTensor(shape, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, shape, 2, memory);
    aclOpExecutor* executor = nullptr;
    if (aclnnCastGetWorkspaceSize(floats, ACL_FLOAT16, halves, &size, &executor) != 0) return 1;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (aclnnCast(workspace, size, executor, nullptr) != 0) return 1;
    if (aclnnPermuteGetWorkspaceSize(halves, aclCreateIntArray(axes, 2), weight, &size, &executor) != 0) return 1;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (aclnnPermute(workspace, size, executor, nullptr) != 0) return 1;
    if (aclnnTransMatmulWeightGetWorkspaceSize(weight, &size, &executor) != 0) return 1;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (aclnnTransMatmulWeight(workspace, size, executor, nullptr) != 0 || aclrtSynchronizeDevice() != 0) return 1;

    aclFormat format;
    aclGetFormat(weight, &format);
    printf("%d\n", format == ACL_FORMAT_FRACTAL_NZ);
    std::vector<op::fp16_t> values(count);
    aclrtMemcpy(values.data(), 2 * count, memory, 2 * count, ACL_MEMCPY_DEVICE_TO_HOST);
    for (op::fp16_t value : values) printf("%g ", float(value));
    aclFinalize();
}
