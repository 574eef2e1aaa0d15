#pragma once

#include <mutex>
#include <set>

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

    // Marks a tensor that the kernel updates where it lies.
    void SetRef(size_t index, bool isInput = true)
    {
        const std::lock_guard<std::mutex> locked(lock_);
        references_[isInput].insert(index);
    }
    bool IsRef(size_t index, bool isInput = true) const
    {
        const std::lock_guard<std::mutex> locked(lock_);
        return references_[isInput].count(index) != 0;
    }
    // The marked inputs, for a launch. Every output is written where it lies anyway.
    OpArgContext References() const
    {
        const std::lock_guard<std::mutex> locked(lock_);
        OpArgContext marked;
        for (size_t index : references_[true]) marked.Add(OPSREPO_REFERENCE, index);
        return marked;
    }

private:
    uint32_t opType_;
    mutable std::mutex lock_;  // a space is static, so threads share it
    std::set<size_t> references_[2];
};

}  // namespace op::internal

inline aclnnStatus CreatAicpuKernelLauncher(uint32_t, op::internal::AicpuTaskSpace& space, aclOpExecutor* executor,
                                            const op::FVector<std::string>& names, op::OpArgContext* arguments,
                                            const char* file = __builtin_FILE(), int line = __builtin_LINE())
{
    arguments->Add(names);
    arguments->Add(space.References());
    return opsrepo::opdev::Record("ai_cpu", space.OpType(), executor, arguments, file, line);
}

#define ADD_TO_LAUNCHER_LIST_AICPU(type, ...) OPSREPO_RECORD("ai_cpu", space.OpType(), space.References(), __VA_ARGS__)
