// Most builder calls are recorded under their own names. opsrepo/toolchain/host_side/op_def.py reads the record.
#include "register/op_def.h"

using opsrepo::Json;
using opsrepo::host::Place;

namespace {

template <typename T>
Json ListOf(const std::vector<T>& items)
{
    Json list = Json::List();
    for (T item : items) {
        list.Push(item);
    }
    return list;
}

template <typename Recorders>
Json Records(const Recorders& recorders)
{
    Json list = Json::List();
    for (const opsrepo::host::Recorder& recorder : recorders) {
        list.Push(recorder.Recorded());
    }
    return list;
}

Json Pair(const Json& first, const Json& second) { return Json::List().Push(first).Push(second); }
const char* Spelled(bool flag) { return flag ? "true" : "false"; }
const char* Capitalised(bool flag) { return flag ? "True" : "False"; }

}  // namespace

namespace opsrepo::host {

Recorder::Recorder() : record_(Json::Object()) {}

Recorder::Recorder(const char* name, const Place& place) : Recorder()
{
    record_.Set("name", name).Set("file", place.file).Set("line", place.line);
}

Signature::Signature() = default;
Signature::Signature(const Signature&) = default;
Signature& Signature::operator=(const Signature&) = default;
Signature::~Signature() = default;
ops::OpParamDef& Signature::Input(const char* name, Place place) { return inputs_.emplace_back(name, place); }
ops::OpParamDef& Signature::Output(const char* name, Place place) { return outputs_.emplace_back(name, place); }

Json Signature::Describe() const
{
    return Json::Object().Set("calls", record_).Set("inputs", Records(inputs_)).Set("outputs", Records(outputs_));
}

}  // namespace opsrepo::host

namespace ops {

#define DEFINES_NOTE(Class)                                    \
    Class& Class::Note(const char* call, const Json& argument) \
    {                                                          \
        record_.Set(call, argument);                           \
        return *this;                                          \
    }
DEFINES_NOTE(OpParamDef)
DEFINES_NOTE(OpAttrDef)
DEFINES_NOTE(OpAICoreDef)
DEFINES_NOTE(OpDef)

#define DEFINES_EXTEND(Class)                                       \
    Class& Class::ExtendCfgInfo(const char* key, const char* value) \
    {                                                               \
        record_.Set(key, value != nullptr ? value : "");            \
        return *this;                                               \
    }
DEFINES_EXTEND(OpAICoreConfig)
DEFINES_EXTEND(OpAICPUDef)

using Types = std::vector<ge::DataType>;
using Formats = std::vector<ge::Format>;

OpParamDef::OpParamDef(const char* name, Place place) : Recorder(name, place) {}
OpParamDef& OpParamDef::ParamType(Option presence) { return Note(__func__, presence); }
OpParamDef& OpParamDef::DataType(const Types& types) { return Note(__func__, ListOf(types)); }
OpParamDef& OpParamDef::DataTypeList(const Types& types) { return Note(__func__, ListOf(types)); }
OpParamDef& OpParamDef::DataTypeForBinQuery(const Types& types) { return Note(__func__, ListOf(types)); }
OpParamDef& OpParamDef::Format(const Formats& formats) { return Note(__func__, ListOf(formats)); }
OpParamDef& OpParamDef::FormatList(const Formats& formats) { return Note(__func__, ListOf(formats)); }
OpParamDef& OpParamDef::FormatForBinQuery(const Formats& formats) { return Note(__func__, ListOf(formats)); }
OpParamDef& OpParamDef::UnknownShapeFormat(const Formats& formats) { return Note(__func__, ListOf(formats)); }
OpParamDef& OpParamDef::ValueDepend(Option need, DependScope scope) { return Note(__func__, Pair(need, scope)); }
OpParamDef& OpParamDef::AutoContiguous() { return Note("contiguity", "auto"); }
OpParamDef& OpParamDef::IgnoreContiguous() { return Note("contiguity", "ignore"); }
OpParamDef& OpParamDef::Scalar() { return Note("passed_as", "scalar"); }
OpParamDef& OpParamDef::ScalarList() { return Note("passed_as", "scalar_list"); }
OpParamDef& OpParamDef::To(ge::DataType type) { return Note(__func__, type); }
OpParamDef& OpParamDef::To(const char* input) { return Note(__func__, input); }
OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>(1, value)); }
OpParamDef& OpParamDef::OutputShapeDependOnCompute() { return Note(__func__, true); }
OpParamDef& OpParamDef::Version(uint32_t version) { return Note(__func__, version); }
OpParamDef& OpParamDef::Comment(const char* text) { return Note(__func__, text); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values)
{
    Json list = Json::List();
    for (const ScalarVar& value : values) {
        list.Push(Pair(value.scalar_type, value.value));
    }
    return Note(__func__, list);
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what)
{
    const char* const KEYS[] = {nullptr, "FollowDataType", "FollowFormat", "FollowShape"};
    for (FollowType aspect : {FollowType::DTYPE, FollowType::FORMAT, FollowType::SHAPE}) {
        if (what == aspect || what == FollowType::ALL) {
            Note(KEYS[static_cast<int>(aspect)], input);
        }
    }
    return *this;
}

