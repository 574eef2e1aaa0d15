// Work space of the mathematical and activation APIs whose helpers have signatures of their own.
#pragma once

#include "opsrepo/generated/high_level.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

// These take first an argument that does not change our model.
#define OPSREPO_HELPERS_AFTER(First, Api)                                                                              \
    inline void Get##Api##MaxMinTmpSize(const First&, const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, \
                                        uint32_t& least)                                                               \
    {                                                                                                                  \
        opsrepo::work::Api.Range(shape, typeSize, most, least);                                                        \
    }                                                                                                                  \
    inline void Get##Api##TmpBufferFactorSize(const First&, uint32_t typeSize, uint32_t& liveNodes, uint32_t& extra)   \
    {                                                                                                                  \
        opsrepo::work::Api.Factor(typeSize, liveNodes, extra);                                                         \
    }
OPSREPO_HELPERS_AFTER(SinConfig, Sin)
OPSREPO_HELPERS_AFTER(CosConfig, Cos)
OPSREPO_HELPERS_AFTER(platform_ascendc::PlatformAscendC, Round)
#undef OPSREPO_HELPERS_AFTER

// A scalar takes a copy of its own, and floats a repeat of constants.
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool exponentIsTensor, bool isInteger, uint32_t typeSize,
                                        uint32_t& liveNodes, uint32_t& extra)
{
    liveNodes = !isInteger && typeSize != 4 ? 14 : (isInteger ? 6 : 4) + !(baseIsTensor && exponentIsTensor);
    extra = isInteger ? 0 : 256;
}
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool isInteger, uint32_t typeSize, bool,
                                  uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const auto isTensor = [](const ge::Shape& shape) { return shape.GetDimNum() != 1 || Elements(shape) != 1; };
    uint32_t copies, extra;
    GetPowerTmpBufferFactorSize(isTensor(base), isTensor(exponent), isInteger, typeSize, copies, extra);
    least = copies * 64 * (isInteger ? 4 : typeSize) + extra;
    most = std::max(least, WholeBlocks(1.0 * copies * Elements(isTensor(base) ? base : exponent) * typeSize + extra));
}

// Along the last axis, sixteen rows at a time are transposed. Along the first, only halves need room, to be widened.
inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isLastAxis, bool, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double strip = 16.0 * Columns(shape) * (typeSize == 2 ? 6 : 8), widened = typeSize == 2 ? 4.0 * Elements(shape) : 0;
    least = WholeBlocks(isLastAxis ? strip : widened);
    most = WholeBlocks(isLastAxis ? std::ceil(Rows(shape) / 16.0) * strip : widened);
}

inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }

inline uint32_t GetGeluMaxTmpSize(const ge::Shape& shape, uint32_t typeSize) { return opsrepo::work::Gelu.Most(shape, typeSize); }
inline uint32_t GetGeluMinTmpSize(const ge::Shape&, uint32_t typeSize) { return opsrepo::work::Gelu.Bytes(0, typeSize); }
inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    opsrepo::work::Gelu.Range(shape, typeSize, most, least);
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least, bool)
{
    opsrepo::work::SwiGLU.Range(shape, typeSize, most, least);
}
inline void GetSiluTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    opsrepo::work::Silu.Range(shape, typeSize, most, least);
}
inline void GetSwishTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    opsrepo::work::Swish.Range(shape, typeSize, most, least);
}

}  // namespace AscendC
