// CANN's op_api tests run on computers with no NPU: their stubs accept each launch and drop it. So does this.
#include <mutex>
#include <set>
#include <string_view>

#include "opdev/op_errno.h"
#include "opsrepo/opdev_call.h"
#include "opsrepo/request.h"

namespace {

std::mutex lock;
// Those of hand-written functions. With their launches dropped, they hold no work.
std::set<const aclOpExecutor*> emptyExecutors;

// The tests never call aclInit.
const aclError started = OpsrepoStartDevice("an op_api test");

}  // namespace

extern "C" {

decltype(OpsrepoAskV1) __real_OpsrepoAskV1;
decltype(OpsrepoRunExecutor) __real_OpsrepoRunExecutor;

aclnnStatus __wrap_OpsrepoAskV1(const OpsrepoQuestionV1* question, OpsrepoNumbersV1* answer)
{
    static const int64_t NO_BYTES = 0;
    const std::string_view method = question->method;
    if (method == "ai_core" || method == "ai_cpu" || method == "dsa") {
        *answer = {};
        return OK;
    }
    if (method == "workspace_size") {
        *answer = {&NO_BYTES, 1};
        return OK;
    }
    if (method == "release") {
        const std::lock_guard<std::mutex> locked(lock);
        emptyExecutors.insert(question->executor);
    }
    return __real_OpsrepoAskV1(question, answer);
}

aclnnStatus __wrap_OpsrepoRunExecutor(const char* function, void* workspace, uint64_t workspaceSize,
                                      aclOpExecutor* executor, aclrtStream stream)
{
    if (executor == nullptr || (workspace == nullptr && workspaceSize > 0)) {
        return OpsrepoFail(function, ACLNN_ERR_PARAM_NULLPTR, "the executor or the workspace is null.");
    }
    const std::lock_guard<std::mutex> locked(lock);
    return emptyExecutors.erase(executor) != 0
               ? aclDestroyAclOpExecutor(executor)
               : __real_OpsrepoRunExecutor(function, workspace, workspaceSize, executor, stream);
}

}  // extern "C"
