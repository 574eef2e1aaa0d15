// Runs on the host before each launch. It checks the arguments, and gives each core a run of whole rows.
#include <algorithm>
#include <cstdint>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include "../op_kernel/row_rms_norm_tiling_data.h"

namespace optiling {
namespace {

int64_t DivideUp(int64_t dividend, int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

// The kernel takes every length from x, so another tensor that is shorter would be overrun.
ge::graphStatus CheckShapes(gert::TilingContext* context)
{
    for (size_t index = 0; index < 2; ++index) {
        OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(index));
        OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputShape(index));
    }
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    OP_CHECK_IF(x.GetDimNum() == 0, OP_LOGE(context, "x must have at least one axis."), return ge::GRAPH_FAILED);
    const size_t last = x.GetDimNum() - 1;
    OP_CHECK_IF(x.GetDim(last) == 0, OP_LOGE(context, "The last axis of x is empty, so a row has no mean."),
                return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->GetInputShape(1)->GetStorageShape() != gert::Shape({x.GetDim(last)}),
                OP_LOGE(context, "gamma must have one axis, as long as the last of x."), return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->GetOutputShape(0)->GetStorageShape() != x, OP_LOGE(context, "y must have the shape of x."),
                return ge::GRAPH_FAILED);
    gert::Shape onePerRow = x;
    onePerRow.SetDim(last, 1);
    OP_CHECK_IF(context->GetOutputShape(1)->GetStorageShape() != onePerRow,
                OP_LOGE(context, "rstd must have the shape of x, with a last axis of 1."), return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingForRowRmsNorm(gert::TilingContext* context)
{
    if (CheckShapes(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetAttrs());
    const float* epsilon = context->GetAttrs()->GetFloat(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, epsilon);
    OP_CHECK_IF(!(*epsilon >= 0), OP_LOGE(context, "epsilon must be 0 or more, but is %g.", *epsilon),
                return ge::GRAPH_FAILED);

    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const int64_t rowLength = x.GetDim(x.GetDimNum() - 1);
    const int64_t rows = x.GetShapeSize() / rowLength;
    const int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const int64_t rowsPerCore = std::max<int64_t>(DivideUp(rows, cores), 1);
    // Rounding the share up can leave cores with nothing: 49 rows on 48 cores need only 25.
    const int64_t usedCores = std::max<int64_t>(DivideUp(rows, rowsPerCore), 1);

    auto* tiling = context->GetTilingData<RowRmsNormTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
    tiling->rows = rows;
    tiling->rowLength = rowLength;
    tiling->rowsPerCore = rowsPerCore;
    tiling->meanFactor = 1.0f / static_cast<float>(rowLength);
    tiling->epsilon = *epsilon;
    context->SetBlockDim(static_cast<uint32_t>(usedCores));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(RowRmsNorm).Tiling(TilingForRowRmsNorm);

}  // namespace optiling
