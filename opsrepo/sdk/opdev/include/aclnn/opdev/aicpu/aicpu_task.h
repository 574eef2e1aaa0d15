#pragma once

#include "acl/acl_rt.h"
#include "opsrepo/opdev/launch.h"

namespace ge {
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE = 2, DEPEND_SHAPE_RANGE = 3, DEPEND_COMPUTE = 4 };
}

namespace op::internal {

// Names the AI CPU kernel that ADD_TO_LAUNCHER_LIST_AICPU launches. The macro uses the one called `space`.
class AicpuTaskSpace {
public:
    explicit AicpuTaskSpace(const std::string& opType, ge::UnknowShapeOpType = ge::DEPEND_IN_SHAPE,
                            [[maybe_unused]] bool fromTensorFlow = false)
        : opType_(GenOpTypeId(opType.c_str()))
    {}
    uint32_t OpType() const { return opType_; }
    // Which input is also an output. The arguments of the launch already show that.
    void SetRef(size_t, bool = true) {}

private:
    uint32_t opType_;
};

}  // namespace op::internal

inline aclnnStatus CreatAicpuKernelLauncher(uint32_t, op::internal::AicpuTaskSpace& space, aclOpExecutor* executor,
                                            const op::FVector<std::string>& names, op::OpArgContext* arguments,
                                            const char* file = __builtin_FILE(), int line = __builtin_LINE())
{
    arguments->Add(names);
    return opsrepo::opdev::Record("ai_cpu", space.OpType(), executor, arguments, file, line);
}

#define ADD_TO_LAUNCHER_LIST_AICPU(type, ...) OPSREPO_RECORD("ai_cpu", space.OpType(), __VA_ARGS__)
