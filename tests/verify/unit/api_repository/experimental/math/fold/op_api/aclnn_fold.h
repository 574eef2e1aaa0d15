#pragma once

#include "aclnn/aclnn_base.h"

extern "C" aclnnStatus aclnnFoldGetWorkspaceSize(const aclTensor* x, const aclIntArray* axes, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
extern "C" aclnnStatus aclnnFold(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
