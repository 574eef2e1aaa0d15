// The parts of ascend950's classic API that issue no instruction of their own.
#pragma once

#if __NPU_ARCH__ == 3510
#include "opsrepo/api/scalars.h"
#include "opsrepo/ascend950/constants.h"
#include "opsrepo/ascend950/scalars.h"
#include "opsrepo/ascend950/precision.h"
#endif
