// Work space and tiling of the normalisations. A tiling holds the shape, which is all that the device needs.
#pragma once

#include "opsrepo/generated/high_level.h"

namespace opsrepo::work {

// From {B, S, H}, and perhaps H without its padding.
template <class Plain, class Tiling>
void StoreRows(Tiling& result, const ge::Shape& shape, uint32_t unpadded)
{
    Store(result, Plain{Dim(shape, 0), Dim(shape, 1), Dim(shape, 2), unpadded ? unpadded : Dim(shape, 2)});
}

inline bool NormRange(const ge::Shape& shape, uint32_t typeSize, bool isBasicBlock, uint32_t& most, uint32_t& least)
{
    const double rows = 1.0 * Dim(shape, 0) * Dim(shape, 1), columns = Dim(shape, 2);
    return Norm.Range(rows * columns, columns * (isBasicBlock ? 8 : 1), typeSize, most, least) &&
           (!isBasicBlock || IsBasicBlock(Count(rows), Dim(shape, 2)));
}

// From one row at a time to all at once, beside `fixed` bytes.
inline void RowsBeside(double rows, double rowBytes, double fixed, uint32_t& most, uint32_t& least)
{
    most = WholeBlocks(std::max(rows, 1.0) * rowBytes + fixed), least = WholeBlocks(rowBytes + fixed);
}

template <class Plain, class Tiling>
bool TileRows(Tiling& result, const ge::Shape& shape, const ge::Shape& original)
{
    StoreRows<Plain>(result, shape, Dim(original, 2));
    return Dim(original, 2) <= Dim(shape, 2);
}

}  // namespace opsrepo::work

namespace AscendC {

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    const double rows = 1.0 * Dim(shape, 0) * Dim(shape, 1), copies = isReuseSource && typeSize == 4 ? 2 : 3;
    RowsBeside(rows, copies * WholeBlocks(4.0 * Dim(shape, 2)), 2.0 * WholeBlocks(4 * rows), most, least);
}
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gammaSize, uint32_t typeSize, bool, bool, bool, uint32_t& most,
                                      uint32_t& least)
{
    using namespace opsrepo::work;
    const double twoRows = 8.0 * WholeBlocks(1.0 * Columns(shape) * typeSize) / std::max(typeSize, 1u);
    most = WholeBlocks((std::ceil(Rows(shape) / 8.0) * 8 + 1) * twoRows);
    least = WholeBlocks(std::max((gammaSize == 4 ? 1 : 2) * twoRows, 4.0 * Rows(shape)));
}
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool, bool, uint32_t& most, uint32_t& least)
{
    const uint32_t variances = opsrepo::work::WholeBlocks(4.0 * opsrepo::work::Rows(shape));
    GetNormalizeMaxMinTmpSize(shape, typeSize, typeSize, false, true, false, most, least);
    most += variances, least += variances;
}
inline void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    opsrepo::work::NormRange(shape, typeSize, false, most, least);
}
inline constexpr auto& GetLayerNormGradBetaMaxMinTmpSize = GetLayerNormGradMaxMinTmpSize;

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, Tiling& result)
{
    opsrepo::work::StoreRows<tiling::LayerNormTiling>(result, shape, opsrepo::work::Dim(shape, 3));
}
template <class Tiling>
void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool reuse, Tiling& result)
{
    GetLayerNormNDTilingInfo(shape, workBytes, typeSize, reuse, result);
}
template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, tiling::LayerNormSeparateTiling{Rows(shape), Columns(shape)});
}
template <class Tiling>
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, Tiling& result)
{
    opsrepo::work::StoreRows<tiling::LayerNormGradTiling>(result, shape, opsrepo::work::Dim(shape, 3));
}
template <class Tiling>
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, Tiling& result)
{
    opsrepo::work::StoreRows<tiling::LayerNormGradBetaTiling>(result, shape, opsrepo::work::Dim(shape, 3));
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least,
                                    bool isBasicBlock = false)
{
    using namespace opsrepo::work;
    const double rows = 1.0 * Dim(shape, 0) * Dim(shape, 1), row = Dim(shape, 2) * (typeSize == 2 ? 8.0 : 4.0);
    const bool isValid = NormRange(shape, typeSize, isBasicBlock, most, least);
    most = WholeBlocks(rows * row + WholeBlocks(rows * typeSize) * (typeSize == 2 ? 2.0 : 1.0)), least = WholeBlocks(row + 32);
    return isValid;
}
template <class Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t workBytes, uint32_t typeSize, Tiling& result,
                          bool isBasicBlock = false)
{
    uint32_t most, least;
    return opsrepo::work::TileRows<tiling::RmsNormTiling>(result, shape, original) &&
           GetRmsNormMaxMinTmpSize(shape, typeSize, most, least, isBasicBlock) && workBytes >= least;
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isBasicBlock, uint32_t& most,
                                     uint32_t& least)
{
    return opsrepo::work::NormRange(shape, typeSize, isBasicBlock, most, least);
}
template <class Tiling>
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t workBytes, uint32_t typeSize, bool,
                           bool isBasicBlock, Tiling& result)
{
    uint32_t most, least;
    return opsrepo::work::TileRows<tiling::DeepNormTiling>(result, shape, original) &&
           opsrepo::work::NormRange(shape, typeSize, isBasicBlock, most, least) && workBytes >= least;
}

// The least is a block of features, for the whole batch.
inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t typeSize, bool, uint32_t& most,
                                      uint32_t& least, bool isBasicBlock = false)
{
    using namespace opsrepo::work;
    return Norm.Range(Elements(shape), 8.0 * Dim(original, 0), typeSize, most, least) &&
           (!isBasicBlock || IsBasicBlock(Dim(original, 0), Dim(shape, 1) * Dim(shape, 2)));
}
template <class Tiling>
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t workBytes, uint32_t typeSize, bool reuse,
                              Tiling& result, bool isBasicBlock = false)
{
    using namespace opsrepo::work;
    uint32_t most, least;
    Store(result, tiling::BatchNormTiling{Dim(original, 0), Dim(shape, 1) * Dim(shape, 2)});
    return GetBatchNormMaxMinTmpSize(shape, original, typeSize, reuse, most, least, isBasicBlock) && workBytes >= least;
}

inline void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t groups, uint32_t& most,
                                      uint32_t& least)
{
    using namespace opsrepo::work;
    Norm.Range(Elements(shape), Elements(shape) / std::max(1.0 * Dim(shape, 0) * groups, 1.0), typeSize, most, least);
}
template <class Tiling>
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, uint32_t groups, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, tiling::GroupNormTiling{Dim(shape, 0), Dim(shape, 1), Dim(shape, 2) * Dim(shape, 3), groups});
}

inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t, bool isReuseSource, bool, uint32_t& most,
                                          uint32_t& least)
{
    using namespace opsrepo::work;
    RowsBeside(std::ceil(Elements(shape) / 64.0), 256 * (typeSize == 2 ? 3 : isReuseSource ? 1 : 2), 0, most, least);
}
inline void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least)
{
    opsrepo::work::RowsBeside(std::ceil(opsrepo::work::Elements(shape) / 64.0), 512, 512, most, least);
}

}  // namespace AscendC
