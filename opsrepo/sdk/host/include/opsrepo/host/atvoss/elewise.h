// ATVOSS's element-wise tiler.
#pragma once

#include "op_common/log/log.h"
#include "opsrepo/atvoss/elewise_records.h"
#include "opsrepo/host/atvoss/scalars.h"
#include "register/tilingdata_base.h"

namespace Ops::Base {

using namespace optiling;

constexpr uint64_t OP_KEY_OFFSET = 100'000'000'000'000;
constexpr int64_t BITS_NUM = 8, DEFAULT_SCHEMODE = 1;
enum class BITS_SIZE { BITS1_SIZE = 1, BITS8_SIZE = 8, BITS16_SIZE = 16, BITS32_SIZE = 32, BITS64_SIZE = 64 };

struct ElewiseCompileInfo {
    uint64_t coreNum = 0, ubSize = 0;
};
struct ComputeParams {
    int64_t maxDtypeBits, minDtypeBits;
    std::vector<int64_t> extraSize, bufferDivisor;
};
struct ElewiseTilingParams {
    int64_t coreNum;
    gert::Shape shape;
    int64_t ubSize;
    std::map<uint64_t, ComputeParams> computeMap;
};
struct ElewiseTilingData {
    uint64_t innerKey;
    int64_t dim0, ubFormer, blockFormer, blockNum, coreNum, ubLoopOfFormerBlock, ubLoopOfTailBlock, ubTailOfFormerBlock,
        ubTailOfTailBlock, elemNum;
};

ge::graphStatus ElewiseTiling(const ElewiseTilingParams& params, ElewiseTilingData& data);
// A single element goes with any shape.
bool IsSameElewiseShape(const gert::Shape& first, const gert::Shape& second);

// `extraBytes` of UB, and `extraBuffers` of a tile's size, are left for the operator's own nodes.
class ElewiseBaseTiling {
public:
    explicit ElewiseBaseTiling(gert::TilingContext* context) : context_(context) {}

    template <class Graph, bool CheckShape = true, class Data>
    ge::graphStatus DoTiling(Data& data, int64_t extraBytes = 0, int64_t extraBuffers = 0)
    {
        return Tile(data, Needs<Graph>(extraBytes, extraBuffers), CheckShape, 1);
    }
    // Counts in bytes, of two elements each.
    template <class Graph, bool CheckShape = true, class Data>
    ge::graphStatus DoTiling4Bits(Data& data, int64_t extraBytes = 0, int64_t extraBuffers = 0)
    {
        return Tile(data, Needs<Graph>(extraBytes, extraBuffers), CheckShape, 2);
    }
    template <class Graph, bool CheckShape = true>
    ge::graphStatus DoTiling24B(int64_t extraBytes = 0, int64_t extraBuffers = 0)
    {
        return TileWithScalars<EleBaseTilingData24B>(Needs<Graph>(extraBytes, extraBuffers), CheckShape);
    }
    template <class Graph, bool CheckShape = true>
    ge::graphStatus DoTiling32B(int64_t extraBytes = 0, int64_t extraBuffers = 0)
    {
        return TileWithScalars<EleBaseTilingData32B>(Needs<Graph>(extraBytes, extraBuffers), CheckShape);
    }

    // As in the toolkit, a value that is given before DoTiling24B or DoTiling32B takes its place and is lost.
    template <class T>
    void SetScalar(T value) { ::opsrepo::atvoss::PackScalar(scalars_ ? scalars_ : lost_, room_, used_, value); }
    int64_t GetBlockDim() const { return result_.blockNum; }
    int64_t GetNumBlocks() const { return result_.blockNum; }

private:
    template <class Graph>
    static ComputeParams Needs(int64_t extraBytes, int64_t extraBuffers)
    {
        const int64_t bits = 8 * Graph::MaxDtypeBytes;
        return {bits, 8 * Graph::MinDtypeBytes, {extraBytes}, {(Graph::BufferNum + extraBuffers) * bits}};
    }

    ge::graphStatus Tile(ElewiseTilingData& data, const ComputeParams& needs, bool checkShape, int64_t packed);
    ge::graphStatus Tile(EleBaseTilingData& data, const ComputeParams& needs, bool checkShape, int64_t packed);
    ge::graphStatus Tile(EleBaseTilingData16B& data, const ComputeParams& needs, bool checkShape, int64_t packed);

    template <class Data>
    ge::graphStatus TileWithScalars(const ComputeParams& needs, bool checkShape)
    {
        Data* data = context_->GetTilingData<Data>();
        OP_CHECK_NULL_WITH_CONTEXT(context_, data);
        scalars_ = data->scalarData, room_ = sizeof(data->scalarData);
        const ge::graphStatus status = Tile(result_, needs, checkShape, 1);
        data->dim0 = result_.dim0, data->coreNum = result_.coreNum, data->ubFormer = result_.ubFormer;
        return status;
    }

    gert::TilingContext* context_;
    ElewiseTilingData result_{};
    char lost_[ELEWISE_MAX_SCALAR_BYTES];
    char* scalars_ = nullptr;
    size_t room_ = sizeof(lost_), used_ = 0;
};

}  // namespace Ops::Base
