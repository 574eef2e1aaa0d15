// On ascend910b every value in between lies in UB: two floats for each element.
#include "../soft_sign_tiling.h"

namespace optiling {

static ge::graphStatus TilingForSoftSign(gert::TilingContext* context)
{
    return TileSoftSign(context, 2 * sizeof(float));
}

IMPL_OP_OPTILING(SoftSign).Tiling(TilingForSoftSign);

}  // namespace optiling
