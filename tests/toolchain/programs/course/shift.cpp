#include "kernel_operator.h"
#include "shift.h"

// Each core writes one cache line: its number and the shift, then whether it was given the user's part of the workspace.
extern "C" __global__ __aicore__ void shift(GM_ADDR y, GM_ADDR workspace, Shift tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t* line = (__gm__ int32_t*)y + 16 * AscendC::GetBlockIdx();
    for (int index = 0; index < 16; ++index) line[index] = STEP * AscendC::GetBlockIdx() + tiling.amount;
    line[1] = workspace == GetSysWorkSpacePtr() + AscendC::RESERVED_WORKSPACE;
}
