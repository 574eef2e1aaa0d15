// ge::DataType and ge::Format. Free of the standard library's containers, so that kernels may include it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "graph/c_types.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;          // the only dimension of a shape whose rank is unknown
constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0;
constexpr uint32_t kBitNumOfOneByte = 8;
constexpr int32_t kDataTypeSizeBitOffset = 1000;  // sizes above this count bits

#define OPSREPO_ENTRY(name, number, bits) name = number,
enum DataType { OPSREPO_DATA_TYPES(OPSREPO_ENTRY) DT_MAX };
#undef OPSREPO_ENTRY

// The fixed type leaves room for the sub-format and C0 fields above the low byte.
#define OPSREPO_ENTRY(name, number) name = number,
enum Format : int32_t { OPSREPO_FORMATS(OPSREPO_ENTRY) FORMAT_END, FORMAT_MAX = 0xff };
#undef OPSREPO_ENTRY

enum Placement { kPlacementHost = 0, kPlacementDevice = 1, kPlacementEnd };
enum DeviceType { NPU = 0, CPU = 1 };

// Bytes; kDataTypeSizeBitOffset plus the bits for a type narrower than a byte; -1 for a type with no fixed size.
constexpr int GetSizeByDataType(DataType type)
{
#define OPSREPO_ENTRY(name, number, bits) type == number ? bits:
    const int bits = OPSREPO_DATA_TYPES(OPSREPO_ENTRY) 0;
#undef OPSREPO_ENTRY
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

// -1 for a negative count, a type with no fixed size, or an overflow.
constexpr int64_t GetSizeInBytes(int64_t count, DataType type)
{
    const int64_t size = GetSizeByDataType(type);
    const bool inBits = size > kDataTypeSizeBitOffset;
    const int64_t unit = inBits ? size - kDataTypeSizeBitOffset : size;
    if (count < 0 || size < 0 || count > (INT64_MAX - 7) / unit) {
        return -1;
    }
    return inBits ? (count * unit + 7) / 8 : count * unit;
}

constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
constexpr int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
constexpr int32_t GetC0Format(int32_t format) { return (format >> 24) & 0xf; }
constexpr bool HasC0Format(int32_t format) { return GetC0Format(format) > 0; }
constexpr int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
constexpr int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
constexpr int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xff) | (c0 & 0xf) << 24; }
constexpr int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0)
{
    return GetFormatFromSub(primary, sub) | GetFormatFromC0(0, c0);
}

inline const char_t* GetFormatName(Format format)
{
#define OPSREPO_ENTRY(name, number) &#name[sizeof("FORMAT")],
    static const char* const NAMES[] = {OPSREPO_FORMATS(OPSREPO_ENTRY)};
#undef OPSREPO_ENTRY
    return GetPrimaryFormat(format) < FORMAT_END ? NAMES[GetPrimaryFormat(format)] : "UNKNOWN";
}

}  // namespace ge
