// Every core runs this function. It is compiled for each dtype (DTYPE_A), and for both kinds of core.
#include "matmul_leaky_relu.h"

extern "C" __global__ __aicore__ void matmul_leaky_relu(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace,
    GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    REGISTER_TILING_DEFAULT(MatmulLeakyReluTilingData);
    GET_TILING_DATA_WITH_STRUCT(MatmulLeakyReluTilingData, tilingData, tiling);
    AscendC::SetSysWorkspace(workspace);  // for a unit test; a launch of the operator has set it already
    AscendC::TPipe pipe;
    NsMatmulLeakyRelu::Kernel<DTYPE_A> kernel;
    // A cube core gets no further: it serves its two vector cores here, and returns when they have ended.
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), kernel.product, &tilingData.cube);
    kernel.Init(a, b, bias, y, AscendC::GetUserWorkspace(workspace), tilingData, pipe);
    kernel.Process();
}
