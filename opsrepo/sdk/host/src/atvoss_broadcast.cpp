#include "atvoss_policy.h"
#include "opsrepo/host/atvoss/broadcast.h"

namespace Ops::Base {

using namespace opsrepo::atvoss;
using Rows = std::vector<std::vector<int64_t>>;

ge::graphStatus IsTensorContiguous(const gert::Shape& shape, const gert::Stride* strides, bool& isContiguous)
{
    isContiguous = true;
    if (!strides || !strides->GetDimNum()) return ge::GRAPH_SUCCESS;
    OPSREPO_REQUIRE(strides->GetDimNum() == shape.GetDimNum(), "the shape %s has %zu strides", ToString(shape).c_str(), strides->GetDimNum());
    for (int64_t axis = shape.GetDimNum() - 1, dense = 1; axis >= 0; dense *= shape[axis--]) {
        isContiguous &= shape[axis] == 1 || strides->GetStride(axis) == dense;
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus NonContiguousDimensionCollapse(const std::vector<gert::Shape>& inputs, const std::vector<gert::Stride>& given,
                                               const gert::Shape& output, Rows& dims, Rows& strides)
{
    const size_t count = inputs.size() + 1, rank = output.GetDimNum();
    for (const gert::Shape& input : inputs) {
        bool fits = input.GetDimNum() <= rank && input.GetShapeSize() > 0;
        for (size_t back = 1; fits && back <= input.GetDimNum(); ++back) {
            const int64_t size = input[input.GetDimNum() - back];
            fits = size == 1 || size == output[rank - back];
        }
        OPSREPO_REQUIRE(fits, "the shape %s is empty, or does not broadcast to %s", ToString(input).c_str(), ToString(output).c_str());
    }
    OPSREPO_REQUIRE(output.GetShapeSize() > 0, "an output of shape %s has no elements to tile", ToString(output).c_str());
    dims.assign(count, {}), strides.assign(count, {});
    std::vector<int64_t> dense(count, 1), sizes(count), steps(count);
    for (size_t back = 1; back <= rank; ++back) {
        if (output[rank - back] == 1) continue;
        bool merges = !dims.back().empty();
        for (size_t at = 0; at < count; ++at) {
            const gert::Shape& shape = at < inputs.size() ? inputs[at] : output;
            const size_t axis = shape.GetDimNum() - back;
            const bool isView = at < inputs.size() && at < given.size() && given[at].GetDimNum();
            sizes[at] = back <= shape.GetDimNum() ? shape[axis] : 1;
            steps[at] = sizes[at] == 1 ? 0 : isView ? given[at].GetStride(axis) : dense[at];
            dense[at] *= sizes[at];
            merges = merges && steps[at] == strides[at].front() * dims.back().front();
        }
        for (size_t at = 0; at < count; ++at) {
            if (!merges) dims[at].insert(dims[at].begin(), 1), strides[at].insert(strides[at].begin(), steps[at]);
            dims[at].front() *= sizes[at];
        }
    }
    if (dims.back().empty()) dims.assign(count, {1}), strides.assign(count, {1});
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus DimensionCollapse(const std::vector<gert::Shape>& inputs, const gert::Shape& output, Rows& dims, Rows& strides)
{
    return NonContiguousDimensionCollapse(inputs, {}, output, dims, strides);
}

ge::graphStatus DoDimensionCollapse(const BroadcastTilingParams& params, BroadcastTilingData& data)
{
    const std::vector<gert::Stride> given = params.inputAllContiguous ? std::vector<gert::Stride>() : params.inStride;
    if (NonContiguousDimensionCollapse(params.inShape, given, params.outShape, data.dims, data.strides)) return ge::GRAPH_FAILED;
    data.shapeLen = data.dims.back().size();
    OPSREPO_REQUIRE(data.dims.back().size() <= BROADCAST_MAX_DIMS, "%ld axes remain after merging, and 8 is the most", data.shapeLen);
    return ge::GRAPH_SUCCESS;
}

uint64_t GetBlockSplitFactor(BroadcastTilingData& data, ubSplitInfo& split, uint64_t tileElements)
{
    const Cut cut(data.dims.back(), tileElements);
    const int64_t size = data.dims.back()[cut.axis];
    split.ubSplitAxis = cut.axis, split.ubFormer = cut.length;
    split.ubOuter = CeilDiv(size, cut.length), split.ubTail = (size - 1) % cut.length + 1;
    return cut.tiles;
}

ge::graphStatus DoBrodcastTiling(const BroadcastTilingParams& params, BroadcastTilingData& data)
{
    data.elemNum = TileElements(params, 1);
    OPSREPO_REQUIRE(data.elemNum > 0 && params.coreNum > 0, "no tile fits %ld cores with %ld bytes of UB", params.coreNum, params.ubSize);
    // Smaller tiles let a small tensor use more cores. The buffers keep their size.
    const int64_t share = CeilDiv(data.dims.back()[0] * data.strides.back()[0], params.coreNum);
    const int64_t elements = std::min(data.elemNum, params.preferMultiCore ? CeilAlign(share, FEWEST_ELEMENTS_FOR_A_CORE) : INT64_MAX);
    ubSplitInfo split;
    const int64_t tiles = data.dimProductBeforeUbInner = GetBlockSplitFactor(data, split, elements);
    data.ubSplitAxis = split.ubSplitAxis, data.ubFormer = split.ubFormer, data.ubOuter = split.ubOuter, data.ubTail = split.ubTail;
    data.blockFormer = CeilDiv(tiles, params.coreNum);
    data.blockNum = CeilDiv(tiles, data.blockFormer), data.blockTail = (tiles - 1) % data.blockFormer + 1;
    data.innerKey = BROADCAST_COMPUTE_KEY_OFFSET + (data.shapeLen - data.ubSplitAxis > MAX_NNDMA_DIM ? 1100 : 100);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus BroadcastTiling(const BroadcastTilingParams& params, BroadcastTilingData& data)
{
    return DoDimensionCollapse(params, data) == ge::GRAPH_SUCCESS ? DoBrodcastTiling(params, data) : ge::GRAPH_FAILED;
}

}  // namespace Ops::Base

namespace opsrepo::atvoss {

using namespace Ops::Base;

ge::graphStatus BroadcastTiler::SetOpInputStorageShapes(const std::vector<gert::Shape>& given)
{
    OPSREPO_REQUIRE(!given.empty(), "SetOpInputStorageShapes is given no shapes");
    shapes = given;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus BroadcastTiler::DoTiling(int64_t extraBytes, int64_t extraBuffers, bool)
{
    BroadcastTilingParams params;
    params.preferMultiCore = true;
    if (context->GetPlatformInfo()) {
        params.coreNum = GetAivCoreNum(context), params.ubSize = GetUbSize(context);
    } else {
        const auto* info = static_cast<const BroadcastCompileInfo*>(context->GetCompileInfo());
        OP_CHECK_NULL_WITH_CONTEXT(context, info);
        params.coreNum = info->coreNum, params.ubSize = info->ubSize;
    }
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputShape(0));
    params.outShape = EnsureNotScalar(context->GetOutputShape(0)->GetStorageShape());
    params.inShape = shapes;
    for (size_t index = 0; shapes.empty() && index < context->GetComputeNodeInputNum(); ++index) {
        OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(index));
        params.inShape.push_back(ShapeOfInput(context, index));
        bool isDense;
        const gert::Stride* strides = context->GetInputStride(index);
        if (IsTensorContiguous(params.inShape.back(), strides, isDense)) return ge::GRAPH_FAILED;
        params.inStride.push_back(isDense ? gert::Stride() : *strides), params.inputAllContiguous &= isDense;
    }
    OPSREPO_REQUIRE(params.inputAllContiguous || !graph.hasBrcNodes, "a graph with a Vec::Brc cannot read a view with gaps");
    params.computeMap[1] = {8 * graph.widest, 8 * graph.narrowest, {extraBytes}, {(graph.buffers + extraBuffers) * 8 * graph.widest}};
    BroadcastTilingData data;
    if (BroadcastTiling(params, data) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;

    tiles = context->GetTilingData<BroadcastTiles>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    OPSREPO_REQUIRE(tiles && workspace, "the context has no room for the tiling data or the workspace's size");
    *workspace = DEFAULT_TILING_WORKSPACE_SIZE;
    *tiles = {data.shapeLen, data.ubSplitAxis, data.ubFormer, data.blockFormer, data.blockTail, data.blockNum, data.elemNum, {}, {}, {}};
    std::copy(data.dims.back().begin(), data.dims.back().end(), tiles->outputDims);
    std::copy(std::begin(scalars), std::end(scalars), tiles->scalarData);
    for (size_t input = 0; input < std::min(params.inShape.size(), std::size(tiles->inputStrides)); ++input) {
        std::copy(data.strides[input].begin(), data.strides[input].end(), tiles->inputStrides[input]);
    }

    const int64_t axes = data.shapeLen - data.ubSplitAxis;
    const bool loops = axes > MAX_NNDMA_DIM;
    mode = !params.inputAllContiguous ? SCH_MODE_NON_CONTIGUOUS_NDDMA_WITHOUT_LOOP_CACHE_BRC + loops
           : data.shapeLen == 1       ? (graph.variables ? SCH_MODE_ONE_DIM : SCH_MODE_ONE_DIM_ADVANCE)
           : graph.broadcastsInUb     ? SCH_MODE_UB_BROADCAST + (axes > 4 ? 9 : axes)
                                      : SCH_MODE_NDDMA_WITHOUT_LOOP_CACHE_BRC + loops;
    return context->SetBlockDim(data.blockNum);
}

}  // namespace opsrepo::atvoss
