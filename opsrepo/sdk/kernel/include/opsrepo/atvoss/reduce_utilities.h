// For kernels that take the keys of ATVOSS's reductions, and walk the tiles by themselves.
#pragma once

#include "opsrepo/atvoss/reduce_records.h"
#include "opsrepo/atvoss/runner.h"

namespace Ops::Base::ReduceOpTmpl {

template <uint32_t Pattern, uint32_t Loops, uint32_t InnerLoops>
constexpr ReduceSchLoopInfo GetSchLoopInfo()
{
    constexpr int32_t kept = Loops / 10;
    ReduceSchLoopInfo info{Pattern / 10, 1, kept, {}, Loops % 10, {}, InnerLoops / 10, {0, 2, 4, 6, 8},
                           InnerLoops % 10, {1, 3, 5, 7}, Pattern % 10};
    // Cores that share reduced axes loop over the kept ones first.
    for (int32_t at = 0; at < kept; ++at) info.loopAAxis[at] = info.loopRAxis[at] = 2 * at;
    for (int32_t at = 0; at < 4; ++at) info.loopRAxis[kept + at] = 2 * at + 1;
    return info;
}

// The second stage of a group: its partial results are the rows of a matrix.
constexpr ReduceSchLoopInfo GetGroupSchLoopInfo() { return {PATTERN_RA, 1, 1, {1}, 0, {}, 0, {}, 1, {0}, PATTERN_RA}; }

template <auto Info>
constexpr bool IsBlockCutA() { return !Info->loopRCount; }
template <auto Info>
constexpr bool IsLoopSpliteAAxis(int32_t axis) { return Info->loopACount && axis == Info->loopAAxis[Info->loopACount - 1]; }
template <auto Info>
constexpr bool IsLoopSpliteRAxis(int32_t axis)
{
    return (Info->loopRCount && axis == Info->loopRAxis[Info->loopRCount - 1]) ||
           (Info->loopInnerRCount && axis == Info->loopInnerRAxis[Info->loopInnerRCount - 1]);
}
template <bool StartsKept>
constexpr bool IsAxisA(int32_t axis) { return axis % 2 != StartsKept; }

// `places` has a `stride` for each axis, which is the tile's length along it.
template <auto Info, int32_t Axis, class Places, class Tiling>
constexpr uint64_t GetBurstLen(Places& places, Tiling& tiling) { return places[Axis].stride * tiling->stride[Axis]; }
template <auto Info, class Places, class Tiling>
uint64_t GetRepeatStride(int32_t axis, Places& places, Tiling& tiling, uint64_t& stride)
{
    return stride = tiling->stride[axis], places[axis].stride;
}
template <auto Info, bool EndsKept, int32_t Rank, class Places>
int32_t CaculateInnerA(Places& places)
{
    int32_t product = 1;
    for (int32_t axis = Rank - 2 + EndsKept; axis >= 0 && !IsLoopSpliteAAxis<Info>(axis); axis -= 2) product *= places[axis].stride;
    return product;
}

inline uint64_t CalLog2(uint64_t value) { return 63 - __builtin_clzll(value | 1); }
// The largest power of two below `value`, but 0 and 1 are their own.
inline uint64_t FindNearestPower2(uint64_t value) { return value < 2 ? value : uint64_t{1} << CalLog2(value - 1); }
// How many merges follow the partial result of this number.
inline int64_t GetCacheID(int64_t number) { return __builtin_ctzll(~number); }

template <HardEvent Event>
void SetEvent(HardEvent pipes, ::opsrepo::Site site = ::opsrepo::Site())
{
    const TEventID id = GetTPipePtr()->FetchEventID(pipes, site);
    SetFlag<Event>(id, site), WaitFlag<Event>(id, site);
}

}  // namespace Ops::Base::ReduceOpTmpl
