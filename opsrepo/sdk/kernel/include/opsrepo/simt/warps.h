// Votes, shuffles and reductions among the lanes of a warp that reach the same call.
#pragma once

#include "opsrepo/simt/memory.h"

namespace opsrepo::simt {

constexpr uint32_t ALL_LANES = ~0u;

OPSREPO_INLINE int32_t Lane() { return place.rank % warpSize; }

template <class T>
OPSREPO_INLINE const OpsrepoLanes& Exchange(T value, uint32_t members, const ThreadSite& site)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return Synchronise(OPSREPO_EXCHANGE, bits, members, site);
}

// What opsrepo/toolchain/kernels/warp_joins.py puts around a statement. Lanes that enter it together leave it together.
class Join {
public:
    OPSREPO_OUTLINE explicit Join(uint32_t number, ThreadSite where = ThreadSite()) : site(where)
    {
        site.number = 2 * number;
        if (device && device->log_thread) outer = Synchronise(OPSREPO_PART, 0, ALL_LANES, site).outer;
        ++site.number;
    }
    OPSREPO_OUTLINE ~Join()
    {
        if (outer) Synchronise(OPSREPO_JOIN, outer, ALL_LANES, site);
    }

private:
    ThreadSite site;
    uint32_t outer = 0;
};

template <class T>
OPSREPO_INLINE T FromBits(uint64_t bits)
{
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

OPSREPO_OUTLINE uint32_t Ballot(bool holds, uint32_t members, const ThreadSite& site)
{
    const OpsrepoLanes& lanes = Exchange(holds, members, site);
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < warpSize; ++lane) mask |= static_cast<uint32_t>(lanes.values[lane] & 1) << lane;
    return mask & lanes.mask;
}

template <class T>
OPSREPO_INLINE auto Shuffle(T value, uint32_t lane, uint32_t members, const ThreadSite& site)
{
    static_assert(std::is_integral_v<T> || isOneOf<T, float, half, half2, bfloat16_t, bfloat16x2_t>, "a shuffle does not take this type");
    using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int32_t, T>;
    const OpsrepoLanes& lanes = Exchange<Promoted>(value, members, site);
    return FromBits<Promoted>(lanes.mask >> lane & 1 ? lanes.values[lane] : isa::ReadAbsentLane(Site(site.file, site.line)));
}

// The first lane of this one's part of the warp.
OPSREPO_INLINE int32_t FirstLane(int32_t width, const ThreadSite& site)
{
    if (width < 1 || width > warpSize || width & (width - 1)) isa::RefuseShuffleWidth(width, Site(site.file, site.line));
    return Lane() & -width;
}

// In pairs, as on the chip.
template <Update How, class T>
OPSREPO_OUTLINE auto Reduce(T given, const ThreadSite& site)
{
    static_assert((std::is_integral_v<T> && sizeof(T) <= 4) || isOneOf<T, float, half>, "a warp's reduction does not take this type");
    using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int32_t, T>;
    const OpsrepoLanes& lanes = Exchange<Promoted>(given, ALL_LANES, site);
    Promoted values[warpSize];
    uint32_t present = lanes.mask;
    for (uint32_t lane = 0; lane < warpSize; ++lane) values[lane] = FromBits<Promoted>(lanes.values[lane]);
    for (uint32_t step = 1; step < warpSize; step *= 2) {
        for (uint32_t lane = 0; lane < warpSize; lane += 2 * step) {
            if (!(present >> (lane + step) & 1)) continue;
            const Promoted own = values[lane], other = values[lane + step];
            values[lane] = !(present >> lane & 1) ? other : How == Update::ADD ? Promoted(own + other) : Extreme<How == Update::MAX>(own, other);
            present |= 1u << lane;
        }
    }
    return values[0];
}

}  // namespace opsrepo::simt

OPSREPO_SIMT int32_t laneid() { return opsrepo::simt::Lane(); }
OPSREPO_SIMT int32_t lanemask_eq() { return 1u << laneid(); }
OPSREPO_SIMT int32_t lanemask_lt() { return lanemask_eq() - 1; }
OPSREPO_SIMT int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
OPSREPO_SIMT int32_t lanemask_gt() { return ~lanemask_le(); }
OPSREPO_SIMT int32_t lanemask_ge() { return ~lanemask_lt(); }

OPSREPO_SIMT uint32_t asc_ballot(int32_t holds, OPSREPO_THREAD_SITE) { return opsrepo::simt::Ballot(holds, opsrepo::simt::ALL_LANES, site); }
OPSREPO_SIMT uint32_t asc_activemask(OPSREPO_THREAD_SITE) { return asc_ballot(1, site); }
OPSREPO_SIMT int32_t asc_any(int32_t holds, OPSREPO_THREAD_SITE) { return asc_ballot(holds, site) != 0; }
OPSREPO_SIMT int32_t asc_all(int32_t holds, OPSREPO_THREAD_SITE) { return asc_ballot(!holds, site) == 0; }

#define OPSREPO_SHUFFLE(name, Argument, source)                                                  \
    template <class T>                                                                           \
    OPSREPO_INLINE auto name(T value, Argument given, int32_t width = warpSize, OPSREPO_THREAD_SITE) \
    {                                                                                            \
        const int64_t first = opsrepo::simt::FirstLane(width, site);                             \
        [[maybe_unused]] const int64_t own = opsrepo::simt::Lane();                              \
        return opsrepo::simt::Shuffle(value, source, opsrepo::simt::ALL_LANES, site);            \
    }
OPSREPO_SHUFFLE(asc_shfl, int32_t, first + (given & (width - 1)))
OPSREPO_SHUFFLE(asc_shfl_up, uint32_t, own - given < first ? own : own - given)
OPSREPO_SHUFFLE(asc_shfl_down, uint32_t, own + given >= first + width ? own : own + given)
OPSREPO_SHUFFLE(asc_shfl_xor, int32_t, (own ^ (given & 31)) >= first + width ? own : own ^ (given & 31))
#undef OPSREPO_SHUFFLE

template <class T> OPSREPO_INLINE auto asc_reduce_add(T value, OPSREPO_THREAD_SITE) { return opsrepo::simt::Reduce<opsrepo::simt::Update::ADD>(value, site); }
template <class T> OPSREPO_INLINE auto asc_reduce_max(T value, OPSREPO_THREAD_SITE) { return opsrepo::simt::Reduce<opsrepo::simt::Update::MAX>(value, site); }
template <class T> OPSREPO_INLINE auto asc_reduce_min(T value, OPSREPO_THREAD_SITE) { return opsrepo::simt::Reduce<opsrepo::simt::Update::MIN>(value, site); }
