// Graph mode asks for the outputs' shapes. In an eager call, the caller supplies the outputs.
#include "log/log.h"
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShapeForRowRmsNorm(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, x);
    OP_CHECK_IF(x->GetDimNum() == 0, OP_LOGE(context, "x must have at least one axis."), return ge::GRAPH_FAILED);
    gert::Shape* y = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, y);
    gert::Shape* rstd = context->GetOutputShape(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, rstd);
    *y = *x;
    *rstd = *x;
    rstd->SetDim(x->GetDimNum() - 1, 1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(RowRmsNorm).InferShape(InferShapeForRowRmsNorm);

}  // namespace ops
