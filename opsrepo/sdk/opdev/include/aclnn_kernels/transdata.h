#pragma once

#include "opsrepo/opdev/launch.h"

namespace l0op {

// Renames the format, and moves nothing.
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor = nullptr);
// The built-in layer has no blocked formats: these two compile, and end a program that calls them.
const aclTensor* TransData(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor);
const aclTensor* TransDataSpecial(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor);

}  // namespace l0op
