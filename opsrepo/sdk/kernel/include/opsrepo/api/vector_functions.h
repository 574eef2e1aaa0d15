// Register-level programming, which only ascend950 has.
#pragma once

#if __NPU_ARCH__ == 3510
#include "opsrepo/api/ascend950.h"
#include "opsrepo/generated/registers.h"
#endif
