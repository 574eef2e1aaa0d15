// Graph mode asks for the output's shape. In an eager call, the caller supplies the output.
#include "log/log.h"
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShapeForMatmulLeakyRelu(gert::InferShapeContext* context)
{
    const gert::Shape* a = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, a);
    const gert::Shape* b = context->GetInputShape(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, b);
    OP_CHECK_IF(a->GetDimNum() != 2 || b->GetDimNum() != 2, OP_LOGE(context, "a and b must have two axes."),
                return ge::GRAPH_FAILED);
    gert::Shape* y = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, y);
    *y = gert::Shape({a->GetDim(0), b->GetDim(1)});
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(MatmulLeakyRelu).InferShape(InferShapeForMatmulLeakyRelu);

}  // namespace ops
