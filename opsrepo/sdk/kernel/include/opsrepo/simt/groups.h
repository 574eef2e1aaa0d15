// Cooperative groups. Each is a whole block, or some lanes of one warp.
#pragma once

#include "opsrepo/simt/constants.h"

#if __NPU_ARCH__ == 3510 && !defined(OPSREPO_SCAN)
namespace opsrepo::simt {

constexpr uint32_t WHOLE_BLOCK = 0;

// The lane of the member with that rank.
inline uint32_t NthLane(uint32_t members, uint32_t rank)
{
    for (; rank; --rank) members &= members - 1;
    return __builtin_ctz(members);
}

// Some lanes, and their place among the parts of the group that they were cut from.
struct Members {
    uint32_t mask, part, parts;

    uint32_t Count() const { return mask ? __builtin_popcount(mask) : blockDim.x * blockDim.y * blockDim.z; }
    uint32_t Rank() const { return mask ? __builtin_popcount(mask & lanemask_lt()) : place.rank; }

    Members Tile(uint32_t size, const ThreadSite& site) const
    {
        const uint32_t lane = FirstLane(size, site), first = Rank() / size * size, count = Count();
        uint32_t chosen = 0;
        for (uint32_t rank = first; rank < first + size && rank < count; ++rank) chosen |= 1u << (mask ? NthLane(mask, rank) : lane + rank - first);
        return {chosen, first / size, (count + size - 1) / size};
    }
};

}  // namespace opsrepo::simt

namespace cooperative_groups {

enum class group_type : unsigned int { thread_block_type, tiled_group_type, coalesced_group_type };

class thread_group {
public:
    thread_group(group_type type, opsrepo::simt::Members members) : opsrepoMembers(members), type_(type) {}

    unsigned long long size() const { return opsrepoMembers.Count(); }
    unsigned long long num_threads() const { return size(); }
    unsigned long long thread_rank() const { return opsrepoMembers.Rank(); }
    group_type get_type() const { return type_; }
    void sync(OPSREPO_THREAD_SITE) const
    {
        opsrepo::simt::Synchronise(opsrepoMembers.mask ? OPSREPO_GROUP_SYNC : OPSREPO_BARRIER, 0, opsrepoMembers.mask, site);
    }

    opsrepo::simt::Members opsrepoMembers;

private:
    group_type type_;
};
using tiled_group = thread_group;

struct thread_block : thread_group {
    thread_block() : thread_group(group_type::thread_block_type, {opsrepo::simt::WHOLE_BLOCK, 0, 1}) {}

    static void sync(OPSREPO_THREAD_SITE) { asc_syncthreads(site); }
    static unsigned int thread_rank() { return opsrepo::simt::place.rank; }
    static unsigned int size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned int num_threads() { return size(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

struct coalesced_group : thread_group {
    using thread_group::thread_group;

    unsigned long long meta_group_rank() const { return opsrepoMembers.part; }
    unsigned long long meta_group_size() const { return opsrepoMembers.parts; }

    template <class T> T shfl(T value, int rank, OPSREPO_THREAD_SITE) const { return From(static_cast<uint32_t>(rank) % size(), value, site); }
    template <class T> T shfl_up(T value, unsigned int delta, OPSREPO_THREAD_SITE) const { return From(thread_rank() - delta, value, site); }
    template <class T> T shfl_down(T value, unsigned int delta, OPSREPO_THREAD_SITE) const { return From(thread_rank() + delta, value, site); }

    int any(int holds, OPSREPO_THREAD_SITE) const { return ballot(holds, site) != 0; }
    int all(int holds, OPSREPO_THREAD_SITE) const { return __builtin_popcount(ballot(holds, site)) == static_cast<int>(size()); }
    // A bit for each rank.
    unsigned int ballot(int holds, OPSREPO_THREAD_SITE) const
    {
        const uint32_t lanes = opsrepo::simt::Ballot(holds, opsrepoMembers.mask, site);
        uint32_t ranks = 0, rank = 0;
        for (uint32_t rest = opsrepoMembers.mask; rest; rest &= rest - 1) ranks |= (lanes >> __builtin_ctz(rest) & 1) << rank++;
        return ranks;
    }

protected:
    // A rank that the group lacks gives the thread its own value.
    template <class T>
    T From(uint64_t rank, T value, const opsrepo::simt::ThreadSite& site) const
    {
        const uint32_t lane = rank < size() ? opsrepo::simt::NthLane(opsrepoMembers.mask, rank) : laneid();
        return opsrepo::simt::Shuffle(value, lane, opsrepoMembers.mask, site);
    }
};

template <unsigned int Size, class Parent = void>
struct thread_block_tile : coalesced_group {
    static_assert(Size >= 1 && Size <= 32 && !(Size & (Size - 1)), "a tile has 1, 2, 4, 8, 16 or 32 threads");

    explicit thread_block_tile(opsrepo::simt::Members members) : coalesced_group(group_type::tiled_group_type, members) {}
    template <class Given, class = std::enable_if_t<std::is_same_v<Given, Parent>>>
    thread_block_tile(const Given& parent, OPSREPO_THREAD_SITE) : thread_block_tile(parent.opsrepoMembers.Tile(Size, site)) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other>& other) : coalesced_group(other) {}

    static constexpr unsigned long long size() { return Size; }
    static constexpr unsigned long long num_threads() { return Size; }
    static unsigned long long thread_rank() { return opsrepo::simt::place.rank % Size; }
    unsigned int meta_group_rank() const { return opsrepoMembers.part; }
    unsigned int meta_group_size() const { return opsrepoMembers.parts; }
    template <class T> T shfl_xor(T value, unsigned int bits, OPSREPO_THREAD_SITE) const { return From(thread_rank() ^ bits, value, site); }
};

inline thread_block this_thread_block() { return {}; }
inline coalesced_group coalesced_threads(OPSREPO_THREAD_SITE) { return {group_type::coalesced_group_type, {asc_activemask(site), 0, 1}}; }

template <unsigned int Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent, OPSREPO_THREAD_SITE)
{
    return thread_block_tile<Size, Parent>(parent.opsrepoMembers.Tile(Size, site));
}
inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned int size, OPSREPO_THREAD_SITE)
{
    return {parent.get_type(), parent.opsrepoMembers.Tile(size, site)};
}
inline thread_group tiled_partition(const thread_group& parent, unsigned int size, OPSREPO_THREAD_SITE)
{
    const bool isCoalesced = parent.get_type() == group_type::coalesced_group_type;
    return {isCoalesced ? parent.get_type() : group_type::tiled_group_type, parent.opsrepoMembers.Tile(size, site)};
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool holds, OPSREPO_THREAD_SITE)
{
    const uint32_t all = parent.opsrepoMembers.mask, chosen = opsrepo::simt::Ballot(holds, all, site) & all;
    const bool isSplit = chosen && chosen != all;
    return {group_type::coalesced_group_type, {holds ? chosen : all & ~chosen, isSplit && holds, isSplit ? 2u : 1u}};
}

}  // namespace cooperative_groups
#endif
