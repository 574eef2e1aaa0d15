#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    GlobalTensor<DTYPE_X> input, output;
    input.SetGlobalBuffer((__gm__ DTYPE_X*)x + GetBlockIdx() * data.perCore);
    output.SetGlobalBuffer((__gm__ DTYPE_X*)y + GetBlockIdx() * data.perCore);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 1024);
    LocalTensor<DTYPE_X> tile = buffer.Get<DTYPE_X>();
    DataCopy(tile, input, data.perCore);
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(5)) Add(tile, tile, tile, data.perCore);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, tile, data.perCore);  // stores
}
