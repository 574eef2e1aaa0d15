// ATVOSS's reducing tiler.
#pragma once

#include <sstream>

#include "ascendc/host_api/tiling/template_argument.h"
#include "op_common/op_host/util/platform_util.h"
#include "opsrepo/atvoss/graph.h"
#include "opsrepo/atvoss/reduce_records.h"
#include "register/tilingdata_base.h"

#define GEN_REDUCE_TILING_KEY(result, key, ...)                                                                \
    result = GET_TPL_TILING_KEY((key).isContiguous, (key).batchInvariant, (key).patternID, (key).loopARCount, \
                                (key).loopInnerARCount, ##__VA_ARGS__)

namespace Ops::Base {

using namespace ReduceOpTmpl;
using namespace optiling;

constexpr uint64_t WORKSPACE_SIZE = 16 << 20, BASIC_BLOCK = 64 << 10, POST_BUF_SIZE = 8 << 10, CACHE_BUF_SIZE = 16 << 10;

struct ReduceOpCompileInfo {
    uint64_t vectorCoreNum = 0, ubSize = 0, cacheLineSize = 0, ubBlockSize = 0, vRegSize = 0;
};
struct ReduceOpInputParam {
    uint32_t reservedSize = 0, reservedNode = 0;
    bool isTailAOne = false;
    ge::DataType inputDtype = ge::DT_UNDEFINED, promoteDtpye = ge::DT_UNDEFINED;
    std::vector<int64_t> axes, shape, dimStrides;
};
struct ReduceTilingKey {
    uint32_t patternID = 0, loopARCount = 0, loopInnerARCount = 0;
    bool isContiguous = true, batchInvariant = false;
};
struct ReduceTilingUnit {
    int32_t idx = -1;
    uint64_t inner = 1, outer = 1, step = 1;
};
struct CacheLineBlock {
    int32_t axis = -1;
    uint64_t cacheLineStep = 1, cacheLineOuter = 1, aSize = 1, rSize = 1;
};
struct ReduceOpDagParam {
    uint64_t maxInputBytes = 0, minInputBytes = 0;
    int32_t reduceOpPos = 0;
    MemLevel memLevel = MemLevel::LEVEL_2;
};

namespace ReduceOpTmpl {

ge::graphStatus GetInputDtype(gert::TilingContext* context, int32_t input, ge::DataType& dtype);
ge::graphStatus GetInputShape(gert::TilingContext* context, int32_t input, std::vector<int64_t>& shape);
ge::graphStatus GetInputStorageShape(gert::TilingContext* context, int32_t input, std::vector<int64_t>& shape);
ge::graphStatus GetInputStride(const gert::TilingContext* context, int32_t input, std::vector<int64_t>& strides);
// The longer forms read the axes from another input. An output of one element means all axes.
ge::graphStatus GetInputParam(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input);
ge::graphStatus GetInputParam(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input, int32_t axes, int32_t output);
ge::graphStatus GetInputParam(gert::TilingContext* context, ReduceOpInputParam& param, int32_t input, int32_t axes, int32_t output,
                              ReduceTilingKey& key);

template <class T>
ge::graphStatus GetConstInputData(gert::TilingContext* context, int32_t input, std::vector<int64_t>& axes)
{
    const gert::Tensor* tensor = context->GetInputTensor(input);
    OP_CHECK_NULL_WITH_CONTEXT(context, tensor);
    const int64_t count = tensor->GetShapeSize();
    if (!count) return ge::GRAPH_SUCCESS;
    const T* values = tensor->GetData<T>();
    OP_CHECK_IF(!values || count >= MAX_DIM, OP_LOGE(context, "input %d must hold at most 8 known axes", input), return ge::GRAPH_FAILED);
    axes.assign(values, values + count);
    return ge::GRAPH_SUCCESS;
}

template <class T, class Count>
std::string VectorToString(const T* items, Count count)
{
    std::ostringstream text;
    for (Count at = 0; at < count; ++at) text << (at ? ", " : "") << items[at];
    return text.str();
}
template <class T>
std::string VectorToString(const std::vector<T>& items) { return VectorToString(items.data(), items.size()); }

}  // namespace ReduceOpTmpl

// Sets the tiling data, the number of blocks and the workspace.
class ReduceOpTiling {
public:
    ReduceOpTiling(gert::TilingContext* context, ReduceOpCompileInfo* info = nullptr, ReduceOpTilingData* data = nullptr)
        : context_(context), compileInfo_(info ? info : &ownInfo_), tilingData_(data)
    {}
    virtual ~ReduceOpTiling() = default;

    template <class Graph = void>
    ge::graphStatus DoTiling(ReduceOpInputParam& param, ReduceTilingKey& key)
    {
        // Without a graph, there is room for an input and an output that are both cast.
        if constexpr (std::is_void<Graph>::value) {
            return Tile(param, key, 6);
        } else {
            opDag_ = {Graph::MaxDtypeBytes, Graph::MinDtypeBytes, Graph::ReduceOpPos, Graph::BufLevel};
            return Tile(param, key, Graph::BufferNum);
        }
    }

protected:
    // A subclass may make basicBlock_ and resultBlock_ smaller.
    virtual void CalcUserBasicBlock(bool /* reducesNothing */) {}
    virtual void CalcUserWorkSpace();

    gert::TilingContext* context_;
    ReduceOpCompileInfo* compileInfo_;
    ReduceOpTilingData* tilingData_;
    uint64_t basicBlock_ = 0, resultBlock_ = 0;  // the bytes of a tile, in the input's type and in the graph's widest
    size_t workSpaceSize_ = 0;
    ReduceTilingKey tilingKey_;
    ReduceOpInputParam opInput_;
    ReduceOpDagParam opDag_;

private:
    ge::graphStatus Tile(ReduceOpInputParam& param, ReduceTilingKey& key, uint64_t buffers);

    ReduceOpCompileInfo ownInfo_;
};

// The platform is asked anew, whatever compile information is given.
template <class Graph = void>
ge::graphStatus Tiling4ReduceOp(gert::TilingContext* context, ReduceOpInputParam& param, ReduceTilingKey& key,
                                const ReduceOpCompileInfo* = nullptr, ReduceOpTilingData* data = nullptr)
{
    return ReduceOpTiling(context, nullptr, data).DoTiling<Graph>(param, key);
}
template <class Graph = void>
ge::graphStatus Tiling4ReduceOp(gert::TilingContext* context, ReduceOpInputParam& param, ReduceTilingKey& key, ReduceOpTilingData* data)
{
    return Tiling4ReduceOp<Graph>(context, param, key, nullptr, data);
}

}  // namespace Ops::Base
