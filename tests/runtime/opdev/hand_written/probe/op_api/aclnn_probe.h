#pragma once

#include "aclnn/aclnn_base.h"

// With no ACLNN_API and no extern "C", as some real operators have it.
aclnnStatus aclnnProbeGetWorkspaceSize(const char* which, const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnProbe(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
