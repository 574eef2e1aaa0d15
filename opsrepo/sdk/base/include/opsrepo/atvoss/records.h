// The records of ATVOSS that operators nest in their tiling data, which host and kernel both read.
#pragma once

#include <cstdint>

namespace Ops::Base {

#define OPSREPO_FIRST_FIELDS int64_t dim0; int32_t coreNum, ubFormer;
struct EleBaseTilingData16B { OPSREPO_FIRST_FIELDS };
struct EleBaseTilingData24B { OPSREPO_FIRST_FIELDS char scalarData[8]; };
struct EleBaseTilingData32B { OPSREPO_FIRST_FIELDS char scalarData[16]; };
struct EleBaseTilingData {
    OPSREPO_FIRST_FIELDS
    int64_t blockFormer, blockNum, ubLoopOfFormerBlock, ubLoopOfTailBlock, ubTailOfFormerBlock, ubTailOfTailBlock, elemNum;
    uint64_t scheMode;
};
#undef OPSREPO_FIRST_FIELDS
using EleBaseTilingDataV2 = EleBaseTilingData;

namespace ReduceOpTmpl {
constexpr int32_t MAX_DIM = 9;
}

struct ReduceOpTilingData {
    uint64_t factorACntPerCore, factorATotalCnt, ubFactorA, factorRCntPerCore, factorRTotalCnt, ubFactorR, groupR, outSize,
        basicBlock, resultBlock;
    int32_t coreNum, realCoreNum, useNddma;
    float meanVar;
    uint64_t shape[ReduceOpTmpl::MAX_DIM] = {};
    int64_t stride[ReduceOpTmpl::MAX_DIM] = {}, dstStride[ReduceOpTmpl::MAX_DIM] = {};
    uint64_t sliceNum[ReduceOpTmpl::MAX_DIM] = {}, sliceShape[ReduceOpTmpl::MAX_DIM] = {}, sliceStride[ReduceOpTmpl::MAX_DIM] = {};
};

}  // namespace Ops::Base
