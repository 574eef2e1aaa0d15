// PyTorch's allocator and storages, on the emulated device's memory.
#include <c10/core/ScalarType.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "backend.h"
#include "opsrepo/request.h"

namespace opsrepo::npu {
namespace {

// Extensions declare this layout for themselves, and read the format and the storage's shape from it.
struct Description {
    c10::SmallVector<int64_t, 5> sizes, strides, storageSizes;
    int64_t offset = 0;
    struct {} unused;
    aclFormat originFormat = ACL_FORMAT_ND;
    aclFormat format = ACL_FORMAT_ND;
    caffe2::TypeMeta dtype = caffe2::TypeMeta::Make<uint8_t>();
};

struct DescribedStorage : c10::StorageImpl {
    using StorageImpl::StorageImpl;
    Description description;
};

// A tensor may end in any thread, or after the device has. So the device hears of it with the next request.
struct Dropped {
    std::mutex lock;
    std::vector<uintptr_t> addresses;
};
Dropped& dropped = *new Dropped;

void Drop(void* address)
{
    const std::lock_guard<std::mutex> locked(dropped.lock);
    dropped.addresses.push_back(reinterpret_cast<uintptr_t>(address));
}

Json TakeDropped()
{
    std::vector<uintptr_t> taken;
    const std::lock_guard<std::mutex> locked(dropped.lock);
    taken.swap(dropped.addresses);
    return Json::List(taken.data(), taken.size());
}

void Copy(void* to, const void* from, size_t bytes)
{
    OPSREPO_CHECK_ACL(aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, CurrentStream()));
}

struct DeviceAllocator : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override
    {
        void* address = nullptr;
        if (bytes != 0) {
            Enter();
            Request request("an allocation for a tensor", "tensors.allocate");
            const int status = request.With("size", bytes).With("dropped", TakeDropped()).SendFor(&address);
            TORCH_CHECK_WITH(OutOfMemoryError, status != ACL_ERROR_RT_MEMORY_ALLOCATION, aclGetRecentErrMsg());
            OPSREPO_CHECK_ACL(status);
        }
        return {address, address, Drop, TheDevice()};
    }
    c10::DeleterFnPtr raw_deleter() const override { return Drop; }
    void copy_data(void* to, const void* from, size_t bytes) const override { Copy(to, from, bytes); }
};

c10::intrusive_ptr<c10::StorageImpl> MakeStorage(c10::StorageImpl::use_byte_size_t tag, c10::SymInt bytes,
                                                 c10::DataPtr data, c10::Allocator* allocator, bool isResizable)
{
    data = data ? std::move(data) : allocator->allocate(bytes.expect_int());
    return c10::make_intrusive<DescribedStorage>(tag, bytes, std::move(data), allocator, isResizable);
}

const bool isRegistered = [] {
    c10::SetAllocator(c10::DeviceType::PrivateUse1, TheAllocator());
    c10::SetStorageImplCreate(c10::DeviceType::PrivateUse1, MakeStorage);
    return true;
}();

}  // namespace

c10::Allocator* TheAllocator()
{
    static c10::Allocator* const allocator = new DeviceAllocator;
    return allocator;
}

c10::Storage NewStorage(size_t bytes, c10::IntArrayRef sizes, c10::IntArrayRef strides, caffe2::TypeMeta dtype)
{
    auto storage = MakeStorage({}, static_cast<int64_t>(bytes), {}, TheAllocator(), true);
    Description& description = static_cast<DescribedStorage&>(*storage).description;
    description.sizes = description.storageSizes = sizes;
    description.strides = strides;
    description.dtype = dtype;
    return storage;
}

c10::Storage StorageOver(void* data, size_t bytes) { return MakeStorage({}, static_cast<int64_t>(bytes), {data, TheDevice()}, nullptr, false); }

void Resize(const c10::Storage& storage, size_t bytes)
{
    TORCH_CHECK(storage.resizable(), "this storage cannot be resized");
    c10::DataPtr data = TheAllocator()->allocate(bytes);
    if (const size_t kept = std::min(bytes, storage.nbytes())) {
        Copy(data.get(), storage.data(), kept);
    }
    storage.set_data_ptr_noswap(std::move(data));
    storage.set_nbytes(bytes);
}

int FormatOf(const c10::StorageImpl* storage)
{
    const auto* described = dynamic_cast<const DescribedStorage*>(storage);
    return described != nullptr ? described->description.format : ACL_FORMAT_ND;
}

OPSREPO_FOR_PYTHON const char* OpsrepoTakeDropped()
{
    thread_local std::string text;
    return (text = TakeDropped().Dump()).c_str();
}

OPSREPO_FOR_PYTHON void OpsrepoSetFormat(c10::StorageImpl* storage, aclFormat format, const int64_t* sizes, size_t rank)
{
    Description& description = static_cast<DescribedStorage*>(storage)->description;
    description.format = format;
    description.storageSizes.assign(sizes, sizes + rank);
}

}  // namespace opsrepo::npu
