#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "opsrepo/host/platform_infos.h"

namespace gert {

class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(ComputeNodeInfo& node, fe::PlatFormInfos* platform, void* compileInfo, const char* json = "{}")
        : ExtendedKernelContext(node), platform_(platform), compileInfo_(compileInfo), json_(json)
    {}

    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    const char* GetCompiledJson() const { return json_; }
    template <typename T>
    T* GetCompiledInfo() const { return static_cast<T*>(compileInfo_); }

private:
    fe::PlatFormInfos* platform_;
    void* compileInfo_;
    const char* json_;
};

}  // namespace gert
