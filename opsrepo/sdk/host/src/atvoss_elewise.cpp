#include "atvoss_policy.h"
#include "op_common/op_host/util/platform_util.h"
#include "opsrepo/host/atvoss/elewise.h"

namespace Ops::Base {

using namespace opsrepo::atvoss;

ge::graphStatus ElewiseTiling(const ElewiseTilingParams& params, ElewiseTilingData& data)
{
    const int64_t count = params.shape.GetShapeSize(), tile = TileElements(params, 0);
    OPSREPO_REQUIRE(count > 0, "a tensor of shape %s has no elements to tile", ToString(params.shape).c_str());
    OPSREPO_REQUIRE(tile > 0 && params.coreNum > 0, "no tile fits %ld cores with %ld bytes of UB", params.coreNum, params.ubSize);
    data.innerKey = 100, data.dim0 = count, data.ubFormer = tile;
    data.coreNum = std::min(params.coreNum, CeilDiv(count, FEWEST_ELEMENTS_FOR_A_CORE));
    ShareOut(data);
    return ge::GRAPH_SUCCESS;
}

bool IsSameElewiseShape(const gert::Shape& first, const gert::Shape& second)
{
    return first.GetShapeSize() == 1 || second.GetShapeSize() == 1 || first == second;
}

ge::graphStatus ElewiseBaseTiling::Tile(ElewiseTilingData& data, const ComputeParams& needs, bool checkShape, int64_t packed)
{
    OP_CHECK_NULL_WITH_CONTEXT(context_, context_->GetPlatformInfo());
    // An operator with no output works on its first input that is more than a scalar.
    const gert::StorageShape* output = context_->GetOutputShape(0);
    gert::Shape shape = output ? output->GetStorageShape() : gert::Shape();
    for (size_t index = 0; index < context_->GetComputeNodeInputNum(); ++index) {
        const gert::StorageShape* input = context_->GetInputShape(index);
        if (input && !output && shape.GetShapeSize() == 1) shape = input->GetStorageShape();
        OPSREPO_REQUIRE(!checkShape || (input && IsSameElewiseShape(shape, input->GetStorageShape())),
                        "input %zu does not have the shape %s", index, ToString(shape).c_str());
    }
    if (packed > 1) shape = gert::Shape({CeilDiv(shape.GetShapeSize(), packed)});
    const ge::graphStatus status = ElewiseTiling({GetAivCoreNum(context_), shape, GetUbSize(context_), {{0, needs}}}, result_);
    data = result_;
    return status;
}

ge::graphStatus ElewiseBaseTiling::Tile(EleBaseTilingData16B& data, const ComputeParams& needs, bool checkShape, int64_t packed)
{
    const ge::graphStatus status = Tile(result_, needs, checkShape, packed);
    data.dim0 = result_.dim0, data.coreNum = result_.coreNum, data.ubFormer = result_.ubFormer;
    return status;
}

ge::graphStatus ElewiseBaseTiling::Tile(EleBaseTilingData& data, const ComputeParams& needs, bool checkShape, int64_t packed)
{
    if (Tile(result_, needs, checkShape, packed) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
    data.dim0 = result_.dim0, data.coreNum = result_.coreNum, data.ubFormer = result_.ubFormer, data.scheMode = DEFAULT_SCHEMODE;
    ShareOut(data);
    return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
