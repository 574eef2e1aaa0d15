#include "kernel_operator.h"
#include "sloppy_tiling_data.h"

extern "C" __global__ __aicore__ void keep_positive(GM_ADDR input, GM_ADDR output, GM_ADDR shapes, GM_ADDR, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SloppyTilingData);
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)input);
    y.SetGlobalBuffer((__gm__ float*)output);
    uint64_t kept = 0;
    for (int i = 0; i < data.length; ++i) {
        if (x.GetValue(i) > 0) {
            y.SetValue(kept++, x.GetValue(i));
        }
    }
    AscendC::GlobalTensor<uint64_t> shape;
    shape.SetGlobalBuffer((__gm__ uint64_t*)shapes);
    shape.SetValue(0, 1);
    shape.SetValue(1, kept);
    AscendC::DataCacheCleanAndInvalid<float, AscendC::CacheLine::ENTIRE_DATA_CACHE>(y);
}
