#pragma once

#include <ATen/Tensor.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace at_npu::key {
inline constexpr c10::DeviceType NativeDeviceType = c10::DeviceType::PrivateUse1;
inline constexpr c10::DispatchKey NativeDispatchKey = c10::DispatchKey::PrivateUse1;
inline constexpr c10::DispatchKey NativeAutogradDispatchKey = c10::DispatchKey::AutogradPrivateUse1;
}  // namespace at_npu::key

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }
inline bool is_npu(c10::Device device) { return device.is_privateuseone(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }
inline void torch_check_npu(const at::Tensor& tensor) { TORCH_CHECK(is_npu(tensor), "this tensor is not on the npu"); }

}  // namespace torch_npu::utils
