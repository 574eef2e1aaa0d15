#include "platform.h"

#include <strings.h>

#include <stdexcept>

#include "known_platforms.h"  // generated: KNOWN_PLATFORMS, a JSON list whose first entry is the default
#include "platform/platform_info.h"
#include "tiling/platform/platform_ascendc.h"

using opsrepo::Json;

// Only a program has libascendcl.
extern "C" __attribute__((weak, visibility("default"))) const char* OpsrepoProgramSoc();

namespace {

const Json& KnownPlatforms()
{
    static const Json platforms = Json::Parse(KNOWN_PLATFORMS);
    return platforms;
}

// A chip's full name continues its family's with a model number.
const Json* FamilyOf(const std::string& chip)
{
    for (const Json& platform : KnownPlatforms().Items()) {
        const std::string& family = platform["version"]["Short_SoC_version"].AsString();
        if (strncasecmp(chip.c_str(), family.c_str(), family.size()) == 0) {
            return &platform;
        }
    }
    return nullptr;
}

// The current platform; the pointer keeps its address for the life of the program.
fe::PlatFormInfos* chosen = nullptr;

fe::PlatFormInfos& Chosen()
{
    if (chosen != nullptr) {
        return *chosen;
    }
    const char* soc = OpsrepoProgramSoc != nullptr ? OpsrepoProgramSoc() : nullptr;
    const Json* family = soc != nullptr ? FamilyOf(soc) : nullptr;
    return opsrepo::host::ChoosePlatform(family != nullptr ? *family : KnownPlatforms().Items()[0]);
}

std::string Text(const fe::PlatFormInfos* platform, const char* section, const char* key)
{
    std::string value;
    platform->GetPlatformRes(section, key, value);
    return value;
}

uint64_t Number(const fe::PlatFormInfos* platform, const char* section, const char* key)
{
    return strtoull(Text(platform, section, key).c_str(), nullptr, 10);
}

// A figure that follows from the family. An operator's own tests name the family and leave these out.
uint64_t FamilyNumber(const fe::PlatFormInfos* platform, const char* section, const char* key, uint64_t otherwise)
{
    if (!Text(platform, section, key).empty()) {
        return Number(platform, section, key);
    }
    const Json* family = FamilyOf(Text(platform, "version", "Short_SoC_version"));
    return family != nullptr ? (*family)[section][key].AsUnsigned() : otherwise;
}

bool HasSeparateCores(const fe::PlatFormInfos* platform)
{
    return Text(platform, "SoCInfo", "core_type_list").find("CubeCore") != std::string::npos;
}

}  // namespace

fe::PlatFormInfos& opsrepo::host::ChoosePlatform(const Json& sections)
{
    chosen = chosen != nullptr ? chosen : new fe::PlatFormInfos;
    chosen->Init();
    for (const std::string& name : sections.Keys()) {
        const Json& section = sections[name.c_str()];
        fe::PlatFormInfos::Section values;
        for (const std::string& key : section.Keys()) {
            values[key] = section[key.c_str()].AsString();
        }
        chosen->SetPlatformRes(name, values);
    }
    chosen->SetCoreNum(platform_ascendc::PlatformAscendC(chosen).GetCoreNum());
    return *chosen;
}

fe::PlatFormInfos& opsrepo::host::ChosenPlatform() { return Chosen(); }

namespace fe {

bool PlatFormInfos::Init()
{
    sections_.clear();
    coreCount_ = 0;
    return true;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const
{
    const bool found = sections_.count(section) != 0 && sections_.at(section).count(key) != 0;
    if (found) {
        value = sections_.at(section).at(key);
    }
    return found;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, Section& values) const
{
    const bool found = sections_.count(section) != 0;
    if (found) {
        values = sections_.at(section);
    }
    return found;
}

void PlatFormInfos::SetPlatformRes(const std::string& section, const Section& values) { sections_[section] = values; }

bool PlatFormInfos::GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const
{
    return GetPlatformRes(section, key, value);
}

bool PlatFormInfos::GetPlatformResWithLock(const std::string& section, Section& values) const
{
    return GetPlatformRes(section, values);
}

void PlatFormInfos::SetPlatformResWithLock(const std::string& section, const Section& values)
{
    SetPlatformRes(section, values);
}

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& coreType) const
{
    return Number(this, "SoCInfo", coreType == "VectorCore" ? "vector_core_cnt" : "ai_core_cnt");
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& memory, uint64_t& size) const
{
    static const char* const KEYS[] = {"l0_a_size", "l0_b_size", "l0_c_size", "l1_size",
                                       "l2_size", "ub_size", "memory_size"};
    const bool shared = memory == LocalMemType::L2 || memory == LocalMemType::HBM;
    size = memory < LocalMemType::RESERVED ? Number(this, shared ? "SoCInfo" : "AICoreSpec", KEYS[int(memory)]) : 0;
}

void PlatFormInfos::GetLocalMemBw(const LocalMemType& memory, uint64_t& bytesPerCycle) const
{
    const char* key = memory == LocalMemType::L2 ? "l2_rate" : memory == LocalMemType::HBM ? "ddr_rate" : nullptr;
    bytesPerCycle = key != nullptr ? FamilyNumber(this, "AICoreMemoryRates", key, 0) : 0;
    if (key != nullptr && bytesPerCycle == 0) {
        throw std::runtime_error("GetCoreMemBw: opsrepo has no bandwidth figures for this SoC");
    }
}

PlatformInfoManager& PlatformInfoManager::Instance()
{
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional)
{
    const PlatFormInfos& platform = Chosen();
    optional.soc_version = Text(&platform, "version", "SoC_version");
    info.str_info.short_soc_version = Text(&platform, "version", "Short_SoC_version");
    info.soc_info.ai_core_cnt = platform.GetCoreNumByType("AICore");
    info.soc_info.vector_core_cnt = platform.GetCoreNumByType("VectorCore");
    platform.GetLocalMemSize(LocalMemType::HBM, info.soc_info.memory_size);
    platform.GetLocalMemSize(LocalMemType::L2, info.soc_info.l2_size);
    platform.GetLocalMemSize(LocalMemType::L0_A, info.ai_core_spec.l0_a_size);
    platform.GetLocalMemSize(LocalMemType::L0_B, info.ai_core_spec.l0_b_size);
    platform.GetLocalMemSize(LocalMemType::L0_C, info.ai_core_spec.l0_c_size);
    platform.GetLocalMemSize(LocalMemType::L1, info.ai_core_spec.l1_size);
    platform.GetLocalMemSize(LocalMemType::UB, info.ai_core_spec.ub_size);
    info.ai_core_spec.ubblock_size = Number(&platform, "AICoreSpec", "ubblock_size");
    info.ai_core_spec.cube_freq = Number(&platform, "AICoreSpec", "cube_freq");
    return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatFormInfos& infos, OptionalInfos& optional)
{
    infos = Chosen();
    optional.SetSocVersion(Text(&infos, "version", "SoC_version"));
    return 0;
}

void PlatformInfoManager::SetOptionalCompilationInfo(OptionalInfos& optional)
{
    if (const Json* family = FamilyOf(optional.GetSocVersion())) {
        opsrepo::host::ChoosePlatform(*family);
    }
}

uint32_t PlatformInfoManager::InitializePlatformInfo() { return Chosen().GetCoreNum() == 0; }

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }

