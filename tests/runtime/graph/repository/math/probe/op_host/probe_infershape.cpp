#include "../op_graph/probe_proto.h"
#include "log/log.h"

namespace ge {

IMPLEMT_VERIFIER(Affine, AffineVerify)
{
    OP_CHECK_IF(op.get_attr_factor() == 0, OP_LOGE(op.GetName(), "the factor is zero"), return GRAPH_FAILED);
    return GRAPH_SUCCESS;
}

IMPLEMT_INFERFUNC(Affine, AffineInfer)
{
    return op.update_output_desc_y(TensorDesc(op.get_input_desc_x().GetShape(), FORMAT_ND, op.get_attr_dtype()));
}

IMPLEMT_COMMON_INFERFUNC(OnesInfer)
{
    Tensor dims;
    if (op.GetInputConstData("dims", dims) != GRAPH_SUCCESS) {
        return op.UpdateOutputDesc("y", TensorDesc(Shape(UNKNOWN_RANK)));
    }
    const int32_t* first = reinterpret_cast<const int32_t*>(dims.GetData());
    std::vector<int64_t> extents(first, first + dims.GetSize() / sizeof(int32_t));
    extents.at(0) = extents.at(0);  // throws for no dimensions
    return op.UpdateOutputDesc("y", TensorDesc(Shape(extents)));
}

VERIFY_FUNC_REG(Affine, AffineVerify);
INFER_FUNC_REG(Affine, AffineInfer);
COMMON_INFER_FUNC_REG(Ones, OnesInfer);
COMMON_INFER_FUNC_REG(NoKernel, ELMTWISE_INFER_SHAPEANDTYPE("x", "y"));

}  // namespace ge

static ge::graphStatus LastFirst(gert::InferShapeContext* context)
{
    const size_t count = context->GetComputeNodeOutputNum();
    for (size_t i = 0; i < count; ++i) {
        *context->GetOutputShape(i) = *context->GetInputShape(count - 1 - i);
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus FaultyShape(gert::InferShapeContext* context)
{
    const int64_t fault = *context->GetAttrs()->GetInt(0);
    OP_CHECK_IF(fault == -1, OP_LOGE(context, "no shape today"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(fault == -3 && context->GetInputShape(0)->GetDim(0) < 0, OP_LOGE(context, "too vague"), return ge::GRAPH_FAILED);
    *context->GetOutputShape(fault == -2 ? 5 : 0) = *context->GetInputShape(0);  // crashes for -2
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Unknown(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = gert::Shape({-1});
    return ge::GRAPH_SUCCESS;
}

IMPL_OP(Reversed).InferShape(LastFirst);
IMPL_OP(KeepNegative).InferShape(Unknown).InferOutDataTypeSameWithFirstInput();
IMPL_OP(Faulty).InferShape(FaultyShape).InferOutDataTypeSameWithFirstInput();
IMPL_OP(NoShape).InferOutDataTypeSameWithFirstInput();
IMPL_OP(NoDtype).InferShape(LastFirst);
