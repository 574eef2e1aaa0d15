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

// A half result is worked out in place; only bfloat16 goes through floats.
inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType, ge::DataType result,
                                            uint32_t& most, uint32_t& least)
{
    most = least = 0;
    if (result == ge::DT_BF16) opsrepo::work::AscendAntiQuant.Range(shape, 1, most, least);
}
inline uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType, ge::DataType result)
{
    return result == ge::DT_BF16 ? opsrepo::work::AscendAntiQuant.Most(shape, 1) : 0;
}
inline uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape&, const ge::Shape&, bool, ge::DataType, ge::DataType result)
{
    return result == ge::DT_BF16 ? opsrepo::work::AscendAntiQuant.Bytes(0, 1) : 0;
}
inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, bool, ge::DataType, ge::DataType result,
                                                  uint32_t& liveNodes, uint32_t& extraBytes)
{
    liveNodes = extraBytes = 0;
    if (result == ge::DT_BF16) opsrepo::work::AscendAntiQuant.Factor(1, liveNodes, extraBytes);
}

}  // namespace AscendC
