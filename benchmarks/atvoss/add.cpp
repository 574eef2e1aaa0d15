// A broadcasting add, under all of its schedule's keys. atvoss_speed.py times it.
#include "atvoss/broadcast/broadcast_sch.h"

using namespace Ops::Base;

ASCENDC_TPL_ARGS_DECL(Add, BRC_TEMP_SCH_MODE_KEY_DECL(mode));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(BRC_TEMP_SCH_MODE_KEY_SEL(mode)));

template <class Input>
using Loaded = Bind<Vec::Cast<float, DTYPE_X, 0>, Bind<Vec::CopyInBrc<DTYPE_X>, Input>>;
using Added = Bind<Vec::Add<float>, Loaded<Placeholder::In0<DTYPE_X>>, Loaded<Placeholder::In1<DTYPE_X>>>;
using Stored = Bind<Vec::CopyOut<DTYPE_X>, Placeholder::Out0<DTYPE_X>, Bind<Vec::Cast<DTYPE_X, float, 1>, Added>>;

template <uint64_t mode>
__global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    BroadcastSch<mode, DAGSch<Elems<Stored>>> schedule(tiling);
    schedule.Process(x, y, z);
}
