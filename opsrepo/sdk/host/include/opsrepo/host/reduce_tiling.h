// Work space and tiling of the reductions and of sorting.
#pragma once

#include "opsrepo/generated/high_level.h"
#include "tiling/platform/platform_ascendc.h"

namespace opsrepo::work {

// What is left after the first step of a reduction by halves. With `keepsPower`, a power of two stays whole.
inline uint32_t Folded(uint32_t count, bool keepsPower)
{
    uint32_t power = 1;
    while (power <= count / 2) power *= 2;
    return power == count && !keepsPower ? power / 2 : power;
}

// `alongRows` is the size for the pattern AR, in which the reductions differ.
inline uint32_t ReduceBytes(const ge::Shape& shape, ge::DataType dataType, AscendC::ReducePattern pattern, bool isReuseSource,
                            double alongRows)
{
    if (isReuseSource) return 0;
    if (pattern == AscendC::ReducePattern::AR) return WholeBlocks(alongRows);
    const double row = WholeBlocks(1.0 * Columns(shape) * ge::GetSizeByDataType(dataType));
    return WholeBlocks(Folded(Rows(shape), Rows(shape) == 1) * row);
}

}  // namespace opsrepo::work

namespace AscendC {

inline void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType dataType, ReducePattern pattern, bool, bool isReuseSource,
                                      uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double alongRows = Columns(shape) <= 64 ? 0 : 4.0 * Rows(shape) * Folded(Columns(shape), Rows(shape) == 1);
    most = least = ReduceBytes(shape, dataType, pattern, isReuseSource, alongRows);
}
inline void GetReduceProdMaxMinTmpSize(const ge::Shape& shape, ge::DataType dataType, ReducePattern pattern, bool, bool isReuseSource,
                                       uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double alongRows = 4.0 * std::max(Folded(Columns(shape), Rows(shape) == 1), 8u) + 32.0 * Rows(shape);
    most = least = ReduceBytes(shape, dataType, pattern, isReuseSource, alongRows) + (pattern == ReducePattern::AR ? 256 : 0);
}
inline void GetReduceMaxMaxMinTmpSize(const ge::Shape& shape, ge::DataType dataType, ReducePattern pattern, bool, bool isReuseSource,
                                      uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double row = 1.0 * Columns(shape) * ge::GetSizeByDataType(dataType);
    most = least = ReduceBytes(shape, dataType, pattern, isReuseSource, Rows(shape) * (row <= 32 ? 0.0 : row < 256 ? 32.0 : 256.0));
}
inline void GetReduceAnyMaxMinTmpSize(const ge::Shape& shape, ge::DataType dataType, ReducePattern pattern, bool isPadded,
                                      bool isReuseSource, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    GetReduceMaxMaxMinTmpSize(shape, dataType, pattern, isPadded, isReuseSource, most, least);
    if (dataType == ge::DT_UINT8 && pattern == ReducePattern::AR) {
        most = least = WholeBlocks(2.0 * WholeBlocks(Columns(shape)) + 32.0 * Rows(shape));
    }
}
inline constexpr auto& GetReduceMeanMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceMinMaxMinTmpSize = GetReduceMaxMaxMinTmpSize;
inline constexpr auto& GetReduceAllMaxMinTmpSize = GetReduceAnyMaxMinTmpSize;

inline void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    most = least = WholeBlocks((isReuseSource ? 2 : 3) * std::max(1.0 * WholeBlocks(Elements(shape)) * typeSize, 256.0));
}
inline void GetReduceXorSumTmpBufferFactorSize(uint32_t, uint32_t& liveNodes, uint32_t& extra) { liveNodes = 3, extra = 0; }

// One partial sum for each repeat of a row, after the row itself if it is widened.
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    most = least = opsrepo::work::WholeBlocks(std::ceil(1.0 * n * typeSize / 256) * typeSize);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accumulatorSize, bool reuse, uint32_t& most, uint32_t& least)
{
    GetSumMaxMinTmpSize(n, accumulatorSize, reuse, most, least);
    if (accumulatorSize > typeSize) most = least += 2 * opsrepo::work::WholeBlocks(2.0 * n);
}
inline void GetMeanTmpBufferFactorSize(uint32_t, uint32_t& liveNodes, uint32_t& extra) { liveNodes = 1, extra = 0; }

constexpr uint32_t REGION_PROPOSAL_DATA_SIZE_V200 = 8, REGION_PROPOSAL_DATA_SIZE_HALF_V220 = 4, REGION_PROPOSAL_DATA_SIZE_FLOAT_V220 = 2;

// ascend310p sorts region proposals, which are eight elements long.
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t typeSize)
{
    return platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P ? REGION_PROPOSAL_DATA_SIZE_V200 * count * typeSize : 0;
}
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t typeSize)
{
    return std::max(8 * count, GetConcatTmpSize(platform, count, typeSize));
}

// device/isa/highlevel/sorting.py says what the bytes are for.
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter, bool, bool isInitIndex,
                                 TopKMode mode, bool isLargest, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double indices = isInitIndex ? 0 : 4, row = Count(inner);
    const double small = ((isLargest ? 8 : 12) + indices) * row * Count(outter) + 64;
    most = least = WholeBlocks(mode == TopKMode::TOPK_NSMALL ? small : (16 + indices) * row);
    return typeSize && inner > 0 && outter > 0;
}
template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k, uint32_t typeSize,
                    bool isInitIndex, TopKMode mode, bool isLargest, Tiling& result)
{
    using namespace opsrepo::work;
    uint32_t most, least;
    GetTopKMaxMinTmpSize(platform, inner, outter, false, isInitIndex, mode, isLargest, typeSize, most, least);
    const bool isSmall = mode == TopKMode::TOPK_NSMALL;
    const uint32_t size = std::max(typeSize, 1u);
    tiling::TopkTiling plain;
    // These two count elements of the source's type. A sorted one takes 8 bytes.
    plain.tmpLocalSize = least / size, plain.innerDataSize = Count(8ll * inner * (isSmall ? outter : 1)) / size;
    plain.allDataSize = Count(1ll * outter * inner), plain.sortRepeat = Count(inner / 32);
    plain.kAlignFourBytes = Padded(Count(k)), plain.kAlignTwoBytes = Padded(Count(k), 2);
    plain.maskOffset = Count(outter) * (isSmall ? Count(k) : Padded(Count(k), size));
    Store(result, plain);
    return typeSize && outter > 0 && 0 < k && k <= inner;
}

}  // namespace AscendC
