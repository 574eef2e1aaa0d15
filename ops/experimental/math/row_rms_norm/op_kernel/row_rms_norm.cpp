// Every core runs this function. It is compiled once for each dtype (DTYPE_X).
#include "row_rms_norm.h"

extern "C" __global__ __aicore__ void row_rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd, GM_ADDR workspace,
                                                   GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(RowRmsNormTilingData);
    GET_TILING_DATA_WITH_STRUCT(RowRmsNormTilingData, tilingData, tiling);
    AscendC::TPipe pipe;
    NsRowRmsNorm::Kernel<DTYPE_X> kernel;
    kernel.Init(x, gamma, y, rstd, tilingData, pipe);
    kernel.Process();
}
