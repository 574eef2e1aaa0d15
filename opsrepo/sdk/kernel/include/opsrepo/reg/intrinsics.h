// The compiler's own names for registers, and the few of its intrinsics that kernels and the C API use.
#pragma once

using vector_s8 = opsrepo::reg::Vector<int8_t>;
using vector_u8 = opsrepo::reg::Vector<uint8_t>;
using vector_s16 = opsrepo::reg::Vector<int16_t>;
using vector_u16 = opsrepo::reg::Vector<uint16_t>;
using vector_s32 = opsrepo::reg::Vector<int32_t>;
using vector_u32 = opsrepo::reg::Vector<uint32_t>;
using vector_s64 = opsrepo::reg::Vector<int64_t>;
using vector_u64 = opsrepo::reg::Vector<uint64_t>;
using vector_f16 = opsrepo::reg::Vector<half>;
using vector_bf16 = opsrepo::reg::Vector<bfloat16_t>;
using vector_f32 = opsrepo::reg::Vector<float>;

namespace opsrepo::reg {

template <class Operand>
constexpr Operand& Itself(const Operand& operand) { return const_cast<Operand&>(operand); }

template <auto Value>
using Constant = std::integral_constant<decltype(Value), Value>;

template <AscendC::Reg::MemType Earlier, AscendC::Reg::MemType Later>
struct Barrier {};
struct ScalarBarrier {};

}  // namespace opsrepo::reg

#define OPSREPO_NAME(name, value) inline constexpr opsrepo::reg::Constant<AscendC::Reg::value> name;
#define OPSREPO_PATTERN(name) OPSREPO_NAME(PAT_##name, MaskPattern::name)
OPSREPO_PATTERN(ALL) OPSREPO_PATTERN(VL1) OPSREPO_PATTERN(VL2) OPSREPO_PATTERN(VL3) OPSREPO_PATTERN(VL4) OPSREPO_PATTERN(VL8)
OPSREPO_PATTERN(VL16) OPSREPO_PATTERN(VL32) OPSREPO_PATTERN(VL64) OPSREPO_PATTERN(VL128) OPSREPO_PATTERN(M3) OPSREPO_PATTERN(M4)
OPSREPO_PATTERN(H) OPSREPO_PATTERN(Q) OPSREPO_PATTERN(ALLF)
OPSREPO_NAME(MODE_ZEROING, MaskMergeMode::ZEROING) OPSREPO_NAME(MODE_MERGING, MaskMergeMode::MERGING)
OPSREPO_NAME(POS_LOWEST, HighLowPart::LOWEST) OPSREPO_NAME(POS_HIGHEST, HighLowPart::HIGHEST)
OPSREPO_NAME(POST_UPDATE, PostLiteral::POST_MODE_UPDATE)
#undef OPSREPO_PATTERN
#undef OPSREPO_NAME

#define OPSREPO_BARRIER_NAME(name, earlier, later) \
    inline constexpr opsrepo::reg::Barrier<AscendC::Reg::MemType::earlier, AscendC::Reg::MemType::later> name;
OPSREPO_BARRIER_NAME(VV_ALL, VEC_ALL, VEC_ALL) OPSREPO_BARRIER_NAME(VST_VLD, VEC_STORE, VEC_LOAD)
OPSREPO_BARRIER_NAME(VLD_VST, VEC_LOAD, VEC_STORE) OPSREPO_BARRIER_NAME(VST_VST, VEC_STORE, VEC_STORE)
OPSREPO_BARRIER_NAME(VS_ALL, VEC_ALL, SCALAR_ALL) OPSREPO_BARRIER_NAME(VST_LD, VEC_STORE, SCALAR_LOAD)
OPSREPO_BARRIER_NAME(VLD_ST, VEC_LOAD, SCALAR_STORE) OPSREPO_BARRIER_NAME(VST_ST, VEC_STORE, SCALAR_STORE)
OPSREPO_BARRIER_NAME(SV_ALL, SCALAR_ALL, VEC_ALL) OPSREPO_BARRIER_NAME(ST_VLD, SCALAR_STORE, VEC_LOAD)
OPSREPO_BARRIER_NAME(LD_VST, SCALAR_LOAD, VEC_STORE) OPSREPO_BARRIER_NAME(ST_VST, SCALAR_STORE, VEC_STORE)
#undef OPSREPO_BARRIER_NAME
inline constexpr opsrepo::reg::ScalarBarrier SS_ALL, ST_LD, LD_ST, ST_ST;

template <AscendC::Reg::MemType Earlier, AscendC::Reg::MemType Later>
void mem_bar(opsrepo::reg::Barrier<Earlier, Later>, OPSREPO_SITE) { AscendC::Reg::LocalMemBar<Earlier, Later>(site); }
// Scalar accesses keep their order among themselves anyway.
inline void mem_bar(opsrepo::reg::ScalarBarrier) {}

#define OPSREPO_MASKS(bits)                                                                                               \
    template <class Pattern>                                                                                              \
    vector_bool pset_b##bits(Pattern, OPSREPO_SITE) { return AscendC::Reg::CreateMask<uint##bits##_t, Pattern::value>(site); } \
    template <class Update>                                                                                               \
    vector_bool plt_b##bits(uint32_t& count, Update, OPSREPO_SITE) { return AscendC::Reg::UpdateMask<uint##bits##_t>(count, site); }
OPSREPO_MASKS(8) OPSREPO_MASKS(16) OPSREPO_MASKS(32)
#undef OPSREPO_MASKS

template <class Register, class Scalar>
void vbr(Register& dst, Scalar value, OPSREPO_SITE) { AscendC::Reg::Duplicate(dst, value, site); }

template <class Register, class Scalar, AscendC::Reg::MaskMergeMode Mode>
void vdup(Register& dst, Scalar value, vector_bool mask, std::integral_constant<AscendC::Reg::MaskMergeMode, Mode>, OPSREPO_SITE)
{
    AscendC::Reg::Duplicate<AscendC::Reg::DefaultType, Mode>(dst, value, mask, site);
}

template <class Register, class Position, class Mode>
void vdup(Register& dst, Register src, vector_bool mask, Position, Mode, OPSREPO_SITE)
{
    AscendC::Reg::Duplicate<AscendC::Reg::DefaultType, Position::value, Mode::value>(dst, src, mask, site);
}
