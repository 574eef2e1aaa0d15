// Runs on the host before each launch. It cuts the tensors into tiles that fit a core's Unified Buffer (UB),
// and divides the tiles among the cores.
#include <algorithm>
#include <cstdint>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include "../op_kernel/add_custom_tiling_data.h"
#include "../op_kernel/add_custom_tiling_key.h"

namespace optiling {
namespace {

constexpr int64_t QUEUE_COUNT = 3;             // x1, x2 and y
constexpr int64_t BLOCK_BYTES = 32;            // DataCopy moves whole blocks
constexpr int64_t TILE_ALIGNMENT_BYTES = 512;  // global memory is fastest from such boundaries

struct AddCustomCompileInfo {};

int64_t DivideUp(int64_t value, int64_t divisor)
{
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

ge::graphStatus TilingForAddCustom(gert::TilingContext* context)
{
    const gert::StorageShape* x1 = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, x1);
    const gert::StorageShape* x2 = context->GetInputShape(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, x2);
    const gert::StorageShape* y = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, y);
    const gert::Shape& shape = x1->GetStorageShape();
    OP_CHECK_IF(x2->GetStorageShape() != shape || y->GetStorageShape() != shape,
                OP_LOGE(context, "x1, x2 and y must have the same shape."), return ge::GRAPH_FAILED);
    const int64_t totalLength = shape.GetShapeSize();
    OP_CHECK_IF(totalLength < 0, OP_LOGE(context, "The shape is unknown or too large."), return ge::GRAPH_FAILED);

    const auto* x1Desc = context->GetInputDesc(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, x1Desc);
    const int64_t elementBytes = ge::GetSizeByDataType(x1Desc->GetDataType());

    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetPlatformInfo());
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t coreCount = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t bufferBytes = static_cast<int64_t>(ubBytes) / (QUEUE_COUNT * NsAddCustom::BUFFER_NUM);
    OP_CHECK_IF(coreCount <= 0 || bufferBytes < TILE_ALIGNMENT_BYTES,
                OP_LOGE(context, "The platform has no vector core, or too little UB."), return ge::GRAPH_FAILED);

    // A tile is as long as UB allows, unless a shorter one puts more cores to work.
    const int64_t alignment = TILE_ALIGNMENT_BYTES / elementBytes;
    const int64_t longestTile = bufferBytes / TILE_ALIGNMENT_BYTES * alignment;
    const int64_t evenShare = DivideUp(DivideUp(totalLength, coreCount), alignment) * alignment;
    const int64_t tileLength = std::max(alignment, std::min(evenShare, longestTile));
    const int64_t totalTiles = DivideUp(totalLength, tileLength);
    const int64_t tileNum = DivideUp(totalTiles, coreCount);

    auto* tiling = context->GetTilingData<AddCustomTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
    tiling->totalLength = totalLength;
    tiling->tileLength = tileLength;
    tiling->tileNum = tileNum;

    // An empty tensor still needs one block, which finds nothing to do.
    context->SetBlockDim(totalTiles == 0 ? 1 : static_cast<uint32_t>(DivideUp(totalTiles, tileNum)));

    const bool wholeBlocks = totalLength % (BLOCK_BYTES / elementBytes) == 0;
    const uint64_t schMode = wholeBlocks ? ELEMENTWISE_TPL_SCH_MODE_0 : ELEMENTWISE_TPL_SCH_MODE_1;
    context->SetTilingKey(GET_TPL_TILING_KEY(schMode));

    // To use a workspace, ask for platform.GetLibApiWorkSpaceSize() plus the bytes that the kernel needs.
    size_t* workspaceSizes = context->GetWorkspaceSizes(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, workspaceSizes);
    workspaceSizes[0] = 0;
    return ge::GRAPH_SUCCESS;
}

// Graph mode calls this once, to prepare what every tiling call shares. Here that is nothing.
ge::graphStatus TilingParseForAddCustom(gert::TilingParseContext*)
{
    return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(AddCustom)
    .Tiling(TilingForAddCustom)
    .TilingParse<AddCustomCompileInfo>(TilingParseForAddCustom);

}  // namespace optiling
