// What kernel_operator.h brings in besides the documented interface. Shipped kernels rely on it.
#pragma once

#include "opsrepo/internal/constants.h"
#include "opsrepo/internal/debugging.h"
#include "opsrepo/internal/functions.h"
#include "opsrepo/internal/intrinsics.h"
#include "opsrepo/internal/types.h"
#if __NPU_ARCH__ == 3510 && !defined(OPSREPO_SCAN)
#include "opsrepo/reg/intrinsics.h"
#endif
