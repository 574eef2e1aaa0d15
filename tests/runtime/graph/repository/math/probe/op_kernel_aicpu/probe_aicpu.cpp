#include "cpu_kernel.h"
#include "cpu_kernel_utils.h"
#include "driver/ascend_hal.h"
#include "utils/bcast.h"
#include "utils/kernel_util.h"

namespace aicpu {

static float* Floats(const Tensor* tensor) { return PtrToPtr<void, float>(tensor->GetData()); }

struct Affine : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        KERNEL_HANDLE_ERROR(NormalCheck(ctx, 1, 1, {"factor"}), "bad node")
        const std::vector<int64_t> terms = ctx.GetAttr("terms")->GetListInt();
        const AttrValue* table = ctx.GetAttr("table");
        const float offset = std::accumulate(terms.begin(), terms.end(), 0) + ctx.GetAttr("label")->GetString().size() +
                             (table != nullptr ? *Floats(table->GetTensor().get()) : 0);
        const float sign = ctx.GetAttr("negate")->GetBool() ? -1 : 1;
        const Tensor *x = ctx.Input(0), *bias = ctx.Input(1);
        KERNEL_CHECK_FALSE(CpuKernelUtils::GetTensorName(bias ? bias : x) == (bias ? "bias" : "x"), KERNEL_STATUS_INNER_ERROR, "misnamed")
        const Bcast pairs(x->GetTensorShape()->GetDimSizes(), (bias != nullptr ? bias : x)->GetTensorShape()->GetDimSizes());
        KERNEL_CHECK_FALSE(pairs.IsValid(), KERNEL_STATUS_PARAM_INVALID, "the bias does not fit")
        return CpuKernelUtils::ParallelFor(ctx, x->NumElements(), 3, [&](int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; ++i) {
                const float scaled = Floats(x)[pairs.GetBroadcastXIndex(i)] * ctx.GetAttr("factor")->GetFloat();
                Floats(ctx.Output(0))[i] = sign * (scaled + offset + (bias ? Floats(bias)[pairs.GetBroadcastYIndex(i)] : 0));
            }
        });
    }
};

struct Reversed : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        for (uint32_t i = 0; i < ctx.GetOutputsSize(); ++i) {
            const Tensor* x = ctx.Input(ctx.GetInputsSize() - 1 - i);
            const bool copied = BiggerMemCpy(ctx.Output(i)->GetData(), ctx.Output(i)->GetDataSize(), x->GetData(), x->GetDataSize());
            KERNEL_CHECK_FALSE(copied, KERNEL_STATUS_INNER_ERROR, "no room")
        }
        return KERNEL_STATUS_OK;
    }
};

struct Ones : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        KERNEL_HANDLE_ERROR(GetMaxCompilerCoreNum() < 1)
        const std::vector<float> ones(ctx.Output(0)->NumElements(), 1.0f);
        const uint64_t size = ctx.Output(0)->GetDataSize();
        halSdmaCopy(DVdeviceptr(ctx.Output(0)->GetData()), size, DVdeviceptr(ones.data()), ones.size() * sizeof(float));
        return KERNEL_STATUS_OK;
    }
};

struct KeepNegative : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        float *x = Floats(ctx.Input(0)), *y = Floats(ctx.Output(0));
        const float* end = std::copy_if(x, x + ctx.Input(0)->NumElements(), y, [](float value) { return value < 0; });
        ctx.Output(0)->GetTensorShape()->SetDimSizes({end - y});
        return KERNEL_STATUS_OK;
    }
};

// Copies bytes, with the fault that it is asked for.
struct Faulty : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        const int64_t fault = ctx.GetAttr("fault")->GetInt();
        const int64_t size = ctx.Input(0)->GetDataSize();
        volatile char* x = static_cast<char*>(ctx.Input(0)->GetData());
        volatile char* y = static_cast<char*>(ctx.Output(0)->GetData());
        KERNEL_CHECK_FALSE(fault != 1, KERNEL_STATUS_INNER_ERROR, "not today, %s", "sorry")
        for (int64_t i = 0; i < size - (fault == 2) * 4; ++i) {
            y[i] = x[i];
        }
        if (fault == 3) y[size] = 0;
        if (fault == 4) y[0] = x[size + 100];
        if (fault == 5) y[0] = ctx.Input(7)->GetDataSize();
        if (fault == 6) throw std::runtime_error("out of ideas");
        if (fault == 7) y[-1] = 0;
        if (fault == 8) ctx.Output(0)->GetTensorShape()->SetDimSizes({1});
        if (fault == 9) x[0] = 0;
        while (fault == 10) y[0] = 0;
        return KERNEL_STATUS_OK;
    }
};

REGISTER_CPU_KERNEL("Affine", Affine);
REGISTER_CPU_KERNEL("Reversed", Reversed);
REGISTER_CPU_KERNEL("Ones", Ones);
REGISTER_CPU_KERNEL("KeepNegative", KeepNegative);
REGISTER_CPU_KERNEL("Faulty", Faulty);
REGISTER_CPU_KERNEL("NoDtype", Reversed);
REGISTER_CPU_KERNEL("NoShape", Reversed);

}  // namespace aicpu
