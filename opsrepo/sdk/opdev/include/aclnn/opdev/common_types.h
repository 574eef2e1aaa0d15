// The arguments of aclnn functions, from the inside. None has data members: libnnopbase holds the objects.
#pragma once

#include <complex>
#include <map>
#include <unordered_set>

#include "aclnn/aclnn_base.h"
#include "exe_graph/runtime/tensor.h"
#include "graph/ascend_string.h"
#include "graph/types.h"
#include "opdev/fast_vector.h"
#include "opdev/fp16_t.h"
#include "opdev/op_def.h"
#include "opsrepo/opdev/narrow_floats.h"
#include "opsrepo/opdev_call.h"
#include "securec.h"

namespace op {

constexpr uint64_t MAX_DIM_NUM = 25;

using DataType = ge::DataType;
using Format = ge::Format;
using Shape = gert::Shape;
using Tensor = gert::Tensor;
using StorageShape = gert::StorageShape;
using StorageFormat = gert::StorageFormat;
using TensorPlacement = gert::TensorPlacement;
using Strides = FVector<int64_t, MAX_DIM_NUM>;
using ShapeVector = FVector<int64_t, MAX_DIM_NUM>;

// Through this base, a call that is given a tensor finds the functions of this namespace.
class Object {};

}  // namespace op

namespace opsrepo::opdev {

template <typename T>
constexpr op::DataType DataTypeOf()
{
    constexpr op::DataType SIGNED[] = {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64};
    constexpr op::DataType UNSIGNED[] = {ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64};
    if constexpr (std::is_same_v<T, bool>) {
        return ge::DT_BOOL;
    } else if constexpr (std::is_integral_v<T>) {
        return (std::is_signed_v<T> ? SIGNED : UNSIGNED)[__builtin_ctz(sizeof(T))];
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
        return sizeof(T) == 4 ? ge::DT_FLOAT : ge::DT_DOUBLE;
    } else if constexpr (std::is_same_v<T, op::fp16_t>) {
        return ge::DT_FLOAT16;
    } else if constexpr (std::is_same_v<T, op::bfloat16>) {
        return ge::DT_BF16;
    } else if constexpr (sizeof(T) == 1) {
        return op::DataType(T::DATA_TYPE);
    } else {
        static_assert(std::is_same_v<T, std::complex<typename T::value_type>>, "This type is no op::DataType.");
        return sizeof(T) == 8 ? ge::DT_COMPLEX64 : ge::DT_COMPLEX128;
    }
}

struct Handle : op::Object {
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

protected:
    Handle() = default;
};

ge::AscendString Describe(const void* object, OpsrepoKind kind);

// A list is destroyed without its members.
void Destroy(void* object, OpsrepoKind kind);

template <typename T, OpsrepoKind KIND>
struct Array : Handle {
    static void operator delete(void* array) { Destroy(array, KIND); }
    uint64_t Size() const
    {
        uint64_t count = 0;
        OpsrepoContentsV1(this, KIND, &count);
        return count;
    }
    const T* GetData() const { return static_cast<T*>(OpsrepoContentsV1(this, KIND, nullptr)); }
    const T& operator[](uint64_t index) const { return GetData()[index]; }
    T& operator[](uint64_t index) { return const_cast<T*>(GetData())[index]; }
    ge::AscendString ToString() const { return Describe(this, KIND); }
};

// Repositories' test helpers make these with `new`.
template <typename T, OpsrepoKind KIND>
struct Values : Array<T, KIND> {
    static void* operator new(size_t) { return OpsrepoNewArrayV1(KIND); }
    Values(const T* values, uint64_t count) { OpsrepoFillArrayV1(this, KIND, values, count); }
};

// The members of a constant list are constant.
template <typename T, OpsrepoKind KIND>
struct List : Array<const T*, KIND> {
    List() = delete;
    const T* operator[](uint64_t index) const { return this->GetData()[index]; }
    T*& operator[](uint64_t index) { return const_cast<T**>(this->GetData())[index]; }
};

}  // namespace opsrepo::opdev

