// The one function that a host library exports. See docs/internals/interfaces.md.
#include <cstdio>
#include <cstdlib>

#include "guard.h"
#include "matmul_variant.h"
#include "opsrepo/host/log.h"
#include "platform.h"
#include "registry.h"

namespace opsrepo::host {
namespace {

constexpr size_t TILING_DATA_CAPACITY = 64 << 10;
constexpr size_t MAX_WORKSPACES = 16;

struct Call {
    Json request;
    Json reply = Json::Object();
    gert::ComputeNodeInfo node;
    std::list<std::string> values;  // the elements that the node's tensors point to
};

void ReadShape(const Json& dims, gert::Shape& shape)
{
    for (const Json& dim : dims.Items()) {
        shape.AppendDim(dim.AsInt());
    }
}

void ReadOperands(const Json& parameters, Operands& operands, std::list<std::string>& values)
{
    for (const Json& parameter : parameters.Items()) {
        std::vector<gert::Tensor> tensors;
        for (const Json& spec : parameter.Items()) {
            gert::StorageShape shape;
            ReadShape(spec["shape"], shape.MutableOriginShape());
            ReadShape(spec["storage_shape"], shape.MutableStorageShape());
            const gert::StorageFormat format(ge::Format(spec["format"].AsInt()),
                                             ge::Format(spec["storage_format"].AsInt()), {});
            void* value = spec["value"].IsNull() ? nullptr : values.emplace_back(spec["value"].AsBytes()).data();
            tensors.push_back({shape, format, value != nullptr ? gert::kOnHost : gert::kOnDeviceHbm,
                               ge::DataType(spec["dtype"].AsInt()), value});
        }
        operands.AddParameter(tensors);
    }
}

template <typename T, typename Read>
std::vector<T> Each(const Json& list, Read read)
{
    std::vector<T> items;
    for (const Json& item : list.Items()) {
        items.push_back(T((item.*read)()));
    }
    return items;
}

void ReadAttribute(const std::string& type, const Json& value, gert::RuntimeAttrs& attributes)
{
    if (type == "int") {
        attributes.Append(value.AsInt());
    } else if (type == "float") {
        attributes.Append(static_cast<float>(value.AsDouble()));
    } else if (type == "bool") {
        attributes.Append(value.AsBool());
    } else if (type == "string") {
        attributes.Append(value.AsString());
    } else if (type == "list_int") {
        attributes.Append(value.AsInts());
    } else if (type == "list_float") {
        attributes.Append(Each<float>(value, &Json::AsDouble));
    } else if (type == "list_bool") {
        attributes.Append(Each<bool>(value, &Json::AsBool));
    } else {
        attributes.Append(Each<std::vector<int64_t>>(value, &Json::AsInts));
    }
}

void ReadNode(Call& call)
{
    call.node.type = call.request["type"].AsString();
    call.node.name = call.request["name"].AsString();
    ReadOperands(call.request["inputs"], call.node.inputs, call.values);
    ReadOperands(call.request["outputs"], call.node.outputs, call.values);
    for (const Json& attribute : call.request["attributes"].Items()) {
        ReadAttribute(attribute["type"].AsString(), attribute["value"], call.node.attributes);
    }
}

InputViews ReadViews(const Json& inputs)
{
    InputViews views;
    size_t index = 0;
    for (const Json& parameter : inputs.Items()) {
        for (const Json& spec : parameter.Items()) {
            for (const int64_t step : spec["strides"].AsInts()) {
                views.strides[index].AppendStride(step);
            }
            ++index;
        }
    }
    return views;
}

ge::graphStatus Tile(Call& call, const gert::OpImplFunctions& functions, fe::PlatFormInfos& platform)
{
    std::unique_ptr<void, void (*)(void*)> compileInfo(nullptr, functions.compile_info_deleter);
    if (functions.tiling_parse != nullptr) {
        compileInfo.reset(functions.compile_info_creator());
        gert::TilingParseContext parsing(call.node, &platform, compileInfo.get());
        if (ge::graphStatus status = functions.tiling_parse(&parsing); status != ge::GRAPH_SUCCESS) {
            call.reply.Set("failed_in", "TilingParse");
            return status;
        }
    }
    const size_t capacity = std::max(TILING_DATA_CAPACITY, functions.max_tiling_data_size);
    const auto dataStorage = gert::TilingData::CreateCap(capacity);
    const auto sizeStorage = gert::ContinuousVector::Create<size_t>(MAX_WORKSPACES);
    auto* data = reinterpret_cast<gert::TilingData*>(dataStorage.get());
    auto* sizes = reinterpret_cast<gert::TypedContinuousVector<size_t>*>(sizeStorage.get());
    deterministicLevel = call.request["deterministic"].AsInt();
    const Json& variant = call.request["tiler_variant"];
    tilerUse = {variant.IsNull() ? -1 : int32_t(variant.AsInt()), false};
    InputViews views = ReadViews(call.request["inputs"]);
    gert::TilingContext context(call.node, {&platform, compileInfo.get(), data, sizes, deterministicLevel, &views});
    const ge::graphStatus status = functions.tiling(&context);
    const std::vector<size_t> viewsRead(views.read.begin(), views.read.end());
    call.reply.Set("key", context.GetTilingKey())
        .Set("block_dim", context.GetBlockDim())
        .Set("data_size", data->GetDataSize())
        .Set("data", Json::Bytes(data->GetData(), std::min(data->GetDataSize(), data->GetCapacity())))
        .Set("workspace_sizes", Json::List(sizes->GetData(), sizes->GetSize()))
        .Set("schedule_mode", context.GetScheduleMode())
        .Set("local_memory_size", context.GetLocalMemorySize())
        .Set("views_read", Json::List(viewsRead.data(), viewsRead.size()))
        .Set("need_atomic", context.NeedAtomic())
        .Set("tiler_variants", tilerUse.wasAsked ? TILER_VARIANTS : 0);
    return status;
}

template <typename Context>
ge::graphStatus Infer(Call& call, ge::graphStatus (*function)(Context*))
{
    Context context(call.node);
    const ge::graphStatus status = function(&context);
    Json outputs = Json::List();
    for (size_t i = 0; i < call.node.outputs.Count(); ++i) {
        const gert::Tensor& tensor = *call.node.outputs.At(i);
        const gert::Shape& shape = tensor.GetOriginShape();
        const size_t rank = std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum);
        outputs.Push(Json::Object()
                         .Set("rank", shape.GetDimNum())
                         .Set("shape", Json::List(&shape[0], rank))
                         .Set("dtype", tensor.GetDataType()));
    }
    call.reply.Set("outputs", outputs);
    return status;
}

// Every input's range is one shape. The outputs are left with their largest shapes.
ge::graphStatus InferLargestShapes(gert::InferShapeContext* node)
{
    auto& info = const_cast<gert::ComputeNodeInfo&>(*node->GetComputeNodeInfo());
    gert::InferShapeRangeContext context(info);
    for (size_t i = 0; i < info.inputs.Count(); ++i) {
        context.inputShapes.emplace_back(&info.inputs.At(i)->MutableOriginShape());
        context.inputTensors.emplace_back(info.inputs.At(i));
    }
    std::vector<gert::Shape> smallest(info.outputs.Count());
    for (size_t i = 0; i < smallest.size(); ++i) {
        context.outputShapes.emplace_back(&smallest[i], node->GetOutputShape(i));
    }
    const ge::graphStatus status = FunctionsOf(info.type).infer_shape_range(&context);
    for (size_t i = 0; i < smallest.size(); ++i) {
        *node->GetOutputShape(i) = *context.outputShapes[i].GetMax();
    }
    return status;
}

// A reply with no status means that there is no such function.
void Serve(void* argument)
{
    Call& call = *static_cast<Call*>(argument);
    ReadNode(call);
    fe::PlatFormInfos& platform = ChoosePlatform(call.request["platform"]);
    const gert::OpImplFunctions& functions = FunctionsOf(call.node.type);
    for (const auto& append : functions.private_attributes) {
        append(call.node.attributes);
    }
    const std::string& wanted = call.request["call"].AsString();
    if (wanted == "provides") {
        call.reply.Set("tiling", functions.tiling != nullptr)
            .Set("infer_shape", functions.infer_shape != nullptr)
            .Set("infer_shape_range", functions.infer_shape_range != nullptr)
            .Set("infer_dtype", functions.infer_datatype != nullptr)
            .Set("value_inputs", functions.inputs_dependency)
            .Set("tiling_value_inputs", functions.tiling_dependency | functions.host_inputs)
            .Set("computed_shapes", functions.output_shape_depend_compute)
            .Set("status", ge::GRAPH_SUCCESS);
    } else if (wanted == "tiling" && functions.tiling != nullptr) {
        call.reply.Set("status", Tile(call, functions, platform));
    } else if (wanted == "infer_shape" && functions.infer_shape != nullptr) {
        call.reply.Set("status", Infer(call, functions.infer_shape));
    } else if (wanted == "infer_shape_range" && functions.infer_shape_range != nullptr) {
        call.reply.Set("status", Infer(call, InferLargestShapes));
    } else if (wanted == "infer_dtype" && functions.infer_datatype != nullptr) {
        call.reply.Set("status", Infer(call, functions.infer_datatype));
    } else {
        const std::vector<std::string> types = ImplementedTypes();
        call.reply.Set("types", Json::List(types.data(), types.size()));
    }
}

}  // namespace
}  // namespace opsrepo::host

// The reply lasts until the next call.
extern "C" __attribute__((visibility("default"))) const char* opsrepo_host_call_v1(const char* request)
{
    using opsrepo::Json;
    using namespace opsrepo::host;
    static std::string text;
    Call* call = new Call;
    call->request = Json::Parse(request);
    const Json fault = RunGuarded(Serve, call, call->request["seconds"].AsDouble());
    fflush(stdout);

    Json errors = Json::List();
    for (const LoggedError& error : TakeLoggedErrors()) {
        errors.Push(Json::Object().Set("file", error.file).Set("line", error.line).Set("text", error.text));
    }
    Json reply = fault.IsNull() ? call->reply : Json::Object().Set("fault", fault);
    text = reply.Set("errors", errors).Dump();
    if (fault.IsNull()) {  // what a crash left behind may be half built
        delete call;
    }
    return text.c_str();
}

// The link sends the library's calls of exit() here, or they would end the whole runtime.
extern "C" [[noreturn]] void __real_exit(int status);
extern "C" void __wrap_exit(int status)
{
    opsrepo::host::Abandon("exit", std::to_string(status).c_str());
    __real_exit(status);
}
