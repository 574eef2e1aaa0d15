#include "opsrepo/host/log.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "base/alog_pub.h"
#include "base/dlog_pub.h"
#include "base/err_msg.h"

namespace opsrepo::host {
namespace {

constexpr size_t MAX_KEPT_ERRORS = 50;

std::vector<LoggedError>& Errors()
{
    static std::vector<LoggedError> errors;
    return errors;
}

// Where lines of this level are shown, if anywhere. There are no log files, so a level alone means standard error.
FILE* StreamFor(LogLevel level)
{
    const char* threshold = getenv("ASCEND_GLOBAL_LOG_LEVEL");
    const char* toStdout = getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
    const bool hasThreshold = threshold != nullptr && threshold[0] >= '0' && threshold[0] <= '4';
    if (static_cast<int>(level) < (hasThreshold ? threshold[0] - '0' : static_cast<int>(LogLevel::Error))) {
        return nullptr;
    }
    return toStdout != nullptr && toStdout[0] == '1' ? stdout : hasThreshold ? stderr : nullptr;
}

void Emit(const LogLine& place, const char* speaker, std::string text)
{
    static const char* const LEVELS[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    text.erase(text.find_last_not_of(" \r\n") + 1);
    if (FILE* stream = StreamFor(place.level)) {
        const std::string where = place.line != 0 ? place.file + (":" + std::to_string(place.line)) + ": " : "";
        fprintf(stream, "[%s] %s%s%s%s\n", LEVELS[static_cast<int>(place.level)], where.c_str(), speaker,
                speaker[0] != 0 ? ": " : "", text.c_str());
    }
    if (place.level == LogLevel::Error && Errors().size() < MAX_KEPT_ERRORS) {
        Errors().push_back({place.file, place.line, text});
    }
}

}  // namespace

bool IsLogged(LogLevel level) { return level == LogLevel::Error || StreamFor(level) != nullptr; }

std::vector<LoggedError> TakeLoggedErrors()
{
    std::vector<LoggedError> taken;
    taken.swap(Errors());
    return taken;
}

void LogLine::Write(Speaker text) const { Emit(*this, "", text.name); }

void LogLine::Write(Speaker speaker, const char* format, ...) const { OPSREPO_WRITE_REST((*this), speaker, format); }

void LogLine::WriteList(Speaker speaker, const char* format, va_list arguments) const
{
    char text[2048];
    const int length = vsnprintf(text, sizeof(text), format, arguments);
    Emit(*this, speaker.name, length >= 0 ? text : format);
}

void LogLine::Fill(Speaker speaker, const char* pattern, std::initializer_list<Word> words) const
{
    std::string text;
    for (const Word& word : words) {
        const char* gap = strstr(pattern, "{}");
        text.append(gap != nullptr ? std::string(pattern, gap - pattern) : ", ").append(word.text);
        pattern = gap != nullptr ? gap + 2 : pattern;
    }
    Emit(*this, speaker.name, text.append(pattern));
}

}  // namespace opsrepo::host

using opsrepo::host::LogLevel;
using opsrepo::host::LogLine;

// These are not told their caller's place. The macros over them put it in the text.
static LogLine Unplaced(int32_t level) { return {LogLevel(std::clamp(level, DLOG_DEBUG, DLOG_ERROR)), __FILE__, 0}; }

int32_t CheckLogLevel(int32_t, int32_t level) { return opsrepo::host::IsLogged(Unplaced(level).level); }
int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) { return CheckLogLevel(module, level); }
void DlogRecord(int32_t, int32_t level, const char* format, ...) { OPSREPO_WRITE_REST(Unplaced(level), "", format); }
void DlogVaList(int32_t, int32_t level, const char* format, va_list list) { Unplaced(level).WriteList("", format, list); }
void DlogFlush() { fflush(stdout); }

int32_t AlogRecord(uint32_t, uint32_t, int32_t level, const char* format, ...)
{
    OPSREPO_WRITE_REST(Unplaced(level), "", format);
    return 0;
}

int32_t dlog_getlevel(int32_t module, int32_t* eventsAreLogged)
{
    if (eventsAreLogged != nullptr) {
        *eventsAreLogged = CheckLogLevel(module, DLOG_INFO);
    }
    int32_t level = DLOG_DEBUG;
    while (!CheckLogLevel(module, level)) {
        ++level;
    }
    return level;
}

namespace error_message {

int32_t ReportInnerErrMsg(const char* file, const char*, uint32_t line, const char* code, const char* format, ...)
{
    OPSREPO_WRITE_REST((LogLine{LogLevel::Error, file, int(line)}), code, format);
    return 0;
}

int32_t ReportUserDefinedErrMsg(const char* code, const char* format, ...)
{
    OPSREPO_WRITE_REST(Unplaced(DLOG_ERROR), code, format);
    return 0;
}

int32_t ReportPredefinedErrMsg(const char* code, const std::vector<const char*>& keys, const std::vector<const char*>& values)
{
    std::string text = code;
    for (size_t i = 0; i < keys.size() && i < values.size(); ++i) {
        text.append(i == 0 ? ": " : ", ").append(keys[i]).append("=").append(values[i]);
    }
    Unplaced(DLOG_ERROR).Write(text);
    return keys.size() == values.size() ? 0 : -1;
}

}  // namespace error_message
