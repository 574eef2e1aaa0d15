// Runs arange and add_custom eagerly and as graphs, and writes the four results to files.
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "aclnnop/aclnn_add_custom.h"
#include "aclnnop/aclnn_arange.h"
#include "add_custom_proto.h"
#include "arange_proto.h"
#include "array_ops.h"
#include "ge_api.h"

#define OK(call) ((call) == 0 ? void() : exit(__LINE__))

constexpr int64_t LENGTH = 5003;
constexpr size_t BYTES = LENGTH * sizeof(float);
float limits[] = {-100, 150.125f, 0.05f};

static void Save(const char* name, const void* data, size_t size)
{
    FILE* file = fopen(name, "wb");
    OK(fwrite(data, 1, size, file) != size || fclose(file));
}

static void Eager()
{
    void* addresses[2];
    aclTensor* tensors[2];
    for (int i = 0; i < 2; ++i) {
        OK(aclrtMalloc(&addresses[i], BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
        tensors[i] = aclCreateTensor(&LENGTH, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &LENGTH, 1, addresses[i]);
    }
    const auto scalar = [](int i) { return aclCreateScalar(&limits[i], ACL_FLOAT); };
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    OK(aclnnArangeGetWorkspaceSize(scalar(0), scalar(1), scalar(2), tensors[0], &size, &executor));
    OK(aclnnArange(nullptr, size, executor, nullptr));
    OK(aclnnAddCustomGetWorkspaceSize(tensors[0], tensors[0], tensors[1], &size, &executor));
    OK(aclnnAddCustom(nullptr, size, executor, nullptr));
    OK(aclrtSynchronizeStream(nullptr));
    static float values[LENGTH];
    for (int i = 0; i < 2; ++i) {
        OK(aclrtMemcpy(values, BYTES, addresses[i], BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
        Save(i == 0 ? "eager-arange" : "eager-add", values, BYTES);
    }
}

static void Graph()
{
    const ge::TensorDesc single(ge::Shape(std::vector<int64_t>{1}));
    const auto constant = [&](int i) {
        return ge::op::Const().set_attr_value(ge::Tensor(single, reinterpret_cast<uint8_t*>(&limits[i]), sizeof(float)));
    };
    auto range = ge::op::Arange("range").set_input_start(constant(0)).set_input_end(constant(1)).set_input_step(constant(2));
    auto add = ge::op::AddCustom("add").set_input_x1(range).set_input_x2(range);
    ge::Session session{std::map<std::string, std::string>()};
    std::vector<ge::Tensor> outputs;
    OK(session.AddGraph(0, ge::Graph("both").SetOutputs(std::vector<ge::Operator>{range, add})));
    OK(session.RunGraph(0, {}, outputs));
    Save("graph-arange", outputs[0].GetData(), outputs[0].GetSize());
    Save("graph-add", outputs[1].GetData(), outputs[1].GetSize());
}

int main()
{
    OK(aclInit(nullptr) || aclrtSetDevice(0) || ge::GEInitialize(std::map<std::string, std::string>()));
    Graph();
    Eager();
    return ge::GEFinalize() || aclFinalize();
}
