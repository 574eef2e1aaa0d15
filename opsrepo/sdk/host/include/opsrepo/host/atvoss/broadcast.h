// ATVOSS's broadcasting tiler.
#pragma once

#include "op_common/op_host/tiling_base_util.h"
#include "op_common/op_host/util/platform_util.h"
#include "opsrepo/atvoss/broadcast_records.h"
#include "opsrepo/host/atvoss/scalars.h"

namespace Ops::Base {

constexpr uint64_t BROADCAST_OP_KEY_OFFSET = 100'000'000'000'000, BROADCAST_COMPUTE_KEY_OFFSET = 1'000'000;
constexpr uint64_t BROADCAST_MAX_DIMS = 8, DEFAULT_TILING_WORKSPACE_SIZE = 16 << 20;
constexpr int SCH_MODE_NDDMA_WITHOUT_LOOP_CACHE_BRC = 1, SCH_MODE_NDDMA_WITH_LOOP_CACHE_BRC = 2, SCH_MODE_UB_BROADCAST = 100;
constexpr int SCH_MODE_ONE_DIM = 201, SCH_MODE_ONE_DIM_ADVANCE = 202, MAX_NNDMA_DIM = 5;
constexpr int SCH_MODE_NON_CONTIGUOUS_NDDMA_WITHOUT_LOOP_CACHE_BRC = 304, SCH_MODE_NON_CONTIGUOUS_NDDMA_WITH_LOOP_CACHE_BRC = 305;
constexpr int64_t CACHE_LINE = 128, CACHE_LINE_512 = 512;
constexpr uint32_t BLOCK_LENGTH = 32;
enum class BROADCAST_BITS_SIZE { BITS1_SIZE = 1, BITS8_SIZE = 8, BITS16_SIZE = 16, BITS32_SIZE = 32, BITS64_SIZE = 64 };
enum class BROADCAST_KERNEL_TYPE : uint32_t { KERNEL_TYPE_BOTH, KERNEL_TYPE_NDDMA, KERNEL_TYPE_UB_BROADCAST };

struct BroadcastCompileInfo {
    bool isAscendC = false;
    uint64_t coreNum = 0, ubSize = 0;
};
struct BroadcastComputeParams {
    int64_t maxDtypeBits, minDtypeBits;
    std::vector<int64_t> extraSize, bufferDivisor;
};
struct BroadcastTilingParams {
    int64_t coreNum;
    std::vector<gert::Shape> inShape;
    std::vector<gert::Stride> inStride;
    gert::Shape outShape;
    int64_t ubSize;
    bool preferMultiCore = false, inputAllContiguous = true;
    std::map<uint64_t, BroadcastComputeParams> computeMap;
};
struct BroadcastTilingData {
    std::vector<std::vector<int64_t>> dims, strides;
    std::vector<int64_t> outputDims, outputStrides;
    uint64_t innerKey;
    int64_t shapeLen, ubSplitAxis, ubFormer, blockFormer, ubOuter, ubTail, ubFormerLastAxis, ubOuterLastAxis,
        ubTailLastAxis, minDtypeBlockAlignSize, blockNum, blockTail, dimProductBeforeUbInner, elemNum;
};

struct ubSplitInfo {
    int64_t ubSplitAxis = 0, ubFormer = 0, ubOuter = 0, ubTail = 0, ubFormerLastAxis = 0, ubOuterLastAxis = 0, ubTailLastAxis = 0;
};

// Merges neighbouring axes where every tensor allows it. Each gets a row of `dims` and of `strides`, the output last.
ge::graphStatus DimensionCollapse(const std::vector<gert::Shape>& inputs, const gert::Shape& output,
                                  std::vector<std::vector<int64_t>>& dims, std::vector<std::vector<int64_t>>& strides);
// An input with no strides is dense.
ge::graphStatus NonContiguousDimensionCollapse(const std::vector<gert::Shape>& inputs, const std::vector<gert::Stride>& given,
                                               const gert::Shape& output, std::vector<std::vector<int64_t>>& dims,
                                               std::vector<std::vector<int64_t>>& strides);
ge::graphStatus IsTensorContiguous(const gert::Shape& shape, const gert::Stride* strides, bool& isContiguous);
// Returns the number of tiles.
uint64_t GetBlockSplitFactor(BroadcastTilingData& data, ubSplitInfo& split, uint64_t tileElements);

// The first is the other two in turn.
ge::graphStatus BroadcastTiling(const BroadcastTilingParams& params, BroadcastTilingData& data);
ge::graphStatus DoDimensionCollapse(const BroadcastTilingParams& params, BroadcastTilingData& data);
ge::graphStatus DoBrodcastTiling(const BroadcastTilingParams& params, BroadcastTilingData& data);

}  // namespace Ops::Base

namespace opsrepo::atvoss {

class BroadcastTiler {
public:
    // Sets the tiling data, the number of blocks and the workspace. `extraBytes` of UB, and `extraBuffers` of a tile's
    // size, are left for the operator's own nodes.
    ge::graphStatus DoTiling(int64_t extraBytes = 0, int64_t extraBuffers = 0, bool preferMultiCore = false);
    uint64_t GetSchMode() const { return mode; }
    // In the place of the shapes of the operator's inputs.
    ge::graphStatus SetOpInputStorageShapes(const std::vector<gert::Shape>& given);

    template <class T>
    void SetScalar(T value) { PackScalar(tiles ? tiles->scalarData : scalars, sizeof(scalars), used, value); }

protected:
    struct Graph {
        int64_t widest, narrowest, buffers, variables;
        bool hasBrcNodes, broadcastsInUb;
    };
    BroadcastTiler(gert::TilingContext* given, const Graph& facts) : context(given), graph(facts) {}

private:
    gert::TilingContext* context;
    Graph graph;
    std::vector<gert::Shape> shapes;
    BroadcastTiles* tiles = nullptr;
    uint64_t mode = 0;
    char scalars[Ops::Base::BROADCAST_MAX_SCALAR_BYTES] = {};
    size_t used = 0;
};

}  // namespace opsrepo::atvoss

namespace Ops::Base {

template <class Dag>
class BroadcastBaseTiling : public ::opsrepo::atvoss::BroadcastTiler {
public:
    explicit BroadcastBaseTiling(gert::TilingContext* given, uint32_t type = 0)
        : BroadcastTiler(given, {Dag::MaxDtypeBytes, Dag::MinDtypeBytes, Dag::BufferNum, Dag::VarSize, Dag::VecBrcSize > 0,
                                 type ? type == static_cast<uint32_t>(BROADCAST_KERNEL_TYPE::KERNEL_TYPE_UB_BROADCAST) : !Dag::CopyBrcSize})
    {}
};

}  // namespace Ops::Base
