// Marshals questions for the device process, and keeps track of who is asking.
#include <cstdarg>

#include "ask.h"

namespace opsrepo::opdev {
namespace {

thread_local const Phase* currentPhase = nullptr;

std::string Formatted(const char* file, int line, const char* format, va_list values)
{
    char text[2048];
    const int length = vsnprintf(text, sizeof(text), format, values);
    std::string message = std::string(file) + ":" + std::to_string(line) + ": " + (length >= 0 ? text : format);
    return message.erase(message.find_last_not_of(" \r\n") + 1);
}

}  // namespace

Argument::Argument(const char* value)
    : kind(value != nullptr ? OPSREPO_STRING : OPSREPO_TENSOR), text(value ? value : "")
{
}
Argument::Argument(const std::string& value) : Argument(value.c_str()) {}
Argument::Argument(const op::Shape& value) : Argument(&value[0], value.GetDimNum()) {}
Argument::Argument(const int64_t* values, size_t count) : kind(OPSREPO_NUMBERS), numbers(values, values + count)
{
    numbers.insert(numbers.begin(), count);
}
Argument::Argument(const Argument&) = default;
Argument::~Argument() = default;

Arguments::Arguments() = default;
Arguments::Arguments(const Arguments&) = default;
Arguments::~Arguments() = default;
Arguments::Arguments(OutputShape shape) { Add(OPSREPO_OUTPUT_SHAPE, shape.output); }

Arguments::Arguments(OpsrepoRole role, std::initializer_list<Argument> items)
{
    for (const Argument& item : items) {
        Add(role, item);
    }
}

Arguments::Arguments(const op::FVector<std::string>& attributeNames)
{
    for (const std::string& name : attributeNames) {
        Add(OPSREPO_ATTRIBUTE_NAME, name);
    }
}

void Arguments::Add(OpsrepoRole role, const Argument& item) { items_.emplace_back(item).role = role; }

void Arguments::Add(const Arguments& more)
{
    for (const Argument& item : more.items_) {
        Add(item.role, item);
    }
}

std::vector<OpsrepoArgument> Arguments::Marshal() const
{
    std::vector<OpsrepoArgument> marshalled;
    for (const Argument& item : items_) {
        const void* value = item.object;
        switch (item.kind) {
            case OPSREPO_INT:
            case OPSREPO_DATA_TYPE: value = &item.integer; break;
            case OPSREPO_FLOAT: value = &item.real; break;
            case OPSREPO_BOOL: value = &item.flag; break;
            case OPSREPO_STRING: value = item.text.c_str(); break;
            case OPSREPO_NUMBERS: value = item.numbers.data(); break;
            default: break;
        }
        marshalled.push_back({item.role, item.kind, value});
    }
    return marshalled;
}

Arguments* Join(std::initializer_list<Arguments> groups)
{
    auto* joined = new Arguments;
    for (const Arguments& group : groups) {
        joined->Add(group);
    }
    return joined;
}

Answer Ask(const char* method, const Arguments& arguments, const aclOpExecutor* executor, const char* name,
           const char* file, int line)
{
    const std::vector<OpsrepoArgument> marshalled = arguments.Marshal();
    const OpsrepoQuestionV1 question{Phase::Function(), method, const_cast<aclOpExecutor*>(executor), name, file, line,
                                     marshalled.data(), marshalled.size()};
    OpsrepoNumbersV1 numbers{};
    const aclnnStatus status = OpsrepoAskV1(&question, &numbers);
    return {status, {numbers.values, numbers.values + numbers.count}};
}

Phase::Phase(const char* function, const Arguments& inputs, const Arguments& outputs, Results results)
    : function_(function), tensors_(inputs), results_(results), outer_(currentPhase)
{
    tensors_.Add(outputs);
    currentPhase = this;
}

Phase::~Phase()
{
    // An inner phase may answer into variables that the outer one goes on to change.
    if (outer_ == nullptr && released_ != nullptr && results_.named) {
        Ask("answered", OP_INPUT(*results_.workspaceSize, *results_.executor == released_), released_);
    }
    currentPhase = outer_;
}

void Phase::NoteReleased(const aclOpExecutor* executor)
{
    for (const Phase* phase = currentPhase; phase != nullptr; phase = phase->outer_) {
        phase->released_ = executor;
    }
}

bool Phase::CanAnswer() const
{
    const bool can = !results_.named || (results_.workspaceSize != nullptr && results_.executor != nullptr);
    if (!can) {
        OpsrepoReportV1(function_, ACLNN_ERR_PARAM_NULLPTR, "workspaceSize or executor is null.");
    }
    return can;
}

const char* Phase::Function() { return currentPhase != nullptr ? currentPhase->function_ : "an aclnn function"; }

Arguments Phase::Tensors()
{
    const Phase* outermost = currentPhase;  // one aclnn function may pass the work on to another
    while (outermost != nullptr && outermost->outer_ != nullptr) {
        outermost = outermost->outer_;
    }
    return outermost != nullptr ? outermost->tensors_ : Arguments();
}

bool IsLogged(LogLevel level)
{
    const char* threshold = getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return threshold != nullptr && threshold[0] >= '0' && threshold[0] - '0' <= static_cast<int>(level);
}

void Log(LogLevel level, const char* file, int line, const char* format, ...)
{
    static const char* const LEVELS[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    const char* toStdout = getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
    va_list values;
    va_start(values, format);
    fprintf(toStdout != nullptr && toStdout[0] == '1' ? stdout : stderr, "[%s] %s\n", LEVELS[static_cast<int>(level)],
            Formatted(file, line, format, values).c_str());
    va_end(values);
}

void LogError(const char* file, int line, int status, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    OpsrepoReportV1(Phase::Function(), status, Formatted(file, line, format, values).c_str());
    va_end(values);
}

void LogError(const char* file, int line, const std::string& speaker, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    OpsrepoReportV1(speaker.c_str(), ACLNN_ERR_INNER, Formatted(file, line, format, values).c_str());
    va_end(values);
}

}  // namespace opsrepo::opdev

void op::DestroyOpArgContext(OpArgContext* context) { delete context; }
