// An executor collects the launches of the first phase. It is a number that the device process hands out.
#pragma once

#include <memory>

#include "opdev/data_type_utils.h"
#include "opdev/format_utils.h"
#include "opdev/op_arg_def.h"
#include "opdev/op_dfx.h"
#include "opdev/op_log.h"
#include "opdev/shape_utils.h"

// It owns what it allocates. Those functions return null on failure.
struct aclOpExecutor : opsrepo::opdev::Handle {
    aclOpExecutor() = delete;
    static void operator delete(void* executor) { aclDestroyAclOpExecutor(static_cast<aclOpExecutor*>(executor)); }

    aclTensor* AllocTensor(const op::Shape& shape, op::DataType dataType, op::Format format = ge::FORMAT_ND);
    aclTensor* AllocTensor(const op::Shape& storageShape, const op::Shape& originShape, op::DataType dataType,
                           op::Format storageFormat, op::Format originFormat);
    aclTensor* AllocTensor(op::DataType dataType, op::Format storageFormat,
                           op::Format originFormat);  // for INFER_SHAPE

    aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType dataType, op::Format format = ge::FORMAT_ND);
    aclTensor* AllocHostTensor(const op::Shape& storageShape, const op::Shape& originShape, op::DataType dataType,
                               op::Format storageFormat, op::Format originFormat);
    template <typename T>
    aclTensor* AllocHostTensor(const T* values, uint64_t count, op::DataType dataType)
    {
        return HostCopy(values, opsrepo::opdev::DataTypeOf<T>(), count, dataType);
    }

    aclIntArray* AllocIntArray(const int64_t* values, uint64_t count);
    aclFloatArray* AllocFloatArray(const float* values, uint64_t count);
    aclBoolArray* AllocBoolArray(const bool* values, uint64_t count);
    aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t count);
    aclScalarList* AllocScalarList(const aclScalar* const* scalars, uint64_t count);
    aclScalar* AllocScalar(const void* value, op::DataType dataType);
    template <typename T>
    aclScalar* AllocScalar(T value) { return AllocScalar(&value, opsrepo::opdev::DataTypeOf<T>()); }

    // The result is on the host, where tiling can read it, and has one axis.
    const aclTensor* ConvertToTensor(const aclIntArray* values, op::DataType dataType);
    const aclTensor* ConvertToTensor(const aclFloatArray* values, op::DataType dataType);
    const aclTensor* ConvertToTensor(const aclBoolArray* values, op::DataType dataType);
    const aclTensor* ConvertToTensor(const aclScalar* value, op::DataType dataType);
    template <typename T>
    const aclTensor* ConvertToTensor(const T* values, uint64_t count, op::DataType dataType)
    {
        return AllocHostTensor(values, count, dataType);
    }

    // Another tensor on the same storage. The offset counts from the storage's start.
    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storageShape,
                          const op::Strides& strides, int64_t offset);

    uint64_t GetWorkspaceSize() const;
    uint64_t GetLinearWorkspaceSize() const { return GetWorkspaceSize(); }
    aclnnStatus SetRepeatable() { return aclSetAclOpExecutorRepeatable(this); }

    // CANN may replay an earlier call from a cache, and this steers that. The emulator runs every first phase.
    void AbandonCache(bool disableRepeat = false);
    // `middle` was pointed at the memory of `out`. It follows when a repeatable executor gets a new address for that.
    void AddTensorRelation(const aclTensor* out, const aclTensor* middle);

private:
    aclTensor* HostCopy(const void* values, op::DataType from, uint64_t count, op::DataType to);
};

// Destroys its executor, unless that was handed to the caller.
class UniqueExecutor {
public:
    // `begin` is named at the call, so that the operator's own object file refers to it.
    explicit UniqueExecutor(const char* function, aclOpExecutor* (*begin)(const char*) = OpsrepoBeginExecutorV1);
    UniqueExecutor(UniqueExecutor&& other) noexcept;
    ~UniqueExecutor();

    aclOpExecutor* get() const { return executor_; }
    aclOpExecutor* operator->() const { return executor_; }
    void ReleaseTo(aclOpExecutor** executor);

private:
    aclOpExecutor* executor_;
    bool owned_ = true;
};

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

enum DSA_TASK_TYPE {
    DSAGenBitMaskTaskType,
    DSARandomNormalTaskType,
    DSARandomTruncatedNormalTaskType,
    DSARandomUniformTaskType,
};

aclnnStatus CreatAiCoreKernelLauncher(const char* name, uint32_t opType, aclOpExecutor* executor,
                                      op::OpArgContext* arguments, const char* file = __builtin_FILE(),
                                      int line = __builtin_LINE());
aclnnStatus CreatDSAKernelLauncher(const char* name, uint32_t opType, DSA_TASK_TYPE task, aclOpExecutor* executor,
                                   op::OpArgContext* arguments, const char* file = __builtin_FILE(),
                                   int line = __builtin_LINE());

namespace opsrepo::opdev {

// `method` is one of runtime/opdev/questions.py that takes an operator's arguments. It destroys them.
aclnnStatus Record(const char* method, uint32_t opType, aclOpExecutor* executor, op::OpArgContext* arguments,
                   const char* file, int line);

}  // namespace opsrepo::opdev
