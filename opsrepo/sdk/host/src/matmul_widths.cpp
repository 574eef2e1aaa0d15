#include "opsrepo/host/matmul_tiling.h"

namespace matmul_tiling {

static std::map<DataType, uint32_t> Widths(uint32_t bitsPerUnit)
{
    using T = DataType;
    const std::pair<uint32_t, std::vector<T>> byBits[] = {
        {4, {T::DT_INT4, T::DT_FLOAT4_E2M1, T::DT_FLOAT4_E1M2}},
        {8, {T::DT_INT8, T::DT_UINT8, T::DT_HIFLOAT8, T::DT_FLOAT8_E4M3FN, T::DT_FLOAT8_E5M2, T::DT_FLOAT8_E8M0}},
        {16, {T::DT_INT16, T::DT_UINT16, T::DT_FLOAT16, T::DT_BF16, T::DT_BFLOAT16}},
        {32, {T::DT_INT32, T::DT_UINT32, T::DT_FLOAT}},
        {64, {T::DT_INT64, T::DT_UINT64}},
    };
    std::map<DataType, uint32_t> widths;
    for (const auto& [bits, types] : byBits) {
        for (T type : types) {
            widths[type] = std::max(bits / bitsPerUnit, 1u);
        }
    }
    return widths;
}

// Early, because operators' own constants may read them.
[[gnu::init_priority(101)]] const std::map<DataType, uint32_t> DTYPE_BIT_TAB = Widths(1), DTYPE_BYTE_TAB = Widths(8);

}  // namespace matmul_tiling
