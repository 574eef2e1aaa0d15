#pragma once

#include <map>
#include <set>

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/stride.h"
#include "exe_graph/runtime/tiling_data.h"
#include "opsrepo/host/platform_infos.h"

namespace opsrepo::host {

struct InputViews {
    std::map<size_t, gert::Stride> strides;  // by the input's index
    std::set<size_t> read;
};

}  // namespace opsrepo::host

namespace gert {

struct Dim3 {
    Dim3(uint32_t first, uint32_t second = 1, uint32_t third = 1) : x(first), y(second), z(third) {}
    uint32_t x, y, z;
};

class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(ComputeNodeInfo& node, const opsrepo::host::TilingSetup& setup)
        : ExtendedKernelContext(node)
    {
        setup_ = setup;
    }

    const StorageShape* GetInputShape(size_t index) const;
    const StorageShape* GetOutputShape(size_t index) const;
    const Tensor* GetInputTensor(size_t index) const { return node_->inputs.ValueAt(index); }
    OPSREPO_GETTERS_BY_PARAMETER(const StorageShape*, Shape)
    OPSREPO_GETTERS_BY_PARAMETER(const Tensor*, Tensor)

    bool InputIsView(size_t index) const { return setup_.views != nullptr && setup_.views->strides.count(index) > 0; }
    const Stride* GetInputStride(size_t index) const
    {
        if (!InputIsView(index)) {
            return nullptr;
        }
        setup_.views->read.insert(index);
        return &setup_.views->strides[index];
    }
    // A kernel is given the address of a view's first element.
    int64_t GetInputOffset(size_t index) const { return InputIsView(index) ? 0 : -1; }
    OPSREPO_GETTERS_BY_PARAMETER(const Stride*, Stride)
    OPSREPO_GETTERS_BY_PARAMETER(int64_t, Offset)
    bool DynamicInputIsView(size_t parameter, size_t member) const
    {
        return InputIsView(node_->inputs.IndexOf(parameter, member));
    }
    bool OptionalInputIsView(size_t parameter) const { return DynamicInputIsView(parameter, 0); }
    bool RequiredInputIsView(size_t parameter) const { return DynamicInputIsView(parameter, 0); }
    bool OutputIsView(size_t) const { return false; }
    const Stride* GetOutputStride(size_t) const { return nullptr; }
    int64_t GetOutputOffset(size_t) const { return -1; }

    ge::graphStatus SetSimtGridDim(const Dim3&) OPSREPO_NEEDS("SIMT programming", __func__)
    ge::graphStatus SetSimtBlockDim(const Dim3&) OPSREPO_NEEDS("SIMT programming", __func__)
    const Dim3* GetSimtGridDim() const OPSREPO_NEEDS("SIMT programming", __func__)
    const Dim3* GetSimtBlockDim() const OPSREPO_NEEDS("SIMT programming", __func__)

    fe::PlatFormInfos* GetPlatformInfo() const { return setup_.platform; }
    const void* GetCompileInfo() const { return setup_.compileInfo; }
    template <typename T>
    const T* GetCompileInfo() const { return static_cast<const T*>(setup_.compileInfo); }
    int32_t GetDeterministic() const { return setup_.deterministic != 0; }
    int32_t GetDeterministicLevel() const { return setup_.deterministic; }

    TilingData* GetRawTilingData() { return setup_.data; }
    // Also sets the size of the tiling data. Null if a T does not fit.
    template <typename T>
    T* GetTilingData() { return static_cast<T*>(ClaimTilingData(sizeof(T))); }
    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const;

#define OPSREPO_TILING_RESULT(Type, Name, member) \
    Type Get##Name() const { return member; }     \
    ge::graphStatus Set##Name(Type value)         \
    {                                             \
        member = value;                           \
        return ge::GRAPH_SUCCESS;                 \
    }
    OPSREPO_TILING_RESULT(uint64_t, TilingKey, results_.key)
    OPSREPO_TILING_RESULT(uint32_t, BlockDim, results_.blockDim)
    OPSREPO_TILING_RESULT(uint32_t, SimdNumBlocks, results_.blockDim)
    OPSREPO_TILING_RESULT(uint32_t, AicpuBlockDim, results_.aicpuBlockDim)
    OPSREPO_TILING_RESULT(uint32_t, AicpuNumBlocks, results_.aicpuBlockDim)
    OPSREPO_TILING_RESULT(uint32_t, ScheduleMode, results_.scheduleMode)
    OPSREPO_TILING_RESULT(uint32_t, LocalMemorySize, results_.localMemorySize)
    OPSREPO_TILING_RESULT(uint32_t, DynUBufSize, results_.localMemorySize)
    OPSREPO_TILING_RESULT(int32_t, TilingCond, results_.condition)
    OPSREPO_TILING_RESULT(bool, NeedAtomic, results_.needAtomic)
#undef OPSREPO_TILING_RESULT
    bool NeedAtomic() const { return results_.needAtomic; }

protected:
    // These read the slots that the graph compiler lays out for its own operators.
    template <typename T>
    const T* GetInputPointer(size_t) const OPSREPO_NEEDS_GRAPH_COMPILER
    template <typename T>
    T GetInputValue(size_t) const OPSREPO_NEEDS_GRAPH_COMPILER

private:
    void* ClaimTilingData(size_t size);
};

}  // namespace gert
