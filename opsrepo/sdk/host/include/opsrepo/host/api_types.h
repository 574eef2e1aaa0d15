// The names that come with any of the high-level APIs' host helpers.
#pragma once

#include "graph/tensor.h"
#include "opsrepo/generated/shared_types.h"

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// Wherever kernel_operator.h can be included, it defines these.
#if !__has_include("opsrepo/language.h")
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256;
#endif

}  // namespace AscendC
