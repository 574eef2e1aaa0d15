#include "log/log.h"
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TwiceTiling)
TILING_DATA_FIELD_DEF(uint32_t, perCore);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Twice, TwiceTiling)

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    OP_CHECK_IF(length < 0, OP_LOGE(context, "the length is unknown"), return ge::GRAPH_FAILED);
    for (volatile int64_t rest = length; rest == 13;) {}  // never ends
    TwiceTiling tiling;
    tiling.set_perCore(length / cores);  // divides
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(cores);
    context->SetTilingKey(*context->GetAttrs()->GetInt(0));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Twice).Tiling(Tile);

}  // namespace optiling
