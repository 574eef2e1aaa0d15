// The vector cores' side. Each orders its share of a * b + bias from the cube core, a tile at a time, and applies the
// activation to each tile. Every size is read from the tiling, since another tiler may choose others.
#ifndef MATMUL_LEAKY_RELU_KERNEL_H
#define MATMUL_LEAKY_RELU_KERNEL_H

#include "kernel_operator.h"
#include "lib/matmul_intf.h"

#include "matmul_leaky_relu_tiling_data.h"

namespace NsMatmulLeakyRelu {

constexpr int32_t BUFFER_NUM = 2;
// In elements. A tile of the cube unit may be larger than UB, so it passes through in runs of rows.
constexpr int64_t BUFFER_LENGTH = 8192;
// In UB, rows are padded to this many elements, so that they start on a 32-byte block in either dtype.
constexpr int64_t ROW_UNIT = 16;
constexpr float SLOPE = 0.125f;

template <typename T>
using Matrix = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, T>;

// A rectangle of the result.
struct Area {
    int64_t row, column, rows, columns;
};

template <typename T>
class Kernel {
public:
    __aicore__ inline void Init(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR y, GM_ADDR sums,
                                const MatmulLeakyReluTilingData& tiling, AscendC::TPipe& pipe)
    {
        tiling_ = tiling.cube;
        aGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(a));
        bGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(b));
        biasGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(bias));
        sumsGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(sums));
        yGlobal_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        pipe.InitBuffer(sumsQueue_, BUFFER_NUM, BUFFER_LENGTH * sizeof(float));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, BUFFER_LENGTH * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        // With an odd number of shares, the last block has a vector core to spare.
        if (AscendC::GetBlockIdx() >= tiling_.usedCoreNum) {
            return;
        }
        const Area whole{0, 0, tiling_.M, tiling_.N};
        const Area share = Piece(whole, tiling_.singleCoreM, tiling_.singleCoreN, AscendC::GetBlockIdx(), true);
        product.SetTensorA(aGlobal_[share.row * tiling_.Ka]);
        product.SetTensorB(bGlobal_[share.column]);
        product.SetBias(biasGlobal_[share.column]);
        product.SetTail(static_cast<int>(share.rows), static_cast<int>(share.columns));
        for (int64_t index = 0; product.Iterate(); ++index) {
            // It is given the share's corner, and finds the tile's place by itself.
            product.GetTensorC(sumsGlobal_[Offset(share)]);
            Finish(Piece(share, tiling_.baseM, tiling_.baseN, index, tiling_.iterateOrder == 0));
        }
        product.End();
    }

    AscendC::Matmul<Matrix<T>, Matrix<T>, Matrix<float>, Matrix<float>> product;

private:
    __aicore__ inline int64_t Smaller(int64_t a, int64_t b) { return a < b ? a : b; }
    __aicore__ inline int64_t DivideUp(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }
    __aicore__ inline int64_t Offset(const Area& area) { return area.row * tiling_.N + area.column; }

    // Cuts an area into pieces, which are counted downwards first or across first. Those at the edges are smaller.
    __aicore__ inline Area Piece(const Area& area, int64_t rows, int64_t columns, int64_t index, bool downFirst)
    {
        const int64_t down = DivideUp(area.rows, rows);
        const int64_t across = DivideUp(area.columns, columns);
        const int64_t row = (downFirst ? index % down : index / across) * rows;
        const int64_t column = (downFirst ? index / down : index % across) * columns;
        return {area.row + row, area.column + column, Smaller(rows, area.rows - row),
                Smaller(columns, area.columns - column)};
    }

    __aicore__ inline void Finish(const Area& tile)
    {
        const int64_t pitch = DivideUp(tile.columns, ROW_UNIT) * ROW_UNIT;
        const int64_t rows = BUFFER_LENGTH / pitch;
        for (int64_t index = 0; index < DivideUp(tile.rows, rows); ++index) {
            const Area part = Piece(tile, rows, tile.columns, index, true);
            CopyIn(part, pitch);
            Compute(static_cast<int32_t>(part.rows * pitch));
            CopyOut(part, pitch);
        }
    }

    __aicore__ inline void CopyIn(const Area& part, int64_t pitch)
    {
        AscendC::LocalTensor<float> sums = sumsQueue_.AllocTensor<float>();
        const AscendC::DataCopyExtParams rows{static_cast<uint16_t>(part.rows), Bytes<float>(part.columns),
                                              Bytes<float>(tiling_.N - part.columns),
                                              Bytes<float>(pitch - part.columns) / AscendC::ONE_BLK_SIZE, 0};
        AscendC::DataCopyPad(sums, sumsGlobal_[Offset(part)], rows, AscendC::DataCopyPadExtParams<float>{false, 0, 0, 0});
        sumsQueue_.EnQue(sums);
    }

    // The activation. It also runs over the rows' padding, which is never copied out.
    __aicore__ inline void Compute(int32_t count)
    {
        AscendC::LocalTensor<float> sums = sumsQueue_.DeQue<float>();
        AscendC::LocalTensor<T> y = yQueue_.AllocTensor<T>();
        if constexpr (sizeof(T) == sizeof(float)) {
            AscendC::LeakyRelu(y, sums, SLOPE, count);
        } else {
            AscendC::LeakyRelu(sums, sums, SLOPE, count);
            AscendC::PipeBarrier<PIPE_V>();
            AscendC::Cast(y, sums, AscendC::RoundMode::CAST_RINT, count);
        }
        yQueue_.EnQue(y);
        sumsQueue_.FreeTensor(sums);
    }

    __aicore__ inline void CopyOut(const Area& part, int64_t pitch)
    {
        AscendC::LocalTensor<T> y = yQueue_.DeQue<T>();
        // A gap counts whole blocks in UB, and bytes in global memory.
        const AscendC::DataCopyExtParams rows{static_cast<uint16_t>(part.rows), Bytes<T>(part.columns),
                                              Bytes<T>(pitch - part.columns) / AscendC::ONE_BLK_SIZE,
                                              Bytes<T>(tiling_.N - part.columns), 0};
        AscendC::DataCopyPad(yGlobal_[Offset(part)], y, rows);
        yQueue_.FreeTensor(y);
    }

    template <typename Element>
    __aicore__ inline uint32_t Bytes(int64_t count)
    {
        return static_cast<uint32_t>(count * sizeof(Element));
    }

    AscendC::tiling::TCubeTiling tiling_;
    AscendC::TQue<AscendC::TPosition::VECIN, BUFFER_NUM> sumsQueue_;
    AscendC::TQue<AscendC::TPosition::VECOUT, BUFFER_NUM> yQueue_;
    AscendC::GlobalTensor<T> aGlobal_;
    AscendC::GlobalTensor<T> bGlobal_;
    AscendC::GlobalTensor<float> biasGlobal_;
    AscendC::GlobalTensor<float> sumsGlobal_;
    AscendC::GlobalTensor<T> yGlobal_;
};

}  // namespace NsMatmulLeakyRelu

#endif  // MATMUL_LEAKY_RELU_KERNEL_H
