#include "../op_kernel/positives_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    int fault = *context->GetAttrs()->GetInt(0);
    OP_CHECK_IF(fault == TILING_FAILS, OP_LOGE(context, "asked to fail"), return ge::GRAPH_FAILED);
    *context->GetTilingData<PositivesTilingData>() = {int(context->GetInputShape(0)->GetStorageShape().GetShapeSize()), fault};
    context->SetBlockDim(fault == NO_BLOCKS ? 0 : 1);
    context->SetTilingKey(fault == UNKNOWN_KEY ? 9 : 3);
    context->GetWorkspaceSizes(1)[0] = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize() + 64;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Positives).Tiling(Tile);
