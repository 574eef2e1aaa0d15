// What the C API has on ascend950, besides the spellings that opsrepo/device/isa/reg/c_api.py declares.
#pragma once

#include "opsrepo/reg/intrinsics.h"

#define OPSREPO_VECTOR(Element) using vector_##Element = opsrepo::reg::Vector<Element>;
OPSREPO_VECTOR(int8_t) OPSREPO_VECTOR(uint8_t) OPSREPO_VECTOR(int16_t) OPSREPO_VECTOR(uint16_t) OPSREPO_VECTOR(int32_t)
OPSREPO_VECTOR(uint32_t) OPSREPO_VECTOR(int64_t) OPSREPO_VECTOR(uint64_t) OPSREPO_VECTOR(half) OPSREPO_VECTOR(bfloat16_t)
OPSREPO_VECTOR(float) OPSREPO_VECTOR(hifloat8_t) OPSREPO_VECTOR(fp8_e4m3fn_t) OPSREPO_VECTOR(fp8_e5m2_t)
OPSREPO_VECTOR(fp8_e8m0_t) OPSREPO_VECTOR(fp4x2_e1m2_t) OPSREPO_VECTOR(fp4x2_e2m1_t) OPSREPO_VECTOR(int4x2_t)
#undef OPSREPO_VECTOR
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg = vector_address;

#define asc_create_mask_b8 pset_b8
#define asc_create_mask_b16 pset_b16
#define asc_create_mask_b32 pset_b32
#define asc_mem_bar mem_bar

namespace opsrepo::reg {

using AscendC::Reg::LoadDist, AscendC::Reg::StoreDist;

// The distributions for elements of that size. Where there is none, it is one that the device refuses.
template <class T>
struct OfSize {
    template <class Dist>
    static constexpr Dist Pick(Dist b8, Dist b16, Dist b32, Dist b64) { return sizeof(T) == 1 ? b8 : sizeof(T) == 2 ? b16 : sizeof(T) == 4 ? b32 : b64; }

    static constexpr LoadDist NO_LOAD = LoadDist::DIST_BDINTLV;
    static constexpr StoreDist NO_STORE = StoreDist::DIST_MRG4CHN_B8;
    static constexpr LoadDist BRC = Pick(LoadDist::DIST_BRC_B8, LoadDist::DIST_BRC_B16, LoadDist::DIST_BRC_B32, NO_LOAD);
    static constexpr LoadDist E2B = Pick(NO_LOAD, LoadDist::DIST_E2B_B16, LoadDist::DIST_E2B_B32, NO_LOAD);
    static constexpr LoadDist US = Pick(LoadDist::DIST_US_B8, LoadDist::DIST_US_B16, NO_LOAD, NO_LOAD);
    static constexpr LoadDist DS = Pick(LoadDist::DIST_DS_B8, LoadDist::DIST_DS_B16, NO_LOAD, NO_LOAD);
    static constexpr LoadDist UNPACK = Pick(LoadDist::DIST_UNPACK_B8, LoadDist::DIST_UNPACK_B16, LoadDist::DIST_UNPACK_B32, NO_LOAD);
    static constexpr LoadDist DINTLV = Pick(LoadDist::DIST_DINTLV_B8, LoadDist::DIST_DINTLV_B16, LoadDist::DIST_DINTLV_B32, NO_LOAD);
    static constexpr StoreDist PACK = Pick(NO_STORE, StoreDist::DIST_PACK_B16, StoreDist::DIST_PACK_B32, StoreDist::DIST_PACK_B64);
    static constexpr StoreDist INTLV = Pick(StoreDist::DIST_INTLV_B8, StoreDist::DIST_INTLV_B16, StoreDist::DIST_INTLV_B32, NO_STORE);
    static constexpr StoreDist FIRST_ELEMENT =
        Pick(StoreDist::DIST_FIRST_ELEMENT_B8, StoreDist::DIST_FIRST_ELEMENT_B16, StoreDist::DIST_FIRST_ELEMENT_B32, NO_STORE);
};

constexpr CastCode CastAs(int layout, int saturates, AscendC::RoundMode rounding)
{
    using namespace AscendC::Reg;
    return CastTrait{RegLayout(layout), SatMode(saturates), MaskMergeMode::ZEROING, rounding};
}

// Pairs of four-bit integers are reached through a pointer to one of them.
template <class T>
OPSREPO_INLINE T*& Holding(T*& pointer) { return pointer; }
template <class T>
OPSREPO_INLINE int4x2_t*& Holding(AscendC::int4b_t*& pointer) { return reinterpret_cast<int4x2_t*&>(pointer); }

// The chip's compiler needs a constant for the part, but the signature does not make it one.
template <int16_t Part = 0, class T>
void MaskFromPart(vector_bool& dst, Vector<T>& src, int16_t part, Site site)
{
    if constexpr (Part < 8 * sizeof(T)) {
        if (part != Part) return MaskFromPart<Part + 1>(dst, src, part, site);
    }
    AscendC::Reg::MaskGenWithRegTensor<T, Part>(dst, src, site);
}

}  // namespace opsrepo::reg

constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }
inline int64_t asc_get_ar_spr(OPSREPO_SITE) { return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(site); }
inline int64_t asc_get_squeeze_status(OPSREPO_SITE) { return asc_get_ar_spr(site); }
inline int64_t asc_get_ctrl(OPSREPO_SITE) { return AscendC::GetCtrlSpr<0, 63>(site); }
inline void asc_set_ctrl(uint64_t bits, OPSREPO_SITE) { AscendC::SetCtrlSpr<0, 63>(bits, site); }

// Only the mode that waits is emulated.
enum ascMutexExecuteMode { ASC_LOCK_BLOCK };
inline void asc_lock(pipe_t pipe, uint8_t id, ascMutexExecuteMode = ASC_LOCK_BLOCK, OPSREPO_SITE) { opsrepo::isa::Lock(pipe, id, site); }
inline void asc_unlock(pipe_t pipe, uint8_t id, ascMutexExecuteMode = ASC_LOCK_BLOCK, OPSREPO_SITE) { opsrepo::isa::Unlock(pipe, id, site); }
