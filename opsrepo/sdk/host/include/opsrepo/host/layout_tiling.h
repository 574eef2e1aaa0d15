// Work space and tiling of the APIs that rearrange or filter a tensor.
#pragma once

#include "opsrepo/generated/high_level.h"
#include "tiling/platform/platform_ascendc.h"

namespace opsrepo::work {

// The mask as halves, `atOnce` elements at a time, and a copy of it if it has gaps that may not be closed in place.
inline uint32_t SelectBytes(const ge::Shape& first, const ge::Shape& second, const ge::Shape& mask, uint32_t copiedSize, uint32_t atOnce)
{
    const ge::Shape& data = Elements(first) > 1 ? first : second;
    const double copy = Columns(mask) == Columns(data) ? 0 : 1.0 * Elements(data) * copiedSize;
    return WholeBlocks(std::max(2.0 * WholeBlocks(std::min(Elements(data), atOnce)) + 512, 1024.0) + copy);
}

}  // namespace opsrepo::work

namespace AscendC {

// device/isa/highlevel/broadcast.py says what the bytes are for.
inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& from, const ge::Shape& to,
                                      uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double copies = typeSize == 1 ? 1.0 * WholeBlocks(2.0 * Elements(from)) + WholeBlocks(2.0 * Elements(to)) : 0;
    const bool isPlain = Elements(from) == Elements(to) || Elements(from) == 1;
    most = least = isPlain && typeSize != 1 ? 0 : WholeBlocks(copies + 32);
    if (isPlain || Columns(from) != 1) return;
    const uint64_t size = std::max(typeSize, 2u), rowBytes = Columns(to) * size;
    const double rowCopy = rowBytes % 32 ? WholeBlocks(rowBytes) : 0;
    least = WholeBlocks(copies + 32 / size * (32 + rowCopy));
    most = std::max(least, WholeBlocks(copies + std::ceil(Rows(to) / 8.0) * 256 + Rows(to) * rowCopy));
}

inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    opsrepo::work::Pad.RowRange(shape, typeSize, most, least);
}
inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t typeSize,
                                  uint32_t& most, uint32_t& least)
{
    GetPadMaxMinTmpSize(shape, typeSize, most, least);
}
template <class Tiling>
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t, uint32_t typeSize, Tiling& result)
{
    using namespace opsrepo::work;
    const uint32_t block = typeSize ? 32 / typeSize : 0;
    Store(result, tiling::PadTiling{Rows(shape), Columns(shape), Columns(original), Count(1ll * Columns(shape) - block)});
}
template <class Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, tiling::UnPadTiling{Rows(shape), Columns(shape)});
}

inline void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t, uint32_t& most, uint32_t& least)
{
    opsrepo::work::Transpose.Range(shape, typeSize, most, least);
}
inline constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
template <class Tiling>
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, tiling::ConfusionTransposeTiling{Dim(shape, 0), Dim(shape, 1), Dim(shape, 2), Dim(shape, 3)});
}
template <class Tiling>
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, uint32_t, Tiling& result)
{
    GetConfusionTransposeOnlyTilingInfo(shape, workBytes, typeSize, result);
}
template <class Tiling>
void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, uint32_t, Tiling& result)
{
    GetConfusionTransposeOnlyTilingInfo(shape, workBytes, typeSize, result);
}

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};
inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& from, const ge::Shape&,
                                      ge::DataType dtype, const TransDataConfig& config, uint32_t& most, uint32_t& least)
{
    const bool splits = config.srcFormat == DataFormat::NCDHW;
    const DataFormat plain = splits ? config.srcFormat : config.dstFormat, cut = splits ? config.dstFormat : config.srcFormat;
    most = least = opsrepo::work::Transpose.Most(from, ge::GetSizeByDataType(dtype));
    return plain == DataFormat::NCDHW && (cut == DataFormat::NDC1HWC0 || cut == DataFormat::FRACTAL_Z_3D);
}

inline uint32_t GetSelectMaxTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t, const ge::Shape& mask,
                                    uint32_t maskTypeSize, bool isReuseMask)
{
    return opsrepo::work::SelectBytes(first, second, mask, isReuseMask ? 0 : maskTypeSize, UINT32_MAX);
}
inline uint32_t GetSelectMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t, const ge::Shape& mask,
                                    uint32_t maskTypeSize, bool isReuseMask)
{
    return opsrepo::work::SelectBytes(first, second, mask, isReuseMask ? 0 : maskTypeSize, 4096);
}
inline void GetSelectMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t typeSize, const ge::Shape& mask,
                                   uint32_t maskTypeSize, bool reuse, uint32_t& most, uint32_t& least)
{
    most = GetSelectMaxTmpSize(first, second, typeSize, mask, maskTypeSize, reuse);
    least = GetSelectMinTmpSize(first, second, typeSize, mask, maskTypeSize, reuse);
}
inline constexpr auto& GetSelectWithBytesMaskMaxTmpSize = GetSelectMaxTmpSize;
inline constexpr auto& GetSelectWithBytesMaskMinTmpSize = GetSelectMinTmpSize;
inline constexpr auto& GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize;

inline uint32_t GetDropOutMinTmpSize(const ge::Shape&, uint32_t, bool) { return 512; }
inline uint32_t GetDropOutMaxTmpSize(const ge::Shape& shape, uint32_t, bool)
{
    return opsrepo::work::WholeBlocks(std::max(8.0 * opsrepo::work::Elements(shape), 512.0));
}
inline void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool reuse, uint32_t& most, uint32_t& least)
{
    most = GetDropOutMaxTmpSize(shape, typeSize, reuse), least = GetDropOutMinTmpSize(shape, typeSize, reuse);
}

}  // namespace AscendC
