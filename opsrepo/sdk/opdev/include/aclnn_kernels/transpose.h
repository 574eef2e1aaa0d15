#pragma once

#include "opsrepo/opdev/launch.h"

namespace l0op {

const aclTensor* Transpose(const aclTensor* x, const aclIntArray* axes, aclOpExecutor* executor);
const aclTensor* Transpose(const aclTensor* x, const aclTensor* y, const aclTensor* axes, aclOpExecutor* executor);

}  // namespace l0op
