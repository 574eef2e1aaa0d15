#pragma once

#include <string>

#include "aclnn/aclnn_base.h"
#include "graph/ascend_string.h"
#include "platform/platform_info.h"
#include "platform/soc_spec.h"

namespace op {

// Operators test ranges of these, so the order matters. runtime/opdev/questions.py holds the same numbers.
enum class SocVersion {
    ASCEND910 = 0,
    ASCEND910B = 1,
    ASCEND910_93 = 2,
    ASCEND950 = 3,
    ASCEND910_95 = ASCEND950,
    ASCEND910E = 4,
    ASCEND310 = 5,
    ASCEND310P = 6,
    ASCEND310B = 7,
    ASCEND310C = 8,
    ASCEND610LITE = 9,
    KIRINX90 = 10,
    KIRIN9030 = 11,
    ASCEND350 = 12,
    RESERVED_VERSION = 99999,
};

enum class SocSpec { INST_MMAD = 0, RESERVED_SPEC = 99999 };
enum class SocSpecAbility {
    INST_MMAD_F162F16, INST_MMAD_F162F32, INST_MMAD_H322F32, INST_MMAD_F322F32, INST_MMAD_U32U8U8, INST_MMAD_S32S8S8,
    INST_MMAD_S32U8S8, INST_MMAD_F16F16F16, INST_MMAD_F32F16F16, INST_MMAD_F16F16U2, INST_MMAD_U8, INST_MMAD_S8,
    INST_MMAD_U8S8, INST_MMAD_F16U2,
};

// The emulated device, as it is now: a program may start another after aclFinalize.
class PlatformInfo {
public:
    bool Valid() const;
    SocVersion GetSocVersion() const;
    const std::string& GetSocLongVersion() const;
    NpuArch GetCurNpuArch() const;
    uint32_t GetCubeCoreNum() const;
    uint32_t GetVectorCoreNum() const;
    int64_t GetBlockSize() const;
    int32_t GetDeviceId() const;
    bool GetFftsPlusMode() const;
    // In aclnn code these two end the program, by name.
    bool CheckSupport(SocSpec spec, SocSpecAbility ability) const;
    fe::PlatFormInfos* GetPlatformInfos() const;
};

const PlatformInfo& GetCurrentPlatformInfo();
ge::AscendString ToString(SocVersion version);

}  // namespace op
