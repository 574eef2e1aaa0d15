// What RowRmsNorm takes and gives. The aclnnRowRmsNorm functions are generated from this.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

class RowRmsNorm : public OpDef {
public:
    explicit RowRmsNorm(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
        const std::vector<ge::DataType> floats(types.size(), ge::DT_FLOAT);
        const std::vector<ge::Format> nd(types.size(), ge::FORMAT_ND);
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(nd).UnknownShapeFormat(nd).AutoContiguous();
        this->Input("gamma").ParamType(REQUIRED).DataType(types).Format(nd).UnknownShapeFormat(nd).AutoContiguous();
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(nd).UnknownShapeFormat(nd);
        this->Output("rstd").ParamType(REQUIRED).DataType(floats).Format(nd).UnknownShapeFormat(nd);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6f);

        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(RowRmsNorm);

}  // namespace ops
