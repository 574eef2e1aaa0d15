#pragma once

#include <vector>

#include "opdev/common_types.h"

// It has no memory.
aclTensor* Described(const std::vector<int64_t>& shape, aclDataType type = ACL_FLOAT);
