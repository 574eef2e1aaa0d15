// The call that the unit tests make, in the definition's first column of dtypes.
#ifndef ADD_CUSTOM_CALL_H
#define ADD_CUSTOM_CALL_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/registry/op_impl_space_registry_v2.h"
#include "op_tiling_context_builder.h"
#include "platform/platform_infos_def.h"

namespace AddCustomTest {

using Dims = std::vector<int64_t>;

// These follow __shapes__ in tests/assets/golden.py.
struct Call {
    std::vector<int64_t> x1{3, 333};
    std::vector<int64_t> x2{3, 333};
    std::vector<int64_t> y{3, 333};
};

inline gert::Tensor Describe(const Dims& dims, ge::DataType dtype, ge::Format format)
{
    gert::StorageShape shape;
    for (const int64_t extent : dims) {
        shape.MutableOriginShape().AppendDim(extent);
        shape.MutableStorageShape().AppendDim(extent);
    }
    return gert::Tensor(shape, {format, format, {}}, dtype);
}

inline std::vector<gert::Tensor*> Pointers(std::vector<gert::Tensor>& tensors)
{
    std::vector<gert::Tensor*> pointers;
    for (gert::Tensor& tensor : tensors) {
        pointers.push_back(&tensor);
    }
    return pointers;
}

inline std::vector<gert::Tensor> Inputs(const Call& call)
{
    return {
        Describe(call.x1, ge::DT_FLOAT, ge::FORMAT_ND),
        Describe(call.x2, ge::DT_FLOAT, ge::FORMAT_ND),
    };
}

inline std::vector<gert::Tensor> Outputs(const Call& call)
{
    return {
        Describe(call.y, ge::DT_FLOAT, ge::FORMAT_ND),
    };
}

// How many tensors each parameter has, and the attributes.
template <typename Builder>
void SetNode(Builder& builder)
{
    builder.OpType("AddCustom").OpName("add_custom").IOInstanceNum({1, 1}, {1});
}

inline auto Functions()
{
    return gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry()->GetOpImpl("AddCustom");
}

constexpr uint32_t VECTOR_CORES = 8;

struct Tiled {
    bool accepted;
    uint64_t key;
    uint32_t blocks;
    size_t workspaceBytes;
    std::string data;
};

// Runs the tiling function for an ascend910b with few cores.
inline Tiled RunTiling(const Call& call)
{
    std::map<std::string, std::map<std::string, std::string>> sections{
        {"version", {{"Short_SoC_version", "Ascend910B"}}},
        {"SoCInfo",
         {{"core_type_list", "CubeCore,VectorCore"},
          {"ai_core_cnt", std::to_string(VECTOR_CORES / 2)},
          {"cube_core_cnt", std::to_string(VECTOR_CORES / 2)},
          {"vector_core_cnt", std::to_string(VECTOR_CORES)}}},
        {"AICoreSpec",
         {{"ub_size", "196608"}, {"l1_size", "524288"}, {"bt_size", "1024"},
          {"l0_a_size", "65536"}, {"l0_b_size", "65536"}, {"l0_c_size", "131072"}}},
    };
    fe::PlatFormInfos platform;
    platform.Init();
    for (auto& [section, values] : sections) {
        platform.SetPlatformRes(section, values);
    }
    std::vector<gert::Tensor> inputs = Inputs(call), outputs = Outputs(call);
    const auto sizes = gert::ContinuousVector::Create<size_t>(1);
    const int compileInfo = 0;

    gert::OpTilingContextBuilder builder;
    SetNode(builder);
    builder.InputTensors(Pointers(inputs)).OutputTensors(Pointers(outputs));
    builder.PlatformInfo(&platform).CompileInfo(&compileInfo).TilingDataSize(4096);
    auto holder = builder.Workspace(reinterpret_cast<gert::ContinuousVector*>(sizes.get())).Build();
    gert::TilingContext* context = holder.GetContext();
    if (Functions()->tiling(context) != ge::GRAPH_SUCCESS) {
        return {};
    }
    const gert::TilingData* data = context->GetRawTilingData();
    return {true, context->GetTilingKey(), context->GetBlockDim(), context->GetWorkspaceSizes(1)[0],
            std::string(static_cast<const char*>(data->GetData()), data->GetDataSize())};
}

}  // namespace AddCustomTest

#endif  // ADD_CUSTOM_CALL_H
