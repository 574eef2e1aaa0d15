// The emulated chip, as aclnn code sees it. A unit test links its own in place of this file.
#include "ask.h"

using namespace opsrepo::opdev;

namespace op {
namespace {

int64_t PlatformFact(size_t index, int64_t fallback) { return Ask("platform", Arguments()).Or(fallback, index); }

[[noreturn]] void Lacking(const std::string& method)
{
    const std::string message = "it calls PlatformInfo::" + method + ", which opsrepo does not emulate.";
    OpsrepoReportV1(Phase::Function(), ACLNN_ERR_INNER, message.c_str());
    EndForMissingFunction();
}

}  // namespace

bool PlatformInfo::Valid() const { return GetSocVersion() != SocVersion::RESERVED_VERSION; }
int64_t PlatformInfo::GetBlockSize() const { return 32; }
bool PlatformInfo::GetFftsPlusMode() const { return GetCurNpuArch() == NpuArch::DAV_2201; }
bool PlatformInfo::CheckSupport(SocSpec, SocSpecAbility) const { Lacking(__func__); }
fe::PlatFormInfos* PlatformInfo::GetPlatformInfos() const { Lacking(__func__); }

SocVersion PlatformInfo::GetSocVersion() const
{
    return SocVersion(PlatformFact(0, int(SocVersion::RESERVED_VERSION)));
}
NpuArch PlatformInfo::GetCurNpuArch() const { return NpuArch(PlatformFact(1, int(NpuArch::DAV_RESV))); }
uint32_t PlatformInfo::GetCubeCoreNum() const { return PlatformFact(2, 0); }
uint32_t PlatformInfo::GetVectorCoreNum() const { return PlatformFact(3, 0); }

const std::string& PlatformInfo::GetSocLongVersion() const
{
    static const std::string NAME = aclrtGetSocName() != nullptr ? aclrtGetSocName() : "";
    return NAME;
}

int32_t PlatformInfo::GetDeviceId() const
{
    int32_t device = -1;
    aclrtGetDevice(&device);
    return device;
}

const PlatformInfo& GetCurrentPlatformInfo()
{
    static const PlatformInfo PLATFORM;
    return PLATFORM;
}

ge::AscendString ToString(SocVersion version)
{
    static const char* const NAMES[] = {"Ascend910",  "Ascend910B",    "Ascend910_93", "Ascend950",
                                        "Ascend910E", "Ascend310",     "Ascend310P",   "Ascend310B",
                                        "Ascend310C", "Ascend610Lite", "KirinX90",     "Kirin9030",
                                        "Ascend350"};
    return size_t(version) < std::size(NAMES) ? NAMES[size_t(version)] : "UnknownSocVersion";
}

}  // namespace op
