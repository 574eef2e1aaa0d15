#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include "base/err_msg.h"
#include "op_common/op_host/util/opbase_export.h"
#include "op_common/op_host/util/to_string.h"
#include "opsrepo/host/dlog.h"
#include "opsrepo/host/log.h"

#define OP_LOGD(...) OPSREPO_LOG(Debug, __VA_ARGS__)
#define OP_LOGI(...) OPSREPO_LOG(Info, __VA_ARGS__)
#define OP_LOGW(...) OPSREPO_LOG(Warning, __VA_ARGS__)
#define OP_LOGE(...) OPSREPO_LOG(Error, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(...) OPSREPO_LOG(Error, __VA_ARGS__)
#define D_OP_LOGD(...) OPSREPO_LOG(Debug, __VA_ARGS__)
#define D_OP_LOGI(...) OPSREPO_LOG(Info, __VA_ARGS__)
#define D_OP_LOGW(...) OPSREPO_LOG(Warning, __VA_ARGS__)
#define D_OP_LOGE(...) OPSREPO_LOG(Error, __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(...) OPSREPO_LOG(Error, __VA_ARGS__)
#define OpLogErrSub OpLogSub
#define OpLogSub(module, level, ...)                                                                    \
    do {                                                                                                \
        if (CheckLogLevel(module, level) == 1) {                                                        \
            (::opsrepo::host::LogLine{::opsrepo::host::LogLevel(level), __FILE__, __LINE__}).Write(__VA_ARGS__); \
        }                                                                                               \
    } while (false)

#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif
constexpr int32_t OP_MODULE_ID = 63;

namespace Ops::Base {
inline std::string GetOpInfo(opsrepo::host::Speaker speaker) { return speaker.name; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetSafeStr(const char* text) { return text; }
inline uint64_t GetTid() { return syscall(SYS_gettid); }
template <typename T>
constexpr bool IsContextType() { return !std::is_convertible_v<T, std::string>; }
}  // namespace Ops::Base

#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

// (operator, parameter, what was found, what is allowed)
#define OP_LOGE_FOR_INVALID_SHAPE(...) OPSREPO_REPORT("{} has shape {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) OPSREPO_REPORT("{} has rank {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) OPSREPO_REPORT("{} has element count {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) OPSREPO_REPORT("{} has format {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) OPSREPO_REPORT("{} has dtype {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) OPSREPO_REPORT("{} has tensor count {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) OPSREPO_REPORT("{} has value {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) OPSREPO_REPORT("{} has length {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) OPSREPO_REPORT("{} has stride {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) OPSREPO_REPORT("attribute {} is {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) OPSREPO_REPORT("attribute {} has length {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) OPSREPO_REPORT("input {} has shape {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) \
    OPSREPO_REPORT("input {} has element count {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) OPSREPO_REPORT("input {} has format {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) OPSREPO_REPORT("input {} has dtype {}; expected {}", __VA_ARGS__)

// (operator, parameters, what was found, why it is wrong)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) OPSREPO_REPORT("{} has shape {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) OPSREPO_REPORT("{} have shapes {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) OPSREPO_REPORT("{} has rank {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) OPSREPO_REPORT("{} have ranks {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) OPSREPO_REPORT("{} has element count {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) OPSREPO_REPORT("{} have element counts {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) OPSREPO_REPORT("{} has format {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) OPSREPO_REPORT("{} have formats {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) OPSREPO_REPORT("{} has dtype {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) OPSREPO_REPORT("{} have dtypes {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON(...) OPSREPO_REPORT("{} has tensor count {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) OPSREPO_REPORT("{} have tensor counts {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) OPSREPO_REPORT("{} has value {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) OPSREPO_REPORT("{} have values {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) OPSREPO_REPORT("{} has length {}: {}", __VA_ARGS__)

#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) OPSREPO_REPORT("{} is invalid: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) OPSREPO_REPORT("the node is invalid: {}", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(...) OPSREPO_REPORT("the path {} is invalid: {}", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN(...) OPSREPO_REPORT("cannot open {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(...) OPSREPO_REPORT("cannot parse {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(...) OPSREPO_REPORT("in {}, {} is {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(...) OPSREPO_REPORT("in {}, {} is {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(...) OPSREPO_REPORT("in {}, {} are {}: {}", __VA_ARGS__)

// (operator, parameter)
#define OP_LOGE_WITH_INVALID_INPUT(...) OPSREPO_REPORT("input {} is missing", __VA_ARGS__)
