// The constants and small types that the kernels of reductions use.
#pragma once

namespace Ops::Base::ReduceOpTmpl {

constexpr float FLOAT_MAX_VALUE = __builtin_inff(), FLOAT_MIN_VALUE = -FLOAT_MAX_VALUE;
constexpr half HALF_MAX_VALUE = FLOAT_MAX_VALUE, HALF_MIN_VALUE = FLOAT_MIN_VALUE;
constexpr bfloat16_t BFLOAT16_MAX_VALUE = FLOAT_MAX_VALUE, BFLOAT16_MIN_VALUE = FLOAT_MIN_VALUE;
constexpr uint8_t UINT8_MAX_VALUE = UINT8_MAX, UINT8_MIN_VALUE = 0;
constexpr int8_t INT8_MAX_VALUE = INT8_MAX, INT8_MIN_VALUE = INT8_MIN;

namespace __reduceType {
template <class> struct GetPromoteType {};
#define OPSREPO_PROMOTES(From, To) template <> struct GetPromoteType<From> { using T = To; };
OPSREPO_PROMOTES(bool, half) OPSREPO_PROMOTES(int8_t, half) OPSREPO_PROMOTES(uint8_t, half)
OPSREPO_PROMOTES(half, float) OPSREPO_PROMOTES(bfloat16_t, float) OPSREPO_PROMOTES(float, float)
OPSREPO_PROMOTES(int32_t, int32_t) OPSREPO_PROMOTES(int64_t, int64_t)
#undef OPSREPO_PROMOTES
}  // namespace __reduceType

template <int32_t Rank>
struct Shape {
    int64_t value[Rank], innerR, outerR;
};

template <int32_t Rank>
struct SliceView {
    uint64_t addr;
    uint32_t isBlockAligned;
    uint64_t axisSize;
    struct {
        uint64_t start = 0, repeat = 1, srcStride = 0, dstStride = 0, idx = 0;
        bool isSliceNum = false, isAxisA = false;
    } axis[Rank];
};

struct PaddingParam {
    int32_t burstPaddingStart = 0, burstPaddingLen = 0, burstPaddingRepeat = 0;
    int32_t rPaddingStart = 0, rPaddingLen = 0, rPaddingRepeat = 0;
    int32_t aPaddingStart = 0, aPaddingLen = 0, aPaddingRepeat = 0;
};

// A tiling key, spelled out: the axes that the loops over cores, and those within one, run along.
struct ReduceSchLoopInfo {
    int32_t patternID, reduceDichotomy;
    int32_t loopACount, loopAAxis[MAX_LOOP_DIM];
    int32_t loopRCount, loopRAxis[MAX_DIM];
    int32_t loopInnerACount, loopInnerAAxis[MAX_DIM];
    int32_t loopInnerRCount, loopInnerRAxis[MAX_DIM];
    int32_t innerPatternID;
};

}  // namespace Ops::Base::ReduceOpTmpl
