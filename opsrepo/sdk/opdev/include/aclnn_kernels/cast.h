#pragma once

#include "opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Cast(const aclTensor* x, op::DataType dataType, aclOpExecutor* executor);
const aclTensor* CastOnlyForConvBackward(const aclTensor* x, op::DataType dataType, aclOpExecutor* executor);

}  // namespace l0op
