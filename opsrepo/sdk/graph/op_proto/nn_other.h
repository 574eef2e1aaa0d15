// Programs include this out of habit. The emulated toolkit has none of the operators that CANN declares here.
#pragma once

#include "graph/operator_reg.h"
