// All that hand-written aclnn code needs of libnnopbase. The opdev classes are linked into each package, and reach the
// toolkit only through these. Built packages depend on them, so a change is a new function with the next number.
#pragma once

#include "opsrepo/aclnn_call.h"

extern "C" {

struct OpsrepoNumbersV1 {
    const int64_t* values;
    size_t count;
};

enum OpsrepoPlacement { OPSREPO_ON_DEVICE = 0, OPSREPO_IN_WORKSPACE = 1, OPSREPO_ON_HOST = 2 };

// Data types and formats are ge's numbers. Offsets and strides count elements.
struct OpsrepoTensorV1 {
    int32_t dataType, viewFormat, storageFormat, originalFormat;
    OpsrepoNumbersV1 viewShape, viewStrides, storageShape, originalShape;
    int64_t viewOffset;
    // These belong to the storage, which views share.
    int64_t storageOffset;
    void* address;
    OpsrepoPlacement placement;
};

// A method of opsrepo/runtime/opdev/questions.py, and what it is called with. Only the first two are required.
struct OpsrepoQuestionV1 {
    const char* function;
    const char* method;
    aclOpExecutor* executor;
    const char* name;
    const char* file;
    int64_t line;
    const OpsrepoArgument* arguments;
    size_t count;
};

// Those that take a tensor, scalar or array end the program if it is null or destroyed.

// What it points to is valid until the tensor changes.
ACL_FUNC_VISIBILITY void OpsrepoReadTensorV1(const aclTensor* tensor, OpsrepoTensorV1* fields);
ACL_FUNC_VISIBILITY void OpsrepoWriteTensorV1(const aclTensor* tensor, const OpsrepoTensorV1* fields);
// Memory of the caller's that lives as long as the tensor. Each `destroy` function has a slot of its own.
ACL_FUNC_VISIBILITY void** OpsrepoTensorSlotV1(const aclTensor* tensor, void (*destroy)(void*));
// The items of an array or list, with their count; or the value of a scalar, with its data type.
ACL_FUNC_VISIBILITY void* OpsrepoContentsV1(const void* object, OpsrepoKind kind, uint64_t* countOrDataType);
// For `new`: an array of numbers or flags starts out empty, and its constructor fills it.
ACL_FUNC_VISIBILITY void* OpsrepoNewArrayV1(OpsrepoKind kind);
ACL_FUNC_VISIBILITY void OpsrepoFillArrayV1(void* array, OpsrepoKind kind, const void* values, uint64_t count);

// Null on failure. A static library redirects this call, to add its operators with OpsrepoEmbedV1.
ACL_FUNC_VISIBILITY aclOpExecutor* OpsrepoBeginExecutorV1(const char* function);
ACL_FUNC_VISIBILITY aclnnStatus OpsrepoEmbedV1(const char* function, aclOpExecutor* executor, const char* packageId,
                                               const char* package);
// The executor owns the tensor. Its storage is that of `viewOf`, or else new, with `hostBytes` zeros if on the host.
ACL_FUNC_VISIBILITY aclTensor* OpsrepoNewTensorV1(aclOpExecutor* executor, const OpsrepoTensorV1* fields,
                                                  const aclTensor* viewOf, size_t hostBytes);
// Hands an object from an aclCreate function to the executor. A list is then destroyed without its members.
ACL_FUNC_VISIBILITY void OpsrepoAdoptV1(aclOpExecutor* executor, OpsrepoKind kind, const void* object);

// The answer is valid until this thread's next question. A tensor is answered as its address.
ACL_FUNC_VISIBILITY aclnnStatus OpsrepoAskV1(const OpsrepoQuestionV1* question, OpsrepoNumbersV1* answer);
ACL_FUNC_VISIBILITY aclnnStatus OpsrepoConvertV1(const char* function, void* to, int32_t toType, const void* from,
                                                 int32_t fromType, size_t count);
// Prints the message, and keeps it for aclGetRecentErrMsg and the verdict.
ACL_FUNC_VISIBILITY void OpsrepoReportV1(const char* function, int status, const char* message);
}
