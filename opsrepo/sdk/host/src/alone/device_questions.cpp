// What tiling and inference may ask of opdev, ACL and the runtime. They run without those libraries, so the answers
// come from the platform of the call.
#include <cstdarg>

#include "../platform.h"
#include "op_common/op_host/util/to_string.h"
#include "opdev/op_log.h"
#include "opdev/platform.h"
#include "opsrepo/host/log.h"
#include "runtime/base.h"

namespace {

using platform_ascendc::PlatformAscendCManager;

std::string Figure(const char* section, const char* key)
{
    std::string value;
    opsrepo::host::ChosenPlatform().GetPlatformRes(section, key, value);
    return value;
}

}  // namespace

const char* aclrtGetSocName() { return op::GetCurrentPlatformInfo().GetSocLongVersion().c_str(); }

aclError aclsysGetVersionNum(char*, int32_t*) { return ACL_ERROR_INVALID_PARAM; }

aclError aclrtGetSysParamOpt(aclSysParamOpt option, int64_t* value)
{
    if (option != ACL_OPT_DETERMINISTIC || value == nullptr) {
        return ACL_ERROR_INVALID_PARAM;
    }
    *value = opsrepo::host::deterministicLevel;
    return ACL_SUCCESS;
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt option, int64_t* value) { return aclrtGetSysParamOpt(option, value); }

rtError_t rtGetSocSpec(const char* section, const char* key, char* value, uint32_t capacity)
{
    const std::string figure = Figure(section, key);
    if (figure.empty() || figure.size() >= capacity) {
        return ACL_ERROR_INVALID_PARAM;
    }
    strcpy(value, figure.c_str());
    return RT_ERROR_NONE;
}

namespace op {

SocVersion PlatformInfo::GetSocVersion() const { return SocVersion(std::stoi(Figure("Toolkit", "opdev_version"))); }
bool PlatformInfo::Valid() const { return GetSocVersion() != SocVersion::RESERVED_VERSION; }
int64_t PlatformInfo::GetBlockSize() const { return std::stol(Figure("AICoreSpec", "ubblock_size")); }
fe::PlatFormInfos* PlatformInfo::GetPlatformInfos() const { return &opsrepo::host::ChosenPlatform(); }
bool PlatformInfo::CheckSupport(SocSpec, SocSpecAbility) const OPSREPO_NEEDS_CUBE("PlatformInfo::CheckSupport")
NpuArch PlatformInfo::GetCurNpuArch() const { return PlatformAscendCManager::GetInstance()->GetCurNpuArch(); }
uint32_t PlatformInfo::GetCubeCoreNum() const { return std::stoul(Figure("SoCInfo", "cube_core_cnt")); }
uint32_t PlatformInfo::GetVectorCoreNum() const { return std::stoul(Figure("SoCInfo", "vector_core_cnt")); }

const std::string& PlatformInfo::GetSocLongVersion() const
{
    static std::set<std::string> names;  // callers keep the pointer
    return *names.insert(Figure("version", "SoC_version")).first;
}

ge::AscendString ToString(ge::DataType type) { return Ops::Base::ToString(type).c_str(); }
ge::AscendString ToString(ge::Format format) { return Ops::Base::ToString(format).c_str(); }
ge::AscendString ToString(const gert::Shape& shape) { return Ops::Base::ToString(shape).c_str(); }

const PlatformInfo& GetCurrentPlatformInfo()
{
    static const PlatformInfo platform;
    return platform;
}

}  // namespace op

namespace opsrepo::opdev {

bool IsLogged(LogLevel level) { return host::IsLogged(host::LogLevel(level)); }

void Log(LogLevel level, const char* file, int line, const char* format, ...)
{
    OPSREPO_WRITE_REST((host::LogLine{host::LogLevel(level), file, line}), "", format);
}

void LogError(const char* file, int line, int, const char* format, ...)
{
    OPSREPO_WRITE_REST((host::LogLine{host::LogLevel::Error, file, line}), "", format);
}

void LogError(const char* file, int line, const std::string& speaker, const char* format, ...)
{
    OPSREPO_WRITE_REST((host::LogLine{host::LogLevel::Error, file, line}), speaker, format);
}

}  // namespace opsrepo::opdev
