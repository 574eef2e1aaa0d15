// ATVOSS's reducing tiler. Operators use its records on every chip. Its functions fail by name.
#pragma once

#include "op_common/op_host/util/platform_util.h"
#include "opsrepo/atvoss/graph.h"
#include "opsrepo/atvoss/records.h"
#include "opsrepo/atvoss/reduce_keys.h"
#include "opsrepo/host/not_emulated.h"
#include "register/tilingdata_base.h"

#define GEN_REDUCE_TILING_KEY(result, key, ...)                                                                \
    result = GET_TPL_TILING_KEY((key).isContiguous, (key).batchInvariant, (key).patternID, (key).loopARCount, \
                                (key).loopInnerARCount, ##__VA_ARGS__)

namespace Ops::Base {
namespace ReduceOpTmpl {

#define OPSREPO_NUMBER(n) constexpr int32_t DIM##n = n, CONST##n = n;
OPSREPO_NUMBER(0) OPSREPO_NUMBER(1) OPSREPO_NUMBER(2) OPSREPO_NUMBER(3) OPSREPO_NUMBER(4)
OPSREPO_NUMBER(5) OPSREPO_NUMBER(6) OPSREPO_NUMBER(7) OPSREPO_NUMBER(8) OPSREPO_NUMBER(9)
#undef OPSREPO_NUMBER
constexpr int32_t CONST10 = 10;

#define OPSREPO_READER(Name) \
    template <class... Given> ge::graphStatus Name(const gert::TilingContext*, Given&&...) OPSREPO_NEEDS_ATVOSS(#Name)
OPSREPO_READER(GetInputParam) OPSREPO_READER(GetInputShape) OPSREPO_READER(GetInputStorageShape)
OPSREPO_READER(GetInputStride) OPSREPO_READER(GetInputDtype)
#undef OPSREPO_READER
template <class>
ge::graphStatus GetConstInputData(gert::TilingContext*, int32_t, std::vector<int64_t>&) OPSREPO_NEEDS_ATVOSS(__func__)

template <class T, class Count>
std::string VectorToString(const T* items, Count count) { return ToString(std::vector<int64_t>(items, items + count)); }
template <class T>
std::string VectorToString(const std::vector<T>& items) { return VectorToString(items.data(), items.size()); }

}  // namespace ReduceOpTmpl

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

template <class = void, class... More>
ge::graphStatus Tiling4ReduceOp(gert::TilingContext*, ReduceOpInputParam&, ReduceTilingKey&, More...)
    OPSREPO_NEEDS_ATVOSS("Tiling4ReduceOp")

class ReduceOpTiling {
public:
    ReduceOpTiling(gert::TilingContext* context, ReduceOpCompileInfo* info = nullptr, ReduceOpTilingData* data = nullptr)
        : context_(context), compileInfo_(info), tilingData_(data)
    {}
    virtual ~ReduceOpTiling() = default;

    template <class = void>
    ge::graphStatus DoTiling(ReduceOpInputParam&, ReduceTilingKey&) OPSREPO_NEEDS_ATVOSS("ReduceOpTiling")

protected:
    virtual void CalcUserBasicBlock(bool) OPSREPO_NEEDS_ATVOSS("ReduceOpTiling")
    virtual void CalcUserWorkSpace() OPSREPO_NEEDS_ATVOSS("ReduceOpTiling")

    gert::TilingContext* context_;
    ReduceOpCompileInfo* compileInfo_;
    ReduceOpTilingData* tilingData_;
    uint64_t basicBlock_ = 0, resultBlock_ = 0;
    size_t workSpaceSize_ = 0;
    ReduceTilingUnit unitA_, unitR_;
    ReduceTilingKey tilingKey_;
    ReduceOpInputParam opInput_;
};

}  // namespace Ops::Base
