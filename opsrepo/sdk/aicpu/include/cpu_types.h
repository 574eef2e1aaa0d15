#pragma once

#include <cstdint>

#include "graph/c_types.h"

#define AICPU_VISIBILITY

namespace aicpu {

#define OPSREPO_ENTRY(name, number, bits) name = number,
enum DataType { OPSREPO_DATA_TYPES(OPSREPO_ENTRY) DT_MAX, DT_BFLOAT16 = DT_BF16 };
#undef OPSREPO_ENTRY

#define OPSREPO_ENTRY(name, number) name = number,
enum Format : int32_t { OPSREPO_FORMATS(OPSREPO_ENTRY) FORMAT_END };
#undef OPSREPO_ENTRY

enum DeviceType { HOST, DEVICE };

}  // namespace aicpu
