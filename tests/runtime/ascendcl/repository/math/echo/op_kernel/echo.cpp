#include "echo_tiling_data.h"
#include "kernel_operator.h"

__aicore__ inline AscendC::GlobalTensor<float> Floats(GM_ADDR address)
{
    AscendC::GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(address));
    return tensor;
}

extern "C" __global__ __aicore__ void echo(GM_ADDR x, GM_ADDR bias, GM_ADDR parts, GM_ADDR scale, GM_ADDR factors,
                                           GM_ADDR axes, GM_ADDR state, GM_ADDR stateOut, GM_ADDR report,
                                           GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(EchoTilingData);
    GET_TILING_DATA(data, tiling);
    for (int i = 0; i < 8; ++i) {
        Floats(report).SetValue(i, data.seen[i]);
    }
    auto* list = reinterpret_cast<__gm__ uint64_t*>(parts);
    Floats(report).SetValue(8, Floats(x).GetValue(1));
    Floats(report).SetValue(9, bias == nullptr ? -1.0f : Floats(bias).GetValue(0));
    Floats(report).SetValue(10, Floats(reinterpret_cast<GM_ADDR>(list[list[0] / 8 + 1])).GetValue(0));
    Floats(report).SetValue(11, Floats(scale).GetValue(0));
    Floats(report).SetValue(12, Floats(factors).GetValue(1));
    Floats(stateOut).SetValue(1, Floats(state).GetValue(1) + 100.0f);
}
