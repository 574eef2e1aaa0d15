// The tiling that both chips share. They differ only in how much UB the arithmetic needs.
#ifndef SOFT_SIGN_TILING_H
#define SOFT_SIGN_TILING_H

#include <algorithm>
#include <cstdint>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include "../op_kernel/soft_sign_tiling_data.h"

namespace optiling {

// workBytes is what the arithmetic needs for each element, besides the queues of x and y.
inline ge::graphStatus TileSoftSign(gert::TilingContext* context, int64_t workBytes)
{
    const gert::StorageShape* x = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, x);
    const gert::StorageShape* y = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, y);
    OP_CHECK_IF(y->GetStorageShape() != x->GetStorageShape(), OP_LOGE(context, "x and y must have the same shape."),
                return ge::GRAPH_FAILED);

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t elementBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const int64_t longest = static_cast<int64_t>(ubBytes) / (2 * NsSoftSign::BUFFER_NUM * elementBytes + workBytes);

    auto* tiling = context->GetTilingData<SoftSignTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
    tiling->totalLength = x->GetStorageShape().GetShapeSize();
    tiling->tileLength = longest - longest % NsSoftSign::LANES;

    const int64_t tiles = (tiling->totalLength + tiling->tileLength - 1) / tiling->tileLength;
    context->SetBlockDim(static_cast<uint32_t>(std::clamp<int64_t>(tiles, 1, platform.GetCoreNumAiv())));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

#endif  // SOFT_SIGN_TILING_H
