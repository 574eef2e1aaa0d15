// The launch macros use the caller's variable named `executor`, and a type from OP_TYPE_REGISTER.
#pragma once

#include "opdev/op_dfx.h"
#include "opdev/op_executor.h"

#define CREATE_EXECUTOR() UniqueExecutor(__func__)

#define OPSREPO_RECORD(method, type, ...) \
    ::opsrepo::opdev::Record(method, type, executor, ::opsrepo::opdev::Join({__VA_ARGS__}), __FILE__, __LINE__)

#define ADD_TO_LAUNCHER_LIST_AICORE(type, ...) OPSREPO_RECORD("ai_core", type##OpTypeId(), __VA_ARGS__)
#define ADD_TO_LAUNCHER_LIST_DSA(type, ...) OPSREPO_RECORD("dsa", type##OpTypeId(), __VA_ARGS__)
#define INFER_SHAPE(type, ...) OPSREPO_RECORD("infer_shape", type##OpTypeId(), __VA_ARGS__)
