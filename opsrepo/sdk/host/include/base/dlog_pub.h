#pragma once
// Repositories test this macro before they declare the functions themselves.
#define DLOG_PUB_H_

#include <cstdarg>
#include <cstring>

#include "base/log_types.h"

extern "C" {
int32_t dlog_getlevel(int32_t module, int32_t* eventsAreLogged);
void DlogVaList(int32_t module, int32_t level, const char* format, va_list arguments);
void DlogFlush();
}

#define DLOG_FILE_NAME __FILE__
#define Dlog(module, level, format, ...)                                                     \
    do {                                                                                     \
        if (CheckLogLevel(module, level) == 1) {                                             \
            DlogRecord(module, level, "%s:%d: " format, __FILE__, __LINE__, ##__VA_ARGS__);  \
        }                                                                                    \
    } while (false)
#define DlogSub(module, part, level, format, ...) Dlog(module, level, "%s: " format, part, ##__VA_ARGS__)
#define dlog_debug(module, ...) Dlog(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_event(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) Dlog(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) Dlog(module, DLOG_ERROR, __VA_ARGS__)
