// The node that graph programs build with. It must agree with op_host/matmul_leaky_relu_def.cpp.
#ifndef MATMUL_LEAKY_RELU_PROTO_H
#define MATMUL_LEAKY_RELU_PROTO_H

#include "graph/operator_reg.h"
#include "graph/types.h"

namespace ge {

// y = LeakyRelu(a * b + bias), for a [M, K], b [K, N] and bias [N].
REG_OP(MatmulLeakyRelu)
    .INPUT(a, TensorType({DT_FLOAT16, DT_FLOAT}))
    .INPUT(b, TensorType({DT_FLOAT16, DT_FLOAT}))
    .INPUT(bias, TensorType({DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT}))
    .OP_END_FACTORY_REG(MatmulLeakyRelu)

}  // namespace ge

#endif  // MATMUL_LEAKY_RELU_PROTO_H
