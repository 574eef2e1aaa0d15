// A sum along any axes, under all of its schedule's keys. atvoss_speed.py times its compilation.
#include "atvoss/reduce/reduce_sch.h"
#include "atvoss/reduce/reduce_tiling_key_sel.h"

using namespace Ops::Base::ReduceOpTmpl;

ASCENDC_TPL_ARGS_DECL(Sum, REDUCE_TPL_KEY_DECL());

using Loaded = Bind<Vec::Cast<float, DTYPE_X, 0>, Bind<Vec::CopyIn<DTYPE_X>, Placeholder::In0<DTYPE_X>>>;
using Total = Bind<Vec::Cast<DTYPE_X, float, 1>, Bind<Vec::ReduceSumOp<float>, Loaded>>;
using Graph = DAGSch<Elems<Bind<Vec::CopyOut<DTYPE_X>, Placeholder::Out0<DTYPE_X>, Total>>>;

template <REDUCE_TPL_PARAM>
__global__ __aicore__ void sum(GM_ADDR x, GM_ADDR axes, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    SetSysWorkspace(workspace);
    REGISTER_TILING_DEFAULT(ReduceOpTilingData);
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    ReduceSch<REDUCE_TPL_VALUE, Graph> schedule(&data);
    schedule.Init(&pipe, x, z, GetUserWorkspace(workspace));
    schedule.Process();
}
