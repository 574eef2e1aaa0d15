// The kernel for ascend950. It is compiled once for each dtype (DTYPE_X).
#include "arch35/soft_sign_registers.h"
#include "soft_sign_tiles.h"

extern "C" __global__ __aicore__ void soft_sign(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(SoftSignTilingData);
    GET_TILING_DATA_WITH_STRUCT(SoftSignTilingData, tilingData, tiling);
    NsSoftSign::ProcessTiles<DTYPE_X, NsSoftSign::Registers>(x, y, tilingData);
}