uint32_t PlatformAscendC::GetCoreNumAic() const
{
    return Number(platform_, "SoCInfo", HasSeparateCores(platform_) ? "cube_core_cnt" : "ai_core_cnt");
}

uint32_t PlatformAscendC::GetCoreNumAiv() const
{
    return Number(platform_, "SoCInfo", HasSeparateCores(platform_) ? "vector_core_cnt" : "ai_core_cnt");
}

uint32_t PlatformAscendC::GetCoreNumVector() const
{
    return HasSeparateCores(platform_) ? 0 : Number(platform_, "SoCInfo", "vector_core_cnt");
}

// A mixed kernel is launched in groups of one cube core and its vector cores.
uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
{
    const uint32_t group = cubeCores != 0 && vectorCores > cubeCores ? vectorCores / cubeCores : 1;
    const uint32_t blocks = slices / group + (slices % group != 0);
    // Where a cube core has two vector cores, more blocks than cube cores is a failure.
    return group == 2 && blocks > cubeCores ? 0 : blocks;
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
{
    return CalcTschNumBlocks(slices, cubeCores, vectorCores);
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& size) const
{
    if (memory == CoreMemType::FB || memory == CoreMemType::BT) {
        const char* key = memory == CoreMemType::FB ? "fb0_size" : "bt_size";
        if (Text(platform_, "AICoreSpec", key).empty()) {
            throw std::runtime_error("GetCoreMemSize: this platform has no bt_size or fb0_size");
        }
        size = Number(platform_, "AICoreSpec", key);
        return;
    }
    platform_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), size);
    if (memory == CoreMemType::UB || memory == CoreMemType::L1) {
        const uint64_t kept = FamilyNumber(platform_, "Toolkit", "reserved_bytes", 0);
        size -= std::min(size, kept + (memory == CoreMemType::UB ? reservedBytes_ : 0));
    }
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memory, uint64_t& bytesPerCycle) const
{
    platform_->GetLocalMemBw(static_cast<fe::LocalMemType>(memory), bytesPerCycle);
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) { reservedBytes_ = 8192 << static_cast<int>(size); }

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const
{
    return FamilyNumber(platform_, "Toolkit", "system_workspace_bytes", 2 << 20);
}

NpuArch PlatformAscendC::GetCurNpuArch() const
{
    return static_cast<NpuArch>(FamilyNumber(platform_, "version", "NpuArch", uint32_t(NpuArch::DAV_RESV)));
}

uint32_t PlatformAscendC::GetVecRegLen() const
{
    return GetCurNpuArch() == NpuArch::DAV_3510 || GetCurNpuArch() == NpuArch::DAV_5102 ? 256 : 0;
}

SocVersion PlatformAscendC::GetSocVersion() const
{
    const std::string name = Text(platform_, "version", "Short_SoC_version");
    const Json* family = FamilyOf(name);
    std::string enumerator = Text(platform_, "Toolkit", "soc_version");
    if (enumerator.empty()) {
        enumerator = family != nullptr ? (*family)["Toolkit"]["soc_version"].AsString() : name;
    }
#define MATCH(version)                                   \
    if (strcasecmp(enumerator.c_str(), #version) == 0) { \
        return SocVersion::version;                      \
    }
    MATCH(ASCEND910) MATCH(ASCEND910B) MATCH(ASCEND950) MATCH(ASCEND310) MATCH(ASCEND310P) MATCH(ASCEND310B)
    MATCH(KIRINX90) MATCH(KIRIN9030) MATCH(KIRIN9020)
    return SocVersion::RESERVED_VERSION;
}

PlatformAscendC* PlatformAscendCManager::GetInstance()
{
    static PlatformAscendC instance(&Chosen());
    return &instance;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* chip)
{
    if (chosen == nullptr && chip != nullptr) {
        const Json* family = FamilyOf(chip);
        if (family == nullptr) {
            return nullptr;
        }
        opsrepo::host::ChoosePlatform(*family);
    }
    return GetInstance();
}

}  // namespace platform_ascendc
