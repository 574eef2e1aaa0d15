#pragma once

#include "graph/operator_reg.h"

namespace ge {

// y = x * factor + bias + the sum of `terms` + the length of `label` + the first element of `table`, negated on request
REG_OP(Affine)
    .INPUT(x, TensorType::RealNumberType())
    .OPTIONAL_INPUT(bias, TensorType({DT_FLOAT}))
    .OUTPUT(y, TensorType({FloatingDataType, ge::DT_INT32}))
    .REQUIRED_ATTR(factor, Float)
    .ATTR(terms, ListInt, {1})
    .ATTR(label, String, "")
    .ATTR(negate, Bool, false)
    .ATTR(table, Tensor, Tensor())
    .ATTR(dtype, Type, DT_FLOAT)
    .OP_END_FACTORY_REG(Affine)

// The inputs, last first.
REG_OP(Reversed)
    .DYNAMIC_INPUT(x, "T")
    .DYNAMIC_OUTPUT(y, "T")
    .DATATYPE(T, TensorType({DT_FLOAT, DT_INT32}))
    .OP_END_FACTORY_REG(Reversed)

// Ones, in the shape that `dims` holds.
REG_OP(Ones).INPUT(dims, TensorType({DT_INT32})).OUTPUT(y, TensorType({DT_FLOAT})).OP_END_FACTORY_REG(Ones)

#define UNARY(type) REG_OP(type).INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL()).ATTR(fault, Int, 0).OP_END_FACTORY_REG(type)
UNARY(KeepNegative)
UNARY(Faulty)
UNARY(NoShape)
UNARY(NoDtype)
UNARY(NoKernel)
#undef UNARY

}  // namespace ge
