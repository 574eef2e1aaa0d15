#pragma once

#include "opsrepo/built_in_call.h"

inline aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape, aclDataType dataType,
                                                    uint64_t* weightTensorSize)
{
    opsrepo::BuiltInCall call(__func__, tensorShape && weightTensorSize);
    const int64_t type = dataType;
    const int64_t size = call.Ask("weight_size", {call.In(tensorShape, OPSREPO_INT_ARRAY), call.In(&type, OPSREPO_DATA_TYPE)});
    if (call.status == 0) *weightTensorSize = size;
    return call.status;
}

inline aclnnStatus aclnnCalculateMatmulWeightSize(const aclIntArray* tensorShape, uint64_t* weightTensorSize)
{
    return aclnnCalculateMatmulWeightSizeV2(tensorShape, ACL_FLOAT16, weightTensorSize);
}

inline aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* mmWeightRef, uint64_t* workspaceSize,
                                                          aclOpExecutor** executor)
{
    opsrepo::BuiltInCall call(__func__, mmWeightRef && workspaceSize && executor);
    const aclTensor* converted = call.Level0("TransMatmulWeight", {call.In(mmWeightRef)});
    if (call.Finish(mmWeightRef, mmWeightRef, workspaceSize, executor) != 0) return call.status;
    OpsrepoTensorV1 fields, layout;
    OpsrepoReadTensorV1(mmWeightRef, &fields);
    OpsrepoReadTensorV1(converted, &layout);
    fields.storageFormat = layout.storageFormat, fields.storageShape = layout.storageShape, fields.originalShape = fields.viewShape;
    OpsrepoWriteTensorV1(mmWeightRef, &fields);
    return call.status;
}

inline aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    return OpsrepoRunExecutor(__func__, workspace, workspaceSize, executor, stream);
}
