// The names that come with any of the high-level APIs' host helpers.
#pragma once

#include "graph/tensor.h"
#include "opsrepo/generated/shared_types.h"

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// Wherever kernel_operator.h can be included, it defines these, with other types.
#if !__has_include("opsrepo/language.h")
constexpr uint32_t ONE_BLK_SIZE = 32, BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
#endif

}  // namespace AscendC
