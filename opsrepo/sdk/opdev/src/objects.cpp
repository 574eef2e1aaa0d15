// The methods of aclTensor and aclScalar, on top of the C functions of libnnopbase.
#include "ask.h"

using namespace opsrepo::opdev;

namespace {

// What the getters return references to.
struct Mirror {
    op::Shape viewShape, storageShape, originalShape;
    op::Strides viewStrides;
    op::Tensor whole;
};

OpsrepoTensorV1 Read(const aclTensor* tensor)
{
    OpsrepoTensorV1 fields;
    OpsrepoReadTensorV1(tensor, &fields);
    return fields;
}

// Writes only what has changed, so that threads may share an input.
void Refresh(op::Shape& mirrored, OpsrepoNumbersV1 dims)
{
    op::Shape shape;
    op::ToShape(dims.values, dims.count, shape);
    if (mirrored != shape) {
        mirrored = shape;
    }
}

Mirror& MirrorOf(const aclTensor* tensor)
{
    static std::mutex lock;
    const std::lock_guard<std::mutex> locked(lock);
    void*& slot = *OpsrepoTensorSlotV1(tensor, [](void* mirror) { delete static_cast<Mirror*>(mirror); });
    Mirror& mirror = *static_cast<Mirror*>(slot = slot != nullptr ? slot : new Mirror);
    const OpsrepoTensorV1 fields = Read(tensor);
    Refresh(mirror.viewShape, fields.viewShape);
    Refresh(mirror.storageShape, fields.storageShape);
    Refresh(mirror.originalShape, fields.originalShape);
    op::Strides strides(fields.viewStrides.values, fields.viewStrides.values + fields.viewStrides.count);
    if (strides.empty()) {
        op::ToContiguousStrides(mirror.viewShape, strides);
    }
    if (mirror.viewStrides != strides) {
        mirror.viewStrides = strides;
    }
    return mirror;
}

template <typename Field, typename Value>
void Change(const aclTensor* tensor, Field OpsrepoTensorV1::*field, Value value)
{
    OpsrepoTensorV1 fields = Read(tensor);
    fields.*field = value;
    OpsrepoWriteTensorV1(tensor, &fields);
    MirrorOf(tensor);
}

template <typename Array, typename Show>
std::string Listed(const void* object, Show show)
{
    const Array& array = *static_cast<const Array*>(object);
    std::string text;
    for (uint64_t i = 0; i < array.Size(); ++i) {
        text.append(i > 0 ? ", " : "").append(show(array[i]));
    }
    return "[" + text + "]";
}

std::string Text(const void* object, OpsrepoKind kind)
{
    const auto number = [](auto value) { return std::to_string(value); };
    const auto member = [](const auto* value) { return std::string(op::ToString(value).GetString()); };
    switch (kind) {
        case OPSREPO_INT_ARRAY: return Listed<aclIntArray>(object, number);
        case OPSREPO_FLOAT_ARRAY: return Listed<aclFloatArray>(object, number);
        case OPSREPO_BOOL_ARRAY: return Listed<aclBoolArray>(object, number);
        case OPSREPO_TENSOR_LIST: return Listed<aclTensorList>(object, member);
        case OPSREPO_SCALAR_LIST: return Listed<aclScalarList>(object, member);
        case OPSREPO_SCALAR: return std::to_string(static_cast<const aclScalar*>(object)->ToDouble());
        default: break;
    }
    const auto* tensor = static_cast<const aclTensor*>(object);
    return std::string(op::ToString(tensor->GetDataType()).GetString()) +
           op::ToString(tensor->GetViewShape()).GetString() + " with strides " +
           op::ToString(tensor->GetViewStrides()).GetString();
}

}  // namespace

ge::AscendString opsrepo::opdev::Describe(const void* object, OpsrepoKind kind) { return Text(object, kind).c_str(); }

void opsrepo::opdev::Destroy(void* object, OpsrepoKind kind)
{
    if (object != nullptr && (kind == OPSREPO_TENSOR_LIST || kind == OPSREPO_SCALAR_LIST)) {
        uint64_t count = 0;
        auto* members = static_cast<void**>(OpsrepoContentsV1(object, kind, &count));
        std::fill_n(members, count, nullptr);
    }
    switch (kind) {
        case OPSREPO_TENSOR: aclDestroyTensor(static_cast<aclTensor*>(object)); break;
        case OPSREPO_SCALAR: aclDestroyScalar(static_cast<aclScalar*>(object)); break;
        case OPSREPO_INT_ARRAY: aclDestroyIntArray(static_cast<aclIntArray*>(object)); break;
        case OPSREPO_FLOAT_ARRAY: aclDestroyFloatArray(static_cast<aclFloatArray*>(object)); break;
        case OPSREPO_BOOL_ARRAY: aclDestroyBoolArray(static_cast<aclBoolArray*>(object)); break;
        case OPSREPO_TENSOR_LIST: aclDestroyTensorList(static_cast<aclTensorList*>(object)); break;
        default: aclDestroyScalarList(static_cast<aclScalarList*>(object));
    }
}

op::TensorPlacement aclTensor::GetPlacement() const
{
    return Read(this).placement == OPSREPO_ON_HOST ? gert::kOnHost : gert::kOnDeviceHbm;
}

op::Tensor* aclTensor::GetTensor() const
{
    op::StorageShape shape;
    shape.MutableOriginShape() = GetOriginalShape();
    shape.MutableStorageShape() = GetStorageShape();
    const op::StorageFormat format(GetOriginalFormat(), GetStorageFormat(), {});
    return &(MirrorOf(this).whole = op::Tensor(shape, format, GetPlacement(), GetDataType(), GetData()));
}

