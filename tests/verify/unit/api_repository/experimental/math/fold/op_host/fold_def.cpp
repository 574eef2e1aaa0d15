#include "register/op_def_registry.h"

namespace ops {

// It has no kernel and no tiling, and is not for the SoC that the tests run on.
struct Fold : OpDef {
    explicit Fold(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().AddConfig("ascend950");
    }
};

OP_ADD(Fold);

}  // namespace ops
