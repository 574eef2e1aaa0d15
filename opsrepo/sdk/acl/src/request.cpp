#include "opsrepo/request.h"

#include <execinfo.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace opsrepo {

Request& Request::With(const char* name, Json value)
{
    arguments_.Set(name, std::move(value));
    return *this;
}

Request& Request::WithPointer(const char* name, const void* pointer)
{
    return With(name, reinterpret_cast<uintptr_t>(pointer));
}

int Request::Send()
{
    // The runtime, unlike aclnn, works without aclInit.
    const bool starts = strncmp(call_, "acl.", 4) == 0 || strncmp(call_, "program.", 8) == 0;
    if (const int status = starts ? OpsrepoStartDevice(function_) : ACL_SUCCESS; status != ACL_SUCCESS) {
        return status;
    }
    Json request = Json::Object();
    request.Set("function", function_).Set("call", call_).Set("thread", syscall(SYS_gettid));
    const char* places[] = {getenv("ASCEND_CUSTOM_OPP_PATH"), getenv("ASCEND_OPP_PATH"), getenv("ASCEND_HOME_PATH")};
    request.Set("arguments", arguments_).Set("search_path", Json::List(places, 3));
    // For a finding about this call, which names the program's line.
    constexpr int MOST_CALLERS = 8;
    void* callers[MOST_CALLERS];
    uintptr_t addresses[MOST_CALLERS];
    const int count = backtrace(callers, MOST_CALLERS);
    for (int index = 0; index < count; ++index) addresses[index] = reinterpret_cast<uintptr_t>(callers[index]);
    request.Set("callers", Json::List(addresses, count));
    reply = Json::Parse(OpsrepoExchange(request.Dump().c_str()));
    if (reply["status"].IsNull()) {
        return OpsrepoFail(function_, ACL_ERROR_INTERNAL_ERROR, "the device process sent a reply that makes no sense.");
    }
    int status = static_cast<int>(reply["status"].AsInt());
    return status == ACL_SUCCESS ? status : OpsrepoFail(function_, status, reply["message"].AsString().c_str());
}

}  // namespace opsrepo
