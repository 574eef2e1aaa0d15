// The fields with which a reduction's tiling key starts.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

#define OPSREPO_REDUCE_COUNT(name) ASCENDC_TPL_UINT_DECL(name, 8, ASCENDC_TPL_UI_RANGE, 1, 0, 100)
#define REDUCE_TPL_KEY_DECL()                                                               \
    ASCENDC_TPL_BOOL_DECL(IsContiguous, 0, 1), ASCENDC_TPL_BOOL_DECL(BatchInvariant, 0, 1), \
        OPSREPO_REDUCE_COUNT(PatternID), OPSREPO_REDUCE_COUNT(LoopARCount), OPSREPO_REDUCE_COUNT(LoopInnerARCount)
#define REDUCE_TPL_KEY_DECL_NON_CONTIGUOUS REDUCE_TPL_KEY_DECL
#define REDUCE_TPL_KEY_DECL_BATCH_INVARIANT REDUCE_TPL_KEY_DECL
