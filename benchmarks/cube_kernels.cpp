// The product that device_speed.py times: z = x y, for square matrices, in the tiles that just fill L0B and L0C.
#include "kernel_operator.h"
#include "opsrepo/kernel_entry.h"

using namespace AscendC;

namespace {

constexpr uint16_t SIDE = 1024, M = 128, N = 256, K = 64;

void Product(unsigned char** pointers)
{
    GlobalTensor<half> x, y;
    GlobalTensor<float> z;
    x.SetGlobalBuffer(reinterpret_cast<half*>(pointers[0]));
    y.SetGlobalBuffer(reinterpret_cast<half*>(pointers[1]));
    z.SetGlobalBuffer(reinterpret_cast<float*>(pointers[2]));

    TPipe pipe;
    TQue<TPosition::A1, 1> a1;
    TQue<TPosition::B1, 1> b1;
    TQue<TPosition::A2, 1> a2;
    TQue<TPosition::B2, 1> b2;
    TQue<TPosition::CO1, 1> co1;
    pipe.InitBuffer(a1, 2, M * K * sizeof(half)), pipe.InitBuffer(a2, 2, M * K * sizeof(half));
    pipe.InitBuffer(b1, 2, K * N * sizeof(half)), pipe.InitBuffer(b2, 2, K * N * sizeof(half));
    pipe.InitBuffer(co1, 1, M * N * sizeof(float));

    for (int tile = GetBlockIdx(); tile < SIDE / M * (SIDE / N); tile += GetBlockNum()) {
        const int row = tile / (SIDE / N) * M, column = tile % (SIDE / N) * N;
        auto c = co1.AllocTensor<float>();
        for (int depth = 0; depth < SIDE; depth += K) {
            auto left = a1.AllocTensor<half>(), right = b1.AllocTensor<half>();
            DataCopy(left, x[row * SIDE + depth], Nd2NzParams(1, M, K, 0, SIDE, M, 1, 0));
            DataCopy(right, y[depth * SIDE + column], Nd2NzParams(1, K, N, 0, SIDE, K, 1, 0));
            a1.EnQue(left), b1.EnQue(right);

            left = a1.DeQue<half>(), right = b1.DeQue<half>();
            auto a = a2.AllocTensor<half>(), b = b2.AllocTensor<half>();
            for (int i = 0; i < M / 16; ++i) LoadData(a[i * 16 * K], left, LoadData2DParams(i, K / 16, M / 16, 0, 0, false, 0));
            for (int i = 0; i < K / 16; ++i) LoadData(b[i * 16 * N], right, LoadData2DParams(i, N / 16, K / 16, 0, 0, true, 0));
            a1.FreeTensor(left), b1.FreeTensor(right);
            a2.EnQue(a), b2.EnQue(b);

            a = a2.DeQue<half>(), b = b2.DeQue<half>();
            Mmad(c, a, b, MmadParams(M, N, K, 0, false, depth == 0));
            a2.FreeTensor(a), b2.FreeTensor(b);
        }
        co1.EnQue(c);
        c = co1.DeQue<float>();
        Fixpipe(z[row * SIDE + column], c, FixpipeParamsV220(N, M, M, SIDE, false));
        co1.FreeTensor(c);
    }
}

}  // namespace

#ifdef OPSREPO_CUBE_CORE
OPSREPO_CUBE_KERNEL_TABLE({0, Product})
#else
OPSREPO_KERNEL_TABLE({0, Product})
#endif
