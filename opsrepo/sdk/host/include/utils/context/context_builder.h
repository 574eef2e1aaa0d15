// These are not emulated. They are left incomplete, so that the compiler names the line that makes one.
#pragma once

#include "exe_graph/runtime/tiling_context.h"

namespace context_ascendc {
class ContextBuilder;
class OpTilingRegistry;
struct KernelRunContextHolder;
}  // namespace context_ascendc
