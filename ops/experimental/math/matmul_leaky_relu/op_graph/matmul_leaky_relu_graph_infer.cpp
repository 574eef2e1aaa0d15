// Graph mode asks for the output's dtype.
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferDataTypeForMatmulLeakyRelu(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}

IMPL_OP(MatmulLeakyRelu).InferDataType(InferDataTypeForMatmulLeakyRelu);

}  // namespace ops
