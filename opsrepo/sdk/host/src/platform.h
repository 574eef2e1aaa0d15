#pragma once

#include "opsrepo/json.h"
#include "platform/platform_infos_def.h"

namespace opsrepo::host {

// Sets the platform that code without a context sees, from sections of text values, and returns it.
fe::PlatFormInfos& ChoosePlatform(const Json& sections);
fe::PlatFormInfos& ChosenPlatform();

inline int32_t deterministicLevel = 0;  // of the running tiling call

}  // namespace opsrepo::host
