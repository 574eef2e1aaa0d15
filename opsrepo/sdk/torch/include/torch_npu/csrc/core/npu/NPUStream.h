#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

class NPUStream {
public:
    explicit NPUStream(c10::Stream stream) : stream_(stream) {}

    // No queue of tasks stands before the stream, so the flag that would empty it makes no difference.
    C10_NPU_API aclrtStream stream(bool = true) const;
    operator aclrtStream() const { return stream(); }
    operator c10::Stream() const { return stream_; }
    c10::Stream unwrap() const { return stream_; }

    c10::StreamId id() const { return stream_.id(); }
    c10::Device device() const { return stream_.device(); }
    c10::DeviceIndex device_index() const { return stream_.device_index(); }
    c10::DeviceType device_type() const { return stream_.device_type(); }
    bool query() const { return stream_.query(); }
    void synchronize() const { stream_.synchronize(); }

    bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
    bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

private:
    c10::Stream stream_;
};

namespace detail {
inline const c10::impl::DeviceGuardImplInterface& Backend() { return *c10::impl::getDeviceGuardImpl(c10::kPrivateUse1); }
inline c10::Device Numbered(c10::DeviceIndex index) { return {c10::kPrivateUse1, index}; }
}  // namespace detail

inline NPUStream getCurrentNPUStream(c10::DeviceIndex index = -1) { return NPUStream(detail::Backend().getStream(detail::Numbered(index))); }
inline NPUStream getDefaultNPUStream(c10::DeviceIndex index = -1) { return NPUStream(detail::Backend().getDefaultStream(detail::Numbered(index))); }
inline NPUStream getNPUStreamFromPool(c10::DeviceIndex index = -1) { return NPUStream(detail::Backend().getNewStream(detail::Numbered(index))); }
inline NPUStream getStreamFromPool(bool = false, c10::DeviceIndex index = -1) { return getNPUStreamFromPool(index); }
inline void setCurrentNPUStream(NPUStream stream) { detail::Backend().exchangeStream(stream); }

}  // namespace c10_npu
