// Tensors over device memory that they do not own.
#pragma once

#include <c10/util/strides.h>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"

namespace at_npu::native {

TORCH_NPU_API at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, const at::TensorOptions& options = {});
inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, const at::TensorOptions& options = {})
{
    return native::from_blob(data, sizes, c10::contiguous_strides(sizes), options);
}

}  // namespace at_npu::native
