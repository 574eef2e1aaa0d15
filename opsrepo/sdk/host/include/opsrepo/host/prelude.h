// Precompiled, and put before every host source. Operators lean on the toolkit's headers to bring in these standard
// ones. Macros and helpers whose names an operator might define for itself stay out.
#ifndef OPSREPO_HOST_PRELUDE_H
#define OPSREPO_HOST_PRELUDE_H

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>
#ifndef OPSREPO_WITHOUT_CLIMITS
#include <climits>
#endif

#include "graph/shape.h"
#include "graph/utils/type_utils.h"
#include "register/op_impl_registry.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

#endif
