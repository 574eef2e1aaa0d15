// The tiling data of ATVOSS's reductions, and the patterns of kept (A) and reduced (R) axes.
#pragma once

#include <cstdint>

#ifndef INFINITY
#define INFINITY (__builtin_inff())
#endif

namespace Ops::Base {
namespace ReduceOpTmpl {

#define OPSREPO_NUMBER(n) constexpr int32_t DIM##n = n, CONST##n = n;
OPSREPO_NUMBER(0) OPSREPO_NUMBER(1) OPSREPO_NUMBER(2) OPSREPO_NUMBER(3) OPSREPO_NUMBER(4)
OPSREPO_NUMBER(5) OPSREPO_NUMBER(6) OPSREPO_NUMBER(7) OPSREPO_NUMBER(8) OPSREPO_NUMBER(9)
#undef OPSREPO_NUMBER
constexpr int32_t CONST10 = 10, MAX_DIM = 9, MAX_LOOP_DIM = 5;

template <class, class> struct IsSameV {};
template <class T> struct IsSameV<T, T> { using Type = T; };

namespace __reducePattern {
template <uint32_t Number, bool StartsKept, bool EndsKept, int32_t Rank>
struct PatternConstInfo {
    static constexpr uint32_t ID = Number;
    static constexpr bool FirstA = StartsKept, TailA = EndsKept;
    static constexpr int32_t Dim = Rank;
};
template <int32_t> struct GetPattern {};
}  // namespace __reducePattern

#define OPSREPO_PATTERN(Name, number)                                                                           \
    constexpr int32_t PATTERN_##Name = number;                                                                  \
    namespace __reducePattern {                                                                                 \
    struct Name : PatternConstInfo<number, #Name[0] == 'A', #Name[sizeof #Name - 2] == 'A', sizeof #Name - 1> {}; \
    template <> struct GetPattern<number> { using T = Name; };                                                  \
    }
OPSREPO_PATTERN(RA, 0) OPSREPO_PATTERN(AR, 1) OPSREPO_PATTERN(ARA, 2) OPSREPO_PATTERN(ARAR, 3)
OPSREPO_PATTERN(ARARA, 4) OPSREPO_PATTERN(ARARAR, 5) OPSREPO_PATTERN(ARARARA, 6) OPSREPO_PATTERN(ARARARAR, 7)
OPSREPO_PATTERN(ARARARARA, 8) OPSREPO_PATTERN(A, 10)
#undef OPSREPO_PATTERN

}  // namespace ReduceOpTmpl

// A kernel would zero it again under each of its keys, only to copy over it.
#ifdef OPSREPO_KERNEL_ENTRY
#define OPSREPO_ZEROED
#else
#define OPSREPO_ZEROED = {}
#endif
struct ReduceOpTilingData {
    uint64_t factorACntPerCore, factorATotalCnt, ubFactorA, factorRCntPerCore, factorRTotalCnt, ubFactorR, groupR, outSize,
        basicBlock, resultBlock;
    int32_t coreNum, realCoreNum, useNddma;
    float meanVar;
    uint64_t shape[ReduceOpTmpl::MAX_DIM] OPSREPO_ZEROED;
    int64_t stride[ReduceOpTmpl::MAX_DIM] OPSREPO_ZEROED, dstStride[ReduceOpTmpl::MAX_DIM] OPSREPO_ZEROED;
    uint64_t sliceNum[ReduceOpTmpl::MAX_DIM] OPSREPO_ZEROED, sliceShape[ReduceOpTmpl::MAX_DIM] OPSREPO_ZEROED,
        sliceStride[ReduceOpTmpl::MAX_DIM] OPSREPO_ZEROED;
};
#undef OPSREPO_ZEROED

}  // namespace Ops::Base

namespace opsrepo::atvoss {

// Where the reduced axes take several tiles, a tile has at most this many results, and a buffer holds partial ones.
constexpr uint32_t MAX_PARTIAL_RESULTS = 64, PARTIAL_RESULT_BYTES = 16 << 10;

}  // namespace opsrepo::atvoss

#ifdef OPSREPO_KERNEL_OPERATOR_H
#include "opsrepo/atvoss/reduce_types.h"
#endif
