// How a normalisation's tiling splits rows into rounds that fit the work space. Sizes and places count floats.
#pragma once

#include "opsrepo/generated/high_level.h"

namespace opsrepo::work {

struct Rounds {
    uint32_t rows, columns;
    uint32_t room;    // all of the work space
    uint32_t start;   // where the copies of a round begin
    uint32_t copies;
    uint32_t group = 1;  // a round is a multiple of so many rows, if that fits

    // Never 0: whether the work space is too small is for the device to say, which sees the buffer itself.
    uint32_t RowsAtOnce() const
    {
        const uint32_t fit = Count(1ll * room - start) / copies / std::max(columns, 1u);
        return std::max(fit >= rows ? rows : fit > group ? fit / group * group : fit, 1u);
    }
    uint32_t Size() const { return RowsAtOnce() * columns; }
    uint32_t Whole() const { return rows / RowsAtOnce(); }
    uint32_t TailRows() const { return rows % RowsAtOnce(); }
    uint32_t TailSize() const { return TailRows() * columns; }
    uint32_t TailStart() const { return rows * columns - TailSize(); }
    uint32_t Copy(uint32_t index) const { return start + index * Size(); }

    // The fields that BatchNorm, LayerNorm, DeepNorm and GroupNorm all have.
    template <class Plain>
    void FillCopies(Plain& plain) const
    {
        plain.meanVarSize = rows, plain.tmpBufSize = room, plain.oneTmpSize = Size();
        plain.firstTmpStartPos = Copy(0), plain.secondTmpStartPos = Copy(1), plain.thirdTmpStartPos = Copy(2);
        plain.loopRound = Whole(), plain.inputTailSize = TailSize(), plain.inputTailPos = TailStart();
        plain.meanVarTailSize = TailRows(), plain.meanVarTailPos = rows - TailRows();
    }
    template <class Plain>
    void Fill(Plain& plain) const
    {
        FillCopies(plain);
        plain.inputXSize = rows * columns, plain.numberOfTmpBuf = copies, plain.varianceTmpTensorSize = Padded(rows);
        plain.inputRoundSize = Size(), plain.meanVarRoundSize = RowsAtOnce();
    }
    template <class Plain>
    void FillWithMeans(Plain& plain) const
    {
        Fill(plain);
        plain.meanTmpTensorSize = plain.varianceTmpTensorPos = Padded(rows);
        plain.bshCurLength = Size(), plain.bsCurLength = RowsAtOnce();
    }
};

// Halves have their means and variances widened in front of the copies. A float source that is reused saves a copy.
inline Rounds WithMoments(uint32_t rows, uint32_t columns, uint32_t workBytes, uint32_t typeSize, bool reuse, uint32_t group = 1)
{
    return {rows, columns, workBytes / 4, typeSize == 4 ? 0 : 2 * Padded(rows), reuse && typeSize == 4 ? 2u : 3u, group};
}

}  // namespace opsrepo::work
