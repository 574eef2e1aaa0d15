// Keeps the positive elements. It needs a workspace, and only its kernel knows the output's shape.
#include "register/op_def_registry.h"

namespace ops {
class Positives : public OpDef {
public:
    explicit Positives(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).OutputShapeDependOnCompute();
        Attr("fault").AttrType(REQUIRED).Int();
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Positives);
}  // namespace ops
