#pragma once

#include <mutex>

#include "opsrepo/host/platform_infos.h"
#include "platform/soc_spec.h"

// Tiling sources open it without including anything that fills it.
namespace AscendC {}

namespace platform_ascendc {

enum class CoreMemType { L0_A = 0, L0_B = 1, L0_C = 2, L1 = 3, L2 = 4, UB = 5, HBM = 6, FB = 7, BT = 8, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910 = 0,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910_55,
    ASCEND910_93,  // never reported: that family answers ASCEND910B
    AS31XM1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    MC62CM12A,
    KIRINX90,
    KIRIN9030,
    KIRIN9020,
    BS9SX1A, BS9SX2A, HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, MC32DM11A, SD3403, ASCEND350,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNumVector() const;
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const;
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const;
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& size) const;
    void GetCoreMemBw(const CoreMemType& memory, uint64_t& bytesPerCycle) const;
    void ReserveLocalMemory(ReservedSize size);
    uint32_t GetLibApiWorkSpaceSize() const;
    uint32_t GetResCubeGroupWorkSpaceSize() const OPSREPO_NEEDS("groups of cube cores", __func__)
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetVecRegLen() const;
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;

private:
    fe::PlatFormInfos* platform_;
    uint64_t reservedBytes_ = 0;
};

// For code that has no tiling context.
class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance();
    static PlatformAscendC* GetInstance(const char* chip);  // only the first call chooses; null for an unknown chip
};

}  // namespace platform_ascendc
