#pragma once

#include "exe_graph/runtime/storage_format.h"
#include "exe_graph/runtime/storage_shape.h"
#include "graph/ge_error_codes.h"

namespace gert {

using TensorAddress = void*;
using ConstTensorAddress = const void*;
enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnDeviceHbm(TensorPlacement where) { return where == kOnDeviceHbm; }
    static bool IsOnDeviceP2p(TensorPlacement where) { return where == kOnDeviceP2p; }
    static bool IsOnDevice(TensorPlacement where) { return IsOnDeviceHbm(where) || IsOnDeviceP2p(where); }
    static bool IsOnHostFollowing(TensorPlacement where) { return where == kFollowing; }
    static bool IsOnHostNotFollowing(TensorPlacement where) { return where == kOnHost; }
    static bool IsOnHost(TensorPlacement where) { return IsOnHostFollowing(where) || IsOnHostNotFollowing(where); }
};

// Where a tensor's elements are. It never owns them here, so it takes no function to manage them.
class TensorData {
public:
    explicit TensorData(TensorAddress address = nullptr, std::nullptr_t = nullptr) : address_(address) {}
    TensorAddress GetAddr() const { return address_; }

private:
    TensorAddress address_;
};

// A base of its own, so that the shape comes first: operators' tests cast a StorageShape to a Tensor.
class ShapeOfTensor {
protected:
    explicit ShapeOfTensor(const StorageShape& shape = {}) : shape_(shape) {}
    StorageShape shape_;
};

// It does not own its elements. Their address is null unless the operator depends on this input's value.
class Tensor : private ShapeOfTensor, public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
        : Tensor(shape, format, kTensorPlacementEnd, type, nullptr)
    {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType type,
           TensorAddress address)
        : ShapeOfTensor(shape), placement_(placement), data_(address)
    {
        MutableFormat() = format;
        SetDataType(type);
    }

    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const
    {
        const int64_t bytes = ge::GetSizeInBytes(GetShapeSize(), GetDataType());
        return bytes < 0 ? 0 : bytes;
    }

    TensorPlacement GetPlacement() const { return placement_; }
    void SetPlacement(TensorPlacement placement) { placement_ = placement; }
    void SetData(TensorData&& data) { data_ = data; }
    const TensorData& GetTensorData() const { return data_; }
    TensorData& MutableTensorData() { return data_; }
    const void* GetAddr() const { return data_.GetAddr(); }
    void* GetAddr() { return data_.GetAddr(); }
    template <typename T>
    const T* GetData() const { return static_cast<const T*>(GetAddr()); }
    template <typename T>
    T* GetData() { return static_cast<T*>(GetAddr()); }

private:
    TensorPlacement placement_ = kTensorPlacementEnd;
    TensorData data_;
};

}  // namespace gert
