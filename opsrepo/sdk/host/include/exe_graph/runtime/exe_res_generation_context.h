// Contexts of functions that only the vendor's graph compiler calls. opsrepo never makes one.
#pragma once

#include "exe_graph/runtime/infer_shape_context.h"
#include "graph/ascend_string.h"
#include "opsrepo/host/not_emulated.h"

namespace gert {

enum class ExecuteMode { kStaticOffloadExecute, kDynamicExecute, kEnd };
enum class SyncResType { SYNC_RES_EVENT, SYNC_RES_NOTIFY, END };

struct StreamInfo {
    ge::AscendString name, reuse_key;
    std::vector<int64_t> depend_value_input_indices;
    bool required = true, is_valid = false;
    int64_t stream_id = -1;
};

struct SyncResInfo {
    SyncResType type;
    ge::AscendString name, reuse_key;
    bool required = true, is_valid = false;
    int32_t sync_res_id = -1;
};

class OpCheckContext : public ExtendedKernelContext {
public:
    bool IsConstInput(const ge::AscendString&) const OPSREPO_NEEDS_GRAPH_COMPILER
    const StorageShape* GetInputShape(int64_t) const OPSREPO_NEEDS_GRAPH_COMPILER
    const StorageShape* GetOutputShape(int64_t) const OPSREPO_NEEDS_GRAPH_COMPILER
};

class ExeResGenerationContext : public OpCheckContext {
public:
    ExecuteMode GetExecuteMode() const OPSREPO_NEEDS_GRAPH_COMPILER
    int64_t GetOpId() const OPSREPO_NEEDS_GRAPH_COMPILER
    int64_t GetStreamId() const OPSREPO_NEEDS_GRAPH_COMPILER
    std::vector<StreamInfo> GetAttachedStreamInfos() const OPSREPO_NEEDS_GRAPH_COMPILER
    std::vector<SyncResInfo> GetSyncResInfos() const OPSREPO_NEEDS_GRAPH_COMPILER
    std::vector<int64_t> GetWorkspaceBytes() const OPSREPO_NEEDS_GRAPH_COMPILER
    bool GetIntAttrVal(const char*, int64_t&) const OPSREPO_NEEDS_GRAPH_COMPILER
    bool GetStrAttrVal(const char*, ge::AscendString&) const OPSREPO_NEEDS_GRAPH_COMPILER
    ge::graphStatus SetAttachedStreamInfos(std::vector<StreamInfo>&) const OPSREPO_NEEDS_GRAPH_COMPILER
    ge::graphStatus SetSyncResInfos(std::vector<SyncResInfo>&) const OPSREPO_NEEDS_GRAPH_COMPILER
    void SetWorkspaceBytes(const std::vector<int64_t>&) const OPSREPO_NEEDS_GRAPH_COMPILER
    bool SetIntAttrVal(const char*, int64_t) const OPSREPO_NEEDS_GRAPH_COMPILER
    bool SetStrAttrVal(const char*, const char*) const OPSREPO_NEEDS_GRAPH_COMPILER
    ge::graphStatus SetListStr(const std::string&, const std::vector<std::string>&) const OPSREPO_NEEDS_GRAPH_COMPILER
};

class InferFormatContext : public InferShapeContext {
public:
    StorageFormat* GetInputFormat(size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    StorageFormat* GetRequiredInputFormat(size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    StorageFormat* GetOptionalInputFormat(size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    StorageFormat* GetDynamicInputFormat(size_t, size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    StorageFormat* GetOutputFormat(size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    StorageFormat* GetRequiredOutputFormat(size_t) OPSREPO_NEEDS_GRAPH_COMPILER
    StorageFormat* GetDynamicOutputFormat(size_t, size_t) OPSREPO_NEEDS_GRAPH_COMPILER
};

}  // namespace gert
