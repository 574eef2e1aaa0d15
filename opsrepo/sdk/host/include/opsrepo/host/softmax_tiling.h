// Work space and tiling of the softmax family. A Tiling is a SoftMaxTiling of either namespace, or a LogSoftMaxTiling.
#pragma once

#include "opsrepo/generated/high_level.h"
#include "opsrepo/softmax_tiling.h"

namespace opsrepo::work {

// The bytes that one row takes. device/isa/highlevel/softmax.py has what the device uses of them.
inline uint64_t StatisticBytes(uint32_t typeSize) { return typeSize == 2 ? 64 : 32; }
inline uint64_t SoftmaxRow(const ge::Shape& shape, uint32_t typeSize) { return StatisticBytes(typeSize) + 4ull * Columns(shape) + 256; }
inline uint64_t FlashRow(const ge::Shape& shape, uint32_t typeSize, bool isUpdate)
{
    return isUpdate ? 4 * StatisticBytes(typeSize) + 8ull * Columns(shape) : SoftmaxRow(shape, typeSize);
}
inline uint64_t GradientRow(const ge::Shape& shape, uint32_t typeSize, bool isFront)
{
    return SoftmaxRow(shape, typeSize) + (typeSize == 2 ? 64 + 8ull * Columns(shape) : isFront ? 0 : 32);
}
inline uint64_t FlashV2Row(const ge::Shape& shape, uint32_t typeSize, uint32_t statisticSize, bool isBasicBlock)
{
    const uint64_t block = StatisticBytes(statisticSize), reducing = isBasicBlock && Columns(shape) == 1024 ? 512 : 256;
    return block + reducing + (typeSize == 2 ? 4ull * Columns(shape) + (isBasicBlock ? 0 : block) : 0);
}
inline uint64_t FlashV3Row(const ge::Shape& shape) { return 5 * 32 + 8ull * Columns(shape) + 256; }

inline bool InBasicBlocks(const ge::Shape& shape) { return Rows(shape) % 8 == 0 && Columns(shape) % 64 == 0; }

// A round of basic blocks has fewer than 256 repeats.
inline uint32_t WithinRepeats(uint32_t rows, uint32_t columns)
{
    while (1ull * rows * columns >= 256 * 64) rows /= 2;
    return rows;
}

// Basic blocks go in equal rounds, with no tail.
inline uint32_t EqualRounds(const ge::Shape& shape, uint32_t split)
{
    if (split <= 8 || !InBasicBlocks(shape)) return split;
    for (split -= split % 8; Rows(shape) % split;) split -= 8;
    return WithinRepeats(split, Columns(shape));
}

template <class Plain = AscendC::tiling::SoftMaxTiling, class Tiling>
void TileSoftmax(Tiling& result, const ge::Shape& shape, uint32_t typeSize, uint64_t rowBytes, uint32_t workBytes)
{
    const uint32_t split = EqualRounds(shape, SoftmaxRowsAtOnce(Rows(shape), rowBytes, workBytes));
    Store(result, SoftmaxInRounds<Plain>(Rows(shape), Columns(shape), typeSize, split));
}

}  // namespace opsrepo::work

namespace AscendC {

inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool)
{
    using namespace opsrepo::work;
    return WholeBlocks(1.0 * Rows(shape) * SoftmaxRow(shape, typeSize));
}
inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool)
{
    using namespace opsrepo::work;
    return WholeBlocks(SoftmaxRow(shape, typeSize));
}
inline constexpr auto& GetLogSoftMaxMaxTmpSize = GetSoftMaxMaxTmpSize;
inline constexpr auto& GetLogSoftMaxMinTmpSize = GetSoftMaxMinTmpSize;

