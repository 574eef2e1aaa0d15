// No element of y is known until its whole row has been read, and a row may not fit in UB. So each row is read twice,
// a tile at a time: once to sum its squares, and once to scale it.
#ifndef ROW_RMS_NORM_KERNEL_H
#define ROW_RMS_NORM_KERNEL_H

#include "kernel_operator.h"

#include "row_rms_norm_tiling_data.h"

namespace NsRowRmsNorm {

constexpr int32_t BUFFER_NUM = 2;
// The buffers take about 112 KiB in float32.
constexpr int64_t TILE_LENGTH = 4096;

template <typename T>
class Kernel {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd, const RowRmsNormTilingData& tiling,
                                AscendC::TPipe& pipe)
    {
        tiling_ = tiling;
        xGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), tiling.rows * tiling.rowLength);
        gammaGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma), tiling.rowLength);
        yGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), tiling.rows * tiling.rowLength);
        rstdGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(rstd), tiling.rows);
        pipe.InitBuffer(inQueue_, BUFFER_NUM, TILE_LENGTH * sizeof(T));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, TILE_LENGTH * sizeof(T));
        pipe.InitBuffer(rstdQueue_, 1, AscendC::ONE_BLK_SIZE);
        pipe.InitBuffer(values_, TILE_LENGTH * sizeof(float));
        pipe.InitBuffer(weights_, TILE_LENGTH * sizeof(float));
        pipe.InitBuffer(sums_, TILE_LENGTH * sizeof(float));
    }

    __aicore__ inline void Process()
    {
        const int64_t first = AscendC::GetBlockIdx() * tiling_.rowsPerCore;
        const int64_t end = Smaller(first + tiling_.rowsPerCore, tiling_.rows);
        for (int64_t row = first; row < end; ++row) {
            const int64_t start = row * tiling_.rowLength;
            SumSquares(start);
            Scale(start, StoreRstd(row));
        }
    }

