// New tensors, and PyTorch's questions about the device. Every other operator is served from Python.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/CPUAllocator.h>
#include <c10/util/strides.h>
#include <torch/library.h>

#include "backend.h"
#include "torch_npu/csrc/aten/common/from_blob.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"

namespace opsrepo::npu {
namespace {

at::Tensor Over(c10::Storage storage, c10::IntArrayRef sizes, c10::IntArrayRef strides, caffe2::TypeMeta dtype)
{
    const c10::DispatchKeySet keys(c10::DispatchKey::PrivateUse1);
    at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, dtype);
    tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides);
    return tensor;
}

at::Tensor EmptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<at::ScalarType> type,
                        std::optional<at::Layout>, std::optional<at::Device> device, std::optional<bool>)
{
    RequireOurs(device.value_or(TheDevice()));
    at::detail::check_size_nonnegative(sizes);
    const caffe2::TypeMeta dtype = c10::scalarTypeToTypeMeta(c10::dtype_or_default(type));
    const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, dtype.itemsize());
    return Over(NewStorage(bytes, sizes, strides, dtype), sizes, strides, dtype);
}

at::Tensor Empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type, std::optional<at::Layout> layout,
                 std::optional<at::Device> device, std::optional<bool> isPinned, std::optional<at::MemoryFormat> order)
{
    at::Tensor tensor = EmptyStrided(sizes, c10::contiguous_strides(sizes), type, layout, device, isPinned);
    tensor.unsafeGetTensorImpl()->empty_tensor_restride(order.value_or(at::MemoryFormat::Contiguous));
    return tensor;
}

// Random numbers are drawn on the CPU, and any host memory serves as pinned.
struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const override { return true; }
    bool isAvailable() const override { return true; }
    bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
    const at::Generator& getDefaultGenerator(c10::DeviceIndex) const override { return at::detail::getDefaultCPUGenerator(); }
    at::Generator getNewGenerator(c10::DeviceIndex) const override { return at::detail::createCPUGenerator(); }
    at::Device getDeviceFromPtr(void*) const override { return TheDevice(); }
    c10::Allocator* getPinnedMemoryAllocator() const override { return c10::GetCPUAllocator(); }
    void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override { Resize(storage, bytes); }
};

const bool isRegistered = (at::RegisterPrivateUse1HooksInterface(new Hooks), true);

}  // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library)
{
    library.impl("empty.memory_format", Empty);
    library.impl("empty_strided", EmptyStrided);
}

}  // namespace opsrepo::npu

at::Tensor at_npu::native::from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, const at::TensorOptions& options)
{
    const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, options.dtype().itemsize());
    return opsrepo::npu::Over(opsrepo::npu::StorageOver(data, bytes), sizes, strides, options.dtype());
}

int64_t at_npu::native::get_npu_format(const at::Tensor& tensor)
{
    return opsrepo::npu::FormatOf(tensor.storage().unsafeGetStorageImpl());
}
