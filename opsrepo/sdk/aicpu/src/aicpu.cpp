// What AI CPU kernels call, and the one function that their library exports. See docs/internals/interfaces.md.
#include "bcast.h"
#include "cpu_kernel.h"
#include "cpu_kernel_utils.h"
#include "served_call.h"
#include "utils/kernel_util.h"

namespace aicpu {
namespace {

using opsrepo::Json;

constexpr uint32_t CPU_COUNT = 8;

std::map<std::string, KERNEL_CREATOR_FUN>& Kernels()
{
    static std::map<std::string, KERNEL_CREATOR_FUN> byType;
    return byType;
}

std::shared_ptr<Tensor> ReadTensor(const Json& described)
{
    std::shared_ptr<Tensor> tensor(new Tensor);
    tensor->GetTensorShape()->SetDimSizes(described["shape"].AsInts());
    tensor->GetTensorShape()->SetFormat(Format(described["format"].AsInt()));
    tensor->SetDataType(DataType(described["dtype"].AsInt()));
    tensor->SetData(reinterpret_cast<void*>(described["address"].AsUnsigned()));
    tensor->SetDataSize(described["size"].AsUnsigned());
    return tensor;
}

void ReadItem(const std::string& type, const Json& item, AttrValue& value)
{
    if (type.rfind("list_", 0) == 0 && type != "list_list_int") {
        for (const Json& member : item.Items()) {
            ReadItem(type.substr(sizeof("list")), member, value);
        }
    } else if (type == "int" || type == "type") {  // definitions have no Type, and kernels read either as the other
        value.ints.push_back(item.AsInt());
        value.types.push_back(DataType(item.AsInt()));
    } else if (type == "float") {
        value.floats.push_back(item.AsDouble());
    } else if (type == "bool") {
        value.bools.push_back(item.AsBool());
    } else if (type == "string") {
        value.strings.push_back(item.AsString());
    } else if (type == "tensor") {
        value.tensors.push_back(ReadTensor(item));
    } else {
        for (const Json& member : item.Items()) {
            value.lists.push_back(member.AsInts());
        }
    }
}

// A reply with no status means that there is no such kernel.
void Serve(const Json& request, Json& reply)
{
    CpuKernelContext context;
    context.opType = request["type"].AsString();
    if (Kernels().count(context.opType) == 0) {
        Json types = Json::List();
        for (const auto& entry : Kernels()) {
            types.Push(entry.first);
        }
        reply.Set("types", types);
        return;
    }
    for (const Json& input : request["inputs"].Items()) {
        context.inputs.push_back(ReadTensor(input));
        CpuKernelUtils::SetTensorName(input["name"].AsString(), context.inputs.back());
    }
    for (const Json& output : request["outputs"].Items()) {
        context.outputs.push_back(ReadTensor(output));
        CpuKernelUtils::SetTensorName(output["name"].AsString(), context.outputs.back());
    }
    for (const Json& attribute : request["attributes"].Items()) {
        ReadItem(attribute["type"].AsString(), attribute["value"], context.attributes[attribute["name"].AsString()]);
    }
    reply.Set("status", Kernels()[context.opType]()->Compute(context));
    Json shapes = Json::List();
    for (const std::shared_ptr<Tensor>& output : context.outputs) {
        const std::vector<int64_t> dims = output->GetTensorShape()->GetDimSizes();
        shapes.Push(Json::List(dims.data(), dims.size()));
    }
    reply.Set("shapes", shapes);
}

}  // namespace

bool RegistCpuKernel(const std::string& type, const KERNEL_CREATOR_FUN& create)
{
    return Kernels().emplace(type, create).second;
}

int64_t TensorShape::NumElements() const { return dims_.empty() ? 1 : ge::Shape(dims_).GetShapeSize(); }
int64_t Tensor::CalcDataSizeByShape() const { return ge::GetSizeInBytes(NumElements(), ge::DataType(type_)); }

AttrValue* CpuKernelContext::GetAttr(const std::string& name) const
{
    return attributes.count(name) != 0 ? &attributes[name] : nullptr;
}

uint32_t CpuKernelUtils::GetCPUNum(const CpuKernelContext&) { return CPU_COUNT; }

uint32_t CpuKernelUtils::ParallelFor(const CpuKernelContext&, int64_t total, int64_t smallest,
                                     const std::function<void(int64_t, int64_t)>& work)
{
    KERNEL_CHECK_FALSE(total >= 0 && work != nullptr, KERNEL_STATUS_PARAM_INVALID,
                       "ParallelFor needs a function and a total of 0 or more, not %ld.", total);
    const int64_t length = std::max({smallest, CeilMultiple(total, CPU_COUNT), int64_t(1)});
    for (int64_t part = CeilMultiple(total, length); part-- > 0;) {
        work(part * length, part * length + std::min(length, total - part * length));
    }
    return KERNEL_STATUS_OK;
}

uint32_t NormalCheck(const CpuKernelContext& ctx, uint32_t inputs, uint32_t outputs,
                     const std::vector<std::string>& attributes)
{
    KERNEL_CHECK_FALSE(inputs == kDynamicInput || ctx.GetInputsSize() >= inputs, KERNEL_STATUS_PARAM_INVALID,
                       "the kernel needs %u inputs, and the node has %u.", inputs, ctx.GetInputsSize());
    KERNEL_CHECK_FALSE(outputs == kDynamicOutput || ctx.GetOutputsSize() >= outputs, KERNEL_STATUS_PARAM_INVALID,
                       "the kernel needs %u outputs, and the node has %u.", outputs, ctx.GetOutputsSize());
    for (const std::string& name : attributes) {
        KERNEL_CHECK_NULLPTR(ctx.GetAttr(name), KERNEL_STATUS_PARAM_INVALID, "the node has no attribute %s.", name.c_str());
    }
    return KERNEL_STATUS_OK;
}

uint32_t NormalMathCheck(const CpuKernelContext& ctx)
{
    const bool fits = ctx.GetInputsSize() == 2 && ctx.GetOutputsSize() == 1;
    KERNEL_CHECK_FALSE(fits && ctx.Input(0)->GetDataType() == ctx.Input(1)->GetDataType(), KERNEL_STATUS_PARAM_INVALID,
                       "the kernel needs two inputs of one dtype, and one output.");
    return KERNEL_STATUS_OK;
}

bool BiggerMemCpy(void* destination, size_t capacity, const void* source, size_t size)
{
    KERNEL_CHECK_FALSE(size <= capacity && destination != nullptr && source != nullptr, false,
                       "cannot copy %zu bytes from %p into the %zu at %p.", size, source, capacity, destination);
    memmove(destination, source, size);
    return true;
}

bool BiggerMemSet(void* destination, size_t capacity, int byte, size_t size)
{
    KERNEL_CHECK_FALSE(size <= capacity && destination != nullptr, false, "cannot fill %zu bytes of the %zu at %p.",
                       size, capacity, destination);
    memset(destination, byte, size);
    return true;
}

DataType DType(const std::string& name)
{
    for (int code = 0; code < DT_MAX; ++code) {
        if (DTypeStr(DataType(code)) == name) {
            return DataType(code);
        }
    }
    return name == "DT_BFLOAT16" ? DT_BFLOAT16 : DT_UNDEFINED;
}

std::string DTypeStr(DataType type) { return ge::TypeUtils::DataTypeToSerialString(ge::DataType(type)); }
std::string FormatToSerialString(Format format) { return ge::GetFormatName(ge::Format(format)); }
int32_t GetSizeByDataType(DataType type) { return ge::GetSizeByDataType(ge::DataType(type)); }
int64_t CeilMultiple(int64_t value, int64_t unit) { return unit == 0 ? 0 : value / unit + (value % unit != 0); }

}  // namespace aicpu

extern "C" __attribute__((visibility("default"))) const char* opsrepo_aicpu_call_v1(const char* request)
{
    return opsrepo::host::ServeCall(request, aicpu::Serve);
}