op::DataType aclTensor::GetDataType() const { return op::ToOpDataType(aclDataType(Read(this).dataType)); }
op::Format aclTensor::GetViewFormat() const { return op::ToOpFormat(aclFormat(Read(this).viewFormat)); }
op::Format aclTensor::GetStorageFormat() const { return op::ToOpFormat(aclFormat(Read(this).storageFormat)); }
op::Format aclTensor::GetOriginalFormat() const { return op::ToOpFormat(aclFormat(Read(this).originalFormat)); }
const op::Shape& aclTensor::GetViewShape() const { return MirrorOf(this).viewShape; }
const op::Shape& aclTensor::GetStorageShape() const { return MirrorOf(this).storageShape; }
const op::Shape& aclTensor::GetOriginalShape() const { return MirrorOf(this).originalShape; }
const op::Strides& aclTensor::GetViewStrides() const { return MirrorOf(this).viewStrides; }
int64_t aclTensor::GetViewOffset() const { return Read(this).viewOffset; }
int64_t aclTensor::GetStorageOffset() const { return Read(this).storageOffset; }
void* aclTensor::GetStorageAddr() const { return Read(this).address; }
bool aclTensor::IsFromWorkspace() const { return Read(this).placement == OPSREPO_IN_WORKSPACE; }

void* aclTensor::GetData() const
{
    auto* storage = static_cast<char*>(GetStorageAddr());
    return storage != nullptr ? storage + op::CalcShapeBytes(GetStorageOffset() + GetViewOffset(), GetDataType())
                              : nullptr;
}

void aclTensor::SetDataType(op::DataType dataType) { Change(this, &OpsrepoTensorV1::dataType, dataType); }
void aclTensor::SetViewFormat(op::Format format) { Change(this, &OpsrepoTensorV1::viewFormat, format); }
void aclTensor::SetStorageFormat(op::Format format) { Change(this, &OpsrepoTensorV1::storageFormat, format); }
void aclTensor::SetOriginalFormat(op::Format format) { Change(this, &OpsrepoTensorV1::originalFormat, format); }
void aclTensor::SetStorageShape(const op::Shape& shape) const
{
    Change(this, &OpsrepoTensorV1::storageShape, NumbersOf(shape));
}
void aclTensor::SetOriginalShape(const op::Shape& shape) const
{
    Change(this, &OpsrepoTensorV1::originalShape, NumbersOf(shape));
}
void aclTensor::SetViewOffset(int64_t offset) const { Change(this, &OpsrepoTensorV1::viewOffset, offset); }
void aclTensor::SetStorageOffset(int64_t offset) const { Change(this, &OpsrepoTensorV1::storageOffset, offset); }
void aclTensor::SetStorageAddr(void* address) const { Change(this, &OpsrepoTensorV1::address, address); }

void aclTensor::SetViewShape(const op::Shape& shape)
{
    Change(this, &OpsrepoTensorV1::viewShape, NumbersOf(shape));
    SetViewStrides({});
}

void aclTensor::SetViewStrides(const op::Strides& strides)
{
    Change(this, &OpsrepoTensorV1::viewStrides, OpsrepoNumbersV1{strides.data(), strides.size()});
}

void aclTensor::SetFromWorkspace(bool fromWorkspace) const
{
    if (fromWorkspace != IsFromWorkspace()) {
        Change(this, &OpsrepoTensorV1::placement, fromWorkspace ? OPSREPO_IN_WORKSPACE : OPSREPO_ON_DEVICE);
    }
}

void aclTensor::Store(int64_t first, const void* values, op::DataType from, uint64_t count, op::DataType to)
{
    if (Read(this).placement != OPSREPO_ON_HOST || first < 0 ||
        op::CalcShapeBytes(first + count, to, true) > op::CalcShapeBytes(Size(), GetDataType(), true)) {
        OpsrepoReportV1(Phase::Function(), ACLNN_ERR_INNER,
                        "SetData needs a tensor on the host with room for the values.");
        abort();
    }
    char* start = static_cast<char*>(GetStorageAddr()) + op::CalcShapeBytes(first, to);
    OpsrepoConvertV1(Phase::Function(), start, to, values, from, count);
}

op::DataType aclScalar::GetDataType() const
{
    uint64_t dataType = 0;
    OpsrepoContentsV1(this, OPSREPO_SCALAR, &dataType);
    return op::ToOpDataType(aclDataType(int32_t(dataType)));
}

const void* aclScalar::GetData() const { return OpsrepoContentsV1(this, OPSREPO_SCALAR, nullptr); }
bool aclScalar::Overflows(op::DataType dataType) const { return Ask("overflows", {this, dataType}).Or(true); }

void aclScalar::ConvertTo(void* value, op::DataType dataType) const
{
    OpsrepoConvertV1(Phase::Function(), value, dataType, GetData(), GetDataType(), 1);
}

uint16_t op::fp16_t::Nearest(float number) { return aclFloatToFloat16(number); }
float op::fp16_t::toFloat() const { return aclFloat16ToFloat(val); }

op::bfloat16::bfloat16(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof(bits));
    value = std::isnan(number) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

op::bfloat16::operator float() const
{
    const uint32_t bits = uint32_t{value} << 16;
    float number;
    memcpy(&number, &bits, sizeof(number));
    return number;
}
