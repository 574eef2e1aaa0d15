#pragma once

#include "opsrepo/host/platform_infos.h"
#include "platform/platform_info_def.h"
