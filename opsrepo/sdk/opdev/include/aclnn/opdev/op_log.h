#pragma once

#include <string>

#include "opdev/op_errno.h"

namespace opsrepo::opdev {

enum class LogLevel { Debug, Info, Warning, Error };

bool IsLogged(LogLevel level);
void Log(LogLevel level, const char* file, int line, const char* format, ...);
void LogError(const char* file, int line, int status, const char* format, ...);
// For host code's form of the macros, whose first argument is the operator's name.
template <typename Name, typename... Values, std::enable_if_t<std::is_same_v<Name, std::string>, int> = 0>
void Log(LogLevel level, const char* file, int line, const Name& speaker, const char* format, Values... values)
{
    Log(level, file, line, ("%s: " + std::string(format)).c_str(), speaker.c_str(), values...);
}
// As host code calls it, with the operator's name first.
void LogError(const char* file, int line, const std::string& speaker, const char* format, ...);

}  // namespace opsrepo::opdev

#define OPSREPO_OPDEV_LOG(level, ...)                                                                     \
    do {                                                                                                  \
        if (::opsrepo::opdev::IsLogged(::opsrepo::opdev::LogLevel::level)) {                              \
            ::opsrepo::opdev::Log(::opsrepo::opdev::LogLevel::level, __FILE__, __LINE__, __VA_ARGS__);    \
        }                                                                                                 \
    } while (false)

#define OP_LOGD(...) OPSREPO_OPDEV_LOG(Debug, __VA_ARGS__)
#define OP_LOGI(...) OPSREPO_OPDEV_LOG(Info, __VA_ARGS__)
#define OP_LOGW(...) OPSREPO_OPDEV_LOG(Warning, __VA_ARGS__)
#define OP_LOGE(...) ::opsrepo::opdev::LogError(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(...) OP_LOGE(__VA_ARGS__)
#define OP_EVENT(...) OP_LOGI(__VA_ARGS__)
#define REPORT_ERROR_MESSAGE(...) OP_LOGE(__VA_ARGS__)

#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif

// Unlike OP_CHECK_IF, these take what must be true.
#define OP_CHECK_NO_RETURN(holds, log) OP_CHECK(holds, log, )
#define OP_CHECK(holds, log, leave) \
    do {                            \
        if (!(holds)) {             \
            log;                    \
            leave;                  \
        }                           \
    } while (false)
#define CHECK_RET(holds, result) OP_CHECK(holds, OP_LOGW("%s is false", #holds), return result)
#define OP_CHECK_NOTNULL(pointer) CHECK_COND((pointer) != nullptr, ACLNN_ERR_INNER_NULLPTR, "%s is null.", #pointer)
#define CHECK_COND(holds, status, ...) OP_CHECK(holds, OP_LOGE(status, __VA_ARGS__), return status)
#define CHECK_RET_CODE(call, ...)                                                                            \
    do {                                                                                                     \
        const int opsrepoStatus = (call);                                                                    \
        OP_CHECK(opsrepoStatus == ACLNN_SUCCESS, OP_LOGE(opsrepoStatus, __VA_ARGS__), return opsrepoStatus); \
    } while (false)
