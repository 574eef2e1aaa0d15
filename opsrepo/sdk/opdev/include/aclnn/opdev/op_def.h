#pragma once

#include <string>

#include "aclnn/aclnn_base.h"
#include "graph/ascend_string.h"
#include "opdev/fast_vector.h"

namespace op {

enum CoreType { AI_CORE, AI_CPU, DVPP, NO_CALC };
enum OpIOType { OpInputType, OpOutputType, OpWorkspaceType };

// On the chip these choose between builds of a kernel. The emulator has one build, and takes any of them.
enum class OpImplMode : uint32_t {
    IMPL_MODE_DEFAULT = 0x1,
    IMPL_MODE_HIGH_PERFORMANCE = 0x2,
    IMPL_MODE_HIGH_PRECISION = 0x4,
    IMPL_MODE_SUPER_PERFORMANCE = 0x8,
    IMPL_MODE_SUPPORT_OUT_OF_BOUND_INDEX = 0x10,
    IMPL_MODE_ENABLE_FLOAT32_EXECUTION = 0x20,
    IMPL_MODE_ENABLE_HI_FLOAT32_EXECUTION = 0x40,
    IMPL_MODE_KEEP_FP16 = 0x80,
    IMPL_MODE_RESERVED = 0xFFFFFFFF,
};

enum class OpExecMode : uint32_t {
    OP_EXEC_MODE_DEFAULT = 0,
    OP_EXEC_MODE_HF32 = 1,
    OP_EXEC_MODE_HF32T = OP_EXEC_MODE_HF32,
    OP_EXEC_MODE_RESERVED = 0xFFFFFFFF,
};

// The same name always gives the same number.
uint32_t GenOpTypeId(const char* name);
constexpr uint32_t INVALID_OP_TYPE_ID = 0xFFFFFFFF;

struct OpTypeDict {
    static uint32_t ToOpType(const std::string& name) { return GenOpTypeId(name.c_str()); }
    static ge::AscendString ToString(uint32_t id);
};

}  // namespace op

#include "opdev/common_types.h"
