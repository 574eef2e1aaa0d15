#pragma once

#include <c10/core/StreamGuard.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

struct NPUGuard : c10::DeviceGuard {
    explicit NPUGuard(c10::Device device) : DeviceGuard(device) {}
    explicit NPUGuard(c10::DeviceIndex index) : DeviceGuard(detail::Numbered(index)) {}
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
    OptionalNPUGuard() = default;
    explicit OptionalNPUGuard(std::optional<c10::Device> device) : OptionalDeviceGuard(device) {}
    explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> index)
        : OptionalDeviceGuard(index ? std::optional(detail::Numbered(*index)) : std::nullopt)
    {}
};

using NPUStreamGuard = c10::StreamGuard;
using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

}  // namespace c10_npu
