#pragma once

#include "platform/platform_infos_def.h"

namespace fe {

class OptionalInfos {
public:
    bool Init() { return chip_.clear(), true; }
    std::string GetSocVersion() const { return chip_; }
    void SetSocVersion(const std::string& chip) { chip_ = chip; }

private:
    std::string chip_;
};

// Its functions return 0 on success.
class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    static PlatformInfoManager& GeInstance() { return Instance(); }
    uint32_t InitializePlatformInfo();
    void SetOptionalCompilationInfo(OptionalInfos& optional);  // a chip that opsrepo knows becomes the current one
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional);
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& infos, OptionalInfos& optional);
};

}  // namespace fe
