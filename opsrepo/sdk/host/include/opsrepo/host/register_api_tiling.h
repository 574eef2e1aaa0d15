// Helpers of the high-level APIs that only chips with vector registers have. Each fails by name.
#pragma once

#include "opsrepo/host/api_types.h"
#include "opsrepo/host/not_emulated.h"

namespace opsrepo::host {

// The toolkit's helpers for the radix sorts answer nothing on other chips. They log that, and the caller goes on.
void RefuseRadixHelper(const char* name);

}  // namespace opsrepo::host

namespace AscendC {

inline void GetSortMaxMinTmpSize(const ge::Shape&, ge::DataType, ge::DataType, bool, const SortConfig&, uint32_t&, uint32_t&)
{
    opsrepo::host::RefuseRadixHelper(__func__);
}
inline bool GetTopKMaxMinTmpSize(int32_t, int32_t, int32_t, bool, bool, TopKMode, bool, ge::DataType, const TopKConfig&, uint32_t&,
                                 uint32_t&)
{
    opsrepo::host::RefuseRadixHelper(__func__);
    return false;
}

#define OPSREPO_HELPERS(Api)                                                                            \
    template <typename... Given> void Get##Api##MaxMinTmpSize(const Given&...) OPSREPO_NEEDS_REGISTERS \
    template <typename... Given> void Get##Api##TmpBufferFactorSize(const Given&...) OPSREPO_NEEDS_REGISTERS
OPSREPO_HELPERS(BitwiseAnd) OPSREPO_HELPERS(BitwiseNot) OPSREPO_HELPERS(BitwiseOr) OPSREPO_HELPERS(BitwiseXor)
OPSREPO_HELPERS(LogicalAnd) OPSREPO_HELPERS(LogicalAnds) OPSREPO_HELPERS(LogicalNot) OPSREPO_HELPERS(LogicalOr)
OPSREPO_HELPERS(LogicalOrs) OPSREPO_HELPERS(LogicalXor) OPSREPO_HELPERS(IsInf) OPSREPO_HELPERS(IsNan)
OPSREPO_HELPERS(Fma) OPSREPO_HELPERS(Hypot) OPSREPO_HELPERS(Rint) OPSREPO_HELPERS(SinCos) OPSREPO_HELPERS(Where)
OPSREPO_HELPERS(Quantize) OPSREPO_HELPERS(AntiQuantize) OPSREPO_HELPERS(Dequantize)
#undef OPSREPO_HELPERS

}  // namespace AscendC
