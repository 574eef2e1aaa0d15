// Runs the tiling function and then the kernel, and compares every element.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <memory>

#include "tikicpulib.h"

#include "../add_custom_call.h"
#include "../../../op_kernel/add_custom.cpp"

namespace AddCustomTest {

// Global memory. Values rise from `low` and repeat with a prime period, so that an element in the wrong place shows.
template <typename T>
struct Buffer {
    explicit Buffer(const Dims& dims, int64_t period = 1, float low = 0)
    {
        for (const int64_t extent : dims) {
            length *= extent;
        }
        address = static_cast<uint8_t*>(AscendC::GmAlloc(length > 0 ? length * sizeof(T) : 1));
        for (int64_t i = 0; i < length; ++i) {
            reinterpret_cast<T*>(address)[i] = static_cast<T>(low + static_cast<float>(i % period));
        }
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { AscendC::GmFree(address); }

    double operator[](int64_t i) const { return static_cast<float>(reinterpret_cast<const T*>(address)[i]); }

    int64_t length = 1;
    uint8_t* address = nullptr;
};

template <typename T, typename Function>
void Compare(const char* name, const Buffer<T>& actual, double tolerance, Function expected)
{
    for (int64_t i = 0; i < actual.length; ++i) {
        ASSERT_NEAR(actual[i], expected(i), tolerance * (std::fabs(expected(i)) + 1)) << name << "[" << i << "]";
    }
}

double Expected(double x1, double x2)
{
    return x1 + x2;
}

TEST(AddCustomKernel, ComputesEveryElement)
{
    const Call call;
    const Tiled tiled = RunTiling(call);
    ASSERT_TRUE(tiled.accepted);
    const Buffer<uint8_t> tiling({static_cast<int64_t>(tiled.data.size())});
    std::memcpy(tiling.address, tiled.data.data(), tiled.data.size());
    auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc(tiled.workspaceBytes > 0 ? tiled.workspaceBytes : 1));
    const Buffer<float> x1Data(call.x1, 23, -11.5f);
    const Buffer<float> x2Data(call.x2, 19, -9.5f);
    const Buffer<float> yData(call.y, 7, -3.5f);

    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_SET_TILING_KEY(tiled.key);
    ASSERT_EQ(tiled.key, 1U) << "The kernel's template argument below must be the one that tiling chose.";
    ICPU_RUN_KF(::add_custom<1>, tiled.blocks, x1Data.address, x2Data.address, yData.address, workspace, tiling.address);
    AscendC::GmFree(workspace);

    Compare("y", yData, 1e-4, [&](int64_t i) { return Expected(x1Data[i], x2Data[i]); });
}

}  // namespace AddCustomTest
