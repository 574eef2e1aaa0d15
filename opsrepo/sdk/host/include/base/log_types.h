#pragma once
// Repositories test this macro, and define OP themselves without it.
#define LOG_TYPES_H_

#include "opsrepo/host/dlog.h"

#define DLOG_NULL 4
#define DEBUG_LOG_MASK 0x10000u
#define SECURITY_LOG_MASK 0x100000u
#define RUN_LOG_MASK 0x1000000u
#define STDOUT_LOG_MASK 0x10000000u
#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN, DLOG_TYPE_MAX };

// The modules under whose name an operator's code may log.
enum { SLOG = 0, HCCL = 3, RUNTIME = 7, APP = 33, AICPU = 36, FE = 39, GE = 45, ASCENDCL = 48, TBE = 57, TUNE = 60,
       OP = 63, ASCENDCKERNEL = 69, INVALID_MODULE_ID = 76 };
