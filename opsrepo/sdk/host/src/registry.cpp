#include "registry.h"

namespace opsrepo::host {
namespace {

struct Implementation {
    gert::OpImplFunctions functions;
    bool definitionRead = false;
};

std::map<std::string, Implementation>& Implementations()
{
    static std::map<std::string, Implementation> byType;
    return byType;
}

template <typename Function>
void FillIn(Function& slot, Function fallback)
{
    slot = slot != nullptr ? slot : fallback;
}

}  // namespace

std::vector<Registration>& Registrations()
{
    static std::vector<Registration> all;
    return all;
}

bool AddDefinition(const char* type, ops::OpDef* (*construct)(const char*))
{
    Registrations().push_back({type, construct, nullptr, nullptr, nullptr});
    return true;
}

bool AddSocConfig(const char* type, const char* soc, ops::OpAICoreConfig (*construct)())
{
    Registrations().push_back({type, nullptr, soc, construct, nullptr});
    return true;
}

bool AddTilingClass(const char* registeredAs, optiling::TilingDef* (*construct)())
{
    Registrations().push_back({registeredAs, nullptr, nullptr, nullptr, construct});
    return true;
}

std::vector<std::string> ImplementedTypes()
{
    std::vector<std::string> types;
    for (const auto& [type, found] : Implementations()) {
        if (found.functions.tiling || found.functions.infer_shape || found.functions.infer_datatype) {
            types.push_back(type);
        }
    }
    return types;
}

const gert::OpImplFunctions& FunctionsOf(const std::string& type)
{
    Implementation& found = Implementations()[type];
    for (const Registration& entry : Registrations()) {
        if (!found.definitionRead && entry.definition != nullptr && type == entry.type) {
            ops::OpDef* definition = entry.definition(entry.type);
            const gert::OpImplFunctions set = definition->Functions();
            delete definition;
            FillIn(found.functions.tiling, set.tiling);
            FillIn(found.functions.infer_shape, set.infer_shape);
            FillIn(found.functions.infer_shape_range, set.infer_shape_range);
            FillIn(found.functions.infer_datatype, set.infer_datatype);
            found.definitionRead = true;
        }
    }
    return found.functions;
}

}  // namespace opsrepo::host

namespace gert {

OpImplRegisterV2::OpImplRegisterV2(const char* type) : functions_(&opsrepo::host::Implementations()[type].functions) {}

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc function, size_t maxDataSize)
{
    functions_->tiling = function;
    functions_->max_tiling_data_size = maxDataSize;
    return *this;
}

#define SETS(Method, Function, member)                            \
    OpImplRegisterV2& OpImplRegisterV2::Method(Function function) \
    {                                                             \
        functions_->member = function;                            \
        return *this;                                             \
    }
SETS(InferShape, InferShapeKernelFunc, infer_shape)
SETS(InferShapeRange, InferShapeRangeKernelFunc, infer_shape_range)
SETS(InferDataType, InferDataTypeKernelFunc, infer_datatype)
SETS(GenSimplifiedKey, GenSimplifiedKeyKernelFunc, gen_simplifiedkey)

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput()
{
    return InferDataType([](InferDataTypeContext* context) {
        for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
            context->SetOutputDataType(i, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    });
}

#define MARKS(member, Method, ...)                                                                    \
    OpImplRegisterV2& OpImplRegisterV2::Method(std::initializer_list<int32_t> indices, ##__VA_ARGS__) \
    {                                                                                                 \
        for (uint32_t index : indices) {                                                              \
            functions_->member |= index < 64 ? uint64_t(1) << index : 0;                              \
        }                                                                                             \
        return *this;                                                                                 \
    }
MARKS(inputs_dependency, InputsDataDependency)
MARKS(tiling_dependency, TilingInputsDataDependency, std::initializer_list<TilingPlacement>)
MARKS(host_inputs, HostInputs)
MARKS(output_shape_depend_compute, OutputShapeDependOnCompute)

OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*)
{
    functions_->private_attributes.push_back([](RuntimeAttrs& all) { all.AppendAbsent(); });
    return *this;
}

#define KEEPS(Given, Kept)                                                    \
    OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, Given value) \
    {                                                                         \
        functions_->private_attributes.push_back(                             \
            [kept = Kept(value)](RuntimeAttrs& all) { all.Append(kept); });   \
        return *this;                                                         \
    }
KEEPS(int64_t, int64_t)
KEEPS(float, float)
KEEPS(bool, bool)
KEEPS(const char*, std::string)
KEEPS(const std::vector<int64_t>&, std::vector<int64_t>)
KEEPS(const std::vector<float>&, std::vector<float>)

}  // namespace gert
