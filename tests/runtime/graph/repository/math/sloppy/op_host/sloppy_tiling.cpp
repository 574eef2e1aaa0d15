#include "../op_kernel/sloppy_tiling_data.h"
#include "log/log.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const int64_t* fault = context->GetAttrs()->GetInt(1);
    OP_CHECK_IF(fault != nullptr && *fault == TILING_FAILS, OP_LOGE(context, "no tiles today"), return ge::GRAPH_FAILED);
    *context->GetTilingData<SloppyTilingData>() = {int(context->GetOutputShape(0)->GetStorageShape().GetShapeSize()),
                                                   fault != nullptr ? int(*fault) : NO_FAULT};
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(Sloppy).Tiling(Tile);
IMPL_OP_OPTILING(Bump).Tiling(Tile);
IMPL_OP_OPTILING(KeepPositive).Tiling(Tile);
