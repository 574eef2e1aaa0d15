#include "objects.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "opsrepo/request.h"

namespace {

class LiveObjects {
public:
    LiveObjects() { pthread_mutex_lock(&lock_); }
    ~LiveObjects() { pthread_mutex_unlock(&lock_); }
    std::unordered_set<const void*>* operator->()
    {
        static auto* const objects = new std::unordered_set<const void*>;  // outlives the program's own globals
        return objects;
    }

private:
    static inline pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
};

template <typename T>
T* Create(T object)
{
    T* created = new T(std::move(object));
    LiveObjects()->insert(created);
    return created;
}

std::nullptr_t NullArgument(const char* function)
{
    OpsrepoFail(function, ACLNN_ERR_PARAM_NULLPTR, "an argument is null.");
    return nullptr;
}

template <typename Array, typename Item>
Array* CreateArray(const char* function, const Item* items, uint64_t size)
{
    return items == nullptr && size > 0 ? NullArgument(function)
                                        : Create(Array{decltype(Array::items)(items, items + size)});
}

aclnnStatus NotLive(const char* function)
{
    return OpsrepoFail(function, ACLNN_ERR_PARAM_INVALID, "the object was destroyed already, or never created.");
}

template <typename T>
aclnnStatus Destroy(const char* function, const T* object)
{
    if (object != nullptr && LiveObjects()->erase(object) == 0) {
        return NotLive(function);
    }
    delete object;
    return OK;
}

template <typename List>
aclnnStatus DestroyList(const char* function, const List* list)
{
    aclnnStatus status = OK;
    for (size_t i = 0; opsrepo::IsLive(list) && i < list->items.size(); ++i) {
        status |= Destroy(function, list->items[i]);
    }
    return status | Destroy(function, list);
}

template <typename Object, typename Result, typename Read>
aclnnStatus Get(const char* function, const Object* object, Result* result, Read read)
{
    if (object == nullptr || result == nullptr) {
        return NullArgument(function), ACLNN_ERR_PARAM_NULLPTR;
    }
    return opsrepo::IsLive(object) ? (*result = read(), OK) : NotLive(function);
}

aclnnStatus GetDims(const char* function, const aclTensor* tensor, std::vector<int64_t> aclTensor::*member,
                    int64_t** dims, uint64_t* rank)
{
    aclnnStatus status = Get(function, tensor, rank, [&] { return (tensor->*member).size(); });
    return status != OK ? status : Get(function, tensor, dims, [&] {
        auto* copy = new int64_t[*rank];
        std::copy_n((tensor->*member).begin(), *rank, copy);
        return copy;
    });
}

std::vector<int64_t> Dims(const int64_t* dims, uint64_t rank)
{
    return dims != nullptr ? std::vector<int64_t>(dims, dims + rank) : std::vector<int64_t>();
}

}  // namespace

bool opsrepo::IsLive(const void* object) { return LiveObjects()->count(object) != 0; }
aclTensor* opsrepo::NewTensor(aclTensor tensor) { return Create(std::move(tensor)); }

std::shared_ptr<opsrepo::Storage> opsrepo::NewStorage(OpsrepoPlacement placement, void* address)
{
    static std::atomic<int64_t> lastId;
    return std::make_shared<Storage>(Storage{++lastId, placement, address});
}

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewRank, aclDataType dataType, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageRank,
                           void* deviceAddress)
{
    if (viewDims == nullptr && viewRank > 0) {
        return NullArgument(__func__);
    }
    return Create(aclTensor{dataType, format, Dims(viewDims, viewRank), Dims(strides, viewRank), offset,
                            Dims(storageDims, storageRank), opsrepo::NewStorage(OPSREPO_ON_DEVICE, deviceAddress)});
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewRank, aclDataType dataType,
                          const int64_t* strides, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageRank, void* deviceAddress)
{
    return Get(__func__, tensor, tensor, [&] {
        aclTensor fresh{dataType, format, Dims(viewDims, viewRank), Dims(strides, viewRank), offset,
                        Dims(storageDims, storageRank), opsrepo::NewStorage(OPSREPO_ON_DEVICE, deviceAddress)};
        fresh.slots = tensor->slots;
        return fresh;
    });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType)
{
    if (value == nullptr) {
        return NullArgument(__func__);
    }
    return Create(aclScalar{dataType, std::string(static_cast<char*>(value), aclDataTypeSize(dataType))});
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t size)
{
    return CreateArray<aclIntArray>(__func__, values, size);
}
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t size)
{
    return CreateArray<aclFloatArray>(__func__, values, size);
}
aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t size)
{
    return CreateArray<aclBoolArray>(__func__, values, size);
}

aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t size)
{
    return CreateArray<aclTensorList>(__func__, tensors, size);
}

aclScalarList* aclCreateScalarList(const aclScalar* const* scalars, uint64_t size)
{
    return CreateArray<aclScalarList>(__func__, scalars, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return Destroy(__func__, tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy(__func__, scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return Destroy(__func__, array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return Destroy(__func__, array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return Destroy(__func__, array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* list) { return DestroyList(__func__, list); }
aclnnStatus aclDestroyScalarList(const aclScalarList* list) { return DestroyList(__func__, list); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank)
{
    return GetDims(__func__, tensor, &aclTensor::shape, dims, rank);
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank)
{
    return GetDims(__func__, tensor, &aclTensor::storageShape, dims, rank);
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank)
{
    return GetDims(__func__, tensor, &aclTensor::strides, strides, rank);
}

#define GET(object, result, value) \
    Get(__func__, object, result, [&] { return std::remove_reference_t<decltype(*result)>(object->value); })

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) { return GET(tensor, offset, offset); }
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) { return GET(tensor, format, format); }
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) { return GET(tensor, dataType, dataType); }
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address)
{
    return GET(tensor, address, storage->address);
}
aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) { return GET(array, size, items.size()); }
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) { return GET(array, size, items.size()); }
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) { return GET(array, size, items.size()); }
aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* size) { return GET(list, size, items.size()); }
aclnnStatus aclGetScalarListSize(const aclScalarList* list, uint64_t* size) { return GET(list, size, items.size()); }

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* address)
{
    return Get(__func__, tensor, opsrepo::IsLive(tensor) ? &tensor->storage->address : &address,
               [&] { return address; });
}
