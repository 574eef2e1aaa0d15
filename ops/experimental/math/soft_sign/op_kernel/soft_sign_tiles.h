// Brings tiles into UB and takes results out. This is the same on both chips; only the Arithmetic differs.
#ifndef SOFT_SIGN_TILES_H
#define SOFT_SIGN_TILES_H

#include "kernel_operator.h"

#include "soft_sign_tiling_data.h"

namespace NsSoftSign {

template <typename T, typename Arithmetic>
__aicore__ inline void ProcessTiles(GM_ADDR xAddress, GM_ADDR yAddress, const SoftSignTilingData& tiling)
{
    AscendC::GlobalTensor<T> xGlobal;
    AscendC::GlobalTensor<T> yGlobal;
    xGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(xAddress), tiling.totalLength);
    yGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(yAddress), tiling.totalLength);

    const int64_t tileLength = tiling.tileLength;
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, BUFFER_NUM> xQueue;
    AscendC::TQue<AscendC::TPosition::VECOUT, BUFFER_NUM> yQueue;
    pipe.InitBuffer(xQueue, BUFFER_NUM, tileLength * sizeof(T));
    pipe.InitBuffer(yQueue, BUFFER_NUM, tileLength * sizeof(T));
    Arithmetic arithmetic;
    arithmetic.Init(pipe, tileLength);

    // The cores take the tiles in turn.
    for (int64_t offset = AscendC::GetBlockIdx() * tileLength; offset < tiling.totalLength;
         offset += AscendC::GetBlockNum() * tileLength) {
        const int64_t rest = tiling.totalLength - offset;
        const uint32_t count = static_cast<uint32_t>(rest < tileLength ? rest : tileLength);
        const AscendC::DataCopyExtParams oneRow{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};

        AscendC::LocalTensor<T> x = xQueue.AllocTensor<T>();
        AscendC::DataCopyPad(x, xGlobal[offset], oneRow, AscendC::DataCopyPadExtParams<T>{false, 0, 0, 0});
        xQueue.EnQue(x);

        x = xQueue.DeQue<T>();
        AscendC::LocalTensor<T> y = yQueue.AllocTensor<T>();
        arithmetic.Compute(y, x, count);
        yQueue.EnQue(y);
        xQueue.FreeTensor(x);

        y = yQueue.DeQue<T>();
        AscendC::DataCopyPad(yGlobal[offset], y, oneRow);
        yQueue.FreeTensor(y);
    }
}

}  // namespace NsSoftSign

#endif  // SOFT_SIGN_TILES_H
