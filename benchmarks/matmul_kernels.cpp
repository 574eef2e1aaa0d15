// The product of cube_kernels.cpp again, through Matmul. Each of 32 vector cores asks for one share of it.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "opsrepo/kernel_entry.h"

using namespace AscendC;

namespace {

constexpr int SIDE = 1024, ROWS = 128, COLUMNS = 256;

using Input = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Output = MatmulType<TPosition::GM, CubeFormat::ND, float>;
constexpr auto TILING = GetMatmulApiTiling<Input, Input, Output, Output>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{ROWS, COLUMNS, SIDE, 128, 256, 64}));

void Product(unsigned char** pointers)
{
    TPipe pipe;
    Matmul<Input, Input, Output, Output, TILING> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm);

    GlobalTensor<half> x, y;
    GlobalTensor<float> z;
    x.SetGlobalBuffer(reinterpret_cast<half*>(pointers[0]));
    y.SetGlobalBuffer(reinterpret_cast<half*>(pointers[1]));
    z.SetGlobalBuffer(reinterpret_cast<float*>(pointers[2]));
    const int row = GetBlockIdx() / (SIDE / COLUMNS) * ROWS, column = GetBlockIdx() % (SIDE / COLUMNS) * COLUMNS;
    mm.SetOrgShape(SIDE, SIDE, SIDE);
    mm.SetTensorA(x[row * SIDE]), mm.SetTensorB(y[column]);
    mm.IterateAll(z[row * SIDE + column]);
    mm.End();
}

}  // namespace

#ifdef OPSREPO_CUBE_CORE
OPSREPO_CUBE_KERNEL_TABLE({0, Product})
#else
OPSREPO_KERNEL_TABLE({0, Product})
#endif
