#include "kernel_operator.h"

#define LONG_KEY 20

extern "C" __global__ __aicore__ void shift(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    ASSERT(GetBlockNum() == 1 && "a name that only resolves inside the namespace");
    int32_t step = 0;
    if (TILING_KEY_IS(7)) {
        step = STEP;
    } else if (TILING_KEY_IS(LONG_KEY)) {
        step = -STEP;
    }
    AscendC::GlobalTensor<int32_t> input, output;
    input.SetGlobalBuffer((__gm__ int32_t*)x);
    output.SetGlobalBuffer((__gm__ int32_t*)y);
    for (uint32_t index = 0; index < data.length; ++index) {
        output.SetValue(index, input.GetValue(index) + step);
    }
}
