// What the log macros call.
#pragma once

#include <cstdarg>
#include <string>
#include <type_traits>
#include <vector>

#include "exe_graph/runtime/extended_kernel_context.h"

namespace opsrepo::host {

enum class LogLevel { Debug, Info, Warning, Error };

// Who is speaking: a name, or a context that knows its node's.
struct Speaker {
    Speaker(const char* text) : name(text != nullptr ? text : "") {}
    Speaker(const std::string& text) : name(text.c_str()) {}
    Speaker(const gert::ExtendedKernelContext* context) : name(context != nullptr ? context->GetNodeName() : "") {}
    Speaker(const gert::ComputeNodeInfo* node) : name(node != nullptr ? node->GetNodeName() : "") {}
    Speaker(std::nullptr_t) : name("") {}
    const char* name;
};

// A word of an error report, which callers give as text or as a number.
struct Word {
    Word(const char* value) : text(value != nullptr ? value : "null") {}
    Word(const std::string& value) : text(value) {}
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    Word(T value) : text(std::to_string(+value))
    {}
    std::string text;
};

struct LogLine {
    LogLevel level;
    const char* file;
    int line;

    void Write(Speaker text) const;
    void Write(Speaker speaker, const char* format, ...) const;
    void WriteList(Speaker speaker, const char* format, va_list arguments) const;
    void Fill(Speaker speaker, const char* pattern, std::initializer_list<Word> words) const;  // a word for each {}
};

bool IsLogged(LogLevel level);

struct LoggedError {
    const char* file;
    int line;
    std::string text;
};
std::vector<LoggedError> TakeLoggedErrors();

}  // namespace opsrepo::host

// In parentheses, since operators pass a log statement on through macros of their own.
#define OPSREPO_LOG_LINE(level) (::opsrepo::host::LogLine{::opsrepo::host::LogLevel::level, __FILE__, __LINE__})

// The arguments are evaluated only if the line is wanted.
#define OPSREPO_LOG(level, ...)                                            \
    do {                                                                   \
        if (::opsrepo::host::IsLogged(::opsrepo::host::LogLevel::level)) { \
            OPSREPO_LOG_LINE(level).Write(__VA_ARGS__);                    \
        }                                                                  \
    } while (false)

// In a function whose parameters end with `format, ...`.
#define OPSREPO_WRITE_REST(line, speaker, format) \
    va_list arguments;                            \
    va_start(arguments, format);                  \
    line.WriteList(speaker, format, arguments);   \
    va_end(arguments)

#define OPSREPO_REPORT(pattern, speaker, ...) OPSREPO_LOG_LINE(Error).Fill(speaker, pattern, {__VA_ARGS__})
