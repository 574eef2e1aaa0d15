// ATVOSS's broadcasting tiler. Operators use its records on every chip. The tiler fails by name.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"
#include "op_common/op_host/tiling_base_util.h"
#include "op_common/op_host/util/platform_util.h"
#include "opsrepo/host/not_emulated.h"

// Only host code reads these, and it needs no selections.
#define OPSREPO_SCHEDULES(name, ...) ASCENDC_TPL_UINT_DECL(name, 16, ASCENDC_TPL_UI_LIST, __VA_ARGS__, 303, 304, 305, 999)
#define BRC_NDDMA_SCH_MODE_KEY_DECL(name) OPSREPO_SCHEDULES(name, 1, 2, 201, 202, 301)
#define BRC_VEC_SCH_CUSTOM_MODE_KEY_DECL(name) OPSREPO_SCHEDULES(name, 101, 102, 103, 104, 109, 201, 202, 301, 302)
#define BRC_TEMP_SCH_MODE_KEY_DECL(name) OPSREPO_SCHEDULES(name, 1, 2, 101, 102, 103, 104, 109, 201, 202, 301, 302)

namespace Ops::Base {

constexpr uint64_t BROADCAST_OP_KEY_OFFSET = 100'000'000'000'000, BROADCAST_COMPUTE_KEY_OFFSET = 1'000'000;
constexpr uint64_t BROADCAST_MAX_DIMS = 8, BROADCAST_MAX_DIMS_NUM = 8, DEFAULT_TILING_WORKSPACE_SIZE = 16 << 20;
constexpr int64_t BROADCAST_BITS_NUM = 8;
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

#define OPSREPO_STEP(Name) \
    inline ge::graphStatus Name(const BroadcastTilingParams&, BroadcastTilingData&) OPSREPO_NEEDS_ATVOSS(#Name)
OPSREPO_STEP(BroadcastTiling) OPSREPO_STEP(DoBrodcastTiling) OPSREPO_STEP(DoDimensionCollapse)
#undef OPSREPO_STEP
inline ge::graphStatus DimensionCollapse(const std::vector<gert::Shape>&, const gert::Shape&, std::vector<std::vector<int64_t>>&,
                                         std::vector<std::vector<int64_t>>&) OPSREPO_NEEDS_ATVOSS(__func__)

#define OPSREPO_TILER_CALL OPSREPO_NEEDS_ATVOSS("BroadcastBaseTiling")
template <class>
class BroadcastBaseTiling {
public:
    explicit BroadcastBaseTiling(gert::TilingContext*, uint32_t = 0) {}

    ge::graphStatus DoTiling(int64_t = 0, int64_t = 0, bool = false) OPSREPO_TILER_CALL
    ge::graphStatus SetOpInputStorageShapes(const std::vector<gert::Shape>&) OPSREPO_TILER_CALL
    template <class T>
    void SetScalar(T) OPSREPO_TILER_CALL
    uint64_t GetSchMode() OPSREPO_TILER_CALL
};
#undef OPSREPO_TILER_CALL

}  // namespace Ops::Base