struct aclIntArray : opsrepo::opdev::Values<int64_t, OPSREPO_INT_ARRAY> { using Values::Values; };
struct aclFloatArray : opsrepo::opdev::Values<float, OPSREPO_FLOAT_ARRAY> { using Values::Values; };
struct aclBoolArray : opsrepo::opdev::Values<bool, OPSREPO_BOOL_ARRAY> { using Values::Values; };
struct aclTensorList : opsrepo::opdev::List<aclTensor, OPSREPO_TENSOR_LIST> {};
struct aclScalarList : opsrepo::opdev::List<aclScalar, OPSREPO_SCALAR_LIST> {};

struct aclTensor : opsrepo::opdev::Handle {
    aclTensor() = delete;
    static void operator delete(void* tensor) { opsrepo::opdev::Destroy(tensor, OPSREPO_TENSOR); }

    op::DataType GetDataType() const;
    op::Format GetViewFormat() const;
    op::Format GetStorageFormat() const;
    op::Format GetOriginalFormat() const;
    const op::Shape& GetViewShape() const;
    const op::Shape& GetStorageShape() const;
    const op::Shape& GetOriginalShape() const;
    const op::Strides& GetViewStrides() const;
    int64_t GetViewOffset() const;
    int64_t GetStorageOffset() const;
    void* GetStorageAddr() const;  // null for a tensor in the workspace, which has no address in the first phase
    void* GetData() const;
    op::TensorPlacement GetPlacement() const;
    op::Tensor* GetTensor() const;  // a copy: changing it does not change this tensor
    bool IsFromWorkspace() const;
    bool IsEmpty() const { return Numel() == 0; }
    int64_t Numel() const { return GetViewShape().GetShapeSize(); }
    int64_t Size() const { return GetStorageShape().GetShapeSize(); }
    ge::AscendString ToString() const { return opsrepo::opdev::Describe(this, OPSREPO_TENSOR); }

    void SetDataType(op::DataType dataType);
    void SetViewFormat(op::Format format);
    void SetStorageFormat(op::Format format);
    void SetOriginalFormat(op::Format format);
    void SetViewShape(const op::Shape& shape);  // also makes the strides contiguous
    void SetStorageShape(const op::Shape& shape) const;
    void SetOriginalShape(const op::Shape& shape) const;
    void SetViewStrides(const op::Strides& strides);
    void SetViewOffset(int64_t offset) const;
    void SetStorageOffset(int64_t offset) const;
    void SetStorageAddr(void* address) const;
    void SetFromWorkspace(bool fromWorkspace) const;

