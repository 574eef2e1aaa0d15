#include "kernel_operator.h"
#include "sloppy_tiling_data.h"

extern "C" __global__ __aicore__ void bump(GM_ADDR input, GM_ADDR output, GM_ADDR, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SloppyTilingData);
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)input);
    y.SetGlobalBuffer((__gm__ float*)output);
    for (int i = 0; i < data.length; ++i) {
        y.SetValue(i, x.GetValue(i) + 1);
    }
    AscendC::DataCacheCleanAndInvalid<float, AscendC::CacheLine::ENTIRE_DATA_CACHE>(y);
}
