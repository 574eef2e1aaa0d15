// Classic instructions: each one goes over a whole tile, from UB to UB.
#ifndef SOFT_SIGN_CLASSIC_H
#define SOFT_SIGN_CLASSIC_H

#include "kernel_operator.h"

namespace NsSoftSign {

class Classic {
public:
    __aicore__ inline void Init(AscendC::TPipe& pipe, int64_t tileLength)
    {
        pipe.InitBuffer(wide_, tileLength * sizeof(float));
        pipe.InitBuffer(divisor_, tileLength * sizeof(float));
    }

    __aicore__ inline void Compute(const AscendC::LocalTensor<float>& y, const AscendC::LocalTensor<float>& x,
                                   uint32_t count)
    {
        AscendC::LocalTensor<float> divisor = divisor_.Get<float>();
        AscendC::Abs(divisor, x, count);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Adds(divisor, divisor, 1.0f, count);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Div(y, x, divisor, count);
        AscendC::PipeBarrier<PIPE_V>();
    }

    __aicore__ inline void Compute(const AscendC::LocalTensor<half>& y, const AscendC::LocalTensor<half>& x,
                                   uint32_t count)
    {
        AscendC::LocalTensor<float> wide = wide_.Get<float>();
        AscendC::Cast(wide, x, AscendC::RoundMode::CAST_NONE, count);
        AscendC::PipeBarrier<PIPE_V>();
        Compute(wide, wide, count);
        AscendC::Cast(y, wide, AscendC::RoundMode::CAST_RINT, count);
        AscendC::PipeBarrier<PIPE_V>();
    }

private:
    AscendC::TBuf<AscendC::TPosition::VECCALC> wide_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> divisor_;
};

}  // namespace NsSoftSign

#endif  // SOFT_SIGN_CLASSIC_H
