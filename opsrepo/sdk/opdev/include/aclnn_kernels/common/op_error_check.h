// Argument checks, for repositories that bring none. Each logs what is wrong, and then runs `leave`.
#pragma once

#include "opdev/data_type_utils.h"
#include "opdev/op_log.h"
#include "opdev/shape_utils.h"

constexpr int32_t NCHW_N_DIM = 0, NCHW_C_DIM = 1, NHWC_N_DIM = 0, NHWC_C_DIM = 3;

inline bool IsNullptr(const void* argument, const char* name, const char* file = __builtin_FILE(),
                      int line = __builtin_LINE())
{
    if (argument == nullptr) {
        opsrepo::opdev::LogError(file, line, ACLNN_ERR_PARAM_NULLPTR, "%s is null.", name);
    }
    return argument == nullptr;
}

#define OPSREPO_TEXT(value) ::op::ToString(value).GetString()
#define OPSREPO_SHAPE(tensor) (tensor)->GetViewShape()
#define OPSREPO_REQUIRE(holds, leave, ...) OP_CHECK(holds, OP_LOGE(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__), leave)
#define OPSREPO_REQUIRE_DTYPE(holds, tensor, wanted, leave)                                                    \
    OPSREPO_REQUIRE(holds, leave, "%s is %s; expected %s.", #tensor, OPSREPO_TEXT((tensor)->GetDataType()), \
                    OPSREPO_TEXT(wanted))
#define OPSREPO_REQUIRE_SHAPE(holds, tensor, relation, shape, leave)                     \
    OPSREPO_REQUIRE(holds, leave, "the shape of %s, %s, must " relation " %s.", #tensor, \
                    OPSREPO_TEXT(OPSREPO_SHAPE(tensor)), OPSREPO_TEXT(shape))
#define OPSREPO_REQUIRE_RANK(tensor, relation, rank, leave)                                                     \
    OPSREPO_REQUIRE(OPSREPO_SHAPE(tensor).GetDimNum() relation size_t(rank), leave,                             \
                    "%s has rank %zu; expected %s %zu.", #tensor, OPSREPO_SHAPE(tensor).GetDimNum(), #relation, \
                    size_t(rank))

// Operators write this one with or without a semicolon.
#define OP_CHECK_NULL(argument, leave)    \
    if (IsNullptr(argument, #argument)) { \
        leave;                            \
    }
#define OP_CHECK_COMM_INPUT(workspaceSize, executor)                                         \
    OP_CHECK(!IsNullptr(workspaceSize, #workspaceSize) && !IsNullptr(executor, #executor), , \
             return ACLNN_ERR_PARAM_NULLPTR)

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, types, leave) \
    OPSREPO_REQUIRE_DTYPE(::op::CheckType((tensor)->GetDataType(), types), tensor, types, leave)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, type, leave) \
    OPSREPO_REQUIRE_DTYPE((tensor)->GetDataType() == (type), tensor, type, leave)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, leave) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave)                                                 \
    OPSREPO_REQUIRE(::op::CanCast(from, to), leave, "a result of %s does not fit %s.", OPSREPO_TEXT(from), \
                    OPSREPO_TEXT(to))

#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, leave)                                                         \
    OPSREPO_REQUIRE_SHAPE(::op::CheckBroadcastShape(OPSREPO_SHAPE(tensor), shape), tensor, "broadcast with", shape, \
                          leave)
#define OP_CHECK_BROADCAST(tensor, other, leave) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, OPSREPO_SHAPE(other), leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, leave)                                        \
    OPSREPO_REQUIRE_SHAPE(::op::BroadcastInferShape(OPSREPO_SHAPE(tensor), OPSREPO_SHAPE(other), result), tensor, \
                          "broadcast with", OPSREPO_SHAPE(other), leave)
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave) \
    OPSREPO_REQUIRE_SHAPE(OPSREPO_SHAPE(tensor) == (shape), tensor, "be", shape, leave)
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave) \
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, OPSREPO_SHAPE(other), leave)
#define OP_CHECK_SHAPE_AND_SCALAR_EQUAL(tensor, other, leave)                                                           \
    OPSREPO_REQUIRE_SHAPE(OPSREPO_SHAPE(tensor) == OPSREPO_SHAPE(other) || ((tensor)->Numel() == 1 && (other)->Numel() == 1), \
                          tensor, "be", OPSREPO_SHAPE(other), leave)

#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) OPSREPO_REQUIRE_RANK(tensor, ==, rank, leave)
#define OP_CHECK_MAX_DIM(tensor, rank, leave) OPSREPO_REQUIRE_RANK(tensor, <=, rank, leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) OPSREPO_REQUIRE_RANK(tensor, >=, rank, leave)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, leave) \
    OPSREPO_REQUIRE((list)->Size() == (other)->Size(), leave, "%s and %s differ in length.", #list, #other)

// These two take the condition of failure.
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE(failed, leave, ...) \
    OP_CHECK(!(failed), OP_LOGE(ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID, __VA_ARGS__), leave)
#define OP_CHECK_INFERSHAPE(failed, leave, ...) \
    OP_CHECK(!(failed), OP_LOGE(ACLNN_ERR_INNER_INFERSHAPE_ERROR, __VA_ARGS__), leave)
