// The newer style: a plain struct from op_kernel/. Its name is that of the other operator's struct.
#include "register/op_def_registry.h"
#include "seven_tiling.h"

static ge::graphStatus Plan(gert::TilingContext* context)
{
    context->GetTilingData<TilingData>()->value = 6;
    return context->SetBlockDim(1);
}

namespace ops {
struct Seven : OpDef {
    explicit Seven(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Plan).AddConfig("ascend310b");
    }
};
OP_ADD(Seven);
}
