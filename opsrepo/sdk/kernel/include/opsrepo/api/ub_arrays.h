// What a declaration of an array in __ubuf__, __cbuf__ and so on is rewritten to (opsrepo/toolchain/ub_arrays.py).
#pragma once

namespace opsrepo {

// An extern array has no size. It takes the rest of its memory.
template <class Array, int Number, AscendC::TPosition Position = AscendC::TPosition::VECCALC>
OPSREPO_OUTLINE Array& UbArray(Site site = Site())
{
    static const char identity = 0;
    uint32_t bytes = 0;
    if constexpr (std::extent<Array>::value > 0) bytes = sizeof(Array);
    const AscendC::LocalTensor<uint8_t> whole(isa::PlaceArray(reinterpret_cast<uint64_t>(&identity), bytes, Position, site));
    return *reinterpret_cast<Array*>(whole.GetPhyAddr());
}

}  // namespace opsrepo
