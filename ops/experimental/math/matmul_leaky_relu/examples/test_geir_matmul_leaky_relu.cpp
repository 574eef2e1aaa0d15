// Runs MatmulLeakyRelu as a node of a graph, and compares every element. Exits with 1 on a mismatch.
#include <map>

#include "array_ops.h"
#include "ge_api.h"
#include "graph.h"
#include "tensor.h"
#include "types.h"

#include "../op_graph/matmul_leaky_relu_proto.h"
#include "matmul_leaky_relu_problem.h"

namespace {

using Options = std::map<ge::AscendString, ge::AscendString>;
using Dims = std::vector<int64_t>;

// The graph's inputs, and the values that they are fed.
struct Inputs {
    ge::Operator& Add(const char* name, const Dims& shape, const std::vector<float>& values)
    {
        ge::TensorDesc desc(ge::Shape(shape), ge::FORMAT_ND, ge::DT_FLOAT);
        desc.SetPlacement(ge::kPlacementHost);
        ge::op::Data node(name);
        node.set_attr_index(static_cast<int64_t>(nodes.size()));
        node.update_input_desc_x(desc);
        node.update_output_desc_y(desc);
        nodes.push_back(node);
        tensors.emplace_back(desc, reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(float));
        return nodes.back();
    }

    std::vector<ge::Operator> nodes;
    std::vector<ge::Tensor> tensors;
};

bool Run(const Problem& problem)
{
    // The output's shape and dtype are not stated: the operator's inference functions give them.
    Inputs inputs;
    ge::op::MatmulLeakyRelu node("matmul_leaky_relu_node");
    node.set_input_a(inputs.Add("a", {problem.m, problem.k}, problem.a));
    node.set_input_b(inputs.Add("b", {problem.k, problem.n}, problem.b));
    node.set_input_bias(inputs.Add("bias", {problem.n}, problem.bias));
    ge::Graph graph("matmul_leaky_relu_graph");
    graph.SetInputs(inputs.nodes).SetOutputs(std::vector<ge::Operator>{node});

    const uint32_t graphId = 0;
    const Options defaults;
    ge::Session session(defaults);
    std::vector<ge::Tensor> outputs;
    if (session.AddGraph(graphId, graph) != ge::SUCCESS ||
        session.RunGraph(graphId, inputs.tensors, outputs) != ge::SUCCESS) {
        std::fprintf(stderr, "The graph did not run: %s\n", ge::GEGetErrorMsgV2().GetString());
        return false;
    }
    if (outputs.size() != 1 || outputs[0].GetTensorDesc().GetDataType() != ge::DT_FLOAT ||
        outputs[0].GetTensorDesc().GetShape().GetDims() != Dims{problem.m, problem.n}) {
        std::puts("MISMATCH: y is not float32 [M, N]");
        return false;
    }
    return problem.Matches(reinterpret_cast<const float*>(outputs[0].GetData()), 1e-5);
}

}  // namespace

int main()
{
    const Options options{
        {"ge.exec.deviceId", "0"},
        {"ge.graphRunMode", "1"},
    };
    if (ge::GEInitialize(options) != ge::SUCCESS) {
        std::fprintf(stderr, "The graph engine did not start: %s\n", ge::GEGetErrorMsgV2().GetString());
        return 1;
    }
    bool passed = Run(Problem(64, 96, 160));
    passed &= ge::GEFinalize() == ge::SUCCESS;
    std::puts(passed ? "matmul_leaky_relu: PASSED" : "matmul_leaky_relu: FAILED");
    return passed ? 0 : 1;
}
