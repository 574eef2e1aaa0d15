// The C functions under the toolkit's log macros. Repositories build macros of their own on them.
#pragma once

#include <cstdint>

#ifndef DLOG_DEBUG
#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#endif

extern "C" {
int32_t CheckLogLevel(int32_t module, int32_t level);  // 1 if such a line is wanted
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
}
