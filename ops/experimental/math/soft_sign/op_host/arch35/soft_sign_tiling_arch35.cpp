// On ascend950 the values in between stay in registers, so the queues get all of UB.
#include "../soft_sign_tiling.h"

namespace optiling {

static ge::graphStatus TilingForSoftSign(gert::TilingContext* context)
{
    return TileSoftSign(context, 0);
}

IMPL_OP_OPTILING(SoftSign).Tiling(TilingForSoftSign);

}  // namespace optiling
