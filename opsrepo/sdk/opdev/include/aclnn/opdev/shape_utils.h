#pragma once

#include "opdev/data_type_utils.h"

namespace op {

bool CheckBroadcastShape(const Shape& first, const Shape& second);
bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result);

void ToShape(const int64_t* dims, uint64_t rank, Shape& shape);
void ToShape(const ShapeVector& dims, Shape& shape);
ShapeVector ToShapeVector(const Shape& shape);
void ToContiguousStrides(const Shape& shape, Strides& strides);

ge::AscendString ToString(const Shape& shape);
ge::AscendString ToString(const Strides& strides);

}  // namespace op
