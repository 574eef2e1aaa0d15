// The free functions about data types, formats and shapes. Their rules are the device process's.
#include "ask.h"
#include "graph/utils/type_utils.h"

using opsrepo::opdev::Arguments;
using opsrepo::opdev::Ask;

namespace op {
namespace {

template <typename Items, typename Show>
ge::AscendString Listed(const Items& items, Show show)
{
    std::string text;
    for (const auto& item : items) {
        text.append(text.empty() ? "" : ", ").append(show(item));
    }
    return ("[" + text + "]").c_str();
}

bool IsNarrowFloat(DataType type) { return type >= ge::DT_HIFLOAT8 && type <= ge::DT_FLOAT4_E1M2; }
bool IsQuantised(DataType type) { return CheckType(type, {ge::DT_QINT8, ge::DT_QUINT8, ge::DT_QINT32}); }
bool IsWideComplex(DataType type) { return type == ge::DT_COMPLEX64 || type == ge::DT_COMPLEX128; }

}  // namespace

DataType PromoteType(DataType first, DataType second)
{
    return DataType(Ask("promote", {first, second}).Or(ge::DT_UNDEFINED));
}
bool CanCast(DataType from, DataType to) { return Ask("can_cast", {from, to}).Or(false); }

bool CheckType(DataType type, const std::initializer_list<DataType>& allowed)
{
    return std::find(allowed.begin(), allowed.end(), type) != allowed.end();
}

bool IsFloatingType(DataType type)
{
    return CheckType(type, {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE}) || IsNarrowFloat(type);
}
bool IsComplexType(DataType type) { return type == ge::DT_COMPLEX32 || IsWideComplex(type); }
bool IsRealNumberType(DataType type) { return IsFloatingType(type) || IsIntegralType(type); }
bool IsNumberType(DataType type) { return IsRealNumberType(type) || IsWideComplex(type) || IsQuantised(type); }

bool IsIntegralType(DataType type, bool includeBool)
{
    return (includeBool && type == ge::DT_BOOL) ||
           CheckType(type, {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_UINT8, ge::DT_UINT16,
                            ge::DT_UINT32, ge::DT_UINT64});
}

bool IsBasicType(DataType type)
{
    return (IsNumberType(type) && !IsNarrowFloat(type)) || type == ge::DT_QINT16 || type == ge::DT_QUINT16;
}

int64_t CalcShapeBytes(int64_t count, DataType type, bool roundUp)
{
    const int64_t bits = ge::GetSizeByDataType(type) - ge::kDataTypeSizeBitOffset;
    return bits > 0 && !roundUp ? count * bits / 8 : ge::GetSizeInBytes(count, type);
}

DataType ToDataType(const std::string& name) { return ge::TypeUtils::SerialStringToDataType(name); }
ge::AscendString ToString(DataType type) { return ge::TypeUtils::DataTypeToAscendString(type); }
ge::AscendString ToString(aclDataType type) { return ToString(ToOpDataType(type)); }

ge::AscendString ToString(const std::initializer_list<DataType>& types)
{
    return Listed(types, ge::TypeUtils::DataTypeToSerialString);
}

bool IsPrivateFormat(Format format) { return Ask("is_private_format", {GetPrimaryFormat(format)}).Or(false); }
Format ToFormat(const std::string& name) { return ge::TypeUtils::SerialStringToFormat(name); }
ge::AscendString ToString(Format format) { return ge::GetFormatName(format); }

bool CheckBroadcastShape(const Shape& first, const Shape& second)
{
    return Ask("broadcast", {first, second}).Or(false);
}

bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result)
{
    const auto answer = Ask("broadcast", {first, second});
    if (answer.Or(false)) {
        ToShape(answer.numbers.data() + 1, answer.numbers.size() - 1, result);
    }
    return answer.Or(false);
}

void ToShape(const int64_t* dims, uint64_t rank, Shape& shape)
{
    shape.SetScalar();
    std::for_each(dims, dims + rank, [&](int64_t dim) { shape.AppendDim(dim); });
}

void ToShape(const ShapeVector& dims, Shape& shape) { ToShape(dims.data(), dims.size(), shape); }
ShapeVector ToShapeVector(const Shape& shape) { return {&shape[0], &shape[0] + shape.GetDimNum()}; }

void ToContiguousStrides(const Shape& shape, Strides& strides)
{
    strides.assign(shape.GetDimNum(), int64_t{1});
    for (size_t axis = shape.GetDimNum(); axis > 1; --axis) {
        strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    }
}

ge::AscendString ToString(const Shape& shape) { return ToString(ToShapeVector(shape)); }
ge::AscendString ToString(const Strides& strides)
{
    return Listed(strides, [](int64_t item) { return std::to_string(item); });
}

bool IsContiguous(const aclTensor* tensor) { return tensor == nullptr || Ask("is_contiguous", {tensor}).Or(false); }
bool Validate(const aclTensor* tensor) { return tensor != nullptr && Ask("fits_storage", {tensor}).Or(false); }

bool CanPickViewAsContiguous(std::initializer_list<const aclTensor*> tensors)
{
    Arguments arguments;
    for (const aclTensor* tensor : tensors) {
        arguments.Add(OPSREPO_INPUT, tensor);
    }
    return Ask("are_dense_alike", arguments).Or(false);
}

}  // namespace op
