#include "../op_kernel/echo_tiling_data.h"
#include "register/op_impl_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const auto* switches = attrs->GetAttrPointer<gert::ContinuousVector>(6);
    *context->GetTilingData<EchoTilingData>() = {{
        float(*attrs->GetInt(0)), *attrs->GetFloat(1), float(*attrs->GetBool(2)), float(attrs->GetStr(3)[0]),
        float(attrs->GetListInt(4)->GetData()[1]), attrs->GetListFloat(5)->GetData()[1],
        float(static_cast<const bool*>(switches->GetData())[1]),
        float(static_cast<int32_t*>(context->GetRequiredInputTensor(5)->GetTensorData().GetAddr())[1]),
    }};
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Echo).Tiling(Tile);
