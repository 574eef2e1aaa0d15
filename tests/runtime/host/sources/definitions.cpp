// Definitions, right and wrong. A comment "at: NAME" marks the line that an error about NAME must point to.
#include <cfloat>

#include "register/op_config_registry.h"

ge::graphStatus DefinedInAnotherFile(gert::TilingContext*);

namespace ops {
using namespace ge;

#define DEFINE(Name)                     \
    struct Name : OpDef {                \
        explicit Name(const char* name); \
    };                                   \
    OP_ADD(Name);                        \
    Name::Name(const char* name) : OpDef(name)

DEFINE(Plain)
{
    for (const char* input : {"x", "y"}) {
        Input(input).ParamType(REQUIRED).DataType({DT_FLOAT16, DT_INT32}).Format({FORMAT_ND, FORMAT_NCHW});
    }
    Input("y").AutoContiguous();
    Output("x").ParamType(DYNAMIC).DataType({DT_FLOAT, DT_BF16}).OutputShapeDependOnCompute();
    Attr("count").Int();
    Attr("alpha").AttrType(OPTIONAL).Float(0.1f);
    Attr("mode").AttrType(OPTIONAL).String("a \"b\"\n和");
    Attr("keep").AttrType(OPTIONAL).Bool();
    Attr("axes").AttrType(OPTIONAL).ListInt({INT64_MIN, 2});
    Attr("flags").AttrType(OPTIONAL).ListBool({true, false}).Version(2);
    Attr("pads").AttrType(OPTIONAL).ListListInt({{1, 2}, {}});
    Attr("count").Int();  // stated twice, it keeps its place
    Attr("limits").AttrType(OPTIONAL).ListFloat({FLT_MAX, -INFINITY});
    FormatMatchMode(FormatCheckOption::STRICT);
    AICore().SetTiling(DefinedInAnotherFile).LaunchWithZeroEleOutputTensors(true).AddConfig("ascend910b");
}

DEFINE(Lists)
{
    Input("a").DataType({DT_FLOAT, DT_FLOAT16}).FormatList({FORMAT_ND});
    Input("index").DataTypeList({DT_INT32, DT_INT64}).FormatList({FORMAT_ND}).ValueDepend(OPTIONAL, DependScope::TILING);
    Input("twin").Follow("index");
    Input("scale").Scalar().To("a");
    Input("steps").ParamType(VIRTUAL).ScalarList().To(DT_INT64);
    Output("out").Follow("twin");
    Output("mask").DataTypeList({DT_BOOL}).Follow("a", FollowType::SHAPE);
    AICore().AddConfig("ascend910b");
}

DEFINE(PerSoc)
{
    Input("x").DataType({DT_FLOAT, DT_BF16}).Format({FORMAT_ND, FORMAT_ND}).AutoContiguous();
    Output("y").Follow("x");
    OpAICoreConfig small;
    small.Input("x").ParamType(OPTIONAL).DataType({DT_FLOAT16}).Format({FORMAT_ND});
    small.DynamicShapeSupportFlag(true).ExtendCfgInfo("opFile.value", "per_soc_small");
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend310p", small);
    AICore().AddConfig("kirinx90", small);
}
REGISTER_OP_AICORE_CONFIG(PerSoc, ascend910_93, []() { return OpAICoreConfig().ExtendCfgInfo("added.value", "late"); });
REGISTER_OP_AICORE_CONFIG(PerSoc, ascend310p, []() { return OpAICoreConfig("ascend310p"); });

DEFINE(Initialised)
{
    Input("x").DataType({DT_FLOAT16, DT_FLOAT, DT_INT16, DT_INT32})
        .DataTypeForBinQuery({DT_INT16, DT_FLOAT16, DT_FLOAT16, DT_INT16});
    Output("y").DataTypeList({DT_INT16}).Format({FORMAT_ND, FORMAT_ND, FORMAT_ND, FORMAT_NC})
        .InitValue({ScalarType::INT16, -2});
    Output("z").Follow("x").InitValue(0);
}

DEFINE(InitialisedByDtype)
{
    Output("y").DataType({DT_FLOAT16, DT_FLOAT}).InitValue({{ScalarType::FLOAT16, 1.0}, {ScalarType::FLOAT32, 2.0f}});
    AICPU().KernelSo("libmine.so").FlagAsync(false);
}

DEFINE(UnequalLists)
{
    Input("x").DataType({DT_FLOAT, DT_INT32}).Format({FORMAT_ND, FORMAT_ND});
    Output("y").DataType({DT_FLOAT, DT_INT32}).Format({FORMAT_ND});  // at: UnequalLists
}

DEFINE(RepeatedInput)
{
    Input("x").DataType({DT_FLOAT});
    Input("x").DataType({DT_FLOAT});  // at: RepeatedInput
}

DEFINE(RepeatedAttribute)
{
    Attr("n").Int();
    Attr("n").Float();  // at: RepeatedAttribute
}

DEFINE(FollowsNothing)
{
    Input("input").DataType({DT_FLOAT});
    Output("y").Follow("inptu");  // at: FollowsNothing
}

DEFINE(Circle) { Input("x").Follow("x"); }                                             // at: Circle
DEFINE(NoDtype) { Input("x").Format({FORMAT_ND}); }                                    // at: NoDtype
DEFINE(BothForms) { Input("x").DataType({DT_FLOAT}).DataTypeList({DT_FLOAT}); }        // at: BothForms
DEFINE(Untyped) { Attr("n").AttrType(REQUIRED); }                                      // at: Untyped
DEFINE(Unnamed) { Input(nullptr).DataType({DT_FLOAT}); }                               // at: Unnamed
DEFINE(BadDtype) { Input("x").DataType({DT_MAX}); }                                    // at: BadDtype
DEFINE(TooWide) { Output("y").DataType({DT_INT8}).InitValue({ScalarType::INT8, 200}); }  // at: TooWide

DEFINE(TooManyColumns)  // at: TooManyColumns
{
    for (int i = 0; i < 40; ++i) {
        Input(("x" + std::to_string(i)).c_str()).DataTypeList({DT_FLOAT, DT_INT32});
    }
}

}  // namespace ops
