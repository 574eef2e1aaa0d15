// The other way to describe a kernel. Its lists are sets, so they need not be equally long.
#include "register/op_def_registry.h"

namespace ops {

struct KeepNegative : OpDef {
    explicit KeepNegative(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT, ge::DT_DOUBLE});
        Attr("fault").AttrType(OPTIONAL).Int(0);
        AICPU().ExtendCfgInfo("opInfo.subTypeOfInferShape", "3");
    }
};
OP_ADD(KeepNegative);

}  // namespace ops
