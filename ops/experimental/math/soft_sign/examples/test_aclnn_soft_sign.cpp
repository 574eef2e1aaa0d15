// Calls SoftSign through its two-phase aclnn API, and compares every element. Exits with 1 on a mismatch.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_soft_sign.h"

#define CHECK(call)                                                                               \
    do {                                                                                          \
        const int status = (call);                                                                \
        if (status != ACL_SUCCESS) {                                                              \
            std::fprintf(stderr, "%s:%d: %s returned %d\n", __FILE__, __LINE__, #call, status);   \
            std::exit(1);                                                                         \
        }                                                                                         \
    } while (false)

namespace {

double Expected(double x)
{
    return x / (1 + std::fabs(x));
}

// How each dtype is stored on the host.
struct Float32 {
    using Stored = float;
    static constexpr aclDataType DTYPE = ACL_FLOAT;
    static constexpr double TOLERANCE = 1e-6;
    static Stored Store(double value) { return static_cast<float>(value); }
    static double Load(Stored value) { return value; }
};

struct Float16 {
    using Stored = aclFloat16;
    static constexpr aclDataType DTYPE = ACL_FLOAT16;
    static constexpr double TOLERANCE = 1e-3;
    static Stored Store(double value) { return aclFloatToFloat16(static_cast<float>(value)); }
    static double Load(Stored value) { return aclFloat16ToFloat(value); }
};

// Device memory, and the aclTensor that describes it.
struct DeviceTensor {
    DeviceTensor(const std::vector<int64_t>& shape, aclDataType dtype, size_t bytes)
    {
        std::vector<int64_t> strides(shape.size(), 1);
        for (size_t axis = shape.size(); axis > 1; --axis) {
            strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
        }
        CHECK(aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
        tensor = aclCreateTensor(shape.data(), shape.size(), dtype, strides.data(), 0, ACL_FORMAT_ND, shape.data(),
                                 shape.size(), address);
    }
    DeviceTensor(const DeviceTensor&) = delete;
    DeviceTensor& operator=(const DeviceTensor&) = delete;
    ~DeviceTensor()
    {
        aclDestroyTensor(tensor);
        aclrtFree(address);
    }

    void* address = nullptr;
    aclTensor* tensor = nullptr;
};

void Launch(const DeviceTensor& x, const DeviceTensor& y, aclrtStream stream)
{
    uint64_t workspaceSize = 0;
    aclOpExecutor* executor = nullptr;
    CHECK(aclnnSoftSignGetWorkspaceSize(x.tensor, y.tensor, &workspaceSize, &executor));
    void* workspace = nullptr;
    if (workspaceSize > 0) {
        CHECK(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    CHECK(aclnnSoftSign(workspace, workspaceSize, executor, stream));
    CHECK(aclrtSynchronizeStream(stream));
    if (workspace != nullptr) {
        CHECK(aclrtFree(workspace));
    }
}

template <typename Type>
bool RunCase(const char* title, const std::vector<int64_t>& shape, aclrtStream stream)
{
    size_t length = 1;
    for (const int64_t extent : shape) {
        length *= static_cast<size_t>(extent);
    }
    std::vector<typename Type::Stored> x(length), y(length);
    for (size_t i = 0; i < length; ++i) {
        x[i] = Type::Store(static_cast<double>(i % 23) * 0.25 - 1);
    }

    const size_t bytes = length * sizeof(typename Type::Stored);
    const DeviceTensor xDevice(shape, Type::DTYPE, bytes);
    const DeviceTensor yDevice(shape, Type::DTYPE, bytes);
    CHECK(aclrtMemcpy(xDevice.address, bytes, x.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    Launch(xDevice, yDevice, stream);
    CHECK(aclrtMemcpy(y.data(), bytes, yDevice.address, bytes, ACL_MEMCPY_DEVICE_TO_HOST));

    for (size_t i = 0; i < length; ++i) {
        const double expected = Expected(Type::Load(x[i]));
        if (!(std::fabs(Type::Load(y[i]) - expected) <= Type::TOLERANCE)) {
            std::printf("%s: MISMATCH: y[%zu] is %.9g, expected %.9g\n", title, i, Type::Load(y[i]), expected);
            return false;
        }
    }
    std::printf("%s: y =", title);
    for (size_t i = 0; i < length && i < 4; ++i) {
        std::printf(" %g", Type::Load(y[i]));
    }
    std::printf(" ... all %zu values match\n", length);
    return true;
}

}  // namespace

int main()
{
    const int32_t device = 0;
    aclrtStream stream = nullptr;
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(device));
    CHECK(aclrtCreateStream(&stream));

    bool passed = RunCase<Float32>("float32 [500009]", {500009}, stream);
    passed &= RunCase<Float16>("float16 [3, 333]", {3, 333}, stream);

    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(device));
    CHECK(aclFinalize());
    std::puts(passed ? "soft_sign: PASSED" : "soft_sign: FAILED");
    return passed ? 0 : 1;
}
