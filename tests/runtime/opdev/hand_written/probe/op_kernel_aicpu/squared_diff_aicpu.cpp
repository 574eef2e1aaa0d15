// Leaves out the square, so that its results differ from the AI Core kernel's.
#include "cpu_kernel.h"

namespace aicpu {

class Difference : public CpuKernel {
public:
    uint32_t Compute(CpuKernelContext& context) override
    {
        const auto values = [](const Tensor* tensor) { return static_cast<float*>(tensor->GetData()); };
        for (int64_t i = 0; i < context.Output(0)->NumElements(); ++i) {
            values(context.Output(0))[i] = values(context.Input(0))[i] - values(context.Input(1))[i];
        }
        return 0;
    }
};

const char* const TYPE = "SquaredDiff";
REGISTER_CPU_KERNEL(TYPE, Difference);

}  // namespace aicpu
