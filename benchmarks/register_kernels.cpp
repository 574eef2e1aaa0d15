// The same six operations on each element, in classic instructions and in registers. They take x, y, z and a length.
#include "kernel_operator.h"
#include "opsrepo/kernel_entry.h"

using namespace AscendC;

namespace {

constexpr uint32_t TILE = 8192, LANES = GetVecLen() / sizeof(float);

void Classic(const LocalTensor<float>& z, const LocalTensor<float>& x, const LocalTensor<float>& y)
{
    Mul(z, x, y, TILE);
    Adds(z, z, 1.0f, TILE);
    Sub(z, z, x, TILE);
    Muls(z, z, 0.5f, TILE);
    Abs(z, z, TILE);
    Add(z, z, y, TILE);
}

__simd_vf__ inline void Loop(__ubuf__ float* z, __ubuf__ float* x, __ubuf__ float* y, uint32_t count)
{
    Reg::RegTensor<float> u, v, w;
    for (uint16_t i = 0; i < TILE / LANES; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Reg::LoadAlign(u, x + i * LANES);
        Reg::LoadAlign(v, y + i * LANES);
        Reg::Mul(w, u, v, mask);
        Reg::Adds(w, w, 1.0f, mask);
        Reg::Sub(w, w, u, mask);
        Reg::Muls(w, w, 0.5f, mask);
        Reg::Abs(w, w, mask);
        Reg::Add(w, w, v, mask);
        Reg::StoreAlign(z + i * LANES, w, mask);
    }
}

void InRegisters(const LocalTensor<float>& z, const LocalTensor<float>& x, const LocalTensor<float>& y)
{
    asc_vf_call<Loop>((__ubuf__ float*)z.GetPhyAddr(), (__ubuf__ float*)x.GetPhyAddr(), (__ubuf__ float*)y.GetPhyAddr(), TILE);
}

template <auto Compute>
void Tiled(unsigned char** pointers)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 2> queues[2];
    TQue<TPosition::VECOUT, 2> results;
    GlobalTensor<float> tensors[3];
    for (int each : {0, 1, 2}) tensors[each].SetGlobalBuffer(reinterpret_cast<float*>(pointers[each]));
    for (auto& queue : queues) pipe.InitBuffer(queue, 2, TILE * sizeof(float));
    pipe.InitBuffer(results, 2, TILE * sizeof(float));
    const int64_t tiles = *reinterpret_cast<int64_t*>(pointers[3]) / TILE, share = CeilDivision(tiles, GetBlockNum());
    for (int64_t at = GetBlockIdx() * share; at < tiles && at < (GetBlockIdx() + 1) * share; ++at) {
        for (int each : {0, 1}) {
            LocalTensor<float> tile = queues[each].AllocTensor<float>();
            DataCopy(tile, tensors[each][at * TILE], TILE);
            queues[each].EnQue(tile);
        }
        LocalTensor<float> x = queues[0].DeQue<float>(), y = queues[1].DeQue<float>(), z = results.AllocTensor<float>();
        Compute(z, x, y);
        results.EnQue(z);
        queues[0].FreeTensor(x);
        queues[1].FreeTensor(y);
        z = results.DeQue<float>();
        DataCopy(tensors[2][at * TILE], z, TILE);
        results.FreeTensor(z);
    }
}

}  // namespace

OPSREPO_KERNEL_TABLE({0, Tiled<Classic>}, {1, Tiled<InRegisters>})
