// One call to the device process. The toolkit's own libraries use it; programs and packages do not.
#pragma once

#include <string>

#include "acl/acl_base.h"
#include "opsrepo/json.h"

extern "C" {
// Starts the device process unless it runs already.
ACL_FUNC_VISIBILITY aclError OpsrepoStartDevice(const char* function);
// The reply is valid until this thread's next exchange.
ACL_FUNC_VISIBILITY const char* OpsrepoExchange(const char* request);
// Prints the message, keeps it for aclGetRecentErrMsg, and returns `status`.
ACL_FUNC_VISIBILITY int OpsrepoFail(const char* function, int status, const char* message);
// From now on the exit status is not 0 if the device has found an error.
ACL_FUNC_VISIBILITY void OpsrepoJudgeAtExit();
// Where this process sees the given device memory. Other pointers come back unchanged.
ACL_FUNC_VISIBILITY void* OpsrepoHostView(const void* pointer);
}

#pragma GCC visibility push(hidden)
namespace opsrepo {

class Request {
public:
    // `call` is "service.method" of opsrepo/runtime/server.py; `function` is the name that the user called.
    Request(const char* function, const char* call) : function_(function), call_(call) {}

    Request& With(const char* name, Json value);
    Request& WithPointer(const char* name, const void* pointer);

    int Send();

    // Sends, and on success stores the reply's "value" in `*result`.
    template <typename T>
    int SendFor(T* result)
    {
        if (result == nullptr) {
            return OpsrepoFail(function_, ACL_ERROR_INVALID_PARAM, "the pointer for the result is null.");
        }
        int status = Send();
        if (status == ACL_SUCCESS) {
            *result = (T)reply["value"].AsUnsigned();
        }
        return status;
    }

    Json reply;

private:
    const char* function_;
    const char* call_;
    Json arguments_ = Json::Object();
};

}  // namespace opsrepo
#pragma GCC visibility pop
