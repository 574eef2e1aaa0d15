// The calls of acl_rt.h. opsrepo/runtime/ascendcl/service.py and memory.py decide each of them.
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "connection.h"

using opsrepo::Request;

#define ACL(method) Request(__func__, "acl." method)
#define MEMORY(method) Request(__func__, "memory." method)

namespace {

// For host memory. The device knows its own.
bool HasUnmappedPage(const void* pointer, size_t count)
{
    if (OpsrepoHostView(pointer) != pointer) return false;
    uintptr_t start = reinterpret_cast<uintptr_t>(pointer), skew = start % getpagesize();
    return msync(reinterpret_cast<void*>(start - skew), count + skew, MS_ASYNC) != 0 && errno == ENOMEM;
}

// The device checks a transfer and notes what it writes; the bytes themselves go through the shared mapping.
aclError Copy(Request request, void* destination, size_t capacity, const void* source, size_t count, int kind)
{
    request.WithPointer("destination", destination).With("capacity", capacity).WithPointer("source", source);
    request.With("unmapped", HasUnmappedPage(destination, count) || HasUnmappedPage(source, count));
    aclError status = request.With("count", count).With("kind", kind).Send();
    if (status == ACL_SUCCESS && request.reply["value"].AsBool()) {
        memmove(OpsrepoHostView(destination), OpsrepoHostView(source), count);
    }
    return status;
}

aclError Fill(Request request, void* destination, size_t capacity, int32_t value, size_t count)
{
    aclError status = request.WithPointer("destination", destination).With("capacity", capacity).With("count", count).Send();
    if (status == ACL_SUCCESS && count > 0) {
        memset(OpsrepoHostView(destination), value, count);
    }
    return status;
}

}  // namespace

aclError aclInit(const char* configPath) { return ACL("initialise").With("user", "acl").With("config", configPath).Send(); }
aclError aclFinalize() { return ACL("finalise").With("user", "acl").Send(); }

const char* aclrtGetSocName()
{
    static const char* const name = [](Request request) {
        return request.Send() == ACL_SUCCESS ? strdup(request.reply["value"].AsString().c_str()) : nullptr;
    }(ACL("soc_name"));
    return name;
}

aclError aclsysGetVersionNum(char*, int32_t*) { return ACL_ERROR_INVALID_PARAM; }

aclError aclrtSetDevice(int32_t deviceId) { return ACL("set_device").With("device", deviceId).Send(); }
aclError aclrtResetDevice(int32_t deviceId) { return ACL("reset_device").With("device", deviceId).Send(); }
aclError aclrtGetDevice(int32_t* deviceId) { return ACL("current_device").SendFor(deviceId); }
aclError aclrtGetDeviceCount(uint32_t* count) { return ACL("device_count").SendFor(count); }
aclError aclrtGetRunMode(aclrtRunMode* runMode) { return ACL("run_mode").SendFor(runMode); }
aclError aclrtSynchronizeDevice() { return ACL("synchronise_device").Send(); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtResetDeviceForce(int32_t deviceId)
{
    return ACL("reset_device").With("device", deviceId).With("force", true).Send();
}

aclError aclrtSetSysParamOpt(aclSysParamOpt option, int64_t value)
{
    return ACL("set_option").With("option", int(option)).With("value", value).Send();
}

aclError aclrtGetSysParamOpt(aclSysParamOpt option, int64_t* value)
{
    return ACL("option").With("option", int(option)).SendFor(value);
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt option, int64_t value) { return aclrtSetSysParamOpt(option, value); }
aclError aclrtCtxGetSysParamOpt(aclSysParamOpt option, int64_t* value) { return aclrtGetSysParamOpt(option, value); }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value)
{
    return ACL("device_figure").With("device", deviceId).With("kind", "attribute").With("code", int(attribute)).SendFor(value);
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo what, int64_t* value)
{
    return ACL("device_figure").With("device", deviceId).With("kind", "capability").With("code", int(what)).SendFor(value);
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value)
{
    return ACL("device_figure").With("device", deviceId).With("kind", "limit").With("code", int(type)).SendFor(value);
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value)
{
    return aclrtGetDeviceResLimit(0, type, value);
}

aclError aclrtGetStreamResLimit(aclrtStream, aclrtDevResLimitType type, uint32_t* value)
{
    return aclrtGetDeviceResLimit(0, type, value);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status)
{
    return ACL("stream_status").WithPointer("stream", stream).SendFor(status);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId)
{
    return ACL("create_context").With("device", deviceId).SendFor(context);
}

