#include "kernel_operator.h"
#include "sloppy_tiling_data.h"

extern "C" __global__ __aicore__ void sloppy(GM_ADDR input, GM_ADDR output, GM_ADDR, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SloppyTilingData);
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)input);
    y.SetGlobalBuffer((__gm__ float*)output);
    for (int i = 0; i < data.length - (data.fault == SKIPS_LAST); ++i) {
        y.SetValue(i, data.fault == READS_OUTPUT ? y.GetValue(i) : x.GetValue(i + (data.fault == READS_FAR) * 4096));
    }
    if (data.fault == WRITES_PADDING || data.fault == WRITES_FAR) {
        y.SetValue(data.length + (data.fault == WRITES_FAR) * 32, 0);
    }
    AscendC::DataCacheCleanAndInvalid<float, AscendC::CacheLine::ENTIRE_DATA_CACHE>(y);
}
