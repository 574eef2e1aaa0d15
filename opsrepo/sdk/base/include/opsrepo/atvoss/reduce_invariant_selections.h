// Selects every key of a reduction, batch-invariant or not.
#pragma once

#include "opsrepo/atvoss/reduce_keys.h"

OPSREPO_REDUCE_SELECTIONS(OPSREPO_EITHER);
