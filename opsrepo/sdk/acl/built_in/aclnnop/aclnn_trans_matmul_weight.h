// Of CANN's built-in package, for examples whose repository lacks it. Inline, so that it never hides a package's own.
#pragma once

#include "aclnn/aclnn_base.h"
#include "opsrepo/opdev_call.h"

namespace opsrepo {

inline aclnnStatus AskAboutWeight(const char* function, const char* method, aclOpExecutor* executor,
                                  const OpsrepoArgument* arguments, size_t count, uint64_t* result)
{
    const OpsrepoQuestionV1 question{function, method, executor, "TransMatmulWeight", nullptr, 0, arguments, count};
    OpsrepoNumbersV1 answer;
    const aclnnStatus status = OpsrepoAskV1(&question, &answer);
    if (status == 0 && result != nullptr) *result = answer.values[0];
    return status;
}

inline aclnnStatus RefuseNull(const char* function)
{
    constexpr aclnnStatus PARAM_NULLPTR = 161001;
    OpsrepoReportV1(function, PARAM_NULLPTR, "an argument is null.");
    return PARAM_NULLPTR;
}

}  // namespace opsrepo

inline aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape, aclDataType dataType,
                                                    uint64_t* weightTensorSize)
{
    if (tensorShape == nullptr || weightTensorSize == nullptr) return opsrepo::RefuseNull(__func__);
    const int64_t type = dataType;
    const OpsrepoArgument arguments[] = {{OPSREPO_INPUT, OPSREPO_INT_ARRAY, tensorShape}, {OPSREPO_INPUT, OPSREPO_DATA_TYPE, &type}};
    return opsrepo::AskAboutWeight(__func__, "weight_size", nullptr, arguments, 2, weightTensorSize);
}

inline aclnnStatus aclnnCalculateMatmulWeightSize(const aclIntArray* tensorShape, uint64_t* weightTensorSize)
{
    return aclnnCalculateMatmulWeightSizeV2(tensorShape, ACL_FLOAT16, weightTensorSize);
}

inline aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* mmWeightRef, uint64_t* workspaceSize,
                                                          aclOpExecutor** executor)
{
    if (mmWeightRef == nullptr || workspaceSize == nullptr || executor == nullptr) return opsrepo::RefuseNull(__func__);
    aclOpExecutor* const begun = OpsrepoBeginExecutorV1(__func__);
    const OpsrepoArgument weight[] = {{OPSREPO_INPUT, OPSREPO_TENSOR, mmWeightRef}, {OPSREPO_OUTPUT, OPSREPO_TENSOR, mmWeightRef}};
    uint64_t converted = 0;
    aclnnStatus status = opsrepo::AskAboutWeight(__func__, "level0", begun, weight, 1, &converted);
    if (status == 0) status = opsrepo::AskAboutWeight(__func__, "workspace_size", begun, nullptr, 0, workspaceSize);
    if (status == 0) status = opsrepo::AskAboutWeight(__func__, "release", begun, weight, 2, nullptr);
    if (status != 0) return aclDestroyAclOpExecutor(begun), status;

    OpsrepoTensorV1 fields, layout;
    OpsrepoReadTensorV1(mmWeightRef, &fields);
    OpsrepoReadTensorV1(reinterpret_cast<const aclTensor*>(converted), &layout);
    fields.storageFormat = layout.storageFormat, fields.storageShape = layout.storageShape, fields.originalShape = fields.viewShape;
    OpsrepoWriteTensorV1(mmWeightRef, &fields);
    *executor = begun;
    return status;
}

inline aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    return OpsrepoRunExecutor(__func__, workspace, workspaceSize, executor, stream);
}
