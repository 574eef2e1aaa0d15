// Calls RowRmsNorm through its two-phase aclnn API, and compares both outputs. Exits with 1 on a mismatch.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_row_rms_norm.h"

namespace {

using Dims = std::vector<int64_t>;
using Values = std::vector<double>;

constexpr double EPSILON = 1e-5;

void Require(int status, const char* what)
{
    if (status != ACL_SUCCESS) {
        std::fprintf(stderr, "%s returned %d\n", what, status);
        std::exit(1);
    }
}

// A contiguous tensor on the device. T is float or aclFloat16.
template <typename T>
class Tensor {
public:
    Tensor(const Dims& shape, const Values& values) : host_(values.size()), bytes_(values.size() * sizeof(T))
    {
        for (size_t i = 0; i < values.size(); ++i) {
            host_[i] = IS_HALF ? aclFloatToFloat16(static_cast<float>(values[i])) : static_cast<T>(values[i]);
        }
        Require(aclrtMalloc(&memory_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
        Require(aclrtMemcpy(memory_, bytes_, host_.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
        Dims strides(shape.size(), 1);
        for (size_t axis = shape.size() - 1; axis > 0; --axis) {
            strides[axis - 1] = strides[axis] * shape[axis];
        }
        handle = aclCreateTensor(shape.data(), shape.size(), IS_HALF ? ACL_FLOAT16 : ACL_FLOAT, strides.data(), 0,
                                 ACL_FORMAT_ND, shape.data(), shape.size(), memory_);
    }
    Tensor(const Tensor&) = delete;
    ~Tensor()
    {
        aclDestroyTensor(handle);
        aclrtFree(memory_);
    }

    bool Matches(const char* name, const Values& expected)
    {
        Require(aclrtMemcpy(host_.data(), bytes_, memory_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
        for (size_t i = 0; i < expected.size(); ++i) {
            const double actual = IS_HALF ? aclFloat16ToFloat(host_[i]) : host_[i];
            if (!(std::fabs(actual - expected[i]) <= (IS_HALF ? 1e-3 : 1e-5) * std::fabs(expected[i]))) {
                std::printf("  MISMATCH: %s[%zu] is %.9g, expected %.9g\n", name, i, actual, expected[i]);
                return false;
            }
        }
        std::printf("  %s: every value matches\n", name);
        return true;
    }

    aclTensor* handle = nullptr;

private:
    static constexpr bool IS_HALF = sizeof(T) == 2;
    std::vector<T> host_;
    size_t bytes_;
    void* memory_ = nullptr;
};

template <typename T>
bool RunCase(const char* title, const Dims& shape, aclrtStream stream)
{
    const int64_t rowLength = shape.back();
    Dims rstdShape = shape;
    rstdShape.back() = 1;
    int64_t rows = 1;
    for (const int64_t extent : rstdShape) {
        rows *= extent;
    }

    // Inputs that float16 holds exactly. Each row has another magnitude, and so another rstd.
    Values x, gamma, y, rstd;
    for (int64_t column = 0; column < rowLength; ++column) {
        gamma.push_back(column % 5 * 0.25 + 0.5);
    }
    for (int64_t row = 0; row < rows; ++row) {
        double squares = 0;
        for (int64_t column = 0; column < rowLength; ++column) {
            x.push_back((column % 23 - 11) * (row + 1) * 0.125);
            squares += x.back() * x.back();
        }
        rstd.push_back(1 / std::sqrt(squares / rowLength + EPSILON));
        for (int64_t column = 0; column < rowLength; ++column) {
            y.push_back(x[row * rowLength + column] * rstd.back() * gamma[column]);
        }
    }

    Tensor<T> xDevice(shape, x), gammaDevice({rowLength}, gamma), yDevice(shape, Values(y.size()));
    Tensor<float> rstdDevice(rstdShape, Values(rows));
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    // Inputs, then attributes, then outputs, each in the definition's order.
    Require(aclnnRowRmsNormGetWorkspaceSize(xDevice.handle, gammaDevice.handle, EPSILON, yDevice.handle,
                                            rstdDevice.handle, &size, &executor),
            "aclnnRowRmsNormGetWorkspaceSize");
    void* workspace = nullptr;
    Require(size == 0 ? ACL_SUCCESS : aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
    Require(aclnnRowRmsNorm(workspace, size, executor, stream), "aclnnRowRmsNorm");
    Require(aclrtSynchronizeStream(stream), "aclrtSynchronizeStream");
    Require(size == 0 ? ACL_SUCCESS : aclrtFree(workspace), "aclrtFree");

    std::puts(title);
    return yDevice.Matches("y", y) && rstdDevice.Matches("rstd", rstd);
}

}  // namespace

int main()
{
    aclrtStream stream = nullptr;
    Require(aclInit(nullptr), "aclInit");
    Require(aclrtSetDevice(0), "aclrtSetDevice");
    Require(aclrtCreateStream(&stream), "aclrtCreateStream");

    bool passed = RunCase<float>("float32 [4, 8, 1000]: many rows", {4, 8, 1000}, stream);
    passed &= RunCase<aclFloat16>("float16 [5003]: one row, longer than a tile", {5003}, stream);

    Require(aclrtDestroyStream(stream), "aclrtDestroyStream");
    Require(aclrtResetDevice(0), "aclrtResetDevice");
    Require(aclFinalize(), "aclFinalize");
    std::puts(passed ? "row_rms_norm: PASSED" : "row_rms_norm: FAILED");
    return passed ? 0 : 1;
}
