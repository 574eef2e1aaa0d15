// Work space and tiling of the normalisations.
#pragma once

#include "opsrepo/host/rounds.h"

namespace opsrepo::work {

// From {B, S, H}, and H without its padding, which is 0 if the caller gave none.
template <class Plain>
Plain WithShape(const ge::Shape& shape, uint32_t unpadded)
{
    Plain plain;
    plain.bLength = Dim(shape, 0), plain.sLength = Dim(shape, 1), plain.hLength = Dim(shape, 2);
    plain.originalHLength = unpadded ? unpadded : plain.hLength;
    return plain;
}

template <class Plain>
Plain TileLayers(const ge::Shape& shape, uint32_t unpadded, uint32_t workBytes, uint32_t typeSize, bool reuse, uint32_t group = 1)
{
    auto plain = WithShape<Plain>(shape, unpadded);
    WithMoments(plain.bLength * plain.sLength, plain.hLength, workBytes, typeSize, reuse, group).FillWithMeans(plain);
    plain.lastDimValueBack = 1.0f / plain.originalHLength;
    return plain;
}

inline uint32_t BitsOf(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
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
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool reuse, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, TileLayers<tiling::LayerNormTiling>(shape, Dim(shape, 3), workBytes, typeSize, reuse));
}
template <class Tiling>
void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool reuse, Tiling& result)
{
    GetLayerNormNDTilingInfo(shape, workBytes, typeSize, reuse, result);
}
template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool, bool, Tiling& result)
{
    using namespace opsrepo::work;
    tiling::LayerNormSeparateTiling plain{Rows(shape), Columns(shape)};
    Rounds{plain.aLength, Padded(plain.rLength, typeSize), workBytes / 4, Padded(plain.aLength), 2}.Fill(plain);
    plain.thirdTmpStartPos = 0, plain.arCurLength = plain.inputRoundSize, plain.aCurLength = plain.meanVarRoundSize;
    plain.rValueBack = 1.0f / plain.rLength;
    Store(result, plain);
}
template <class Tiling>
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool reuse, Tiling& result)
{
    using namespace opsrepo::work;
    using Plain = tiling::LayerNormGradTiling;
    // A reused float source stands in for the two after the first four, and only halves need the last three.
    static constexpr uint32_t Plain::*parts[][2] = {
        {&Plain::tmpTensorBSHPos, &Plain::tmpTensorBSHSize}, {&Plain::pdVarTensorPos, &Plain::pdVarTensorSize},
        {&Plain::pdMeanTensorPos, &Plain::pdMeanTensorSize}, {&Plain::x3TensorPos, &Plain::x3TensorSize},
        {&Plain::x1TensorPos, &Plain::x1TensorSize},         {&Plain::x2TensorPos, &Plain::x2TensorSize},
        {&Plain::tmpTensorPos, &Plain::tmpTensorSize},       {&Plain::tmpTensor1Pos, &Plain::tmpTensor1Size},
        {&Plain::tmpTensor2Pos, &Plain::tmpTensor2Size}};
    auto plain = WithShape<Plain>(shape, Dim(shape, 3));
    const Rounds rounds{plain.bLength * plain.sLength, plain.hLength, workBytes / 4, 0, typeSize == 2 ? 9u : reuse ? 4u : 6u};
    for (uint32_t index = 0; index < std::size(parts); ++index) {
        plain.*parts[index][0] = index < rounds.copies ? rounds.Copy(index) : 0, plain.*parts[index][1] = rounds.Size();
    }
    plain.stackBufferSize = workBytes, plain.oneCalSize = rounds.Size(), plain.nohCalSize = rounds.RowsAtOnce();
    plain.loopNum = rounds.Whole(), plain.tailSize = rounds.TailSize(), plain.nohTailSize = rounds.TailRows();
    plain.lastDimValueBack = BitsOf(1.0f / plain.originalHLength), plain.lastDimValueBackMulTwo = BitsOf(2.0f / plain.originalHLength);
    Store(result, plain);
}
template <class Tiling>
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool, Tiling& result)
{
    using namespace opsrepo::work;
    auto plain = WithShape<tiling::LayerNormGradBetaTiling>(shape, Dim(shape, 3));
    // Halves have both results and both sources widened.
    const uint32_t widened = typeSize == 2 ? plain.hLength : 0;
    const Rounds rounds{plain.bLength * plain.sLength, plain.hLength, workBytes / 4, 2 * widened, widened ? 2u : 1u};
    plain.stackBufferSize = rounds.room, plain.numberOfTmpBuf = rounds.copies;
    plain.bsLength = rounds.rows, plain.bshLength = rounds.rows * rounds.columns;
    plain.oneCalSize = plain.bshCurLength = rounds.Size(), plain.bsCurLength = rounds.RowsAtOnce(), plain.loopRound = rounds.Whole();
    plain.inputTailSize = rounds.TailSize(), plain.inputTailPos = rounds.TailStart(), plain.bsTailSize = rounds.TailRows();
    plain.betaTempTensorPos = widened, plain.inputDyTmpTensorPos = rounds.Copy(0);
    plain.resForGammaTmpTensorPos = rounds.Copy(rounds.copies - 1);
    Store(result, plain);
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
    using namespace opsrepo::work;
    auto plain = WithShape<tiling::RmsNormTiling>(shape, Dim(original, 2));
    // Each row has a sum beside its copies, and a round has at most 255 repeats.
    const uint32_t rows = plain.bLength * plain.sLength, copies = typeSize == 2 ? 2 : 1;
    const uint32_t fit = std::min(Count(workBytes / 4 - 7ll) / (copies * plain.hLength + 1), 255u);
    const Rounds rounds{rows, plain.hLength, fit * plain.hLength, 0, 1, isBasicBlock ? 8u : 1u};
    plain.reciprocalOfHLength = 1.0f / plain.originalHLength, plain.loopRound = rounds.Whole();
    plain.mainBshLength = rounds.Size(), plain.mainBsLength = rounds.RowsAtOnce(), plain.mainBsLengthAlign = Padded(plain.mainBsLength);
    plain.inputTailPos = rounds.TailStart(), plain.tailBshLength = rounds.TailSize(), plain.tailBsLength = rounds.TailRows();
    Store(result, plain);
    uint32_t most, least;
    return Dim(original, 2) <= plain.hLength && GetRmsNormMaxMinTmpSize(shape, typeSize, most, least, isBasicBlock) && workBytes >= least;
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isBasicBlock, uint32_t& most,
                                     uint32_t& least)
{
    return opsrepo::work::NormRange(shape, typeSize, isBasicBlock, most, least);
}
template <class Tiling>
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t workBytes, uint32_t typeSize, bool reuse,
                           bool isBasicBlock, Tiling& result)
{
    using namespace opsrepo::work;
    Store(result, TileLayers<tiling::DeepNormTiling>(shape, Dim(original, 2), workBytes, typeSize, reuse, isBasicBlock ? 8 : 1));
    uint32_t most, least;
    return Dim(original, 2) <= Dim(shape, 2) && NormRange(shape, typeSize, isBasicBlock, most, least) && workBytes >= least;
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
    // A round takes some of the features, each for the whole batch.
    tiling::BatchNormTiling plain{Dim(original, 0)};
    const uint32_t group = isBasicBlock ? 64 : Padded(1, typeSize);
    const Rounds rounds = WithMoments(Dim(shape, 1) * Dim(shape, 2), plain.originalBLength, workBytes, typeSize, false, group);
    rounds.FillCopies(plain);
    plain.varianceTmpTensorPos = Padded(rounds.rows), plain.inputTailPos = plain.meanVarTailPos;
    plain.bshCurLength = rounds.Size(), plain.shCurLength = rounds.RowsAtOnce(), plain.shCurLengthBlockNum = plain.shCurLength / 8;
    plain.firstDimValueBack = 1.0f / plain.originalBLength, plain.castHalfRepStride = 4, plain.castHalfOutRepStride = rounds.rows / 16;
    Store(result, plain);
    uint32_t most, least;
    return GetBatchNormMaxMinTmpSize(shape, original, typeSize, reuse, most, least, isBasicBlock) && workBytes >= least;
}

inline void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t groups, uint32_t& most,
                                      uint32_t& least)
{
    using namespace opsrepo::work;
    Norm.Range(Elements(shape), Elements(shape) / std::max(1.0 * Dim(shape, 0) * groups, 1.0), typeSize, most, least);
}
template <class Tiling>
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t workBytes, uint32_t typeSize, bool reuse, uint32_t groups, Tiling& result)
{
    using namespace opsrepo::work;
    tiling::GroupNormTiling plain{Dim(shape, 0), Dim(shape, 1), Dim(shape, 2) * Dim(shape, 3), groups};
    plain.d = groups ? plain.c / groups : 0, plain.hwAlignSize = Padded(plain.hw, typeSize);
    plain.dhwAlignSize = plain.d * plain.hwAlignSize, plain.factor = 1.0f / (plain.d * plain.hw);
    WithMoments(plain.n * groups, plain.dhwAlignSize, workBytes, typeSize, reuse).FillWithMeans(plain);
    Store(result, plain);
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
