// Graph capture. The tasks are kept here, since they hold the program's pointers.
// opsrepo/runtime/ascendcl/capture.py orders them.
#include <atomic>
#include <map>
#include <mutex>

#include "connection.h"

using opsrepo::Json;
using opsrepo::Request;

#define CAPTURE(method) Request(__func__, "capture." method)

namespace {

std::atomic<bool> hasBegun;
std::mutex& guard = *new std::mutex;
std::map<uint64_t, opsrepo::Task>& tasks = *new std::map<uint64_t, opsrepo::Task>;

opsrepo::Task Find(uint64_t number)
{
    std::lock_guard<std::mutex> held(guard);
    return tasks.at(number);
}

}  // namespace

bool opsrepo::MayBeCapturing() { return hasBegun; }

aclError opsrepo::Queue(const char* function, aclrtStream stream, const Task& task)
{
    uint64_t number = 0;
    if (hasBegun) {
        const aclError status = Request(function, "capture.take").With("name", function).WithPointer("stream", stream).SendFor(&number);
        if (status != ACL_SUCCESS) return status;
    }
    if (number == 0) {
        return task(stream);
    }
    std::lock_guard<std::mutex> held(guard);
    tasks[number] = task;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    hasBegun = true;
    return CAPTURE("begin").WithPointer("stream", stream).With("mode", int(mode)).Send();
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* model) { return CAPTURE("end").WithPointer("stream", stream).SendFor(model); }

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* model)
{
    aclmdlRI found = nullptr;
    const aclError result = CAPTURE("model_of").WithPointer("stream", stream).SendFor(&found);
    if (result == ACL_SUCCESS && status != nullptr) *status = found ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (result == ACL_SUCCESS && model != nullptr) *model = found;
    return result;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode)
{
    return CAPTURE("exchange_mode").With("mode", mode != nullptr ? int(*mode) : 0).SendFor(mode);
}

aclError aclmdlRIExecuteAsync(aclmdlRI model, aclrtStream stream)
{
    for (uint64_t step = 0;;) {
        Request request = CAPTURE("advance");
        aclError status = request.WithPointer("model", model).WithPointer("stream", stream).With("step", step).Send();
        const Json& next = request.reply["value"];
        if (status != ACL_SUCCESS || next.IsNull()) return status;
        status = Find(next["task"].AsUnsigned())(reinterpret_cast<aclrtStream>(next["stream"].AsUnsigned()));
        if (status != ACL_SUCCESS) return status;
        step = next["next"].AsUnsigned();
    }
}

aclError aclmdlRIExecute(aclmdlRI model, int32_t)
{
    const aclError status = aclmdlRIExecuteAsync(model, nullptr);
    return status != ACL_SUCCESS ? status : aclrtSynchronizeStream(nullptr);
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI model, const char* path, uint32_t)
{
    return CAPTURE("describe").WithPointer("model", model).With("path", path).Send();
}

aclError aclmdlRIDestroy(aclmdlRI model)
{
    Request request = CAPTURE("destroy");
    const aclError status = request.WithPointer("model", model).Send();
    std::lock_guard<std::mutex> held(guard);
    if (status == ACL_SUCCESS) {
        for (const Json& number : request.reply["value"].Items()) tasks.erase(number.AsUnsigned());
    }
    return status;
}
