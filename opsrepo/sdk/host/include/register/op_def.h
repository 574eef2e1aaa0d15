// The builders of an operator's definition. They only record what they are told; Python judges and expands it.
#pragma once

#include <list>
#include <type_traits>

#include "opsrepo/json.h"
#include "register/op_impl_registry.h"

#ifdef NO_OPERATOR_IMPL
namespace ge {
class Operator;
}
#else
#include "graph/operator_reg.h"
#endif

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
#define FUNC_GET_OP_SUPPORT_INFO "get_op_support_info"
#define FUNC_GET_SPECIFIC_INFO "get_op_specific_info"

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator&, const ge::AscendString&, ge::AscendString&);
using GEN_SIMPLIFIEDKEY_FUNC = bool (*)(const ge::Operator&, ge::AscendString&);

// Advice for the vendor's graph compiler. The functions are not kept, so what they call need not link.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const ge::AscendString&, const ge::AscendString&, OP_CHECK_FUNC) {}
    OpCheckFuncHelper(const ge::AscendString&, PARAM_GENERALIZE_FUNC) {}
};
struct OpCheckFuncRegistry {
    static void RegisterOpCapability(const ge::AscendString&, const ge::AscendString&, OP_CHECK_FUNC) {}
    static void RegisterGenSimplifiedKeyFunc(const ge::AscendString&, GEN_SIMPLIFIEDKEY_FUNC) {}
    static void RegisterParamGeneralize(const ge::AscendString&, PARAM_GENERALIZE_FUNC) {}
};
}  // namespace optiling

#pragma GCC visibility push(hidden)
namespace opsrepo::host {

// As a default argument, it holds the caller's place.
struct Place {
    explicit Place(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
    const char* file;
    int line;
};

class Recorder {
public:
    const Json& Recorded() const { return record_; }

protected:
    Recorder();
    Recorder(const char* name, const Place& place);
    Json record_;
};

}  // namespace opsrepo::host

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FormatCheckOption : uint32_t { DEFAULT = 0, STRICT = 1 };
enum class DependScope : uint32_t { ALL = 0, TILING = 1 };
enum class FollowType : uint32_t { ALL = 0, DTYPE = 1, FORMAT = 2, SHAPE = 3 };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

struct ScalarVar {
    ScalarVar() : ScalarVar(ScalarType::UINT64, 0) {}
    template <typename Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    ScalarVar(ScalarType type, Number number) : scalar_type(type), value(number)
    {}

    ScalarType scalar_type;
    opsrepo::Json value;
};

class OpParamDef : public opsrepo::host::Recorder {
public:
    explicit OpParamDef(const char* name, opsrepo::host::Place place = opsrepo::host::Place());

    OpParamDef& ParamType(Option presence);
    OpParamDef& DataType(const std::vector<ge::DataType>& types);
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& types);
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& types);
    OpParamDef& Format(const std::vector<ge::Format>& formats);
    OpParamDef& FormatList(const std::vector<ge::Format>& formats);
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& formats);
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& formats);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& ValueDepend(Option need, DependScope scope = DependScope::ALL);
    OpParamDef& AutoContiguous();
    OpParamDef& IgnoreContiguous();
    OpParamDef& Scalar();
    OpParamDef& ScalarList();
    OpParamDef& To(ge::DataType type);
    OpParamDef& To(const char* input);
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& values);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& Version(uint32_t version);
    OpParamDef& Comment(const char* text);

private:
    OpParamDef& Note(const char* call, const opsrepo::Json& argument);
};

class OpAttrDef : public opsrepo::host::Recorder {
public:
    explicit OpAttrDef(const char* name, opsrepo::host::Place place = opsrepo::host::Place());

    OpAttrDef& AttrType(Option presence);
    OpAttrDef& Bool();
    OpAttrDef& Bool(bool value);
    OpAttrDef& Float();
    OpAttrDef& Float(float value);
    OpAttrDef& Int();
    OpAttrDef& Int(int64_t value);
    OpAttrDef& String();
    OpAttrDef& String(const char* value);
    OpAttrDef& ListBool();
    OpAttrDef& ListBool(const std::vector<bool>& values);
    OpAttrDef& ListFloat();
    OpAttrDef& ListFloat(const std::vector<float>& values);
    OpAttrDef& ListInt();
    OpAttrDef& ListInt(const std::vector<int64_t>& values);
    OpAttrDef& ListListInt();
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& rows);
    OpAttrDef& Version(uint32_t version);
    OpAttrDef& Comment(const char* text);
    ge::AscendString GetName() const;
    bool IsRequired() const;

private:
    OpAttrDef& Note(const char* call, const opsrepo::Json& argument);
    OpAttrDef& Typed(const char* type, const opsrepo::Json& value = opsrepo::Json());
};

}  // namespace ops

namespace opsrepo::host {

// The inputs and outputs of a definition, or those that one SoC states differently.
class Signature : public Recorder {
public:
    Signature();
    Signature(const Signature&);
    Signature& operator=(const Signature&);
    ~Signature();

    ops::OpParamDef& Input(const char* name, Place place = Place());
    ops::OpParamDef& Output(const char* name, Place place = Place());
    Json Describe() const;

private:
    std::list<ops::OpParamDef> inputs_;
    std::list<ops::OpParamDef> outputs_;
};

}  // namespace opsrepo::host

