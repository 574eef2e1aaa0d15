#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "opsrepo/host/not_emulated.h"

namespace fe {

enum class LocalMemType { L0_A = 0, L0_B = 1, L0_C = 2, L1 = 3, L2 = 4, UB = 5, HBM = 6, RESERVED };

// A chip's figures as text, by section and key. opsrepo/model/platform_info.py lists them.
class PlatFormInfos {
public:
    using Section = std::map<std::string, std::string>;

    bool Init();
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformRes(const std::string& section, Section& values) const;
    void SetPlatformRes(const std::string& section, const Section& values);
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& section, Section& values) const;
    void SetPlatformResWithLock(const std::string& section, const Section& values);

    uint32_t GetCoreNum() const { return coreCount_; }
    uint32_t GetCoreNumWithLock() const { return coreCount_; }
    uint32_t GetCoreNumByType(const std::string& coreType) const;
    void SetCoreNum(uint32_t count) { coreCount_ = count; }
    void SetCoreNumByCoreType(const std::string& coreType) { coreCount_ = GetCoreNumByType(coreType); }
    void GetLocalMemSize(const LocalMemType& memory, uint64_t& size) const;
    void GetLocalMemBw(const LocalMemType& memory, uint64_t& bytesPerCycle) const;

    // Which dtypes each instruction takes. opsrepo keeps no such table: it is what a unit test has set.
    using DTypes = std::map<std::string, std::vector<std::string>>;
#define OPSREPO_TABLE(Name, member)                                                              \
    void Set##Name(const DTypes& table) { member = table; }                                      \
    DTypes Get##Name() const                                                                     \
    {                                                                                            \
        if (member.empty()) OPSREPO_NEEDS("the chip's tables of instructions", "Get" #Name)      \
        return member;                                                                           \
    }
    OPSREPO_TABLE(AICoreIntrinsicDtype, aiCoreTypes_)
    OPSREPO_TABLE(VectorCoreIntrinsicDtype, vectorCoreTypes_)
    OPSREPO_TABLE(FixPipeDtypeMap, fixpipeTypes_)
#undef OPSREPO_TABLE

private:
    DTypes aiCoreTypes_, vectorCoreTypes_, fixpipeTypes_;
    std::map<std::string, Section> sections_;
    uint32_t coreCount_ = 0;
};

}  // namespace fe
