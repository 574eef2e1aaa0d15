#pragma once

#include "opsrepo/built_in_call.h"

inline aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor)
{
    opsrepo::BuiltInCall call(__func__, self && dims && out && workspaceSize && executor);
    const aclTensor* dense = call.Level0("Contiguous", {call.In(self)});
    const aclTensor* turned = call.Level0("Transpose", {call.In(dense), call.In(dims, OPSREPO_INT_ARRAY)});
    call.Level0("ViewCopy", {call.In(turned), call.In(out)});
    return call.Finish(self, out, workspaceSize, executor);
}

inline aclnnStatus aclnnPermute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    return OpsrepoRunExecutor(__func__, workspace, workspaceSize, executor, stream);
}