namespace ops {

class OpAICoreConfig : public opsrepo::host::Signature {
public:
    OpAICoreConfig();
    OpAICoreConfig(const char* soc);  // with the flags that AddConfig(soc) sets

    OpAICoreConfig& DynamicCompileStaticFlag(bool flag);
    OpAICoreConfig& DynamicFormatFlag(bool flag);
    OpAICoreConfig& DynamicRankSupportFlag(bool flag);
    OpAICoreConfig& DynamicShapeSupportFlag(bool flag);
    OpAICoreConfig& NeedCheckSupportFlag(bool flag);
    OpAICoreConfig& PrecisionReduceFlag(bool flag);
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
};

class OpAICoreDef : public opsrepo::host::Recorder {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launch);
    OpAICoreDef& AddConfig(const char* soc);
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);

    // These advise the vendor's graph compiler on its choice of engine and format. They are recorded, never called.
    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC) { return Note(__func__, true); }
    OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC) { return Note(__func__, true); }
    OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC) { return Note(__func__, true); }
    OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC) { return Note(__func__, true); }
    OpAICoreDef& SetParamGeneralize(optiling::PARAM_GENERALIZE_FUNC) { return Note(__func__, true); }

    // Definitions pass these on to an OpCheckFuncHelper.
#define OPSREPO_GETTER(Function, Name) \
    optiling::Function Name() const { return [](auto&...) -> ge::graphStatus OPSREPO_NEEDS("the vendor's graph compiler", #Name); }
    OPSREPO_GETTER(OP_CHECK_FUNC, GetCheckSupport)
    OPSREPO_GETTER(OP_CHECK_FUNC, GetOpSelectFormat)
    OPSREPO_GETTER(OP_CHECK_FUNC, GetOpSupportInfo)
    OPSREPO_GETTER(OP_CHECK_FUNC, GetOpSpecInfo)
    OPSREPO_GETTER(PARAM_GENERALIZE_FUNC, GetParamGeneralize)
#undef OPSREPO_GETTER
    gert::OpImplRegisterV2::TilingKernelFunc& GetTiling() { return tiling_; }

private:
    friend class OpDef;
    OpAICoreDef& Note(const char* call, const opsrepo::Json& argument);

    gert::OpImplRegisterV2::TilingKernelFunc tiling_ = nullptr;
    opsrepo::Json configs_ = opsrepo::Json::Object();
};

class OpAICPUDef : public opsrepo::host::Recorder {
public:
    OpAICPUDef& Engine(const char* value);
    OpAICPUDef& FlagPartial(bool flag);
    OpAICPUDef& ComputeCost(const char* value);
    OpAICPUDef& FlagAsync(bool flag);
    OpAICPUDef& OpKernelLib(const char* value);
    OpAICPUDef& OpkernelLib(const char* value) { return OpKernelLib(value); }
    OpAICPUDef& KernelSo(const char* value);
    OpAICPUDef& FunctionName(const char* value);
    OpAICPUDef& UserDefined(bool flag);
    OpAICPUDef& ExtendCfgInfo(const char* key, const char* value);
};

using OpHostCPUDef = OpAICPUDef;

// The attributes that name groups of devices. It is the kernel that fails, by name, when it communicates.
class OpMC2Def {
public:
    OpMC2Def& HcclGroup(const char*) { return *this; }
    OpMC2Def& HcclGroup(const std::vector<const char*>&) { return *this; }
    void HcclServerType(enum HcclServerType, const char* = nullptr) {}
};

class OpDef : public opsrepo::host::Signature {
public:
    explicit OpDef(const char* type, opsrepo::host::Place place = opsrepo::host::Place());
    OpDef(const OpDef&);
    virtual ~OpDef();

    OpAttrDef& Attr(const char* name, opsrepo::host::Place place = opsrepo::host::Place());
    OpAICoreDef& AICore();
    OpAICPUDef& AICPU();
    OpHostCPUDef& HostCPU();
    OpMC2Def& MC2() { return mc2_; }
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
    OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function);
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
    gert::OpImplRegisterV2::InferShapeKernelFunc& GetInferShape() { return functions_.infer_shape; }
    gert::OpImplRegisterV2::InferShapeRangeKernelFunc& GetInferShapeRange() { return functions_.infer_shape_range; }
    gert::OpImplRegisterV2::InferDataTypeKernelFunc& GetInferDataType() { return functions_.infer_datatype; }
    OpDef& FormatMatchMode(FormatCheckOption option);
    OpDef& EnableFallBack();
    OpDef& Comment(CommentSection section, const char* text);

    opsrepo::Json Describe() const;
    gert::OpImplFunctions Functions() const;

private:
    OpDef& Note(const char* call, const opsrepo::Json& argument);

    std::list<OpAttrDef> attributes_;
    OpAICoreDef aiCore_;
    OpAICPUDef aiCpu_;
    OpHostCPUDef hostCpu_;
    OpMC2Def mc2_;
    gert::OpImplFunctions functions_;
};

}  // namespace ops
#pragma GCC visibility pop
