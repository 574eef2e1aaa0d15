// Runs the tiling function and then the kernel, and compares every element.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <memory>

#include "tikicpulib.h"

#include "../matmul_leaky_relu_call.h"
#include "../../../op_kernel/matmul_leaky_relu.cpp"

namespace MatmulLeakyReluTest {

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

// Element i of the result, for a [M, K] and b [K, N].
template <typename T>
double Expected(const Buffer<T>& a, const Buffer<T>& b, const Buffer<float>& bias, const Dims& bDims, int64_t i)
{
    const int64_t k = bDims[0], n = bDims[1];
    double sum = bias[i % n];
    for (int64_t term = 0; term < k; ++term) {
        sum += a[i / n * k + term] * b[term * n + i % n];
    }
    return sum > 0 ? sum : 0.125 * sum;
}

TEST(MatmulLeakyReluKernel, ComputesEveryElement)
{
    const Call call;
    const Tiled tiled = RunTiling(call);
    ASSERT_TRUE(tiled.accepted);
    const Buffer<uint8_t> tiling({static_cast<int64_t>(tiled.data.size())});
    std::memcpy(tiling.address, tiled.data.data(), tiled.data.size());
    auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc(tiled.workspaceBytes > 0 ? tiled.workspaceBytes : 1));
    const Buffer<half> aData(call.a, 23, -11.5f);
    const Buffer<half> bData(call.b, 19, -9.5f);
    const Buffer<float> biasData(call.bias, 7, -3.5f);
    const Buffer<half> yData(call.y, 13, -6.5f);

    AscendC::SetKernelMode(KernelMode::MIX_MODE);
    ICPU_SET_TILING_KEY(tiled.key);
    ICPU_RUN_KF(::matmul_leaky_relu, tiled.blocks, aData.address, bData.address, biasData.address, yData.address, workspace, tiling.address);
    AscendC::GmFree(workspace);

    Compare("y", yData, 2e-3, [&](int64_t i) { return Expected(aData, bData, biasData, call.b, i); });
}

}  // namespace MatmulLeakyReluTest
