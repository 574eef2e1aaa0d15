// Contexts of a graph's fallback to aclnn. opsrepo runs a node's own kernel, and never makes one.
#pragma once

#include "exe_graph/runtime/infer_shape_context.h"
#include "opsrepo/host/not_emulated.h"

namespace gert {

using rtStream = void*;

class OpExecuteContext : public InferShapeContext {
public:
    const Tensor* GetOutputTensor(size_t) const OPSREPO_NEEDS_GRAPH_COMPILER
    const Tensor* GetRequiredOutputTensor(size_t) const OPSREPO_NEEDS_GRAPH_COMPILER
    const Tensor* GetDynamicOutputTensor(size_t, size_t) const OPSREPO_NEEDS_GRAPH_COMPILER
    rtStream GetStream() const OPSREPO_NEEDS_GRAPH_COMPILER
    void* GetOpExecuteFunc() const OPSREPO_NEEDS_GRAPH_COMPILER
    void* MallocWorkspace(size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    void FreeWorkspace() OPSREPO_NEEDS_GRAPH_COMPILER
    bool GetDeterministic() const OPSREPO_NEEDS_GRAPH_COMPILER
    const char* GetAllowHf32() const OPSREPO_NEEDS_GRAPH_COMPILER
    int32_t GetPrecisionMode() const OPSREPO_NEEDS_GRAPH_COMPILER
};

class OpExecutePrepareContext : public OpExecuteContext {
public:
    template <typename Params, typename Deleter>
    ge::graphStatus SetOpApiParams(Params*, Deleter) OPSREPO_NEEDS_GRAPH_COMPILER
    template <typename Params>
    ge::graphStatus SetOpApiParamsWithDefaultDeleter(Params*) OPSREPO_NEEDS_GRAPH_COMPILER
    ge::graphStatus SetWorkspaceSizes(const std::vector<size_t>&) OPSREPO_NEEDS_GRAPH_COMPILER
};

class OpExecuteLaunchContext : public OpExecuteContext {
public:
    void* GetOpApiParams() const OPSREPO_NEEDS_GRAPH_COMPILER
    const TypedContinuousVector<size_t>* GetWorkspaceSizes() const OPSREPO_NEEDS_GRAPH_COMPILER
    const TypedContinuousVector<Tensor*>* GetWorkspaceAddrs() const OPSREPO_NEEDS_GRAPH_COMPILER
};

}  // namespace gert
