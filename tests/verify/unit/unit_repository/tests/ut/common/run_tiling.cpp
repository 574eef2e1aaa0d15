#include "run_tiling.h"

#include "base/registry/op_impl_space_registry_v2.h"
#include "op_tiling_context_builder.h"

Tiled RunTiling(const char* type, int64_t length, int cores)
{
    gert::Tensor x({{length}, {length}}, {ge::FORMAT_ND, ge::FORMAT_ND, {}}, ge::DT_FLOAT);
    fe::PlatFormInfos platform;
    platform.Init();
    platform.SetPlatformRes("SoCInfo", {{"ai_core_cnt", std::to_string(cores)}, {"core_type_list", "AICore"}});
    gert::OpTilingContextBuilder builder;
    builder.OpType(type).IONum(1, 1).InputTensors({&x}).OutputTensors({&x}).AppendAttr(int64_t(5));
    auto holder = builder.PlatformInfo(&platform).TilingDataSize(64).Build();
    gert::TilingContext* context = holder.GetContext();
    const auto status = gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry()->GetOpImpl(type)->tiling(context);
    const gert::TilingData* data = context->GetRawTilingData();
    return {status == ge::GRAPH_SUCCESS, context->GetTilingKey(), context->GetBlockDim(),
            std::string(static_cast<const char*>(data->GetData()), data->GetDataSize())};
}
