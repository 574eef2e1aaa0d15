// There is one device, number 0.
#pragma once

#include <c10/core/Device.h>

#include "acl/acl.h"
#include "torch_npu/csrc/core/npu/NPUMacros.h"

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept { return 1; }
inline c10::DeviceIndex current_device() { return 0; }
inline aclError GetDevice(int32_t* device) { return *device = 0, ACL_SUCCESS; }
inline aclError SetDevice(c10::DeviceIndex device) { return aclrtSetDevice(device); }
inline void set_device(c10::DeviceIndex device) { TORCH_CHECK(SetDevice(device) == ACL_SUCCESS, aclGetRecentErrMsg()); }
inline void device_synchronize() { TORCH_CHECK(aclrtSynchronizeDevice() == ACL_SUCCESS, aclGetRecentErrMsg()); }

}  // namespace c10_npu
