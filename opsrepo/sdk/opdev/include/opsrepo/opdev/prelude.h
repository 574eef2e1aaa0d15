// Precompiled, and put before every op_api source. Operators lean on the toolkit's headers to bring in these standard
// ones. The aclnn_kernels headers stay out, because a repository may have its own.
#ifndef OPSREPO_OPDEV_PRELUDE_H
#define OPSREPO_OPDEV_PRELUDE_H

#include <unistd.h>

#include <array>
#include <atomic>
#include <bitset>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "acl/acl.h"
#include "opdev/data_type_utils.h"
#include "opdev/format_utils.h"
#include "opdev/platform.h"
#include "opdev/shape_utils.h"
#include "opdev/tensor_view_utils.h"
#include "opsrepo/opdev/launch.h"
#include "securec.h"

// Operators and repositories' shared headers name these without std::.
using std::bitset;
using std::string;

// The toolkit's check takes any pointer, and its header wins over a repository's older copy that takes only some.
// Every other overload is a better match than this one.
inline bool IsNullptr(const volatile void* argument, const char* name)
{
    if (argument == nullptr) {
        OP_LOGE(ACLNN_ERR_PARAM_NULLPTR, "%s is null.", name);
    }
    return argument == nullptr;
}

#endif
