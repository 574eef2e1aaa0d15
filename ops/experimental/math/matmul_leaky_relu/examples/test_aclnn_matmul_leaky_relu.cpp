// Calls MatmulLeakyRelu through its two-phase aclnn API, and compares every element. Exits with 1 on a mismatch.
#include <cstdlib>

#include "acl/acl.h"
#include "aclnn_matmul_leaky_relu.h"

#include "matmul_leaky_relu_problem.h"

namespace {

void Require(int status, const char* what)
{
    if (status != ACL_SUCCESS) {
        std::fprintf(stderr, "%s returned %d\n", what, status);
        std::exit(1);
    }
}

// A vector or a matrix on the device. T is float or aclFloat16.
template <typename T>
class Tensor {
public:
    Tensor(const std::vector<int64_t>& shape, const std::vector<float>& values) : bytes_(values.size() * sizeof(T))
    {
        std::vector<T> host;
        for (const float value : values) {
            host.push_back(IS_HALF ? aclFloatToFloat16(value) : static_cast<T>(value));
        }
        Require(aclrtMalloc(&memory_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
        Require(aclrtMemcpy(memory_, bytes_, host.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
        const int64_t strides[] = {shape.size() == 2 ? shape[1] : 1, 1};
        handle = aclCreateTensor(shape.data(), shape.size(), IS_HALF ? ACL_FLOAT16 : ACL_FLOAT, strides, 0,
                                 ACL_FORMAT_ND, shape.data(), shape.size(), memory_);
    }
    Tensor(const Tensor&) = delete;
    ~Tensor()
    {
        aclDestroyTensor(handle);
        aclrtFree(memory_);
    }

    std::vector<float> Fetch() const
    {
        std::vector<T> host(bytes_ / sizeof(T));
        Require(aclrtMemcpy(host.data(), bytes_, memory_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
        std::vector<float> values;
        for (const T value : host) {
            values.push_back(IS_HALF ? aclFloat16ToFloat(value) : value);
        }
        return values;
    }

    aclTensor* handle = nullptr;

private:
    static constexpr bool IS_HALF = sizeof(T) == 2;
    size_t bytes_;
    void* memory_ = nullptr;
};

template <typename T>
bool Run(const Problem& problem, double tolerance, aclrtStream stream)
{
    Tensor<T> a({problem.m, problem.k}, problem.a), b({problem.k, problem.n}, problem.b);
    Tensor<float> bias({problem.n}, problem.bias);
    Tensor<T> y({problem.m, problem.n}, std::vector<float>(problem.m * problem.n));
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Require(aclnnMatmulLeakyReluGetWorkspaceSize(a.handle, b.handle, bias.handle, y.handle, &size, &executor),
            "aclnnMatmulLeakyReluGetWorkspaceSize");
    void* workspace = nullptr;
    Require(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
    Require(aclnnMatmulLeakyRelu(workspace, size, executor, stream), "aclnnMatmulLeakyRelu");
    Require(aclrtSynchronizeStream(stream), "aclrtSynchronizeStream");
    Require(aclrtFree(workspace), "aclrtFree");
    return problem.Matches(y.Fetch().data(), tolerance);
}

}  // namespace

int main()
{
    aclrtStream stream = nullptr;
    Require(aclInit(nullptr), "aclInit");
    Require(aclrtSetDevice(0), "aclrtSetDevice");
    Require(aclrtCreateStream(&stream), "aclrtCreateStream");

    bool passed = Run<aclFloat16>(Problem(256, 128, 512), 1e-3, stream);
    passed &= Run<float>(Problem(37, 50, 101), 1e-5, stream);

    Require(aclrtDestroyStream(stream), "aclrtDestroyStream");
    Require(aclrtResetDevice(0), "aclrtResetDevice");
    Require(aclFinalize(), "aclFinalize");
    std::puts(passed ? "matmul_leaky_relu: PASSED" : "matmul_leaky_relu: FAILED");
    return passed ? 0 : 1;
}
