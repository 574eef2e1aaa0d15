// In CANN this has the memory layout of a context, which operators never name.
#pragma once

#include "exe_graph/runtime/kernel_context.h"
