#include <pthread.h>

#include <vector>

#include "../../../../programs/expect.h"
#include "../../positives/op_kernel/positives_tiling_data.h"
#include "aclnn/aclnn_base.h"
#include "aclnn_echo.h"
#include "aclnn_echo_v2.h"
#include "aclnnop/aclnn_positives.h"

struct Tensor {
    // A view of every `stride`th value.
    Tensor(std::vector<float> values, int64_t stride = 1, aclDataType type = ACL_FLOAT) : count(values.size())
    {
        WORKS(aclrtMalloc(&address, 4 * count + 4, ACL_MEM_MALLOC_HUGE_FIRST));
        WORKS(aclrtMemcpy(address, 4 * count, values.data(), 4 * count, ACL_MEMCPY_HOST_TO_DEVICE));
        int64_t length = count / stride;
        tensor = aclCreateTensor(&length, 1, type, &stride, 0, ACL_FORMAT_ND, &count, 1, address);
    }
    std::vector<float> Values() const
    {
        std::vector<float> values(count);
        WORKS(aclrtMemcpy(values.data(), 4 * count, address, 4 * count, ACL_MEMCPY_DEVICE_TO_HOST));
        return values;
    }
    void Print() const
    {
        for (float value : Values()) {
            printf("%g ", value);
        }
        puts("");
    }
    void Release() const
    {
        WORKS(aclDestroyTensor(tensor));
        WORKS(aclrtFree(address));
    }
    operator aclTensor*() const { return tensor; }

    int64_t count;
    void* address = nullptr;
    aclTensor* tensor;
};

static uint64_t size;
static aclOpExecutor* executor;