private:
    __aicore__ inline int64_t Smaller(int64_t a, int64_t b) { return a < b ? a : b; }

    // The length of the tile that starts at this column.
    __aicore__ inline int32_t Count(int64_t column)
    {
        return static_cast<int32_t>(Smaller(tiling_.rowLength - column, TILE_LENGTH));
    }

    // The first pass. Tiles are added lane by lane, and StoreRstd reduces the lanes.
    __aicore__ inline void SumSquares(int64_t start)
    {
        AscendC::LocalTensor<float> values = values_.Get<float>();
        AscendC::LocalTensor<float> sums = sums_.Get<float>();
        AscendC::Duplicate(sums, 0.0f, Count(0));
        for (int64_t column = 0; column < tiling_.rowLength; column += TILE_LENGTH) {
            Load(values, xGlobal_[start + column], Count(column));
            AscendC::MulAddDst(sums, values, values, Count(column));
            AscendC::PipeBarrier<PIPE_V>();
        }
    }

    // Turns the sums into the row's rstd, which it writes out and returns.
    __aicore__ inline float StoreRstd(int64_t row)
    {
        AscendC::LocalTensor<float> rstd = rstdQueue_.AllocTensor<float>();
        AscendC::LocalTensor<float> work = values_.Get<float>();
        AscendC::ReduceSum(rstd, sums_.Get<float>(), work, Count(0));
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Muls(rstd, rstd, tiling_.meanFactor, 1);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Adds(rstd, rstd, tiling_.epsilon, 1);
        AscendC::PipeBarrier<PIPE_V>();
        // Rsqrt would be shorter, but the chip only approximates it.
        AscendC::Sqrt(rstd, rstd, 1);
        AscendC::Duplicate(work, 1.0f, 1);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Div(rstd, work, rstd, 1);
        AscendC::PipeBarrier<PIPE_V>();

        // No queue leads to the scalar unit, so it waits for the vector unit by a flag.
        const auto computed = static_cast<event_t>(GetTPipePtr()->FetchEventID(AscendC::HardEvent::V_S));
        AscendC::SetFlag<AscendC::HardEvent::V_S>(computed);
        AscendC::WaitFlag<AscendC::HardEvent::V_S>(computed);
        const float value = rstd.GetValue(0);

        // SetValue would write back a whole 64-byte cache line, and with it other cores' rows. A copy writes 4 bytes.
        rstdQueue_.EnQue(rstd);
        rstd = rstdQueue_.DeQue<float>();
        AscendC::DataCopyPad(rstdGlobal_[row], rstd, AscendC::DataCopyExtParams{1, sizeof(float), 0, 0, 0});
        rstdQueue_.FreeTensor(rstd);
        return value;
    }

    // The second pass.
    __aicore__ inline void Scale(int64_t start, float rstd)
    {
        AscendC::LocalTensor<float> values = values_.Get<float>();
        AscendC::LocalTensor<float> weights = weights_.Get<float>();
        for (int64_t column = 0; column < tiling_.rowLength; column += TILE_LENGTH) {
            const int32_t count = Count(column);
            Load(values, xGlobal_[start + column], count);
            Load(weights, gammaGlobal_[column], count);
            AscendC::Muls(values, values, rstd, count);
            AscendC::PipeBarrier<PIPE_V>();
            AscendC::Mul(values, values, weights, count);
            AscendC::PipeBarrier<PIPE_V>();
            Store(yGlobal_[start + column], values, count);
        }
    }

    // All arithmetic is in float32. In float16, the square of 256 is already infinite.
    __aicore__ inline void Load(const AscendC::LocalTensor<float>& to, const AscendC::GlobalTensor<T>& from,
                                int32_t count)
    {
        AscendC::LocalTensor<T> tile = inQueue_.AllocTensor<T>();
        AscendC::DataCopyPad(tile, from, Exactly(count), AscendC::DataCopyPadExtParams<T>{false, 0, 0, 0});
        inQueue_.EnQue(tile);
        tile = inQueue_.DeQue<T>();
        Convert(to, tile, AscendC::RoundMode::CAST_NONE, count);
        inQueue_.FreeTensor(tile);
    }

    __aicore__ inline void Store(const AscendC::GlobalTensor<T>& to, const AscendC::LocalTensor<float>& from,
                                 int32_t count)
    {
        AscendC::LocalTensor<T> tile = yQueue_.AllocTensor<T>();
        Convert(tile, from, AscendC::RoundMode::CAST_RINT, count);
        yQueue_.EnQue(tile);
        tile = yQueue_.DeQue<T>();
        AscendC::DataCopyPad(to, tile, Exactly(count));
        yQueue_.FreeTensor(tile);
    }

    template <typename To, typename From>
    __aicore__ inline void Convert(const AscendC::LocalTensor<To>& to, const AscendC::LocalTensor<From>& from,
                                   AscendC::RoundMode mode, int32_t count)
    {
        if constexpr (sizeof(To) == sizeof(From)) {
            AscendC::Muls(to, from, 1.0f, count);
        } else {
            AscendC::Cast(to, from, mode, count);
        }
        AscendC::PipeBarrier<PIPE_V>();
    }

    // A row may end anywhere in a 32-byte block, and the rest of that block is the next row's.
    __aicore__ inline AscendC::DataCopyExtParams Exactly(int32_t count)
    {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    RowRmsNormTilingData tiling_;
    AscendC::TQue<AscendC::TPosition::VECIN, BUFFER_NUM> inQueue_;
    AscendC::TQue<AscendC::TPosition::VECOUT, BUFFER_NUM> yQueue_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> rstdQueue_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> values_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> weights_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> sums_;
    AscendC::GlobalTensor<T> xGlobal_;
    AscendC::GlobalTensor<T> gammaGlobal_;
    AscendC::GlobalTensor<T> yGlobal_;
    AscendC::GlobalTensor<float> rstdGlobal_;
};

}  // namespace NsRowRmsNorm

#endif  // ROW_RMS_NORM_KERNEL_H
