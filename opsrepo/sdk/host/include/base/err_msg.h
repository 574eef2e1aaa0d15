// Reports for the user. They join the errors that a failed call shows.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "opsrepo/host/log.h"

namespace error_message {

using char_t = char;

int32_t ReportInnerErrMsg(const char* file, const char* function, uint32_t line, const char* code, const char* format, ...);
int32_t ReportUserDefinedErrMsg(const char* code, const char* format, ...);
int32_t ReportPredefinedErrMsg(const char* code, const std::vector<const char*>& keys = {},
                               const std::vector<const char*>& values = {});

}  // namespace error_message

namespace ge {
using error_message::ReportInnerErrMsg;
using error_message::ReportPredefinedErrMsg;
using error_message::ReportUserDefinedErrMsg;
}  // namespace ge

// The error's code stands where the speaker would.
#define REPORT_INNER_ERR_MSG(...) OPSREPO_LOG(Error, __VA_ARGS__)
#define REPORT_USER_DEFINED_ERR_MSG(...) OPSREPO_LOG(Error, __VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) ::error_message::ReportPredefinedErrMsg(__VA_ARGS__)
