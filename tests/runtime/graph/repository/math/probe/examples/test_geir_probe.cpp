// Prints "label: text" for each thing that the graph API is asked to do. The tests hold the expected texts.
#include <cstdio>

#include "all_ops.h"
#include "ge_api.h"
#include "ge_ir_build.h"
#include "graph/operator_factory.h"

#include "../op_graph/probe_proto.h"
#include "add_custom_proto.h"
#include "arange_proto.h"
#include "sloppy_proto.h"

using namespace ge;
using Options = std::map<AscendString, AscendString>;

static TensorDesc Desc(std::vector<int64_t> shape, DataType type = DT_FLOAT) { return TensorDesc(Shape(shape), FORMAT_ND, type); }

static Tensor Floats(vector<float> values)
{
    return Tensor(Desc({int64_t(values.size())}), reinterpret_cast<uint8_t*>(values.data()), 4 * values.size());
}

static op::Data Input(const char* name, int index = 0, TensorDesc desc = Desc({-1}))
{
    op::Data data(name);
    data.update_input_desc_x(desc);
    return data.set_attr_index(index);
}

static void Report(const char* label, Status status, const std::vector<Tensor>& outputs = {})
{
    printf("%s: %s", label, status == SUCCESS ? "ok" : "failed ");
    for (const Tensor& output : outputs) {
        printf(" |");
        for (int64_t i = 0; i < output.GetTensorDesc().GetShape().GetShapeSize(); ++i) {
            printf(" %g", reinterpret_cast<const float*>(output.GetData())[i]);
        }
    }
    printf("%s\n", GEGetErrorMsgV2().GetString());
}

static void Run(const char* label, const Graph& graph, const std::vector<Tensor>& inputs)
{
    Session session{Options()};
    std::vector<Tensor> outputs;
    const Status status = session.AddGraph(1, graph);
    Report(label, status != SUCCESS ? status : session.RunGraph(1, inputs, outputs), outputs);
}

static void Run(const char* label, std::vector<Operator> data, const Operator& last, const std::vector<Tensor>& inputs)
{
    Run(label, Graph(label).SetInputs(data).SetOutputs(std::vector<Operator>{last}), inputs);
}

static void Good()
{
    const auto constant = [](const char* name, float value) { return op::Const(name).set_attr_value(Floats({value})); };
    op::Data end = Input("end", 0, Desc({1}));
    auto range = op::Arange("range").set_input_start(constant("start", 1)).set_input_end(end).set_input_step(constant("step", 2));
    auto twice = op::AddCustom("twice").set_input_x1(range).set_input_x2(range, "out");
    auto affine = op::Affine("on <the> CPU & \"more\"").set_input_x(twice).set_attr_factor(0.5).set_attr_terms({10, 20});
    affine.set_attr_label("abc").set_attr_table(Floats({100})).SetAttr("negate", true);
    auto sum = op::AddCustom("sum").set_input_x1(affine).set_input_x2(twice);
    Graph mixed("mixed");
    mixed.SetInputs({end}).SetOutputs(std::vector<Operator>{sum, twice});
    Run("mixed", mixed, {Floats({6})});
    Report("dump", aclgrphDumpGraph(mixed, "./dump-and-more", 6));

    op::Data a = Input("a", 1), b = Input("b", 0);
    op::Reversed reversed;
    reversed.create_dynamic_input_x(2).create_dynamic_output_y(2).set_dynamic_input_x(0, a).set_dynamic_input_x(1, b, "y");
    Run("by index", {a, b}, reversed, {Floats({1}), Floats({2, 3})});
    a.set_attr_index(0);
    Run("same index", {a, b}, reversed, {Floats({1}), Floats({2, 3})});
    printf("warning: %s\n", GEGetWarningMsgV2().GetString());
    printf("no more warnings: %s\n", GEGetWarningMsgV2().GetString());
    using Named = std::vector<std::pair<Operator, AscendString>>;
    Run("one output", Graph("g").SetInputs({a, b}).SetOutputs(Named{{reversed, "y1"}}), {Floats({1}), Floats({2, 3})});

    op::Data x = Input("x");
    op::Sloppy("dropped").set_input_x(x).set_attr_length(2);
    Run("loose ends", Graph("g").SetInputs({x}), {Floats({4, 5, 6})});
    printf("defaults: %g %s %ld\n", op::Sloppy().get_attr_ratio(), op::Sloppy().get_attr_label().c_str(), op::Sloppy().get_attr_sizes()[0]);
#if defined(__FLT16_MAX__) || defined(__clang__)
    static_assert(sizeof(__fp16) == 2);
#endif
    op::Data y = Input("y");
    Run("no class", {y}, OperatorFactory::CreateOperator("bump", "Bump").SetInput("x", y), {Floats({4, 5})});

    // Long enough to overflow the stack if anything walked or freed it by recursion.
    Operator first = Input("first"), last = first;
    for (int i = 0; i < 50000; ++i) {
        last = Operator("Bump").SetInput("x", last);
    }
    std::vector<AscendString> names;
    Graph("long").SetInputs({first}).GetAllOpName(names);
    printf("long: %zu\n", names.size());
}

static void Bad()
{
    op::Data x = Input("x");
    op::AddCustom p("p"), q("q");
    p.set_input_x1(x).set_input_x2(q);
    Run("cycle", {x}, q.set_input_x1(p).set_input_x2(x), {Floats({1})});
    Report("dump of a cycle", aclgrphDumpGraph(Graph("loop").SetInputs({x}), "cycle.txt", 9));
    x = Input("x");
    Run("unconnected", {x}, op::AddCustom("half").set_input_x1(x), {Floats({1})});
    Run("no package", {x}, Operator("stranger", "AddCustomm").SetInput("x", x), {Floats({1})});
    Run("attribute type", {x}, op::Affine("affine").set_input_x(x).SetAttr("factor", 1), {Floats({1})});
    x = Input("x");
    Run("no member", {x}, op::Reversed("r").set_dynamic_input_x(0, x), {Floats({1})});
    x = Input("x", 0, Desc({1}, DT_INT8));
    Run("dtype", {x}, op::AddCustom("narrow").set_input_x1(x).set_input_x2(x), {Tensor(Desc({1}, DT_INT8), {1})});
    x = Input("x");
    Run("short data", {x}, x, {Tensor(Desc({4}), {1, 2, 3})});
    Run("inference", {x}, op::Faulty("moody").set_input_x(x).set_attr_fault(-1), {Floats({1})});
    Run("empty", Graph("nothing"), {});

    Session session{Options()};
    std::vector<Tensor> outputs;
    Report("unknown id", session.RunGraph(5, {}, outputs));
    session.AddGraph(5, Graph("g").SetInputs({Input("alone")}));
    Report("same id", session.AddGraph(5, Graph("g")));
    Report("still works", session.RunGraph(5, {Floats({8})}, outputs), outputs);
    Report("dump folder", aclgrphDumpGraph(Graph("g"), "dump.txt/inside", 15));
    GEFinalize();
    Report("finalised", session.RunGraph(5, {}, outputs));
}

int main(int count, char**)
{
    if (count > 1) {
        Run("not initialised", Graph("g"), {});
        Report("device", GEInitialize(Options{{"ge.exec.deviceId", "3"}}));
    }
    GEInitialize(Options());
    count > 1 ? Bad() : Good();
    return GEFinalize();
}
