// Matmul is not emulated. Its types can be named, so that a kernel that never makes one compiles.
// The classes are left incomplete: the compiler then names the line that does make one.
#pragma once

#include "kernel_operator.h"
#include "opsrepo/internal/rounding.h"

namespace AscendC {

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

template <TPosition Position, CubeFormat Format, class Element, bool Transposed = false,
          LayoutMode Layout = LayoutMode::NONE, bool Shared = false, TPosition = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = Position;
    static constexpr CubeFormat format = Format;
    static constexpr LayoutMode layout = Layout;
    static constexpr bool isTrans = Transposed, ibShare = Shared;
};

// Only a Matmul would read its settings.
struct MatmulConfig {};
#define OPSREPO_CONFIG(Kind)  \
    template <class... Given> \
    constexpr MatmulConfig Get##Kind##Config(Given...) { return {}; }
OPSREPO_CONFIG(Normal) OPSREPO_CONFIG(MDL) OPSREPO_CONFIG(SpecialMDL) OPSREPO_CONFIG(Basic) OPSREPO_CONFIG(SpecialBasic)
OPSREPO_CONFIG(IBShareNorm)
#undef OPSREPO_CONFIG
constexpr MatmulConfig CFG_NORM, CFG_MDL, CFG_IBSHARE_NORM;

template <auto...>
struct MatmulCallBackFunc {};
template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class... More>
class Matmul;
template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class... More>
class MatmulImpl;

}  // namespace AscendC

namespace matmul = AscendC;
