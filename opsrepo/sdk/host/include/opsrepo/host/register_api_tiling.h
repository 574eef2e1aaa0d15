// Work space of the high-level APIs that only ascend950 has. Their planners in opsrepo/device/isa have the same terms.
#pragma once

#include <tuple>

#include "graph/types.h"
#include "opsrepo/host/api_types.h"
#include "opsrepo/host/work_space.h"
#include "tiling/platform/platform_ascendc.h"

namespace opsrepo::host {

// The toolkit's helpers for the radix sorts answer nothing on other chips. They log that, and the caller goes on.
bool HasRadixSorts(const char* helper);

}  // namespace opsrepo::host

namespace AscendC {

inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType values, ge::DataType indices, bool isReuseSource,
                                 const SortConfig& config, uint32_t& most, uint32_t& least)
{
    using namespace opsrepo::work;
    if (!opsrepo::host::HasRadixSorts(__func__)) return;
    const int size = ge::GetSizeByDataType(values);
    const bool makesIndices = config.hasDstIndex && !config.hasSrcIndex;
    const int copied = isReuseSource ? 0 : size + (config.hasSrcIndex ? ge::GetSizeByDataType(indices) : 0);
    const int each = size == 1 ? 7 - 2 * makesIndices : 7 + copied + 4 * makesIndices;
    most = least = Count(config.type == SortType::MERGE_SORT ? 8ll * Elements(shape) : 1ll * each * WholeBlocks(Elements(shape)) + 512);
}

inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                                 bool isLargest, ge::DataType type, const TopKConfig& config, uint32_t& most, uint32_t& least)
{
    if (!opsrepo::host::HasRadixSorts(__func__) || inner % 32 || k < 1 || k > inner) return false;
    const int64_t size = ge::GetSizeByDataType(type), row = inner;
    const bool isUnsigned = type == ge::DT_UINT8 || type == ge::DT_UINT16 || type == ge::DT_UINT32 || type == ge::DT_UINT64;
    const int64_t chosen = size * (size == 8 ? std::max<int64_t>(row, 256) : row) + std::max<int64_t>(4 * row, 512);
    const int64_t keys = isReuseSource || (isUnsigned && isLargest) ? 0 : size * row;
    const int64_t indices = isInitIndex ? 0 : 4 * row * (mode == TopKMode::TOPK_NSMALL ? outter : 1);
    uint32_t sorting = 0;
    if (config.sorted) GetSortMaxMinTmpSize(ge::Shape({k}), type, ge::DT_INT32, false, {SortType::RADIX_SORT, true, true, true}, sorting, sorting);
    most = least = opsrepo::work::Count(chosen + keys + indices + sorting);
    return true;
}

inline void GetSinCosMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t, bool, uint32_t& most,
                                   uint32_t& least)
{
    most = least = opsrepo::work::Count(8ll * opsrepo::work::WholeBlocks(opsrepo::work::Elements(shape)) + 32);
}
inline void GetSinCosTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t typeSize, uint32_t& liveNodes, uint32_t& extra)
{
    liveNodes = typeSize == 4 ? 2 : 4, extra = typeSize == 4 ? 32 : 0;
}

// The others work in registers alone. Their parameters differ, but the last two are always the answers.
#define OPSREPO_NO_WORK(Name)                                                \
    template <class... Given>                                                \
    void Name(Given&&... given)                                              \
    {                                                                        \
        auto all = std::tie(given...);                                       \
        std::get<sizeof...(Given) - 2>(all) = std::get<sizeof...(Given) - 1>(all) = 0; \
    }
#define OPSREPO_HELPERS(Api) OPSREPO_NO_WORK(Get##Api##MaxMinTmpSize) OPSREPO_NO_WORK(Get##Api##TmpBufferFactorSize)
OPSREPO_HELPERS(BitwiseAnd) OPSREPO_HELPERS(BitwiseNot) OPSREPO_HELPERS(BitwiseOr) OPSREPO_HELPERS(BitwiseXor)
OPSREPO_HELPERS(LogicalAnd) OPSREPO_HELPERS(LogicalAnds) OPSREPO_HELPERS(LogicalNot) OPSREPO_HELPERS(LogicalOr)
OPSREPO_HELPERS(LogicalOrs) OPSREPO_HELPERS(LogicalXor) OPSREPO_HELPERS(IsInf) OPSREPO_HELPERS(IsNan)
OPSREPO_HELPERS(Fma) OPSREPO_HELPERS(Hypot) OPSREPO_HELPERS(Rint) OPSREPO_HELPERS(Where)
OPSREPO_HELPERS(Quantize) OPSREPO_HELPERS(AntiQuantize) OPSREPO_HELPERS(Dequantize)
#undef OPSREPO_HELPERS
#undef OPSREPO_NO_WORK

}  // namespace AscendC
