// Work space and tiling of the APIs that rearrange or filter a tensor.
#pragma once

#include "opsrepo/generated/high_level.h"
#include "tiling/platform/platform_ascendc.h"

namespace opsrepo::work {

inline uint32_t Sixteens(uint64_t count) { return (count + 15) / 16; }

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
    const uint32_t width = Columns(shape);
    Store(result, tiling::PadTiling{Rows(shape), width, Columns(original), Count(1ll * width - block), width * typeSize / 32});
}
template <class Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, tiling::UnPadTiling{Rows(shape), Columns(shape)});
}

// Scenes 1 and 2 interleave heads, a strip of squares at a time. 3 to 6 split or merge them in two squares. 7 is a matrix.
inline void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t scene, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const uint32_t square = 256 * typeSize;
    most = least = scene >= 3 && scene <= 6 ? 2 * square : 0;
    if (scene == 1 || scene == 2) least = square, most = WholeBlocks(1.0 * Sixteens(Dim(shape, 2)) * square);
}
inline constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
// The fields that device/isa/highlevel/transposes.py reads are where the toolkit has them.
template <class Tiling>
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, uint32_t scene, Tiling& result)
{
    using namespace opsrepo::work;
    if (!typeSize || typeSize > 32) return;
    tiling::ConfusionTransposeTiling plain{32 / typeSize, Dim(shape, 0), Dim(shape, 1)};
    if (scene == 1 || scene == 2) {
        plain.param3 = 16 * Sixteens(Dim(shape, 3)), plain.param4 = 16 * Sixteens(Dim(shape, 2));
        plain.param6 = workBytes / typeSize / 256 * 256;
    } else if (scene >= 3 && scene <= 6) {
        plain.param3 = Dim(shape, 3);
        (scene == 3 ? plain.param7 : plain.param6) = Sixteens(Dim(shape, 2));
    } else if (scene >= 13) {
        // ascend950's permutations take three extents, or a matrix.
        const bool isMatrix = shape.GetDimNum() == 2;
        plain = {isMatrix ? 1 : Dim(shape, 0), Dim(shape, 1 - isMatrix), Dim(shape, 2 - isMatrix)};
    } else {
        plain.param3 = plain.param1 / 16, plain.param4 = plain.param1, plain.param5 = plain.param2 / plain.param0;
    }
    Store(result, plain);
}
template <class Tiling>
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, Tiling& result)
{
    GetTransposeTilingInfo(shape, workBytes, typeSize, 7, result);
}
template <class Tiling>
void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, uint32_t scene, Tiling& result)
{
    GetTransposeTilingInfo(shape, workBytes, typeSize, scene, result);
}

// device/isa/highlevel/formats.py says what the bytes are for.
inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& from, const ge::Shape& to,
                                      ge::DataType dtype, const TransDataConfig& config, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const bool splits = config.srcFormat == DataFormat::NCDHW;
    const DataFormat plainFormat = splits ? config.srcFormat : config.dstFormat, cutFormat = splits ? config.dstFormat : config.srcFormat;
    const ge::Shape &plain = splits ? from : to, &cut = splits ? to : from;
    const bool isFractal = cutFormat == DataFormat::FRACTAL_Z_3D;
    if (plainFormat != DataFormat::NCDHW || (!isFractal && cutFormat != DataFormat::NDC1HWC0)) return false;
    if (plain.GetDimNum() != 5 || ge::GetSizeByDataType(dtype) != 2) return false;
    const int64_t n = Dim(plain, 0), c = Dim(plain, 1), d = Dim(plain, 2), h = Dim(plain, 3), w = Dim(plain, 4);
    const int64_t n1 = Sixteens(n), c1 = Sixteens(c);
    const ge::Shape wanted = isFractal ? ge::Shape({d, c1, h, w, n1, 16, 16}) : ge::Shape({n, d, c1, h, w, 16});
    if (cut.GetDims() != wanted.GetDims()) return false;
    const double volume = 16.0 * d * Sixteens(h * w), copy = 16 * c1 * volume * (isFractal ? 16 * n1 : 1);
    const double zeros = isFractal ? std::max(c * volume, 16.0 * n1 * d * h * w) : volume;
    most = least = WholeBlocks(2 * (copy + (splits ? zeros : !isFractal ? 256 : n % 16 || c % 16 ? copy : 0)));
    return true;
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