static void* Workspace()
{
    void* workspace = nullptr;
    WORKS(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return workspace;
}

static void Echo(bool optionals, bool firstVersion = false)
{
    aclrtStream stream = Start();
    Tensor x({10, 11, 12, 13}, 2), bias({20}), state({1, 2, 3, 4}, 2), report{std::vector<float>(13)};
    const aclTensor* parts[] = {Tensor({30}), Tensor({31, 32})};
    int32_t scale = 40;
    float factors[] = {50, 51}, weights[] = {0.25, 0.75};
    const aclScalar* scalars[] = {aclCreateScalar(&factors[0], ACL_FLOAT), aclCreateScalar(&factors[1], ACL_FLOAT)};
    int64_t axes[] = {0, -3}, sizes[] = {5, 6};
    bool switches[] = {false, true};
    char label[] = "\"quoted\"";
    if (firstVersion) {
        WORKS(aclnnEchoGetWorkspaceSize(
            x, aclCreateTensorList(parts, 2), aclCreateScalar(&scale, ACL_INT32), aclCreateScalarList(scalars, 2),
            aclCreateIntArray(axes, 2), state, -9, true, aclCreateIntArray(sizes, 2), aclCreateFloatArray(weights, 2),
            aclCreateBoolArray(switches, 2), report, &size, &executor));
    } else {
        WORKS(aclnnEchoV2GetWorkspaceSize(
            x, optionals ? bias.tensor : nullptr, aclCreateTensorList(parts, 2), aclCreateScalar(&scale, ACL_INT32),
            aclCreateScalarList(scalars, 2), aclCreateIntArray(axes, 2), state, -9, 0.5, true,
            optionals ? label : nullptr, optionals ? aclCreateIntArray(sizes, 2) : nullptr,
            aclCreateFloatArray(weights, 2), aclCreateBoolArray(switches, 2), report, &size, &executor));
    }
    EXPECT(size, 0);
    WORKS((firstVersion ? aclnnEcho : aclnnEchoV2)(nullptr, 0, executor, stream));
    WORKS(aclrtSynchronizeStream(stream));
    report.Print();
    state.Print();
}

SCENARIO(every_kind) { Echo(true); }
SCENARIO(absent_optionals) { Echo(false); }
SCENARIO(first_version) { Echo(true, true); }

SCENARIO(computed_shape_and_repeats)
{
    aclrtStream stream = Start();
    Tensor x({-1, 2, -3, 4}), other({5, 6, 7, -8}), y({0, 0, 0, 0});
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    EXPECT(size, (16 << 20) + 64);
    WORKS(aclSetAclOpExecutorRepeatable(executor));
    for (int64_t wanted : {2, 3}) {
        WORKS(aclnnPositives(Workspace(), size, executor, stream));
        WORKS(aclrtSynchronizeStream(stream));
        int64_t* dims = nullptr;
        uint64_t rank = 0;
        WORKS(aclGetViewShape(y, &dims, &rank));
        EXPECT(rank == 1 && dims[0] == wanted, true);
        y.Print();
        WORKS(aclSetInputTensorAddr(executor, 0, x, other.address));
    }
    WORKS(aclDestroyAclOpExecutor(executor));
}

SCENARIO(empty_output_skips_tiling)
{
    aclrtStream stream = Start();
    Tensor empty({});
    WORKS(aclnnPositivesGetWorkspaceSize(empty, TILING_FAILS, empty, &size, &executor));
    EXPECT(size, 0);
    WORKS(aclnnPositives(nullptr, 0, executor, stream));
}

SCENARIO(first_phase_refusals)
{
    Start();
    Tensor x({1}), y({0}), integers({1}, 1, ACL_INT32), gone({1});
    WORKS(aclDestroyTensor(gone));
    EXPECT(aclnnPositivesGetWorkspaceSize(nullptr, NO_FAULT, y, &size, &executor), ACLNN_ERR_PARAM_NULLPTR);
    EXPECT(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, nullptr, &executor), ACLNN_ERR_PARAM_NULLPTR);
    EXPECT(aclnnPositivesGetWorkspaceSize(gone, NO_FAULT, y, &size, &executor), ACLNN_ERR_PARAM_INVALID);
    EXPECT(aclnnPositivesGetWorkspaceSize(integers, NO_FAULT, y, &size, &executor), ACLNN_ERR_PARAM_INVALID);
    EXPECT(aclnnPositivesGetWorkspaceSize(x, TILING_FAILS, y, &size, &executor), ACLNN_ERR_INNER_TILING_ERROR);
    EXPECT(aclnnPositivesGetWorkspaceSize(x, NO_BLOCKS, y, &size, &executor), ACLNN_ERR_INNER_TILING_ERROR);
    EXPECT(aclnnPositivesGetWorkspaceSize(x, UNKNOWN_KEY, y, &size, &executor), ACLNN_ERR_INNER_FIND_KERNEL_ERROR);
}

SCENARIO(second_phase_refusals)
{
    aclrtStream stream = Start();
    Tensor x({1, 2}), y({0, 0}), strided({1, 2, 3, 4}, 2), freed({1, 2});
    WORKS(aclrtFree(freed.address));
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    void* workspace = Workspace();
    EXPECT(aclnnPositives(workspace, size - 1, executor, stream), ACLNN_ERR_PARAM_INVALID);
    EXPECT(aclnnPositives(workspace, size, executor, stream), ACLNN_ERR_PARAM_NULLPTR);
    WORKS(aclnnPositivesGetWorkspaceSize(strided, NO_FAULT, y, &size, &executor));
    EXPECT(aclnnPositives(workspace, size, executor, stream), ACLNN_ERR_INNER);
    WORKS(aclnnPositivesGetWorkspaceSize(freed, NO_FAULT, y, &size, &executor));
    EXPECT(aclnnPositives(workspace, size, executor, stream), ACLNN_ERR_PARAM_INVALID);
    EXPECT(aclnnPositives(workspace, size, nullptr, stream), ACLNN_ERR_PARAM_NULLPTR);
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    EXPECT(aclnnPositives(nullptr, size, executor, stream), ACLNN_ERR_PARAM_NULLPTR);
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    EXPECT(aclnnPositives(x.address, size, executor, stream), ACLNN_ERR_PARAM_INVALID);
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    WORKS(aclnnPositives(workspace, size, executor, stream));
    EXPECT(aclnnPositives(workspace, size, executor, stream), ACLNN_ERR_PARAM_NULLPTR);
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    WORKS(aclrtFree(workspace));
    EXPECT(aclnnPositives(workspace, size, executor, stream), ACLNN_ERR_PARAM_INVALID);
}

