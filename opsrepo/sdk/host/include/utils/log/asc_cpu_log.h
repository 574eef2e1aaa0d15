// Logging for tiling functions.
#pragma once

#include <cassert>

#include "base/dlog_pub.h"

#define ASC_CPU_LOG_DEBUG(...) dlog_debug(ASCENDCKERNEL, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) dlog_info(ASCENDCKERNEL, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) dlog_warn(ASCENDCKERNEL, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) dlog_error(ASCENDCKERNEL, __VA_ARGS__)
