// Three AI Core operators with no prototype header of their own.
#include "register/op_def_registry.h"

namespace ops {

static OpParamDef& Floats(OpParamDef& parameter)
{
    return parameter.ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
}

// Copies the first `length` elements, with the fault that it is asked for.
struct Sloppy : OpDef {
    explicit Sloppy(const char* name) : OpDef(name)
    {
        Floats(Input("x"));
        Floats(Output("y"));
        Attr("length").AttrType(REQUIRED).Int();
        Attr("fault").AttrType(OPTIONAL).Int(0);
        Attr("ratio").AttrType(OPTIONAL).Float(0.1f);
        Attr("label").AttrType(OPTIONAL).String("a \"b\"");
        Attr("sizes").AttrType(OPTIONAL).ListInt({7});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Sloppy);

// Adds 1 in place.
struct Bump : OpDef {
    explicit Bump(const char* name) : OpDef(name)
    {
        Floats(Input("x"));
        Output("x").ParamType(REQUIRED).Follow("x");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Bump);

struct KeepPositive : OpDef {
    explicit KeepPositive(const char* name) : OpDef(name)
    {
        Floats(Input("x"));
        Floats(Output("y")).OutputShapeDependOnCompute();
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(KeepPositive);

}  // namespace ops
