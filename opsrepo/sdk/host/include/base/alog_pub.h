#pragma once

#include "base/log_types.h"

extern "C" {
int32_t AlogCheckDebugLevel(uint32_t module, int32_t level);  // 1 if such a line is wanted
int32_t AlogRecord(uint32_t module, uint32_t logType, int32_t level, const char* format, ...);
}
