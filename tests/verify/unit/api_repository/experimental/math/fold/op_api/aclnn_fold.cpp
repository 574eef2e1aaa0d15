#include "aclnn_fold.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/contiguous.h"
#include "opdev/aicpu/aicpu_task.h"
#include "opdev/make_op_executor.h"
#include "opdev/platform.h"

OP_TYPE_REGISTER(Fold);
OP_TYPE_REGISTER(Unheard);

static aclnnStatus Record(const aclTensor* x, aclTensor* out, aclOpExecutor* executor)
{
    aclTensor* y = executor->AllocTensor(x->GetDataType(), op::Format::FORMAT_ND, op::Format::FORMAT_ND);
    if (x->GetDataType() == op::DataType::DT_BOOL) {
        return INFER_SHAPE(Unheard, OP_INPUT(x), OP_OUTPUT(y));
    }
    CHECK_RET(INFER_SHAPE(Fold, OP_INPUT(x), OP_OUTPUT(y)) == ACLNN_SUCCESS, ACLNN_ERR_INNER);
    CHECK_COND(y->GetViewShape() == out->GetViewShape(), ACLNN_ERR_PARAM_INVALID, "out must be half of x.");
    static op::internal::AicpuTaskSpace space("Fold");
    const aclnnStatus added = x->GetDataType() == op::DataType::DT_FLOAT
                                  ? ADD_TO_LAUNCHER_LIST_AICORE(Fold, OP_INPUT(x), OP_OUTPUT(y))
                                  : ADD_TO_LAUNCHER_LIST_AICPU(Fold, OP_ATTR_NAMES(), OP_INPUT(x), OP_OUTPUT(y));
    CHECK_RET(added == ACLNN_SUCCESS, added);
    const aclTensor* converted = l0op::Cast(y, out->GetDataType(), executor);
    return l0op::ViewCopy(converted, out, executor) != nullptr ? ACLNN_SUCCESS : ACLNN_ERR_INNER_NULLPTR;
}

aclnnStatus aclnnFoldGetWorkspaceSize(const aclTensor* x, const aclIntArray* axes, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor)
{
    CHECK_RET(op::GetCurrentPlatformInfo().GetSocVersion() == op::SocVersion::ASCEND910B, ACLNN_ERR_RUNTIME_ERROR);
    CHECK_RET(x != nullptr, ACLNN_ERR_PARAM_NULLPTR);
    CHECK_RET(axes->Size() == 2 && (*axes)[1] == 7, ACLNN_ERR_PARAM_INVALID);
    auto recording = CREATE_EXECUTOR();
    const aclnnStatus status = Record(x, out, recording.get());
    CHECK_RET(status == ACLNN_SUCCESS, status);
    *workspaceSize = recording->GetWorkspaceSize();
    recording.ReleaseTo(executor);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnFold(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
