// For the functions of CANN's built-in package that examples prepare their data with.
// They are inline, so that they never hide a package's own.
#pragma once

#include "aclnn/aclnn_base.h"
#include "opsrepo/opdev_call.h"

namespace opsrepo {

// One call's questions to the built-in layer. After a failure, no more are asked.
class BuiltInCall {
public:
    BuiltInCall(const char* function, bool hasArguments) : function_(function)
    {
        if (!hasArguments) OpsrepoReportV1(function, status = 161001, "an argument is null.");
    }

    template <size_t Count>
    int64_t Ask(const char* method, const OpsrepoArgument (&arguments)[Count], const char* name = nullptr)
    {
        const OpsrepoQuestionV1 question{function_, method, executor_, name, nullptr, 0, arguments, Count};
        OpsrepoNumbersV1 answer{};
        if (status == 0) status = OpsrepoAskV1(&question, &answer);
        return status == 0 && answer.count != 0 ? answer.values[0] : 0;
    }

    template <size_t Count>
    const aclTensor* Level0(const char* name, const OpsrepoArgument (&arguments)[Count])
    {
        if (status == 0 && executor_ == nullptr) executor_ = OpsrepoBeginExecutorV1(function_);
        return reinterpret_cast<const aclTensor*>(Ask("level0", arguments, name));
    }

    aclnnStatus Finish(const aclTensor* input, const aclTensor* output, uint64_t* workspaceSize, aclOpExecutor** executor)
    {
        const uint64_t size = Ask("workspace_size", {In(input)});
        Ask("release", {In(input), {OPSREPO_OUTPUT, OPSREPO_TENSOR, output}});
        if (status == 0) *workspaceSize = size, *executor = executor_;
        else if (executor_ != nullptr) aclDestroyAclOpExecutor(executor_);
        return status;
    }

    static OpsrepoArgument In(const void* value, OpsrepoKind kind = OPSREPO_TENSOR) { return {OPSREPO_INPUT, kind, value}; }

    aclnnStatus status = 0;

private:
    const char* function_;
    aclOpExecutor* executor_ = nullptr;
};

}  // namespace opsrepo
