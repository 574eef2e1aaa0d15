// ATVOSS's element-wise tiler. Operators use its records on every chip. The tiler fails by name.
#pragma once

#include "op_common/log/log.h"
#include "opsrepo/atvoss/records.h"
#include "opsrepo/host/not_emulated.h"
#include "register/tilingdata_base.h"

namespace Ops::Base {

using namespace optiling;

constexpr uint64_t OP_KEY_OFFSET = 100'000'000'000'000, ELEWISE_MAX_SCALAR_BYTES = 16;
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

inline ge::graphStatus ElewiseTiling(const ElewiseTilingParams&, ElewiseTilingData&) OPSREPO_NEEDS_ATVOSS(__func__)
inline bool IsSameElewiseShape(const gert::Shape&, const gert::Shape&) OPSREPO_NEEDS_ATVOSS(__func__)

#define OPSREPO_TILER_CALL OPSREPO_NEEDS_ATVOSS("ElewiseBaseTiling")
class ElewiseBaseTiling {
public:
    explicit ElewiseBaseTiling(gert::TilingContext*) {}

    template <class, bool = true, class Data>
    ge::graphStatus DoTiling(Data&, int64_t = 0, int64_t = 0) OPSREPO_TILER_CALL
    template <class, bool = true, class Data>
    ge::graphStatus DoTiling4Bits(Data&, int64_t = 0, int64_t = 0) OPSREPO_TILER_CALL
    template <class, bool = true>
    ge::graphStatus DoTiling24B(int64_t = 0, int64_t = 0) OPSREPO_TILER_CALL
    template <class, bool = true>
    ge::graphStatus DoTiling32B(int64_t = 0, int64_t = 0) OPSREPO_TILER_CALL
    template <class T>
    void SetScalar(T) OPSREPO_TILER_CALL
    int64_t GetBlockDim() const OPSREPO_TILER_CALL
    int64_t GetNumBlocks() const OPSREPO_TILER_CALL
};
#undef OPSREPO_TILER_CALL

}  // namespace Ops::Base
