// Tiling-data headers, which host and kernel share, include this for the fixed-width integers
// and the structs of the high-level APIs.
#pragma once

#include <cstdint>

#include "opsrepo/generated/shared_types.h"
