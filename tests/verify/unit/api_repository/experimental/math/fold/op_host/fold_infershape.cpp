#include "register/op_impl_registry.h"

static ge::graphStatus Halve(gert::InferShapeContext* context)
{
    const int64_t count = context->GetInputShape(0)->GetShapeSize();
    *context->GetOutputShape(0) = gert::Shape{count / 2};
    return count % 2 == 0 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

IMPL_OP_INFERSHAPE(Fold).InferShape(Halve);
