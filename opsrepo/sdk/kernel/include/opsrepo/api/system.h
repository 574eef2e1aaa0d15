// Which core is running, and where its workspace is.
#pragma once

inline int64_t get_block_idx() { return opsrepo::device->block_index / opsrepo::device->sub_block_count; }
inline int64_t get_block_num() { return opsrepo::device->block_count; }
inline int64_t get_subblockid() { return opsrepo::device->sub_block_index; }
inline int64_t get_subblockdim() { return opsrepo::device->sub_block_count; }
inline uint64_t get_para_base() { return reinterpret_cast<uint64_t>(opsrepo::device->arguments); }

inline GM_ADDR GetSysWorkSpacePtr() { return opsrepo::device->system_workspace; }

namespace AscendC {

inline int64_t GetBlockIdx() { return opsrepo::device->block_index; }
inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return get_subblockdim(); }

constexpr uint32_t GetUBSizeInBytes() { return OPSREPO_UB_BYTES; }
constexpr uint32_t TOTAL_UB_SIZE = OPSREPO_UB_BYTES;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = OPSREPO_SCRATCH_OFFSET;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = OPSREPO_SCRATCH_OFFSET;
constexpr uint64_t RESERVED_WORKSPACE = OPSREPO_SYSTEM_WORKSPACE_BYTES;

enum class EngineType { AIC, AIV };

template <EngineType Engine, auto Function, class... Arguments>
void Async(Arguments... arguments)
{
    if constexpr ((Engine == EngineType::AIC) == (g_coreType == AIC)) Function(arguments...);
}

// These take effect only among kernels that were fused into one, and none is fused here.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}
template <bool = false>
void WaitPreTaskEnd() {}

using ::GetSysWorkSpacePtr;

inline void SetSysWorkspaceForce(GM_ADDR workspace)
{
    opsrepo::device->system_workspace = workspace;
    opsrepo::device->user_workspace = workspace + RESERVED_WORKSPACE;
}

// An operator's launch has set the workspace already; only a program that launches kernels itself has not.
OPSREPO_OUTLINE void SetSysWorkspace(GM_ADDR workspace)
{
    if (!opsrepo::device->user_workspace) SetSysWorkspaceForce(workspace);
}

OPSREPO_OUTLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace)
{
    return opsrepo::device->user_workspace ? opsrepo::device->user_workspace : workspace + RESERVED_WORKSPACE;
}

}  // namespace AscendC