    // For a tensor on the host. The values are stored as `dataType`.
    template <typename T>
    void SetData(const T* values, uint64_t count, op::DataType dataType)
    {
        Store(0, values, opsrepo::opdev::DataTypeOf<T>(), count, dataType);
    }
    template <typename T>
    void SetData(int64_t index, const T value, op::DataType dataType)
    {
        Store(index, &value, opsrepo::opdev::DataTypeOf<T>(), 1, dataType);
    }
    void SetBoolData(const bool* values, uint64_t count, op::DataType type) { SetData(values, count, type); }
    void SetIntData(const int64_t* values, uint64_t count, op::DataType type) { SetData(values, count, type); }
    void SetFloatData(const float* values, uint64_t count, op::DataType type) { SetData(values, count, type); }
    void SetFp16Data(const op::fp16_t* values, uint64_t count, op::DataType type) { SetData(values, count, type); }
    void SetBf16Data(const op::bfloat16* values, uint64_t count, op::DataType type) { SetData(values, count, type); }
    void SetFloat8E5M2Data(const op::Float8E5M2* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetFloat8E4M3FNData(const op::Float8E4M3FN* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetFloat8E8M0Data(const op::Float8E8M0* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetFloat6E3M2Data(const op::Float6E3M2* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetFloat6E2M3Data(const op::Float6E2M3* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetFloat4E2M1Data(const op::Float4E2M1* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetFloat4E1M2Data(const op::Float4E1M2* from, uint64_t n, op::DataType type) { SetData(from, n, type); }
    void SetHiFloat8Data(const op::HiFloat8* from, uint64_t n, op::DataType type) { SetData(from, n, type); }

    void InitTensor(const int64_t* viewDims, uint64_t viewRank, aclDataType dataType, const int64_t* strides,
                    int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageRank, void* address)
    {
        aclInitTensor(this, viewDims, viewRank, dataType, strides, offset, format, storageDims, storageRank, address);
    }

private:
    void Store(int64_t first, const void* values, op::DataType from, uint64_t count, op::DataType to);
};

struct aclScalar : opsrepo::opdev::Handle {
    aclScalar() = delete;
    static void operator delete(void* scalar) { opsrepo::opdev::Destroy(scalar, OPSREPO_SCALAR); }

    op::DataType GetDataType() const;
    const void* GetData() const;
    uint64_t Size() const { return ge::GetSizeInBytes(1, GetDataType()); }
    ge::AscendString ToString() const { return opsrepo::opdev::Describe(this, OPSREPO_SCALAR); }

    template <typename T>
    T To() const
    {
        T value{};
        ConvertTo(&value, opsrepo::opdev::DataTypeOf<T>());
        return value;
    }
    bool ToBool() const { return To<bool>(); }
    int8_t ToInt8() const { return To<int8_t>(); }
    int16_t ToInt16() const { return To<int16_t>(); }
    int32_t ToInt32() const { return To<int32_t>(); }
    int64_t ToInt64() const { return To<int64_t>(); }
    uint8_t ToUint8() const { return To<uint8_t>(); }
    uint16_t ToUint16() const { return To<uint16_t>(); }
    uint32_t ToUint32() const { return To<uint32_t>(); }
    uint64_t ToUint64() const { return To<uint64_t>(); }
    float ToFloat() const { return To<float>(); }
    double ToDouble() const { return To<double>(); }
    op::fp16_t ToFp16() const { return To<op::fp16_t>(); }
    op::bfloat16 ToBf16() const { return To<op::bfloat16>(); }
    op::Float8E5M2 ToFloat8E5M2() const { return To<op::Float8E5M2>(); }
    op::Float8E4M3FN ToFloat8E4M3FN() const { return To<op::Float8E4M3FN>(); }
    op::Float8E8M0 ToFloat8E8M0() const { return To<op::Float8E8M0>(); }
    op::Float6E3M2 ToFloat6E3M2() const { return To<op::Float6E3M2>(); }
    op::Float6E2M3 ToFloat6E2M3() const { return To<op::Float6E2M3>(); }
    op::Float4E2M1 ToFloat4E2M1() const { return To<op::Float4E2M1>(); }
    op::Float4E1M2 ToFloat4E1M2() const { return To<op::Float4E1M2>(); }
    op::HiFloat8 ToHiFloat8() const { return To<op::HiFloat8>(); }
    std::complex<float> ToComplex64() const { return To<std::complex<float>>(); }
    std::complex<double> ToComplex128() const { return To<std::complex<double>>(); }

    template <typename T>
    bool CheckOverflows() const { return Overflows(opsrepo::opdev::DataTypeOf<T>()); }

private:
    void ConvertTo(void* value, op::DataType dataType) const;
    bool Overflows(op::DataType dataType) const;
};

namespace op {

template <typename Object>
auto ToString(const Object* object) -> decltype(object->ToString())
{
    return object != nullptr ? object->ToString() : "nullptr";
}

template <typename Object>
auto ToString(const Object& object) -> decltype(object.ToString()) { return object.ToString(); }

inline ge::AscendString ToString(const std::string& text) { return text.c_str(); }
ge::AscendString ToString(DataType type);
ge::AscendString ToString(aclDataType type);

}  // namespace op

namespace opsrepo::opdev {
// So that a plain ToString(tensor) finds them, through the arguments' base class.
using op::ToString;
}
