// Work space of the quantisation APIs.
#pragma once

#include "graph/types.h"
#include "opsrepo/generated/high_level.h"

namespace AscendC {

// The source, as halves.
inline void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least)
{
    least = 512, most = std::max(least, opsrepo::work::WholeBlocks(2.0 * opsrepo::work::Elements(shape)));
}
inline void GetAscendQuantTmpBufferFactorSize(uint32_t& liveNodes, uint32_t& extraBytes) { liveNodes = 2, extraBytes = 0; }

// The scales and at least one row, as floats, and 72 more.
inline void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double scales = Columns(shape) + 72.0;
    most = WholeBlocks(4 * (scales + Elements(shape))), least = WholeBlocks(4 * (scales + Columns(shape)));
}
inline void GetAscendDequantTmpBufferFactorSize(const ge::Shape& shape, uint32_t& liveNodes, uint32_t& extra)
{
    const bool isMatrix = shape.GetDimNum() == 2;
    liveNodes = isMatrix ? 1 : 2, extra = 72 + (isMatrix ? opsrepo::work::Columns(shape) : 0);
}

// A half result is worked out in place. A bfloat16 goes through floats: of the source, or of the scales and 64 columns.
inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& shape, const ge::Shape& scales, bool isTranspose, ge::DataType,
                                                  ge::DataType result, uint32_t& liveNodes, uint32_t& extraBytes)
{
    using namespace opsrepo::work;
    liveNodes = extraBytes = 0;
    if (result == ge::DT_FLOAT16) return;
    if (Elements(scales) == 1) liveNodes = 1;
    else extraBytes = WholeBlocks(isTranspose ? 320.0 * Elements(scales) : 8.0 * Elements(scales) + 256.0 * Dim(shape, 0));
}
inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scales, bool isTranspose, ge::DataType source,
                                            ge::DataType result, uint32_t& most, uint32_t& least)
{
    uint32_t copies;
    GetAscendAntiQuantTmpBufferFactorSize(shape, scales, isTranspose, source, result, copies, least);
    if (copies) least = 1024;
    most = std::max(least, opsrepo::work::WholeBlocks(4.0 * copies * opsrepo::work::Elements(shape)));
}
inline uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape& scales, bool isTranspose, ge::DataType source,
                                             ge::DataType result)
{
    uint32_t most, least;
    GetAscendAntiQuantMaxMinTmpSize(shape, scales, isTranspose, source, result, most, least);
    return most;
}
inline uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape& scales, bool isTranspose, ge::DataType source,
                                             ge::DataType result)
{
    uint32_t most, least;
    GetAscendAntiQuantMaxMinTmpSize(shape, scales, isTranspose, source, result, most, least);
    return least;
}

}  // namespace AscendC
