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

fe::PlatFormInfos* PlatformInfo::GetPlatformInfos() const
{
    static fe::PlatFormInfos infos;
    return &infos;
}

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

// Its other methods are for tiling, and aclnn code that calls one does not link.
void fe::PlatFormInfos::GetLocalMemSize(const LocalMemType& memory, uint64_t& size) const
{
    static const char* const KEYS[] = {"l0_a_size", "l0_b_size", "l0_c_size", "l1_size", "l2_size", "ub_size", "memory_size"};
    size = 0;
    if (memory >= LocalMemType::RESERVED) return;
    const char* section = memory == LocalMemType::L2 || memory == LocalMemType::HBM ? "SoCInfo" : "AICoreSpec";
    for (const int64_t digit : Ask("soc_spec", {section, KEYS[int(memory)]}).numbers) size = 10 * size + (digit - '0');
}
