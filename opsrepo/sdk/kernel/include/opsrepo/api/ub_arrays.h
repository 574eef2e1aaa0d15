// What a declaration of an array in __ubuf__, __cbuf__ and so on is rewritten to
// (opsrepo/toolchain/kernels/ub_arrays.py).
#pragma once

namespace opsrepo {

// An extern array has no size. It takes the rest of its memory.
template <class Array, int Number, AscendC::TPosition Position = AscendC::TPosition::VECCALC>
OPSREPO_OUTLINE Array& UbArray(Site site = Site())
{
    // The threads of a block all pass the declaration. One of them asks.
    static struct {
        uint64_t block;
        Array* array;
    } known;
    if (device->thread_block && known.block == device->thread_block) return *known.array;
    uint32_t bytes = 0;
    if constexpr (std::extent<Array>::value > 0) bytes = sizeof(Array);
    const AscendC::LocalTensor<uint8_t> whole(isa::PlaceArray(reinterpret_cast<uint64_t>(&known), bytes, Position, site));
    known = {device->thread_block, reinterpret_cast<Array*>(whole.GetPhyAddr())};
    return *known.array;
}

}  // namespace opsrepo
