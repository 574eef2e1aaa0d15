#include "kernel_operator.h"
#include "seven_tiling.h"

extern "C" __global__ __aicore__ void seven(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(TilingData);
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<int32_t> output;
    output.SetGlobalBuffer((__gm__ int32_t*)y);
    output.SetValue(0, data.value + STEP);
}
