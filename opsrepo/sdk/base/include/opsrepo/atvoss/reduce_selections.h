// Selects every key of a reduction.
#pragma once

#include "opsrepo/atvoss/reduce_keys.h"

OPSREPO_REDUCE_SELECTIONS(OPSREPO_NEVER);
