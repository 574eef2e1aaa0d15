#pragma once

#include "torch_npu/csrc/core/npu/DeviceUtils.h"

namespace at_npu::native {

// An aclFormat.
TORCH_NPU_API int64_t get_npu_format(const at::Tensor& tensor);

}  // namespace at_npu::native
