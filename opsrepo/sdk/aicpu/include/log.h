// Errors are shown when the kernel fails. The other levels follow ASCEND_GLOBAL_LOG_LEVEL.
#pragma once

#include "opsrepo/host/log.h"
#include "status.h"

#define KERNEL_LOG_DEBUG(...) OPSREPO_LOG(Debug, "", __VA_ARGS__)
#define KERNEL_LOG_INFO(...) OPSREPO_LOG(Info, "", __VA_ARGS__)
#define KERNEL_LOG_EVENT(...) OPSREPO_LOG(Info, "", __VA_ARGS__)
#define KERNEL_LOG_WARN(...) OPSREPO_LOG(Warning, "", __VA_ARGS__)
#define KERNEL_LOG_ERROR(...) OPSREPO_LOG(Error, "", __VA_ARGS__)

// Kernels use these both with and without a semicolon.
#define KERNEL_CHECK_FALSE(condition, result, ...) \
    if (!(condition)) {                            \
        KERNEL_LOG_ERROR(__VA_ARGS__);             \
        return result;                             \
    }
#define KERNEL_CHECK_FALSE_VOID(condition, ...) KERNEL_CHECK_FALSE(condition, , __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR(pointer, result, ...) KERNEL_CHECK_FALSE((pointer) != nullptr, result, __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR_VOID(pointer, ...) KERNEL_CHECK_FALSE((pointer) != nullptr, , __VA_ARGS__)
#define KERNEL_HANDLE_ERROR(call, ...)                                       \
    if (const uint32_t opsrepoStatus = (call); opsrepoStatus != 0) {         \
        __VA_OPT__(KERNEL_LOG_ERROR(__VA_ARGS__);)                           \
        return opsrepoStatus;                                                \
    }
#define KERNEL_CHECK_FALSE_RUN_INFO(condition, result, ...) \
    if (!(condition)) {                                     \
        KERNEL_LOG_EVENT(__VA_ARGS__);                      \
        return result;                                      \
    }
#define KERNEL_CHECK_FALSE_EXEC(condition, ...) \
    if (!(condition)) {                         \
        __VA_ARGS__;                            \
    }
// Unlike the others, this one returns when its condition holds.
#define KERNEL_CHECK_RET(condition, result) KERNEL_CHECK_FALSE_EXEC(!(condition), return result)
#define KERNEL_CHECK_ERROR(call)                                     \
    if (const uint32_t opsrepoStatus = (call); opsrepoStatus != 0) { \
        return opsrepoStatus;                                        \
    }
#define KERNEL_CHECK_ASSIGN_64S_MULTI(left, right, product, result)                                             \
    KERNEL_CHECK_FALSE(aicpu::CheckInt64MulOverflow(left, right), result, "%s * %s overflows.", #left, #right); \
    (product) = (left) * (right);
