#include "base/registry/op_impl_space_registry_v2.h"

namespace gert {

const OpImplFunctions* OpImplSpaceRegistryV2::GetOpImpl(const char* type) const
{
    const OpImplFunctions& found = opsrepo::host::FunctionsOf(type);
    const bool any = found.tiling || found.tiling_parse || found.infer_shape || found.infer_shape_range || found.infer_datatype;
    return any ? &found : nullptr;
}

DefaultOpImplSpaceRegistryV2& DefaultOpImplSpaceRegistryV2::GetInstance()
{
    static DefaultOpImplSpaceRegistryV2 instance;
    return instance;
}

ge::graphStatus DefaultOpImplSpaceRegistryV2::SetSpaceRegistry(const std::shared_ptr<OpImplSpaceRegistryV2>& registry)
{
    registry_ = registry;
    return ge::GRAPH_SUCCESS;
}

}  // namespace gert
