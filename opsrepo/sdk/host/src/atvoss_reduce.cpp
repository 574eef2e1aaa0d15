#include "atvoss_policy.h"
#include "op_common/op_host/tiling_base_util.h"
#include "opsrepo/host/atvoss/reduce.h"
#include "opsrepo/host/not_emulated.h"

namespace Ops::Base {

using namespace opsrepo::atvoss;

namespace {

using Numbers = std::vector<int64_t>;

Numbers DenseStrides(const Numbers& shape)
{
    Numbers strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

int64_t Product(const Numbers& dims) { return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies<>()); }

// Kept and reduced axes in turn, a kept one first. Patterns of five to seven axes have no keys, and are filled up.
struct Pattern {
    Numbers dims{1}, strides{0};

    explicit Pattern(const ReduceOpInputParam& param)
    {
        const Numbers given = param.dimStrides.empty() || !Product(param.shape) ? DenseStrides(param.shape) : param.dimStrides;
        for (size_t axis = 0; axis < param.shape.size(); ++axis) {
            if (param.shape[axis] == 1) continue;
            const bool isReduced = std::count(param.axes.begin(), param.axes.end(), axis);
            const bool adjoins = dims.back() == 1 || strides.back() == param.shape[axis] * given[axis];
            // An axis of one index parts two of a kind that a view keeps from merging.
            const size_t added = isReduced == dims.size() % 2 ? 1 : adjoins ? 0 : 2;
            dims.insert(dims.end(), added, 1), strides.insert(strides.end(), added, 0);
            dims.back() *= param.shape[axis], strides.back() = given[axis];
        }
        while (dims.size() > 4 && dims.size() < 8) dims.insert(dims.begin(), 2, 1), strides.insert(strides.begin(), 2, 0);
        for (size_t axis = dims.size(); axis--;) {
            if (dims[axis] == 1) strides[axis] = axis + 1 < dims.size() ? dims[axis + 1] * strides[axis + 1] : 1;
        }
    }
};

Numbers EverySecond(const Numbers& dims, size_t first)
{
    Numbers some;
    for (size_t axis = first; axis < dims.size(); axis += 2) some.push_back(dims[axis]);
    return some;
}

ge::graphStatus ReadAxes(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input, int32_t axes, int32_t output,
                         bool isInvariant)
{
    ge::DataType dtype;
    if (GetInputDtype(context, axes, dtype) || GetInputParam(context, param, input)) return ge::GRAPH_FAILED;
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputShape(output));
    const bool isOneResult = context->GetOutputShape(output)->GetStorageShape().GetShapeSize() == 1;
    if (!isOneResult || isInvariant) {
        OPSREPO_REQUIRE(dtype == ge::DT_INT32 || dtype == ge::DT_INT64, "the axes in input %d must be int32 or int64", axes);
        const auto read = dtype == ge::DT_INT32 ? GetConstInputData<int32_t> : GetConstInputData<int64_t>;
        if (read(context, axes, param.axes)) return ge::GRAPH_FAILED;
    }
    if (isOneResult) {
        param.axes.resize(param.shape.size());
        std::iota(param.axes.begin(), param.axes.end(), 0);
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ReduceOpTmpl {

ge::graphStatus GetInputDtype(gert::TilingContext* context, int32_t input, ge::DataType& dtype)
{
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputDesc(input));
    dtype = context->GetInputDesc(input)->GetDataType();
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus GetInputShape(gert::TilingContext* context, int32_t input, Numbers& shape)
{
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(input));
    const gert::Shape& given = EnsureNotScalar(ShapeOfInput(context, input));
    shape.resize(given.GetDimNum());
    for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = given[axis];
    OPSREPO_REQUIRE(shape.size() < MAX_DIM && *std::min_element(shape.begin(), shape.end()) >= 0,
                    "input %d has the shape %s, but a reduction needs at most 8 known axes", input, ToString(given).c_str());
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus GetInputStorageShape(gert::TilingContext* context, int32_t input, Numbers& shape)
{
    return GetInputShape(context, input, shape);
}

ge::graphStatus GetInputStride(const gert::TilingContext* context, int32_t input, Numbers& strides)
{
    Numbers shape;
    const ge::graphStatus status = GetInputShape(const_cast<gert::TilingContext*>(context), input, shape);
    strides = DenseStrides(shape);
    const gert::Stride* view = context->GetInputStride(input);
    for (size_t axis = 0; view && axis < std::min(view->GetDimNum(), shape.size()); ++axis) strides[axis] = view->GetStride(axis);
    return status;
}

ge::graphStatus GetInputParam(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input)
{
    if (GetInputDtype(context, input, param.inputDtype) || GetInputShape(context, input, param.shape)) return ge::GRAPH_FAILED;
    return GetInputStride(context, input, param.dimStrides);
}

ge::graphStatus GetInputParam(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input, int32_t axes, int32_t output)
{
    return ReadAxes(context, param, input, axes, output, false);
}

ge::graphStatus GetInputParam(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input, int32_t axes, int32_t output,
                              ReduceTilingKey&)
{
    return ReadAxes(context, param, input, axes, output, true);
}

}  // namespace ReduceOpTmpl

void ReduceOpTiling::CalcUserWorkSpace() { *context_->GetWorkspaceSizes(1) = WORKSPACE_SIZE + workSpaceSize_; }

ge::graphStatus ReduceOpTiling::Tile(ReduceOpInputParam& param, ReduceTilingKey& key, uint64_t buffers)
{
    const int64_t rank = param.shape.size(), inputBytes = ge::GetSizeByDataType(param.inputDtype);
    OPSREPO_REQUIRE(inputBytes > 0 && rank < MAX_DIM, "a reduction's input needs a dtype, and at most 8 axes");
    OPSREPO_REQUIRE(param.axes.size() <= param.shape.size(), "%zu axes are reduced, of %ld", param.axes.size(), rank);
    for (int64_t& axis : param.axes) {
        OPSREPO_REQUIRE(-rank <= axis && axis < rank, "axis %ld is reduced, but there are %ld", axis, rank);
        axis += axis < 0 ? rank : 0;
    }
    std::sort(param.axes.begin(), param.axes.end());
    OPSREPO_REQUIRE(param.dimStrides.empty() || param.dimStrides.size() == param.shape.size(), "the shape and dimStrides differ in rank");
    auto [dims, strides] = Pattern(param);
    if (dims.size() > MAX_DIM) opsrepo::host::NotEmulated("this reduction", "views with so many gaps");
    opInput_ = param;
    tilingData_ = tilingData_ ? tilingData_ : context_->GetTilingData<ReduceOpTilingData>();
    OPSREPO_REQUIRE(tilingData_ && context_->GetPlatformInfo(), "the context has no platform, or no room for the tiling data");
    *compileInfo_ = {GetAivCoreNum(context_), GetUbSize(context_), GetCacheLineSize(context_), GetUbBlockSize(context_), GetVRegSize(context_)};

    if (!opDag_.maxInputBytes) opDag_.maxInputBytes = std::max<int64_t>({inputBytes, 4, ge::GetSizeByDataType(param.promoteDtpye)});
    const int64_t cores = compileInfo_->vectorCoreNum, widest = opDag_.maxInputBytes;
    const int64_t room = static_cast<int64_t>(compileInfo_->ubSize) - PARTIAL_RESULT_BYTES - param.reservedSize;
    int64_t elements = FloorAlign<int64_t>(room / static_cast<int64_t>(buffers + param.reservedNode) / widest, 256);
    OPSREPO_REQUIRE(elements > 0 && cores > 0, "no tile fits %ld cores with %lu bytes of UB", cores, compileInfo_->ubSize);
    basicBlock_ = elements * inputBytes, resultBlock_ = elements * widest;
    CalcUserBasicBlock(dims.size() == 1);
    elements = std::min<int64_t>(basicBlock_ / inputBytes, resultBlock_ / widest);
    OPSREPO_REQUIRE(elements >= MAX_PARTIAL_RESULTS, "a tile of %ld elements is too small", elements);

    const int64_t results = Product(EverySecond(dims, 0)), terms = Product(EverySecond(dims, 1));
    if (!results || !terms) dims = {results}, strides = {1};
    const Numbers kept = EverySecond(dims, 0), reduced = EverySecond(dims, 1);
    ReduceOpTilingData& data = *tilingData_ = {};
    tilingKey_ = {0, 0, 0, true, key.batchInvariant};
    data.outSize = results, data.meanVar = 1.0 / std::max<int64_t>(terms, 1), data.groupR = 1;
    data.basicBlock = basicBlock_, data.resultBlock = resultBlock_, data.coreNum = cores, data.realCoreNum = 1;
    for (int64_t axis = dims.size() - 1, step = 1; axis >= 0; step *= axis % 2 ? 1 : dims[axis], --axis) {
        data.shape[axis] = data.sliceShape[axis] = dims[axis], data.sliceNum[axis] = 1;
        data.stride[axis] = data.sliceStride[axis] = strides[axis], data.dstStride[axis] = step;
    }
    if (results) {
        // Rows are as long as can be, but results that are neighbours in the input are loaded together.
        const int64_t neighbours = dims.size() % 2 ? std::min<int64_t>(dims.back(), MAX_PARTIAL_RESULTS) : 1;
        const Cut row(reduced, elements / neighbours);
        const int64_t length = reduced.empty() ? 1 : std::min(row.length, reduced[row.axis]), columns = length * row.inner;
        const int64_t share = std::max({CeilDiv(results, cores), CeilDiv(FEWEST_ELEMENTS_FOR_A_CORE, columns), neighbours});
        const Cut rows(kept, std::min(elements / columns, row.tiles > 1 ? MAX_PARTIAL_RESULTS : share));
        data.ubFactorA = std::min(rows.length, kept[rows.axis]), data.factorATotalCnt = rows.tiles;
        data.factorACntPerCore = CeilDiv(rows.tiles, cores), data.realCoreNum = CeilDiv(data.factorATotalCnt, data.factorACntPerCore);
        data.ubFactorR = length, data.factorRTotalCnt = data.factorRCntPerCore = row.tiles;
        if (terms) {
            tilingKey_.patternID = dims.size() == 1 ? 10 * PATTERN_A : 10 * (dims.size() - 1) + (dims.size() % 2 == 0);
            tilingKey_.loopARCount = 10 * (rows.axis + 1), tilingKey_.loopInnerARCount = row.tiles > 1 ? row.axis + 1 : 0;
        }
    }
    key = tilingKey_;
    CalcUserWorkSpace();
    return context_->SetBlockDim(data.realCoreNum);
}

}  // namespace Ops::Base