inline uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isFront, bool)
{
    using namespace opsrepo::work;
    return WholeBlocks(1.0 * Rows(shape) * GradientRow(shape, typeSize, isFront));
}
inline uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isFront, bool)
{
    using namespace opsrepo::work;
    return WholeBlocks(GradientRow(shape, typeSize, isFront));
}
inline uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isUpdate, bool)
{
    using namespace opsrepo::work;
    return WholeBlocks(1.0 * Rows(shape) * FlashRow(shape, typeSize, isUpdate));
}
inline uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isUpdate, bool)
{
    using namespace opsrepo::work;
    return WholeBlocks(FlashRow(shape, typeSize, isUpdate));
}

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t statisticSize, bool,
                                            bool isBasicBlock = false, bool = false)
{
    using namespace opsrepo::work;
    const bool basic = isBasicBlock && InBasicBlocks(shape);
    const double rows = basic ? WithinRepeats(Rows(shape), Columns(shape)) : Rows(shape);
    return WholeBlocks(rows * FlashV2Row(shape, typeSize, statisticSize, basic));
}
inline uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t statisticSize, bool,
                                            bool isBasicBlock = false, bool isFlashOutputBrc = false)
{
    using namespace opsrepo::work;
    const bool basic = isBasicBlock && Columns(shape) % 64 == 0;
    const double rows = isFlashOutputBrc ? std::min(typeSize == 2 ? 16u : 8u, Rows(shape)) : basic ? 8 : 1;
    return WholeBlocks(rows * FlashV2Row(shape, typeSize, statisticSize, basic));
}

template <class Tiling>
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workBytes, Tiling& result)
{
    using namespace opsrepo::work;
    TileSoftmax(result, shape, typeSize, SoftmaxRow(shape, typeSize), workBytes);
}
template <class Tiling>
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workBytes, Tiling& result)
{
    using namespace opsrepo::work;
    TileSoftmax<tiling::LogSoftMaxTiling>(result, shape, typeSize, SoftmaxRow(shape, typeSize), workBytes);
}
template <class Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workBytes, Tiling& result, bool isFront = false)
{
    using namespace opsrepo::work;
    TileSoftmax(result, shape, typeSize, GradientRow(shape, typeSize, isFront), workBytes);
}
template <class Tiling>
void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workBytes, Tiling& result, bool isUpdate = false)
{
    using namespace opsrepo::work;
    TileSoftmax(result, shape, typeSize, FlashRow(shape, typeSize, isUpdate), workBytes);
}
template <class Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t statisticSize, uint32_t workBytes, Tiling& result,
                              bool, bool isBasicBlock = false, bool isFlashOutputBrc = false)
{
    using namespace opsrepo::work;
    const bool basic = isBasicBlock && InBasicBlocks(shape);
    const uint32_t group = isFlashOutputBrc && typeSize == 2 ? 16 : 8;
    uint32_t split = opsrepo::SoftmaxRowsAtOnce(Rows(shape), FlashV2Row(shape, typeSize, statisticSize, basic), workBytes, 1);
    if (basic) split = EqualRounds(shape, split);
    split = opsrepo::SoftmaxRowsAtOnce(Rows(shape), 1, split, group);
    Store(result, opsrepo::SoftmaxInRounds<tiling::SoftMaxTiling>(Rows(shape), Columns(shape), statisticSize, split));
}

inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t, uint32_t& most, uint32_t& least,
                                           bool, bool = false)
{
    using namespace opsrepo::work;
    least = WholeBlocks(FlashV3Row(shape)), most = WholeBlocks(1.0 * Rows(shape) * FlashV3Row(shape));
}
template <class Tiling>
void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t, uint32_t statisticSize, uint32_t workBytes, Tiling& result, bool,
                              bool = false)
{
    using namespace opsrepo::work;
    const uint32_t split = opsrepo::SoftmaxRowsAtOnce(Rows(shape), FlashV3Row(shape), workBytes);
    Store(result, opsrepo::SoftmaxInRounds<tiling::SoftMaxTiling>(Rows(shape), Columns(shape), statisticSize, split));
}

inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& split, uint32_t typeSize = 2)
{
    return split.splitK % 64 == 0 && split.splitK < 2048 && !split.tailM && split.splitK * typeSize >= 256;
}
inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& split, uint32_t typeSize = 2)
{
    tiling::SoftMaxTiling plain;
    plain.splitK = split.get_splitK(), plain.tailM = split.get_tailM();
    return IsBasicBlockInSoftMax(plain, typeSize);
}

}  // namespace AscendC
