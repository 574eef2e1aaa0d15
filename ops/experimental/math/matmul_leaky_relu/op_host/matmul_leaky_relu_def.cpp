// What MatmulLeakyRelu takes and gives. The aclnnMatmulLeakyRelu functions are generated from this.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

class MatmulLeakyRelu : public OpDef {
public:
    explicit MatmulLeakyRelu(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        // The cube unit adds in float32, and starts each sum from the bias.
        const std::vector<ge::DataType> floats(types.size(), ge::DT_FLOAT);
        const std::vector<ge::Format> nd(types.size(), ge::FORMAT_ND);
        this->Input("a").ParamType(REQUIRED).DataType(types).Format(nd).UnknownShapeFormat(nd).AutoContiguous();
        this->Input("b").ParamType(REQUIRED).DataType(types).Format(nd).UnknownShapeFormat(nd).AutoContiguous();
        this->Input("bias").ParamType(REQUIRED).DataType(floats).Format(nd).UnknownShapeFormat(nd).AutoContiguous();
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(nd).UnknownShapeFormat(nd);

        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(MatmulLeakyRelu);

}  // namespace ops
