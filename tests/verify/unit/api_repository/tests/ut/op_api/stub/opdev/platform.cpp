#include "platform.h"

static op::SocVersion pretended = op::SocVersion::ASCEND910B;

op::SocVersion op::PlatformInfo::GetSocVersion() const { return pretended; }
void op::Pretend(SocVersion version) { pretended = version; }

const op::PlatformInfo& op::GetCurrentPlatformInfo()
{
    static const PlatformInfo PLATFORM;
    return PLATFORM;
}
