// For kernels that walk the tiles of BroadcastTiling by themselves. `cut` is its ubSplitAxis. A tile's indices are
// those of the axes before that one, and then its number along it.
#pragma once

#include "opsrepo/atvoss/tiles.h"

namespace Ops::Base {

constexpr int64_t BROADCAST_MAX_DIMS = 8, NDDMA_MAX_DIMS = 5, NDDMA_THROW_DIMS = 3;

template <size_t N>
int64_t BroadcastFuseAxes(const int64_t (&dims)[N], int64_t first, int64_t end)
{
    return first < end ? dims[first] * BroadcastFuseAxes(dims, first + 1, end) : 1;
}

template <size_t N>
void BroadcastGetAxesIndices(int64_t (&indices)[N], int64_t tile, const int64_t (&dims)[N], int64_t cut, int64_t tiles)
{
    int64_t pieces = tiles / BroadcastFuseAxes(dims, 0, cut);
    for (; cut > 0; pieces = dims[--cut]) indices[cut] = tile % pieces, tile /= pieces;
    indices[0] = tile;
}

template <size_t N>
void BroadcastUpdateAxesIndices(int64_t (&indices)[N], const int64_t (&dims)[N], int64_t cut, int64_t pieces)
{
    for (; cut >= 0 && ++indices[cut] == pieces; pieces = cut ? dims[cut - 1] : 0, --cut) indices[cut] = 0;
}

template <size_t N>
int64_t BroadcastGetGmOffset(const int64_t (&indices)[N], const int64_t (&strides)[N], int64_t cut, int64_t tileLength)
{
    int64_t offset = indices[cut] * tileLength * strides[cut];
    while (cut--) offset += indices[cut] * strides[cut];
    return offset;
}

template <class T, class U, size_t N>
void DataCopyMoveAlign(AscendC::GlobalTensor<T>& from, AscendC::LocalTensor<U>& to, const int64_t (&strides)[N], int64_t cut,
                       int64_t length, int64_t offset, ::opsrepo::Site site = ::opsrepo::Site())
{
    ::opsrepo::atvoss::Tile::Flat(offset, length * strides[cut]).Load(to.template ReinterpretCast<uint8_t>(),
        reinterpret_cast<uint8_t*>(from.address_), ::opsrepo::atvoss::DENSE, 8 * sizeof(T), false, site);
}

// Each loads one input's part of a tile, in the output's shape. The chip needs a loop for more than five axes.
#define OPSREPO_LOAD_TILE(Name, mostAxes)                                                                                  \
    template <class T, class U, size_t N>                                                                                  \
    void Name(AscendC::GlobalTensor<T>& from, AscendC::LocalTensor<U>& to, const int64_t (&dims)[N],                       \
              const int64_t (&outputStrides)[N], const int64_t (&strides)[N], const int64_t (&indices)[N], int64_t cut,    \
              int64_t rank, int64_t length, int64_t tileLength, ::opsrepo::Site site = ::opsrepo::Site())                  \
    {                                                                                                                      \
        const int64_t offset = BroadcastGetGmOffset(indices, strides, cut, tileLength);                                    \
        if (strides[cut] == outputStrides[cut]) return DataCopyMoveAlign(from, to, strides, cut, length, offset, site);    \
        if (rank - cut > mostAxes) ::opsrepo::isa::RefuseTiling("has more axes in a tile than " #Name " can load", site); \
        uint32_t shape[N] = {static_cast<uint32_t>(length)};                                                               \
        for (int64_t axis = cut + 1; axis < rank; ++axis) shape[axis - cut] = dims[axis];                                  \
        ::opsrepo::isa::CopyInBrc(to.template ReinterpretCast<uint8_t>(), reinterpret_cast<uint8_t*>(from.address_ + offset), \
                                  8 * sizeof(T), rank - cut, shape, outputStrides + cut, strides + cut, site);             \
    }
OPSREPO_LOAD_TILE(BroadcastNddmaWithoutLoop, NDDMA_MAX_DIMS)
OPSREPO_LOAD_TILE(BroadcastNddmaWithoutLoopNoInline, NDDMA_MAX_DIMS)
OPSREPO_LOAD_TILE(BroadcastNddmaWithLoop, BROADCAST_MAX_DIMS)
OPSREPO_LOAD_TILE(BroadcastNddmaWithLoopNoInline, BROADCAST_MAX_DIMS)
OPSREPO_LOAD_TILE(BroadcastNddmaWithLoopContiguousFuseAxis, BROADCAST_MAX_DIMS)
#undef OPSREPO_LOAD_TILE

}  // namespace Ops::Base
