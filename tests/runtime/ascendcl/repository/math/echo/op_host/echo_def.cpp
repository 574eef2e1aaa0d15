// Takes every kind of parameter, and reports what reached its tiling function and its kernel.
#include "register/op_def_registry.h"

namespace ops {
class Echo : public OpDef {
public:
    explicit Echo(const char* name) : OpDef(name)
    {
        const auto floats = [](OpParamDef& parameter) -> OpParamDef& {
            return parameter.DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        };
        floats(Input("x")).ParamType(REQUIRED).AutoContiguous();
        floats(Input("bias")).ParamType(OPTIONAL).Version(2);
        floats(Input("parts")).ParamType(DYNAMIC);
        floats(Input("scale")).ParamType(REQUIRED).Scalar().To("x");
        floats(Input("factors")).ParamType(REQUIRED).ScalarList();
        Input("axes").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED);
        floats(Input("state")).ParamType(REQUIRED);
        floats(Output("state")).ParamType(REQUIRED);
        floats(Output("report")).ParamType(REQUIRED);
        Attr("count").AttrType(REQUIRED).Int();
        Attr("ratio").AttrType(OPTIONAL).Version(2).Float(1);
        Attr("flag").AttrType(OPTIONAL).Bool(false);
        Attr("label").AttrType(OPTIONAL).Version(2).String("A");
        Attr("sizes").AttrType(OPTIONAL).ListInt({7, 8});
        Attr("weights").AttrType(REQUIRED).ListFloat();
        Attr("switches").AttrType(REQUIRED).ListBool();
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Echo);
}  // namespace ops