aclError aclrtDestroyContext(aclrtContext context) { return ACL("destroy_context").WithPointer("context", context).Send(); }
aclError aclrtSetCurrentContext(aclrtContext context) { return ACL("set_context").WithPointer("context", context).Send(); }
aclError aclrtGetCurrentContext(aclrtContext* context) { return ACL("current_context").SendFor(context); }

// Work is finished when its call returns, so priorities, flags and time limits have nothing to change.
aclError aclrtCreateStream(aclrtStream* stream) { return ACL("create_stream").SendFor(stream); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }
aclError aclrtDestroyStream(aclrtStream stream) { return ACL("destroy_stream").WithPointer("stream", stream).Send(); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }
aclError aclrtSynchronizeStream(aclrtStream stream) { return ACL("synchronise").WithPointer("stream", stream).Send(); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc function, void* argument)
{
    if (function == nullptr) {
        return OpsrepoFail(__func__, ACL_ERROR_INVALID_PARAM, "the function is null.");
    }
    return opsrepo::Queue(__func__, stream, [=, request = ACL("begin_host_function")](aclrtStream on) {
        const aclError status = Request(request).WithPointer("stream", on).Send();
        if (status == ACL_SUCCESS) function(argument);
        return status;
    });
}

aclError aclrtCreateEvent(aclrtEvent* event) { return ACL("create_event").SendFor(event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtDestroyEvent(aclrtEvent event) { return ACL("destroy_event").WithPointer("event", event).Send(); }
aclError aclrtSynchronizeEvent(aclrtEvent event) { return ACL("synchronise_event").WithPointer("event", event).Send(); }
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    return ACL("record_event").WithPointer("event", event).WithPointer("stream", stream).Send();
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    return ACL("wait_event").WithPointer("event", event).WithPointer("stream", stream).Send();
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end)
{
    Request request = ACL("elapsed_time");
    aclError status = request.WithPointer("start", start).WithPointer("end", end).SendFor(milliseconds);
    if (status == ACL_SUCCESS) {
        *milliseconds = static_cast<float>(request.reply["value"].AsDouble());
    }
    return status;
}

aclError aclrtMalloc(void** devicePointer, size_t size, aclrtMemMallocPolicy)
{
    return MEMORY("allocate").With("size", size).With("padded", true).SendFor(devicePointer);
}

aclError aclrtMallocAlign32(void** devicePointer, size_t size, aclrtMemMallocPolicy)
{
    return MEMORY("allocate").With("size", size).With("padded", false).SendFor(devicePointer);
}

aclError aclrtMallocCached(void** devicePointer, size_t size, aclrtMemMallocPolicy policy)
{
    return aclrtMalloc(devicePointer, size, policy);
}

aclError aclrtFree(void* devicePointer) { return MEMORY("free").WithPointer("address", devicePointer).Send(); }

aclError aclrtMallocHost(void** hostPointer, size_t size)
{
    void* memory = nullptr;
    if (posix_memalign(&memory, 64, size) != 0) {
        return OpsrepoFail(__func__, ACL_ERROR_BAD_ALLOC, "out of host memory.");
    }
    aclError status = MEMORY("adopt_host").WithPointer("address", memory).With("size", size).SendFor(hostPointer);
    if (status != ACL_SUCCESS) {
        free(memory);
    }
    return status;
}

aclError aclrtFreeHost(void* hostPointer)
{
    aclError status = MEMORY("release_host").WithPointer("address", hostPointer).Send();
    if (status == ACL_SUCCESS) {
        free(hostPointer);
    }
    return status;
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total)
{
    aclError status = MEMORY("free_bytes").SendFor(free);
    return status != ACL_SUCCESS ? status : MEMORY("total_bytes").SendFor(total);
}

aclError aclrtMemcpy(void* destination, size_t capacity, const void* source, size_t count, aclrtMemcpyKind kind)
{
    return Copy(MEMORY("copy"), destination, capacity, source, count, kind);
}

aclError aclrtMemcpyAsync(void* destination, size_t capacity, const void* source, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream)
{
    return opsrepo::Queue(__func__, stream, [=, request = MEMORY("copy")](aclrtStream on) {
        return Copy(Request(request).WithPointer("stream", on), destination, capacity, source, count, kind);
    });
}

aclError aclrtMemset(void* destination, size_t capacity, int32_t value, size_t count)
{
    return Fill(MEMORY("fill"), destination, capacity, value, count);
}

aclError aclrtMemsetAsync(void* destination, size_t capacity, int32_t value, size_t count, aclrtStream stream)
{
    return opsrepo::Queue(__func__, stream, [=, request = MEMORY("fill")](aclrtStream on) {
        return Fill(Request(request).WithPointer("stream", on), destination, capacity, value, count);
    });
}
