// Register instructions: 64 elements go through the whole formula before the next 64 are loaded.
#ifndef SOFT_SIGN_REGISTERS_H
#define SOFT_SIGN_REGISTERS_H

#include "kernel_operator.h"

#include "../soft_sign_tiling_data.h"

namespace NsSoftSign {

namespace Reg = AscendC::Reg;

// A float is as wide as two halves. Layout ZERO says that the half is the first of each two.
constexpr Reg::CastTrait WIDEN{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                               AscendC::RoundMode::UNKNOWN};
constexpr Reg::CastTrait NARROW{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                AscendC::RoundMode::CAST_RINT};

// A load has no mask, so the last one reads past the data. That is harmless while the mask keeps those lanes out.
__simd_callee__ inline void Load(Reg::RegTensor<float>& value, __ubuf__ float* source, Reg::MaskReg& mask)
{
    Reg::LoadAlign(value, source);
}

__simd_callee__ inline void Load(Reg::RegTensor<float>& value, __ubuf__ half* source, Reg::MaskReg& mask)
{
    Reg::RegTensor<half> spread;
    Reg::LoadAlign<half, Reg::LoadDist::DIST_UNPACK_B16>(spread, source);
    Reg::Cast<float, half, WIDEN>(value, spread, mask);
}

__simd_callee__ inline void Store(__ubuf__ float* target, Reg::RegTensor<float>& value, Reg::MaskReg& mask)
{
    Reg::StoreAlign(target, value, mask);
}

__simd_callee__ inline void Store(__ubuf__ half* target, Reg::RegTensor<float>& value, Reg::MaskReg& mask)
{
    Reg::RegTensor<half> spread;
    Reg::Cast<half, float, NARROW>(spread, value, mask);
    Reg::StoreAlign<half, Reg::StoreDist::DIST_PACK_B32>(target, spread, mask);
}

template <typename T>
__simd_vf__ inline void SoftSignLoop(__ubuf__ T* y, __ubuf__ T* x, uint32_t count, uint16_t rounds)
{
    Reg::RegTensor<float> value;
    Reg::RegTensor<float> divisor;
    for (uint16_t i = 0; i < rounds; ++i) {
        // Enables the lanes that are left, 64 at most, and takes them off count.
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Load(value, x + i * LANES, mask);
        Reg::Abs(divisor, value, mask);
        Reg::Adds(divisor, divisor, 1.0f, mask);
        Reg::Div(value, value, divisor, mask);
        Store(y + i * LANES, value, mask);
    }
}

class Registers {
public:
    __aicore__ inline void Init(AscendC::TPipe&, int64_t) {}  // it needs no buffer of its own

    template <typename T>
    __aicore__ inline void Compute(const AscendC::LocalTensor<T>& y, const AscendC::LocalTensor<T>& x, uint32_t count)
    {
        const uint16_t rounds = static_cast<uint16_t>((count + LANES - 1) / LANES);
        asc_vf_call<SoftSignLoop<T>>((__ubuf__ T*)y.GetPhyAddr(), (__ubuf__ T*)x.GetPhyAddr(), count, rounds);
    }
};

}  // namespace NsSoftSign

#endif  // SOFT_SIGN_REGISTERS_H
