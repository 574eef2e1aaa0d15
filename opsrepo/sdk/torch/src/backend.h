// What the parts of libtorch_npu share.
#pragma once

#include <c10/core/Storage.h>
#include <c10/util/typeid.h>

#include "acl/acl.h"

#define OPSREPO_CHECK_ACL(call) TORCH_CHECK((call) == ACL_SUCCESS, aclGetRecentErrMsg())
// For opsrepo/api/pytorch/npu/link.py.
#define OPSREPO_FOR_PYTHON extern "C" __attribute__((visibility("default")))

namespace opsrepo::npu {

inline c10::Device TheDevice() { return {c10::DeviceType::PrivateUse1, 0}; }

// streams.cpp

// Starts the device, and gives this thread its context.
void Enter();
aclrtStream CurrentStream();
void RequireOurs(c10::Device device);

// memory.cpp

c10::Allocator* TheAllocator();
c10::Storage NewStorage(size_t bytes, c10::IntArrayRef sizes, c10::IntArrayRef strides, caffe2::TypeMeta dtype);
// Over memory that it does not own.
c10::Storage StorageOver(void* data, size_t bytes);
void Resize(const c10::Storage& storage, size_t bytes);
int FormatOf(const c10::StorageImpl* storage);

}  // namespace opsrepo::npu