OpAttrDef::OpAttrDef(const char* name, Place place) : Recorder(name, place) {}
OpAttrDef& OpAttrDef::Typed(const char* type, const Json& value) { return Note("type", type).Note("default", value); }
OpAttrDef& OpAttrDef::AttrType(Option presence) { return Note(__func__, presence); }
OpAttrDef& OpAttrDef::Bool() { return Typed("bool"); }
OpAttrDef& OpAttrDef::Bool(bool value) { return Typed("bool", value); }
OpAttrDef& OpAttrDef::Float() { return Typed("float"); }
OpAttrDef& OpAttrDef::Float(float value) { return Typed("float", value); }
OpAttrDef& OpAttrDef::Int() { return Typed("int"); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return Typed("int", value); }
OpAttrDef& OpAttrDef::String() { return Typed("string"); }
OpAttrDef& OpAttrDef::String(const char* value) { return Typed("string", value); }
OpAttrDef& OpAttrDef::ListBool() { return Typed("list_bool"); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& values) { return Typed("list_bool", ListOf(values)); }
OpAttrDef& OpAttrDef::ListFloat() { return Typed("list_float"); }
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& values) { return Typed("list_float", ListOf(values)); }
OpAttrDef& OpAttrDef::ListInt() { return Typed("list_int"); }
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& values) { return Typed("list_int", ListOf(values)); }
OpAttrDef& OpAttrDef::ListListInt() { return Typed("list_list_int"); }
OpAttrDef& OpAttrDef::Version(uint32_t version) { return Note(__func__, version); }
OpAttrDef& OpAttrDef::Comment(const char* text) { return Note(__func__, text); }
ge::AscendString OpAttrDef::GetName() const { return record_["name"].AsString().c_str(); }
bool OpAttrDef::IsRequired() const { return record_["AttrType"].AsInt() != OPTIONAL; }

OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& rows)
{
    Json list = Json::List();
    for (const std::vector<int64_t>& row : rows) {
        list.Push(ListOf(row));
    }
    return Typed("list_list_int", list);
}

#define CONFIG_FLAG(Method, key) \
    OpAICoreConfig& OpAICoreConfig::Method(bool flag) { return ExtendCfgInfo(key ".flag", Spelled(flag)); }
CONFIG_FLAG(DynamicCompileStaticFlag, "dynamicCompileStatic")
CONFIG_FLAG(DynamicFormatFlag, "dynamicFormat")
CONFIG_FLAG(DynamicRankSupportFlag, "dynamicRankSupport")
CONFIG_FLAG(DynamicShapeSupportFlag, "dynamicShapeSupport")
CONFIG_FLAG(NeedCheckSupportFlag, "needCheckSupport")
CONFIG_FLAG(PrecisionReduceFlag, "precision_reduce")

