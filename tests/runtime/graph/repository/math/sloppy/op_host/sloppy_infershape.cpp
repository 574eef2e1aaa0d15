#include "register/op_impl_registry.h"

static ge::graphStatus Length(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = gert::Shape({*context->GetAttrs()->GetInt(0)});
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Unknown(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = gert::Shape({-1});
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus AtMostTheInput(gert::InferShapeRangeContext* context)
{
    *context->GetOutputShapeRange(0)->GetMin() = gert::Shape({0});
    *context->GetOutputShapeRange(0)->GetMax() = gert::Shape({context->GetInputShapeRange(0)->GetMax()->GetShapeSize()});
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(Sloppy).InferShape(Length);
IMPL_OP_INFERSHAPE(KeepPositive).InferShape(Unknown).InferShapeRange(AtMostTheInput);
