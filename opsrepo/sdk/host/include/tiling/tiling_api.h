// The host-side helpers of the high-level kernel APIs. Each family's header is listed here.
#pragma once

// Programs have no prelude, and lean on the toolkit's headers to bring these in.
#include <array>
#include <cstring>
#include <iostream>
#include <memory>
#include <mutex>

#include "opsrepo/host/api_types.h"
#include "opsrepo/host/layout_tiling.h"
#include "opsrepo/host/math_tiling.h"
#include "opsrepo/host/matmul_tiling.h"
#include "opsrepo/host/norm_tiling.h"
#include "opsrepo/host/quantisation_tiling.h"
#include "opsrepo/host/reduce_tiling.h"
#include "opsrepo/host/register_api_tiling.h"
#include "opsrepo/host/softmax_tiling.h"
#include "platform/platform_info.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"
