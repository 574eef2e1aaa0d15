// The types of AscendC::Reg, and the ways to begin a vector function.
#pragma once

#include "opsrepo/reg/tape.h"

#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __no_simd_vf_fusion__
#define __VEC_SCOPE__ if (::opsrepo::reg::Scope opsrepoScope; false) {} else

namespace opsrepo::reg {

// Kernels cast between references to these, so all have one layout.
template <class T>
struct Vector : Register {
    using ActualT = T;
    static constexpr int REG_NUM = 1;

    OPSREPO_INLINE Vector(Declared at = Declared()) : Register(at) {}
};

struct Predicate : Register {
    using ActualT = void;
    static constexpr int REG_NUM = 1;

    OPSREPO_INLINE Predicate(Declared at = Declared()) : Register(at) {}
};

struct Unaligned : Register {
    using ActualT = void;
    static constexpr int REG_NUM = 1;
};

struct Offset {
    int64_t bytes = 0;
    uint32_t step = 0;  // of the innermost loop
};

template <class Operand>
constexpr uint64_t operandWord = dtypeOf<typename Operand::ActualT> | Operand::REG_NUM;

// Functions take traits as these numbers. g++ 12 crashes if a reference is given a static member of a class template.
enum class RegisterCount : int {};
enum class CastCode : uint32_t {};

}  // namespace opsrepo::reg

using vector_bool = opsrepo::reg::Predicate;
using vector_align = opsrepo::reg::Unaligned;
using vector_address = opsrepo::reg::Offset;

namespace AscendC {
namespace Reg {

using MaskReg = vector_bool;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;
using AddrReg = vector_address;
using AscendC::GetSpr, AscendC::ReduceType;

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;

    constexpr operator opsrepo::reg::RegisterCount() const { return opsrepo::reg::RegisterCount(REG_NUM); }
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = opsrepo::reg::Vector<T>;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;

    RegType reg[REG_NUM];

    OPSREPO_INLINE RegTensor(opsrepo::reg::Declared at = opsrepo::reg::Declared()) : reg{at} {}
    operator RegType&() { return reg[0]; }
};

template <class T, const RegTrait& other = RegTraitNumOne>
constexpr bool CheckRegTrait() { return T::REG_NUM == other.REG_NUM; }

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;

    constexpr operator opsrepo::reg::CastCode() const
    {
        return opsrepo::reg::CastCode(uint8_t(layoutMode) | uint8_t(satMode) << 8 | uint8_t(mrgMode) << 16 | uint32_t(roundMode) << 24);
    }
};
inline constexpr CastTrait castTrait = {};

#define OPSREPO_MODE(Name, ...)                         \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        __VA_ARGS__;                                    \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    }
OPSREPO_MODE(Exp);
OPSREPO_MODE(Ln);
OPSREPO_MODE(Log);
OPSREPO_MODE(Log2);
OPSREPO_MODE(Log10);
OPSREPO_MODE(Div, bool precisionMode = false);
OPSREPO_MODE(Sqrt, bool precisionMode = false);
#undef OPSREPO_MODE

template <class T>
constexpr AddrReg CreateAddrReg(uint16_t index, uint32_t stride)
{
    return {int64_t{index} * static_cast<int32_t>(stride) * static_cast<int64_t>(sizeof(T)), static_cast<uint32_t>(stride * sizeof(T))};
}
template <class T, class... Inner>
constexpr AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1, Inner... inner)
{
    static_assert(sizeof...(Inner) <= 4, "an address register follows at most four loops");
    AddrReg offset = CreateAddrReg<T>(index1, stride1, inner...);
    offset.bytes += CreateAddrReg<T>(index0, stride0).bytes;
    return offset;
}

}  // namespace Reg

namespace MicroAPI = Reg;

// The test of the arguments leaves SIMT functions, which are given their threads first, to overloads of their own.
template <auto Function, class... Arguments, class = decltype(Function(std::declval<Arguments&>()...))>
inline void VF_CALL(Arguments&&... arguments)
{
    if constexpr (g_coreType == AIV) {
        __VEC_SCOPE__ { Function(arguments...); }
    }
}

}  // namespace AscendC

template <auto Function, class... Arguments, class = decltype(Function(std::declval<Arguments&>()...))>
inline void asc_vf_call(Arguments&&... arguments) { AscendC::VF_CALL<Function>(arguments...); }

namespace opsrepo::reg {

constexpr AscendC::Reg::MaskMergeMode MergeMode(AscendC::Reg::MaskMergeMode mode) { return mode; }
template <class Specific>
constexpr AscendC::Reg::MaskMergeMode MergeMode(const Specific* mode) { return mode->mrgMode; }

template <class Mode>
constexpr bool IsExact(Mode) { return false; }
constexpr bool IsExact(const AscendC::Reg::SqrtSpecificMode* mode)
{
    return mode->precisionMode || mode->algo == AscendC::SqrtAlgo::PRECISION_0ULP_FTZ_FALSE;
}
constexpr bool IsExact(const AscendC::Reg::DivSpecificMode* mode)
{
    using AscendC::DivAlgo;
    return mode->precisionMode || mode->algo == DivAlgo::PRECISION_0ULP_FTZ_TRUE || mode->algo == DivAlgo::PRECISION_0ULP_FTZ_FALSE;
}

constexpr bool KeepsSubnormals(AscendC::Reg::MaskMergeMode) { return false; }
template <class Specific>
constexpr bool KeepsSubnormals(const Specific* mode) { return mode->algo == decltype(mode->algo)::PRECISION_1ULP_FTZ_FALSE; }
constexpr bool KeepsSubnormals(const AscendC::Reg::SqrtSpecificMode* mode)
{
    return IsExact(mode) || KeepsSubnormals<>(mode) || mode->algo == AscendC::SqrtAlgo::FAST_INVERSE;
}
constexpr bool KeepsSubnormals(const AscendC::Reg::DivSpecificMode* mode)
{
    return KeepsSubnormals<>(mode) || mode->algo == AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE;
}

template <class Named, class Operand>
constexpr bool namesTypeOf = std::is_same<Named, AscendC::Reg::DefaultType>::value ||
                             std::is_same<std::remove_cv_t<Named>, std::remove_cv_t<typename Operand::ActualT>>::value;

}  // namespace opsrepo::reg
