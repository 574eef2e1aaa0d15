// Precompiled, and put before every AI CPU source.
#ifndef OPSREPO_AICPU_PRELUDE_H
#define OPSREPO_AICPU_PRELUDE_H

#include "opsrepo/host/prelude.h"

#if __has_include(<Eigen/Core>)
#include <unsupported/Eigen/CXX11/Tensor>
#endif

#endif
