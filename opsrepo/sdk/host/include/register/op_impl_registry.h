// IMPL_OP and its kin: an operator's tiling and inference functions, by operator type.
#pragma once

#include <functional>
#include <vector>

#include "exe_graph/runtime/base_type.h"
#include "exe_graph/runtime/exe_res_generation_context.h"
#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/op_execute_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "exe_graph/runtime/tiling_parse_context.h"
#include "graph/ascend_string.h"
#include "graph/compiler_def.h"

namespace gert {

enum TilingPlacement { TILING_ON_HOST = 0, TILING_ON_AICPU = 1 };

struct OpImplFunctions {
    ge::graphStatus (*tiling)(TilingContext*) = nullptr;
    ge::graphStatus (*tiling_parse)(TilingParseContext*) = nullptr;
    ge::graphStatus (*infer_shape)(InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_shape_range)(InferShapeRangeContext*) = nullptr;
    ge::graphStatus (*infer_datatype)(InferDataTypeContext*) = nullptr;
    ge::graphStatus (*gen_simplifiedkey)(TilingContext*, char*) = nullptr;  // for unit tests: the dtypes choose our kernel
    void* (*compile_info_creator)() = nullptr;
    void (*compile_info_deleter)(void*) = nullptr;
    size_t max_tiling_data_size = 0;
    // A bit for each parameter of the definition.
    uint64_t inputs_dependency = 0;
    uint64_t tiling_dependency = 0;
    uint64_t host_inputs = 0;
    uint64_t output_shape_depend_compute = 0;
    // Each appends one private attribute.
    std::vector<std::function<void(RuntimeAttrs&)>> private_attributes;
};

// Registrations of one type, from any number of files, add up.
class OpImplRegisterV2 {
public:
    using TilingKernelFunc = decltype(OpImplFunctions::tiling);
    using TilingParseFunc = decltype(OpImplFunctions::tiling_parse);
    using InferShapeKernelFunc = decltype(OpImplFunctions::infer_shape);
    using InferShapeRangeKernelFunc = decltype(OpImplFunctions::infer_shape_range);
    using InferDataTypeKernelFunc = decltype(OpImplFunctions::infer_datatype);
    using GenSimplifiedKeyKernelFunc = decltype(OpImplFunctions::gen_simplifiedkey);
    using InferFormatFunc = ge::graphStatus (*)(InferFormatContext*);
    using OpExecFunc = ge::graphStatus (*)(OpExecuteContext*);
    using OpExecPrepareFunc = ge::graphStatus (*)(OpExecutePrepareContext*);
    using OpExecLaunchFunc = ge::graphStatus (*)(OpExecuteLaunchContext*);
    using OpCalcParamKernelFunc = ge::graphStatus (*)(ExeResGenerationContext*);
    using OpGenTaskKernelFunc = ge::graphStatus (*)(const ExeResGenerationContext*, std::vector<std::vector<uint8_t>>&);
    using OP_CHECK_FUNC_V2 = ge::graphStatus (*)(const OpCheckContext*, ge::AscendString&);

    explicit OpImplRegisterV2(const char* type);

    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t maxDataSize = 2048);
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function);
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<TilingPlacement> placements = {});
    OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> inputs);
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs);
    OpImplRegisterV2& GenSimplifiedKey(GenSimplifiedKeyKernelFunc function);

    // Only the vendor's graph compiler calls these. They are not kept, so what they call need not link.
    OpImplRegisterV2& InferFormat(InferFormatFunc) { return *this; }
    OpImplRegisterV2& CheckSupport(OP_CHECK_FUNC_V2) { return *this; }
    OpImplRegisterV2& OpSelectFormat(OP_CHECK_FUNC_V2) { return *this; }
    OpImplRegisterV2& GetOpSpecificInfo(OP_CHECK_FUNC_V2) { return *this; }
    OpImplRegisterV2& CalcOpParam(OpCalcParamKernelFunc) { return *this; }
    OpImplRegisterV2& GenerateTask(OpGenTaskKernelFunc) { return *this; }
    OpImplRegisterV2& OpExecuteFunc(OpExecFunc) { return *this; }
    OpImplRegisterV2& Op2StageExecuteFuncs(OpExecPrepareFunc, OpExecLaunchFunc) { return *this; }
    OpImplRegisterV2& NullableOutputs(std::initializer_list<int32_t>) { return *this; }
    template <typename Function>
    OpImplRegisterV2& ExceptionDumpParseFunc(Function) { return *this; }

    // Contexts list these after the definition's attributes, in the order of registration.
    OpImplRegisterV2& PrivateAttr(const char* name);  // only a graph could give it a value, so it reads as null
    OpImplRegisterV2& PrivateAttr(const char* name, int64_t value);
    OpImplRegisterV2& PrivateAttr(const char* name, float value);
    OpImplRegisterV2& PrivateAttr(const char* name, bool value);
    OpImplRegisterV2& PrivateAttr(const char* name, const char* value);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<int64_t>& value);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<float>& value);

    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function)
    {
        functions_->tiling_parse = function;
        functions_->compile_info_creator = []() -> void* { return new CompileInfo(); };
        functions_->compile_info_deleter = [](void* info) { delete static_cast<CompileInfo*>(info); };
        return *this;
    }

private:
    OpImplFunctions* functions_;
};

using OpImplRegister = OpImplRegisterV2;
using OpImplKernelRegistry = OpImplRegisterV2;

}  // namespace gert

namespace opsrepo::host {

// What IMPL_OP registered for a type, completed with what its OpDef sets. The members are null for an unknown type.
const gert::OpImplFunctions& FunctionsOf(const std::string& type);

}  // namespace opsrepo::host

#define OPSREPO_PASTE(left, right) left##right
#define OPSREPO_NUMBERED(prefix, number) OPSREPO_PASTE(prefix, number)
// With the line, because clangd counts from 0 again after a file's includes.
#define OPSREPO_REGISTRATION(Type) \
    [[maybe_unused]] static Type OPSREPO_NUMBERED(OPSREPO_NUMBERED(opsrepoRegistration, __COUNTER__), OPSREPO_NUMBERED(At, __LINE__))

#define IMPL_OP(type) OPSREPO_REGISTRATION(::gert::OpImplRegisterV2) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_CT(type) IMPL_OP(type)
#define IMPL_OP_OPTILING(type) OPSREPO_REGISTRATION(::gert::OpImplRegisterV2) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_INFERSHAPE(type) OPSREPO_REGISTRATION(::gert::OpImplRegisterV2) = ::gert::OpImplRegisterV2(#type)
