// Graph mode asks for the outputs' dtypes.
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferDataTypeForRowRmsNorm(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetInputDataType(0));
    return context->SetOutputDataType(1, ge::DT_FLOAT);
}

IMPL_OP(RowRmsNorm).InferDataType(InferDataTypeForRowRmsNorm);

}  // namespace ops
