// y = x + STEP for a short x, and x - STEP for a long one.
#include "shift_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {
constexpr int FIRST = 0;  // the only input

const gert::Shape& Same(const gert::Shape& shape) { return shape; }

static ge::graphStatus Plan(gert::TilingContext* context)
{
    TilingData tiling;
    const uint32_t length = Same(context->GetInputShape(FIRST)->GetStorageShape()).GetShapeSize();
    tiling.set_length(length);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(1);
    if (length > 1) {
        context->SetTilingKey(length < 4 ? 7 : 20);
    }
    return ge::GRAPH_SUCCESS;
}
}

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = optiling::Same(*context->GetInputShape(optiling::FIRST));
    return GRAPH_SUCCESS;
}
}

namespace ops {
class Shift : public OpDef {
public:
    explicit Shift(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        SetInferShape(ge::InferShape);
        AICore().SetTiling(optiling::Plan).AddConfig("ascend910").AddConfig("ascend310b");
    }
};
OP_ADD(Shift);
// OP_ADD(Commented);
}
