// The tiling data of ATVOSS's element-wise schedules, which host and kernel both read.
#pragma once

#include <cstdint>

namespace Ops::Base {

constexpr uint64_t ELEWISE_MAX_SCALAR_BYTES = 16, EIGHT_BYTES = 8, SIXTEN_BYTES = 16;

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

}  // namespace Ops::Base

namespace opsrepo::atvoss {

// Works out the other fields from dim0, coreNum and ubFormer, which are all that the short records hold.
// A core's share is a multiple of 512 elements.
template <class Data>
constexpr void ShareOut(Data& data)
{
    const int64_t tile = data.ubFormer, share = ((data.dim0 - 1) / data.coreNum / 512 + 1) * 512;
    const int64_t last = (data.dim0 - 1) % share + 1;
    data.blockFormer = share, data.blockNum = (data.dim0 - 1) / share + 1, data.elemNum = tile;
    data.ubLoopOfFormerBlock = (share - 1) / tile + 1, data.ubTailOfFormerBlock = (share - 1) % tile + 1;
    data.ubLoopOfTailBlock = (last - 1) / tile + 1, data.ubTailOfTailBlock = (last - 1) % tile + 1;
}

}  // namespace opsrepo::atvoss
