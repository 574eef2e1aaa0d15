#pragma once

#include "opsrepo/built_in_call.h"

inline aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, const aclDataType dtype, aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor)
{
    opsrepo::BuiltInCall call(__func__, self && out && workspaceSize && executor);
    const int64_t type = dtype;
    const aclTensor* dense = call.Level0("Contiguous", {call.In(self)});
    const aclTensor* converted = call.Level0("Cast", {call.In(dense), call.In(&type, OPSREPO_DATA_TYPE)});
    call.Level0("ViewCopy", {call.In(converted), call.In(out)});
    return call.Finish(self, out, workspaceSize, executor);
}

inline aclnnStatus aclnnCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    return OpsrepoRunExecutor(__func__, workspace, workspaceSize, executor, stream);
}
