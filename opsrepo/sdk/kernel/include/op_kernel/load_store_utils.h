// The operator repositories' common way to work on any type in registers of floats, on ascend950.
#pragma once

#include "kernel_operator.h"

namespace ops {

using namespace AscendC;

#define OPSREPO_TRAIT(name, layout, saturation, rounding) \
    constexpr Reg::CastTrait name = {Reg::RegLayout::layout, Reg::SatMode::saturation, Reg::MaskMergeMode::ZEROING, RoundMode::rounding}
OPSREPO_TRAIT(castTraitB162B32, ZERO, UNKNOWN, UNKNOWN);
OPSREPO_TRAIT(castTraitB322B16, ZERO, NO_SAT, CAST_RINT);
OPSREPO_TRAIT(castTraitB322Int32, UNKNOWN, NO_SAT, CAST_TRUNC);
OPSREPO_TRAIT(castTraitB322Int16, ZERO, NO_SAT, CAST_TRUNC);
OPSREPO_TRAIT(castTraitB162Int8, ZERO, NO_SAT, CAST_TRUNC);
#undef OPSREPO_TRAIT

}  // namespace ops

namespace opsrepo::common {

using Floats = AscendC::Reg::RegTensor<float>;
using Mask = AscendC::Reg::MaskReg;
template <class T>
constexpr bool isShortFloat = std::is_same<T, half>::value || std::is_same<T, bfloat16_t>::value;

// Each value ends in the low bytes of its float's lane.
template <class T>
void Narrow(AscendC::Reg::RegTensor<T>& narrow, Floats& floats, Mask& mask, Site site)
{
    using AscendC::Reg::Cast;
    if constexpr (sizeof(T) == 1) {
        AscendC::Reg::RegTensor<half> between;
        Cast<half, float, ops::castTraitB322Int16>(between, floats, mask, site);
        Cast<T, half, ops::castTraitB162Int8>(narrow, between, mask, site);
    } else {
        constexpr reg::CastCode trait = isShortFloat<T> ? ops::castTraitB322B16 : sizeof(T) == 2 ? ops::castTraitB322Int16 : ops::castTraitB322Int32;
        Cast<T, float, trait>(narrow, floats, mask, site);
    }
}

}  // namespace opsrepo::common

namespace ops {

#define OPSREPO_FLOATS opsrepo::common::Floats&
#define OPSREPO_HERE opsrepo::Site site = opsrepo::Site()

template <class T>
void LoadOneTensorForDtypeT(T* from, OPSREPO_FLOATS floats, Reg::MaskReg& mask, uint32_t offset, OPSREPO_HERE)
{
    if constexpr (opsrepo::common::isShortFloat<T>) {
        Reg::RegTensor<T> spread;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(spread, from + offset, site);
        Reg::Cast<float, T, castTraitB162B32>(floats, spread, mask, site);
    } else {
        Reg::LoadAlign(floats, reinterpret_cast<float*>(from) + offset, site);
    }
}

template <class T>
void LoadTwoTensorForDtypeT(T* from0, T* from1, OPSREPO_FLOATS floats0, OPSREPO_FLOATS floats1, Reg::MaskReg& mask0,
                            Reg::MaskReg& mask1, uint32_t offset0, uint32_t offset1, OPSREPO_HERE)
{
    LoadOneTensorForDtypeT(from0, floats0, mask0, offset0, site);
    LoadOneTensorForDtypeT(from1, floats1, mask1, offset1, site);
}

template <class T>
void StoreOneTensorForDtypeT(T* to, OPSREPO_FLOATS floats, Reg::MaskReg& mask, uint32_t offset, OPSREPO_HERE)
{
    if constexpr (sizeof(T) < 4 || std::is_same<T, int32_t>::value) {
        using Dist = Reg::StoreDist;
        constexpr Dist packing = sizeof(T) == 1 ? Dist::DIST_PACK4_B32 : sizeof(T) == 2 ? Dist::DIST_PACK_B32 : Dist::DIST_NORM;
        Reg::RegTensor<T> narrow;
        opsrepo::common::Narrow(narrow, floats, mask, site);
        Reg::StoreAlign<T, packing>(to + offset, narrow, mask, site);
    } else {
        Reg::StoreAlign(reinterpret_cast<float*>(to) + offset, floats, mask, site);
    }
}

template <class T>
void LoadUnAlignOneTensor(T*& from, OPSREPO_FLOATS floats, Reg::UnalignReg& rest, Reg::MaskReg& mask, uint32_t count, OPSREPO_HERE)
{
    if constexpr (opsrepo::common::isShortFloat<T>) {
        Reg::RegTensor<T> dense, spread;
        Reg::LoadUnAlign(dense, rest, from, count, site);
        Reg::UnPack((Reg::RegTensor<uint32_t>&)spread, (Reg::RegTensor<uint16_t>&)dense, site);
        Reg::Cast<float, T, castTraitB162B32>(floats, spread, mask, site);
    } else {
        Reg::LoadUnAlign(floats, rest, from, count, site);
    }
}

template <class T>
void StoreUnAlignOneTensor(T*& to, OPSREPO_FLOATS floats, Reg::UnalignReg& rest, Reg::MaskReg& mask, uint32_t count, OPSREPO_HERE)
{
    if constexpr (opsrepo::common::isShortFloat<T>) {
        Reg::RegTensor<T> spread, dense;
        opsrepo::common::Narrow(spread, floats, mask, site);
        Reg::Pack((Reg::RegTensor<uint16_t>&)dense, (Reg::RegTensor<uint32_t>&)spread, site);
        Reg::StoreUnAlign(to, dense, rest, count, site);
    } else {
        Reg::StoreUnAlign(to, floats, rest, count, site);
    }
}

#undef OPSREPO_FLOATS
#undef OPSREPO_HERE

}  // namespace ops
