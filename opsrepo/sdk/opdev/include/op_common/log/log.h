// Headers that host code and aclnn code share include this. In aclnn code the plain log macros stay those of opdev.
#pragma once

#include "opdev/op_log.h"

#pragma push_macro("OP_LOGD")
#undef OP_LOGD
#pragma push_macro("OP_LOGI")
#undef OP_LOGI
#pragma push_macro("OP_LOGW")
#undef OP_LOGW
#pragma push_macro("OP_LOGE")
#undef OP_LOGE
#pragma push_macro("OP_LOGE_WITHOUT_REPORT")
#undef OP_LOGE_WITHOUT_REPORT
#include_next "op_common/log/log.h"
#pragma pop_macro("OP_LOGD")
#pragma pop_macro("OP_LOGI")
#pragma pop_macro("OP_LOGW")
#pragma pop_macro("OP_LOGE")
#pragma pop_macro("OP_LOGE_WITHOUT_REPORT")

namespace opsrepo::opdev {

// Puts a word in place of each {} of the pattern.
inline void Report(const char* file, int line, host::Speaker speaker, std::string text,
                   std::initializer_list<host::Word> words)
{
    size_t at = 0;
    for (const host::Word& word : words) {
        if ((at = text.find("{}", at)) != std::string::npos) {
            text.replace(at, 2, word.text);
            at += word.text.size();
        }
    }
    LogError(file, line, speaker.name, "%s", text.c_str());
}

}  // namespace opsrepo::opdev

#undef OPSREPO_REPORT
#define OPSREPO_REPORT(pattern, speaker, ...) \
    ::opsrepo::opdev::Report(__FILE__, __LINE__, speaker, pattern, {__VA_ARGS__})
#undef OPSREPO_LOG
#define OPSREPO_LOG(level, speaker, ...)                                                                 \
    do {                                                                                                 \
        if (::opsrepo::opdev::LogLevel::level == ::opsrepo::opdev::LogLevel::Error) {                    \
            ::opsrepo::opdev::LogError(__FILE__, __LINE__, ::opsrepo::host::Speaker(speaker).name,       \
                                       __VA_ARGS__);                                                     \
        } else {                                                                                         \
            OPSREPO_OPDEV_LOG(level, std::string(::opsrepo::host::Speaker(speaker).name), __VA_ARGS__); \
        }                                                                                                \
    } while (false)
