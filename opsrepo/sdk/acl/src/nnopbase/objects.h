// The objects behind the opaque types of acl_meta.h.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aclnn/aclnn_base.h"
#include "opsrepo/json.h"
#include "opsrepo/opdev_call.h"

#pragma GCC visibility push(hidden)
namespace opsrepo {

// What a tensor and its views share.
struct Storage {
    int64_t id;  // negative if the device process made it
    OpsrepoPlacement placement;
    void* address = nullptr;
    int64_t offset = 0;
    std::vector<char> hostBytes = {};
};

struct Slot {
    void (*destroy)(void*);
    std::shared_ptr<void*> value;
};

}  // namespace opsrepo

struct aclTensor {
    int32_t dataType;
    int32_t format;
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;  // empty means contiguous
    int64_t offset;
    std::vector<int64_t> storageShape;  // empty means `shape`
    std::shared_ptr<opsrepo::Storage> storage;
    // Only hand-written aclnn code tells these apart from the above.
    int32_t viewFormat = format;
    int32_t originalFormat = format;
    std::vector<int64_t> originalShape = shape;
    std::vector<opsrepo::Slot> slots = {};
    bool showsStrides = false;  // CreateView was given them
};

struct aclScalar {
    aclDataType dataType;
    std::string bytes;
};

struct aclIntArray { std::vector<int64_t> items; };
struct aclFloatArray { std::vector<float> items; };
struct aclBoolArray { std::vector<uint8_t> items; };
struct aclTensorList { std::vector<const aclTensor*> items; };
struct aclScalarList { std::vector<const aclScalar*> items; };

namespace opsrepo {

// Whether `object` came from an aclCreate function and has not been destroyed.
bool IsLive(const void* object);
std::shared_ptr<Storage> NewStorage(OpsrepoPlacement placement, void* address);
aclTensor* NewTensor(aclTensor tensor);

Json EncodeValue(OpsrepoKind kind, const void* value);
// Sets the shapes that a reply lists, of the tensors that still exist.
void Reshape(const Json& changes);
aclnnStatus SendPackage(const char* function, const char* packageId, const char* package);

// These do nothing for the executor of a generated function.
void KeepAfterLaunch(const aclOpExecutor* executor);
void DestroyOwnedObjects(const aclOpExecutor* executor, bool evenIfKept);

}  // namespace opsrepo
#pragma GCC visibility pop
