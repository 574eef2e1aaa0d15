// The second function that an inference library exports. See docs/internals/interfaces.md.
#include "functions.h"
#include "node.h"
#include "served_call.h"

namespace opsrepo::graph {

Functions& FunctionsOf(const std::string& type)
{
    static std::map<std::string, Functions> byType;
    return byType[type];
}

bool AddFunction(const char* type, Purpose purpose, ge::graphStatus (*function)(ge::Operator&))
{
    (purpose == Purpose::Infer ? FunctionsOf(type).infer : FunctionsOf(type).verify) = function;
    return true;
}

namespace {

ge::Tensor ReadTensor(const Json& described)
{
    const auto* data = reinterpret_cast<const uint8_t*>(described["address"].AsUnsigned());
    return ge::Tensor(ReadDesc(described), data, described["size"].AsUnsigned());
}

template <typename T, typename Read>
ge::AttrValue ReadItems(bool isList, const Json& value, Read read)
{
    if (!isList) {
        return T(std::invoke(read, value));
    }
    std::vector<T> items;
    for (const Json& item : value.Items()) {
        items.push_back(T(std::invoke(read, item)));
    }
    return items;
}

ge::AttrValue ReadValue(const std::string& type, const Json& value)
{
    const bool isList = type.rfind("list_", 0) == 0;
    const std::string item = type.substr(isList ? sizeof("list") : 0);
    return item == "int"      ? ReadItems<int64_t>(isList, value, &Json::AsInt)
           : item == "type"   ? ReadItems<ge::DataType>(isList, value, &Json::AsInt)
           : item == "bool"   ? ReadItems<bool>(isList, value, &Json::AsBool)
           : item == "float"  ? ReadItems<float>(isList, value, &Json::AsDouble)
           : item == "string" ? ReadItems<std::string>(isList, value, &Json::AsString)
           : item == "tensor" ? ReadItems<ge::Tensor>(isList, value, ReadTensor)
                              : ReadItems<std::vector<int64_t>>(isList, value, &Json::AsInts);
}

std::vector<Port> ReadPorts(const Json& described)
{
    std::vector<Port> ports;
    for (const Json& port : described.Items()) {
        ports.push_back({port["name"].AsString(), port["presence"].AsString(), "", {}});
        for (const Json& tensor : port["tensors"].Items()) {
            const ge::AttrValue constant = tensor["address"].IsNull() ? ge::AttrValue() : ReadTensor(tensor);
            ports.back().slots.push_back({ReadDesc(tensor), true, {}, constant});
        }
        if (ports.back().slots.empty() && ports.back().presence == "optional") {
            ports.back().slots.push_back({ge::TensorDesc(ge::Shape(), ge::FORMAT_RESERVED, ge::DT_UNDEFINED), false, {}, {}});
        }
    }
    return ports;
}

void Serve(const Json& request, Json& reply)
{
    const Functions& functions = FunctionsOf(request["type"].AsString());
    if (request["call"].AsString() == "provides") {
        reply.Set("infer", functions.infer != nullptr).Set("verify", functions.verify != nullptr).Set("status", 0);
        return;
    }
    ge::Operator node(request["name"].AsString(), request["type"].AsString());
    node.Node()->file = "";  // its ports are fixed
    node.Node()->inputs = ReadPorts(request["inputs"]);
    node.Node()->outputs = ReadPorts(request["outputs"]);
    for (const Json& attribute : request["attributes"].Items()) {
        node.SetAttr(attribute["name"].AsString(), ReadValue(attribute["type"].AsString(), attribute["value"]));
    }
    const auto function = request["call"].AsString() == "verify" ? functions.verify : functions.infer;
    if (function == nullptr) {
        return;
    }
    reply.Set("status", function(node));
    Json outputs = Json::List();
    for (size_t i = 0; i < node.GetOutputsSize(); ++i) {
        outputs.Push(DescribeDesc(node.GetOutputDesc(i)));
    }
    reply.Set("outputs", outputs);
}

}  // namespace
}  // namespace opsrepo::graph

extern "C" __attribute__((visibility("default"))) const char* opsrepo_graph_call_v1(const char* request)
{
    return opsrepo::host::ServeCall(request, opsrepo::graph::Serve);
}
