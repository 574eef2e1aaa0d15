// What generated aclnn functions call. Built packages depend on it, so it only ever grows.
#pragma once

#include "aclnn/acl_meta.h"

extern "C" {

enum OpsrepoRole {
    OPSREPO_INPUT = 0, OPSREPO_ATTRIBUTE = 1, OPSREPO_OUTPUT = 2,
    // Only in opdev_call.h.
    OPSREPO_WORKSPACE = 3, OPSREPO_OUTPUT_SHAPE = 4, OPSREPO_ATTRIBUTE_NAME = 5, OPSREPO_OPTION = 6,
    OPSREPO_REFERENCE = 7
};

enum OpsrepoKind {
    OPSREPO_TENSOR = 0, OPSREPO_TENSOR_LIST = 1, OPSREPO_SCALAR = 2, OPSREPO_SCALAR_LIST = 3,
    OPSREPO_INT_ARRAY = 4, OPSREPO_FLOAT_ARRAY = 5, OPSREPO_BOOL_ARRAY = 6,
    OPSREPO_INT = 7, OPSREPO_FLOAT = 8, OPSREPO_BOOL = 9, OPSREPO_STRING = 10,
    OPSREPO_DATA_TYPE = 11,  // as an int64_t
    OPSREPO_NUMBERS = 12     // int64_t values: a count, then that many
};

// Within a role, arguments are in the order of the operator's definition.
struct OpsrepoArgument {
    OpsrepoRole role;
    OpsrepoKind kind;
    const void* value;  // the object itself, or the address of an int64_t, double or bool
};

ACL_FUNC_VISIBILITY aclnnStatus OpsrepoPrepareOperator(const char* function, const char* opType,
                                                       const OpsrepoArgument* arguments, size_t count,
                                                       uint64_t* workspaceSize, aclOpExecutor** executor);

// For a static library. `package` is the operator as text, which goes to the device unless it knows `packageId`.
ACL_FUNC_VISIBILITY aclnnStatus OpsrepoPrepareEmbedded(const char* packageId, const char* package, const char* function,
                                                       const char* opType, const OpsrepoArgument* arguments,
                                                       size_t count, uint64_t* workspaceSize, aclOpExecutor** executor);

ACL_FUNC_VISIBILITY aclnnStatus OpsrepoRunExecutor(const char* function, void* workspace, uint64_t workspaceSize,
                                                   aclOpExecutor* executor, aclrtStream stream);
}
