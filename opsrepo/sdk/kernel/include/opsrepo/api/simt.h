// SIMT programming. The functions on 16-bit and 8-bit floats, and the groups, come only with their own headers.
#pragma once

#if __NPU_ARCH__ == 3510 && !defined(OPSREPO_SCAN)
#include "opsrepo/simt/classes.h"
#endif
