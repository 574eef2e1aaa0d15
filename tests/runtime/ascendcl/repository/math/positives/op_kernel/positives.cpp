#include "kernel_operator.h"
#include "positives_tiling_data.h"

extern "C" __global__ __aicore__ void positives(GM_ADDR x, GM_ADDR y, GM_ADDR shapeOut, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(PositivesTilingData);
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<float> in, out;
    AscendC::GlobalTensor<uint64_t> shape, count;
    in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
    shape.SetGlobalBuffer(reinterpret_cast<__gm__ uint64_t*>(shapeOut));
    count.SetGlobalBuffer(reinterpret_cast<__gm__ uint64_t*>(workspace));
    if (data.fault == KERNEL_CRASHES) {
        *reinterpret_cast<volatile int*>(static_cast<uint64_t>(data.length)) = 0;  // the crash
    }
    if (TILING_KEY_IS(3)) {
        count.SetValue(7, 0);
        for (int i = 0; i < data.length; ++i) {
            if (in.GetValue(i) > 0) {
                out.SetValue(count.GetValue(7), in.GetValue(i));
                count.SetValue(7, count.GetValue(7) + 1);
            }
        }
        shape.SetValue(0, 0x80000001);
        shape.SetValue(1, count.GetValue(7));
    }
}