SCENARIO(before_initialisation)
{
    int64_t length = 1;
    aclTensor* x = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, nullptr);
    EXPECT(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, x, &size, &executor), ACL_ERROR_UNINITIALIZE);
}

// Thread 0 alone crashes a kernel, and only its stream may hear of that.
static void* LaunchFromThread(void* argument)
{
    const float number = reinterpret_cast<uintptr_t>(argument);
    aclrtStream stream = nullptr;
    WORKS(aclrtSetDevice(0));
    WORKS(aclrtCreateStream(&stream));
    void* workspace = Workspace();
    for (int round = 1; round <= 20; ++round) {
        const bool crashes = number == 0 && round == 10;
        Tensor x({-1, 100 * number + round}), y({0, 0});
        uint64_t needed = 0;
        aclOpExecutor* own = nullptr;
        WORKS(aclnnPositivesGetWorkspaceSize(x, crashes ? KERNEL_CRASHES : NO_FAULT, y, &needed, &own));
        EXPECT(aclnnPositives(workspace, needed, own, stream), crashes ? ACLNN_ERR_RUNTIME_ERROR : 0);
        EXPECT(aclrtSynchronizeStream(stream), crashes ? ACL_ERROR_RT_VECTOR_CORE_EXCEPTION : 0);
        EXPECT(*aclGetRecentErrMsg() != 0, crashes);
        EXPECT(y.Values()[0], crashes ? 0 : 100 * number + round);
        x.Release(), y.Release();
    }
    WORKS(aclrtDestroyStream(stream));
    WORKS(aclrtResetDevice(0));
    return nullptr;
}

SCENARIO(threads_with_a_stream_each)
{
    Start();
    size = (16 << 20) + 64;
    pthread_t threads[4];
    for (uintptr_t number = 0; number < 4; ++number) {
        WORKS(pthread_create(&threads[number], nullptr, LaunchFromThread, reinterpret_cast<void*>(number)));
    }
    for (pthread_t thread : threads) {
        WORKS(pthread_join(thread, nullptr));
    }
}

// For each number on standard input, that many launches on new tensors, with no synchronisation.
SCENARIO(launches_on_demand)
{
    aclrtStream stream = Start();
    size = (16 << 20) + 64;
    void* workspace = Workspace();
    for (int count = 0, round = 0; scanf("%d", &count) == 1; puts("launched"), fflush(stdout)) {
        for (; count > 0; --count) {
            Tensor x({-1, float(++round)}), y({0, 0});
            WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
            WORKS(aclnnPositives(workspace, size, executor, stream));
            x.Release(), y.Release();
        }
    }
}

SCENARIO(crash_then_carry_on_without_synchronising)
{
    aclrtStream stream = Start();
    Tensor x({1, 2}), y({0, 0});
    WORKS(aclnnPositivesGetWorkspaceSize(x, KERNEL_CRASHES, y, &size, &executor));
    EXPECT(aclnnPositives(Workspace(), size, executor, stream), ACLNN_ERR_RUNTIME_ERROR);
    EXPECT(aclrtSynchronizeStream(stream), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
    WORKS(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, y, &size, &executor));
    WORKS(aclnnPositives(Workspace(), size, executor, stream));
    y.Print();
}

SCENARIO(no_package)
{
    Start();
    Tensor x({1});
    EXPECT(aclnnPositivesGetWorkspaceSize(x, NO_FAULT, x, &size, &executor), ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND);
}
