// Its numbers are not the toolkit's, so code that was compiled without it would take the wrong branch.
#pragma once

namespace op {

enum class SocVersion { ASCEND310P = 41, ASCEND910B = 42 };

struct PlatformInfo {
    SocVersion GetSocVersion() const;
};

const PlatformInfo& GetCurrentPlatformInfo();
void Pretend(SocVersion version);

}  // namespace op