OpAICoreConfig::OpAICoreConfig() = default;

OpAICoreConfig::OpAICoreConfig(const char*)
{
    DynamicCompileStaticFlag(true).DynamicFormatFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
    NeedCheckSupportFlag(false).PrecisionReduceFlag(true);
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function)
{
    tiling_ = function;
    return Note(__func__, true);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config)
{
    configs_.Set(soc, config.Describe());
    return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, OpAICoreConfig(soc)); }
OpAICoreDef& OpAICoreDef::LaunchWithZeroEleOutputTensors(bool launch) { return Note(__func__, launch); }

OpAICPUDef& OpAICPUDef::Engine(const char* value) { return ExtendCfgInfo("opInfo.engine", value); }
OpAICPUDef& OpAICPUDef::FlagPartial(bool flag) { return ExtendCfgInfo("opInfo.flagPartial", Capitalised(flag)); }
OpAICPUDef& OpAICPUDef::ComputeCost(const char* value) { return ExtendCfgInfo("opInfo.computeCost", value); }
OpAICPUDef& OpAICPUDef::FlagAsync(bool flag) { return ExtendCfgInfo("opInfo.flagAsync", Capitalised(flag)); }
OpAICPUDef& OpAICPUDef::OpKernelLib(const char* value) { return ExtendCfgInfo("opInfo.opKernelLib", value); }
OpAICPUDef& OpAICPUDef::KernelSo(const char* value) { return ExtendCfgInfo("opInfo.kernelSo", value); }
OpAICPUDef& OpAICPUDef::FunctionName(const char* value) { return ExtendCfgInfo("opInfo.functionName", value); }
OpAICPUDef& OpAICPUDef::UserDefined(bool flag) { return ExtendCfgInfo("opInfo.userDefined", Capitalised(flag)); }

OpDef::OpDef(const char* type, Place place) { Note("name", type).Note("file", place.file).Note("line", place.line); }
OpDef::OpDef(const OpDef&) = default;
OpDef::~OpDef() = default;
OpAttrDef& OpDef::Attr(const char* name, Place place) { return attributes_.emplace_back(name, place); }
OpAICoreDef& OpDef::AICore() { return aiCore_; }
OpAICPUDef& OpDef::AICPU() { return Note(__func__, true).aiCpu_; }
OpHostCPUDef& OpDef::HostCPU() { return Note(__func__, true).hostCpu_; }
OpDef& OpDef::FormatMatchMode(FormatCheckOption option) { return Note(__func__, option); }
OpDef& OpDef::EnableFallBack() { return Note(__func__, true); }

OpDef& OpDef::Comment(CommentSection section, const char* text)
{
    Json comments = record_["Comment"].IsNull() ? Json::List() : record_["Comment"];
    return Note(__func__, comments.Push(Pair(section, text)));
}

#define SETS_FUNCTION(Method, member)                                      \
    OpDef& OpDef::Method(decltype(gert::OpImplFunctions::member) function) \
    {                                                                      \
        functions_.member = function;                                      \
        return Note(__func__, true);                                       \
    }
SETS_FUNCTION(SetInferShape, infer_shape)
SETS_FUNCTION(SetInferShapeRange, infer_shape_range)
SETS_FUNCTION(SetInferDataType, infer_datatype)

gert::OpImplFunctions OpDef::Functions() const
{
    gert::OpImplFunctions functions = functions_;
    functions.tiling = aiCore_.tiling_;
    return functions;
}

Json OpDef::Describe() const
{
    return Signature::Describe()
        .Set("attributes", Records(attributes_))
        .Set("ai_core", aiCore_.Recorded())
        .Set("configs", aiCore_.configs_)
        .Set("ai_cpu", aiCpu_.Recorded())
        .Set("host_cpu", hostCpu_.Recorded());
}

}  // namespace ops
