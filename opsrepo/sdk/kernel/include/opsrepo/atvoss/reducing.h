// What an operator's own reduction inherits. It may change a tile before that is reduced, by a PadValue of its own.
#pragma once

#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"

namespace opsrepo::atvoss {

template <class T, isa::Reduction How>
struct Reducing : Ops::Base::Vec::ReduceOp<T> {
    static constexpr isa::Reduction opsrepoReduction = How;

    // A tile here has no gaps between its elements, so nothing needs filling.
    template <class Pattern, class Input, class Shape, class Padding>
    void PadValue(const AscendC::LocalTensor<T>&, Shape&, Padding&) {}

    template <class U>
    U GetPaddingValue()
    {
        if constexpr (How == isa::Reduction::SUM || How == isa::Reduction::PRODUCT) return U(How == isa::Reduction::PRODUCT);
        else if constexpr (!std::is_integral<U>::value) return U(How == isa::Reduction::MAXIMUM ? -__builtin_inff() : __builtin_inff());
        else return How == isa::Reduction::MAXIMUM ? std::numeric_limits<U>::min() : std::numeric_limits<U>::max();
    }

    // These are here only so that the schedule can tell when a class hides them.
    enum OpsrepoStep { Compute, ComputeBatchInvariant, UpdateCache, BisectionPreHandle, CopyIn };
};

#define OPSREPO_REPLACES(Step)                                                                            \
    template <class Function, class = void> constexpr bool replaces##Step = true;                        \
    template <class Function>                                                                             \
    constexpr bool replaces##Step<Function, std::enable_if_t<std::is_enum<decltype(Function::Step)>::value>> = false;
OPSREPO_REPLACES(Compute) OPSREPO_REPLACES(ComputeBatchInvariant) OPSREPO_REPLACES(UpdateCache)
OPSREPO_REPLACES(BisectionPreHandle) OPSREPO_REPLACES(CopyIn)
#undef OPSREPO_REPLACES

}  // namespace opsrepo::atvoss

namespace Ops::Base::Vec {

constexpr uint16_t VL_LEN = GetVRegSize(), BLOCK_SIZE = GetUbBlockSize();

template <class T>
constexpr bool IsB64() { return sizeof(T) == 8; }

template <const auto& Trait, bool, class Pattern, class Input, class T, class Shape, class Padding>
void DoPadding(T*, T, Shape&, Padding& gaps, ::opsrepo::Site site = ::opsrepo::Site())
{
    if (gaps.burstPaddingLen || gaps.rPaddingLen || gaps.aPaddingLen) ::opsrepo::isa::RefuseTiling("has gaps for DoPadding to fill", site);
}

}  // namespace Ops::Base::Vec
