// What SoftSign takes and gives. The aclnnSoftSign functions are generated from this.
#include "register/op_def_registry.h"

namespace ops {

class SoftSign : public OpDef {
public:
    explicit SoftSign(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND});

        this->AICore().AddConfig("ascend910b");

        // ascend950 has a kernel of its own, in op_kernel/soft_sign_apt.cpp.
        OpAICoreConfig registers;
        registers.DynamicShapeSupportFlag(true)
            .DynamicRankSupportFlag(true)
            .ExtendCfgInfo("opFile.value", "soft_sign_apt");
        this->AICore().AddConfig("ascend950", registers);
    }
};

OP_ADD(SoftSign);

}  // namespace ops
