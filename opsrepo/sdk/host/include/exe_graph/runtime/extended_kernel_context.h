#pragma once

#include "exe_graph/runtime/compute_node_info.h"

// GetInputX(index) counts the tensors that are present. The other three forms count the definition's parameters.
#define OPSREPO_GETTERS_BY_PARAMETER(Result, X)                                                     \
    Result GetDynamicInput##X(size_t parameter, size_t member) const                                \
    {                                                                                               \
        return GetInput##X(node_->inputs.IndexOf(parameter, member));                               \
    }                                                                                               \
    Result GetOptionalInput##X(size_t parameter) const { return GetDynamicInput##X(parameter, 0); } \
    Result GetRequiredInput##X(size_t parameter) const { return GetDynamicInput##X(parameter, 0); }

namespace fe {
class PlatFormInfos;
}

namespace gert {
class TilingData;
}

namespace opsrepo::host {

struct InputViews;

// What a tiling context refers to, apart from its node. It owns none of it.
struct TilingSetup {
    fe::PlatFormInfos* platform = nullptr;
    const void* compileInfo = nullptr;
    gert::TilingData* data = nullptr;
    gert::ContinuousVector* workspaceSizes = nullptr;
    int32_t deterministic = 0;
    InputViews* views = nullptr;
};

struct TilingResults {
    uint64_t key = 0;
    uint32_t blockDim = 0, aicpuBlockDim = 0, scheduleMode = 0, localMemorySize = 0;
    int32_t condition = 0;
    bool needAtomic = false;
};

}  // namespace opsrepo::host

namespace gert {

// What every context offers. A getter returns null for a tensor that is not there.
class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(&node) {}

    const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
    const char* GetNodeType() const { return node_->GetNodeType(); }
    const char* GetNodeName() const { return node_->GetNodeName(); }
    const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return node_->inputs.Parameter(index); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const { return node_->outputs.Parameter(index); }
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return node_->inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_->outputs.At(index); }
    OPSREPO_GETTERS_BY_PARAMETER(const CompileTimeTensorDesc*, Desc)

protected:
    ComputeNodeInfo* node_;
    // A TilingContext's. Operators assert that it has a standard layout, so all its data must be in one class.
    opsrepo::host::TilingSetup setup_;
    opsrepo::host::TilingResults results_;
};

}  // namespace gert
