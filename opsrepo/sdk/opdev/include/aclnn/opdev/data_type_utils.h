#pragma once

#include "opdev/common_types.h"

namespace op {

using ge::kDataTypeSizeBitOffset;

// DT_UNDEFINED for two types that have no common one.
DataType PromoteType(DataType first, DataType second);
bool CanCast(DataType from, DataType to);

bool CheckType(DataType type, const std::initializer_list<DataType>& allowed);
bool IsFloatingType(DataType type);
bool IsComplexType(DataType type);
bool IsIntegralType(DataType type, bool includeBool = false);
bool IsBasicType(DataType type);
bool IsNumberType(DataType type);
bool IsRealNumberType(DataType type);

inline size_t TypeSize(DataType type) { return ge::GetSizeByDataType(type); }
int64_t CalcShapeBytes(int64_t count, DataType type, bool roundUp = false);

constexpr DataType ToOpDataType(aclDataType type)
{
    return type == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : DataType(type);
}
inline aclDataType ToAclDataType(DataType type)
{
    return type == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : aclDataType(type);
}
DataType ToDataType(const std::string& name);

ge::AscendString ToString(const std::initializer_list<DataType>& types);

}  // namespace op
