// PyTorch's devices, streams and events, as calls of ACL.
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <atomic>
#include <utility>

#include "backend.h"
#include "opsrepo/request.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace opsrepo::npu {
namespace {

// A stream's id is its handle, or 0 for the default one.
thread_local c10::StreamId current = 0;
std::atomic<bool> hasStarted;

aclrtStream NewStream()
{
    Enter();
    aclrtStream stream = nullptr;
    OPSREPO_CHECK_ACL(aclrtCreateStream(&stream));
    return stream;
}

aclrtStream Handle(c10::StreamId id)
{
    Enter();
    static const aclrtStream byDefault = NewStream();
    return id != 0 ? reinterpret_cast<aclrtStream>(id) : byDefault;
}

c10::Stream Wrap(c10::StreamId id) { return c10::Stream(c10::Stream::UNSAFE, TheDevice(), id); }

struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override { return c10::DeviceType::PrivateUse1; }
    c10::DeviceIndex deviceCount() const noexcept override { return 1; }
    c10::Device getDevice() const override { return TheDevice(); }
    c10::Device exchangeDevice(c10::Device device) const override { return RequireOurs(device), TheDevice(); }
    void setDevice(c10::Device device) const override { RequireOurs(device); }
    void uncheckedSetDevice(c10::Device) const noexcept override {}  // the one device is always current
    void synchronizeDevice(c10::DeviceIndex) const override
    {
        Enter();
        OPSREPO_CHECK_ACL(aclrtSynchronizeDevice());
    }

    c10::Stream getStream(c10::Device) const noexcept override { return Wrap(current); }
    c10::Stream getDefaultStream(c10::Device) const override { return Wrap(0); }
    c10::Stream getNewStream(c10::Device, int) const override { return Wrap(reinterpret_cast<c10::StreamId>(NewStream())); }
    c10::Stream getStreamFromGlobalPool(c10::Device device, bool) const override { return getNewStream(device, 0); }
    c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return Wrap(std::exchange(current, stream.id())); }
    void synchronizeStream(const c10::Stream& stream) const override { OPSREPO_CHECK_ACL(aclrtSynchronizeStream(Handle(stream.id()))); }
    bool queryStream(const c10::Stream& stream) const override
    {
        aclrtStreamStatus status;
        OPSREPO_CHECK_ACL(aclrtStreamQuery(Handle(stream.id()), &status));
        return status == ACL_STREAM_STATUS_COMPLETE;
    }

    void record(void** event, const c10::Stream& stream, c10::DeviceIndex, c10::EventFlag) const override
    {
        const aclrtStream handle = Handle(stream.id());
        if (*event == nullptr) OPSREPO_CHECK_ACL(aclrtCreateEvent(event));
        OPSREPO_CHECK_ACL(aclrtRecordEvent(*event, handle));
    }
    void block(void* event, const c10::Stream& stream) const override
    {
        if (event != nullptr) OPSREPO_CHECK_ACL(aclrtStreamWaitEvent(Handle(stream.id()), event));
    }
    void synchronizeEvent(void* event) const override
    {
        if (event != nullptr) OPSREPO_CHECK_ACL(aclrtSynchronizeEvent(event));
    }
    // Work is done when it is queued, and the host may now rely on that.
    bool queryEvent(void* event) const override { return synchronizeEvent(event), true; }
    double elapsedTime(void* start, void* end, c10::DeviceIndex) const override
    {
        float milliseconds = 0;
        OPSREPO_CHECK_ACL(aclrtEventElapsedTime(&milliseconds, start, end));
        return milliseconds;
    }
    void destroyEvent(void* event, c10::DeviceIndex) const noexcept override
    {
        if (event != nullptr) aclrtDestroyEvent(event);
    }
};

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

}  // namespace

void Enter()
{
    thread_local bool hasContext = false;
    if (hasContext) return;
    OPSREPO_CHECK_ACL(aclrtSetDevice(0));
    OpsrepoJudgeAtExit();
    hasStarted = true;
    hasContext = true;
}

aclrtStream CurrentStream() { return Handle(current); }

void RequireOurs(c10::Device device)
{
    TORCH_CHECK(device.is_privateuseone() && device.index() <= 0, "there is no ", device, ": one device is emulated, npu:0");
}

OPSREPO_FOR_PYTHON bool OpsrepoHasStarted() { return hasStarted; }

// Null if the device cannot start.
OPSREPO_FOR_PYTHON aclrtStream OpsrepoCurrentStream()
try {
    return CurrentStream();
} catch (const c10::Error&) {
    return nullptr;
}

}  // namespace opsrepo::npu

aclrtStream c10_npu::NPUStream::stream(bool) const { return opsrepo::npu::Handle(id()); }
