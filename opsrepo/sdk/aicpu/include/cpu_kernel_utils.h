#pragma once

#include <functional>

#include "cpu_context.h"

namespace aicpu {

class CpuKernelUtils {
public:
    // Calls `work(begin, end)` for parts of [0, total) of at least `smallest` items. The parts run one at a time, the
    // last first, so that a part which relies on an earlier one gives wrong values every time.
    static uint32_t ParallelFor(const CpuKernelContext& ctx, int64_t total, int64_t smallest,
                                const std::function<void(int64_t, int64_t)>& work);
    static uint32_t GetCPUNum(const CpuKernelContext& ctx);
    // That of its input or output, which tells optional inputs apart.
    static std::string GetTensorName(const Tensor* tensor) { return tensor->name_; }
    static void SetTensorName(const std::string& name, std::shared_ptr<Tensor>& tensor) { tensor->name_ = name; }
    static std::shared_ptr<Tensor> CreateTensor() { return std::make_shared<Tensor>(); }
    static std::shared_ptr<TensorShape> CreateTensorShape() { return std::make_shared<TensorShape>(); }
};

}  // namespace aicpu
