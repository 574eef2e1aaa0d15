// What an executor allocates and records.
#include <unistd.h>

#include <deque>

#include "ask.h"
#include "opdev/framework_op.h"
#include "opsrepo/opdev/level0.h"

using namespace opsrepo::opdev;

namespace {

constexpr int MISSING_SYMBOL_STATUS = 127;  // the loader's, when it cannot find a function

// For level-0 functions that may be called without one.
thread_local aclOpExecutor* newestExecutor = nullptr;

struct OpTypes {
    std::mutex lock;
    std::deque<std::string> names;
};

OpTypes& KnownOpTypes()
{
    static OpTypes types;
    return types;
}

const char* OpTypeName(uint32_t id)
{
    const std::lock_guard<std::mutex> locked(KnownOpTypes().lock);
    return id < KnownOpTypes().names.size() ? KnownOpTypes().names[id].c_str() : "";
}

OpsrepoTensorV1 Fields(const op::Shape& storageShape, const op::Shape& shape, op::DataType dataType,
                       op::Format storageFormat, op::Format format, OpsrepoPlacement placement)
{
    return {dataType, format, storageFormat, format, NumbersOf(shape), {}, NumbersOf(storageShape), NumbersOf(shape),
            0, 0, nullptr, placement};
}

template <typename Object>
Object* Adopt(aclOpExecutor* executor, OpsrepoKind kind, Object* object)
{
    OpsrepoAdoptV1(executor, kind, object);
    return object;
}

const aclTensor* AnsweredTensor(const Answer& answer) { return reinterpret_cast<const aclTensor*>(answer.Or(0)); }

}  // namespace

uint32_t op::GenOpTypeId(const char* name)
{
    auto& [lock, names] = KnownOpTypes();
    const std::lock_guard<std::mutex> locked(lock);
    const size_t id = std::find(names.begin(), names.end(), name) - names.begin();
    if (id == names.size()) {
        names.emplace_back(name);
    }
    return id;
}

ge::AscendString op::OpTypeDict::ToString(uint32_t id) { return OpTypeName(id); }

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& storageShape, const op::Shape& originShape,
                                      op::DataType dataType, op::Format storageFormat, op::Format originFormat)
{
    const auto fields = Fields(storageShape, originShape, dataType, storageFormat, originFormat, OPSREPO_IN_WORKSPACE);
    return OpsrepoNewTensorV1(this, &fields, nullptr, 0);
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& shape, op::DataType dataType, op::Format format)
{
    return AllocTensor(shape, shape, dataType, format, format);
}

aclTensor* aclOpExecutor::AllocTensor(op::DataType dataType, op::Format storageFormat, op::Format originFormat)
{
    return AllocTensor({}, {}, dataType, storageFormat, originFormat);
}

aclTensor* aclOpExecutor::AllocHostTensor(const op::Shape& storageShape, const op::Shape& originShape,
                                          op::DataType dataType, op::Format storageFormat, op::Format originFormat)
{
    const auto fields = Fields(storageShape, originShape, dataType, storageFormat, originFormat, OPSREPO_ON_HOST);
    const int64_t bytes = op::CalcShapeBytes(storageShape.GetShapeSize(), dataType, true);
    if (bytes < 0) {
        OpsrepoReportV1(Phase::Function(), ACLNN_ERR_INNER, "a tensor on the host needs a known shape and data type.");
        return nullptr;
    }
    return OpsrepoNewTensorV1(this, &fields, nullptr, bytes);
}

aclTensor* aclOpExecutor::AllocHostTensor(const op::Shape& shape, op::DataType dataType, op::Format format)
{
    return AllocHostTensor(shape, shape, dataType, format, format);
}

aclTensor* aclOpExecutor::HostCopy(const void* values, op::DataType from, uint64_t count, op::DataType to)
{
    aclTensor* tensor = AllocHostTensor(op::Shape{int64_t(count)}, to);
    const bool copied =
        tensor != nullptr && OpsrepoConvertV1(Phase::Function(), tensor->GetData(), to, values, from, count) == OK;
    return copied ? tensor : nullptr;
}

aclIntArray* aclOpExecutor::AllocIntArray(const int64_t* values, uint64_t count)
{
    return Adopt(this, OPSREPO_INT_ARRAY, aclCreateIntArray(values, count));
}

aclFloatArray* aclOpExecutor::AllocFloatArray(const float* values, uint64_t count)
{
    return Adopt(this, OPSREPO_FLOAT_ARRAY, aclCreateFloatArray(values, count));
}

aclBoolArray* aclOpExecutor::AllocBoolArray(const bool* values, uint64_t count)
{
    return Adopt(this, OPSREPO_BOOL_ARRAY, aclCreateBoolArray(values, count));
}

aclTensorList* aclOpExecutor::AllocTensorList(const aclTensor* const* tensors, uint64_t count)
{
    return Adopt(this, OPSREPO_TENSOR_LIST, aclCreateTensorList(tensors, count));
}

aclScalarList* aclOpExecutor::AllocScalarList(const aclScalar* const* scalars, uint64_t count)
{
    return Adopt(this, OPSREPO_SCALAR_LIST, aclCreateScalarList(scalars, count));
}

aclScalar* aclOpExecutor::AllocScalar(const void* value, op::DataType dataType)
{
    return Adopt(this, OPSREPO_SCALAR, aclCreateScalar(const_cast<void*>(value), op::ToAclDataType(dataType)));
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclIntArray* values, op::DataType dataType)
{
    return ConvertToTensor(values->GetData(), values->Size(), dataType);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclFloatArray* values, op::DataType dataType)
{
    return ConvertToTensor(values->GetData(), values->Size(), dataType);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclBoolArray* values, op::DataType dataType)
{
    return ConvertToTensor(values->GetData(), values->Size(), dataType);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclScalar* value, op::DataType dataType)
{
    return HostCopy(value->GetData(), value->GetDataType(), 1, dataType);
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset)
{
    return CreateView(tensor, shape, shape, {}, offset);
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storageShape,
                                     const op::Strides& strides, int64_t offset)
{
    OpsrepoTensorV1 fields;
    OpsrepoReadTensorV1(tensor, &fields);
    fields.viewShape = fields.originalShape = NumbersOf(shape);
    fields.storageShape = NumbersOf(storageShape);
    fields.viewStrides = {strides.data(), strides.size()};
    fields.viewOffset = offset;
    return OpsrepoNewTensorV1(this, &fields, tensor, 0);
}

uint64_t aclOpExecutor::GetWorkspaceSize() const { return Ask("workspace_size", {}, this).Or(0); }

void aclOpExecutor::AbandonCache(bool disableRepeat)
{
    if (disableRepeat) {
        Ask("forbid_repeating", {}, this);
    }
}

void aclOpExecutor::AddTensorRelation(const aclTensor* out, const aclTensor* middle)
{
    Ask("relate", OP_INPUT(out, middle), this);
}

UniqueExecutor::UniqueExecutor(const char* function, aclOpExecutor* (*begin)(const char*)) : executor_(begin(function))
{
    newestExecutor = executor_;
}

UniqueExecutor::UniqueExecutor(UniqueExecutor&& other) noexcept
    : executor_(other.executor_), owned_(std::exchange(other.owned_, false))
{}

UniqueExecutor::~UniqueExecutor()
{
    if (owned_ && executor_ != nullptr) {
        aclDestroyAclOpExecutor(executor_);
    }
}

void UniqueExecutor::ReleaseTo(aclOpExecutor** executor)
{
    Ask("release", Phase::Tensors(), executor_);
    if (executor != nullptr) {
        Phase::NoteReleased(*executor = executor_);
        owned_ = false;
    }
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    return OpsrepoRunExecutor(Phase::Function(), workspace, workspaceSize, executor, stream);
}

aclnnStatus opsrepo::opdev::Record(const char* method, uint32_t opType, aclOpExecutor* executor,
                                   op::OpArgContext* arguments, const char* file, int line)
{
    const std::unique_ptr<op::OpArgContext> owned(arguments);
    return Ask(method, *arguments, executor, OpTypeName(opType), file, line).status;
}

aclnnStatus CreatAiCoreKernelLauncher(const char*, uint32_t opType, aclOpExecutor* executor,
                                      op::OpArgContext* arguments, const char* file, int line)
{
    return Record("ai_core", opType, executor, arguments, file, line);
}

aclnnStatus CreatDSAKernelLauncher(const char*, uint32_t opType, DSA_TASK_TYPE, aclOpExecutor* executor,
                                   op::OpArgContext* arguments, const char* file, int line)
{
    return Record("dsa", opType, executor, arguments, file, line);
}

const aclTensor* op::CopyToNpu(const aclTensor* source, aclOpExecutor* executor)
{
    return AnsweredTensor(Ask("level0", OP_INPUT(source), executor, "CopyToNpu"));
}

aclnnStatus op::CopyNpuToNpu(const aclTensor* source, const aclTensor* destination, aclOpExecutor* executor)
{
    return Ask("level0", OP_INPUT(source, destination), executor, "CopyNpuToNpu").status;
}

const aclTensor* op::CopyToNpuSync(const aclTensor* source, aclOpExecutor* executor)
{
    OpsrepoTensorV1 fields;
    OpsrepoReadTensorV1(source, &fields);
    const size_t bytes = CalcShapeBytes(source->Size(), source->GetDataType(), true);
    fields.placement = OPSREPO_ON_DEVICE;
    const bool copied =
        aclrtMalloc(&fields.address, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS &&
        aclrtMemcpy(fields.address, bytes, source->GetStorageAddr(), bytes, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS;
    return copied ? OpsrepoNewTensorV1(executor, &fields, nullptr, 0) : nullptr;
}

void opsrepo::opdev::EndForMissingFunction()
{
    fflush(nullptr);
    _exit(MISSING_SYMBOL_STATUS);
}

Level0::Level0(const char* name, const char* signature) : name_(name), arguments_(new Arguments)
{
    if (Ask("require_level0", OP_INPUT(signature), nullptr, name).status != OK) {
        EndForMissingFunction();
    }
}

Level0::~Level0() { delete arguments_; }
Level0& Level0::Executor(const void* executor) { return executor_ = executor, *this; }

#define ADD(...) return arguments_->Add(OPSREPO_INPUT, __VA_ARGS__), *this

Level0& Level0::Tensor(const void* tensor) { ADD(static_cast<const aclTensor*>(tensor)); }
Level0& Level0::TensorList(const void* list) { ADD(static_cast<const aclTensorList*>(list)); }
Level0& Level0::Scalar(const void* scalar) { ADD(static_cast<const aclScalar*>(scalar)); }
Level0& Level0::IntArray(const void* array) { ADD(static_cast<const aclIntArray*>(array)); }
Level0& Level0::Shape(const void* shape) { ADD(*static_cast<const op::Shape*>(shape)); }
Level0& Level0::Text(const void* text) { ADD(static_cast<const char*>(text)); }
Level0& Level0::String(const void* text) { ADD(*static_cast<const std::string*>(text)); }
Level0& Level0::DataType(int type) { ADD(op::DataType(type)); }
Level0& Level0::Integer(long value) { ADD(value); }
Level0& Level0::IntegerAt(const void* value) { ADD(*static_cast<const int32_t*>(value)); }
Level0& Level0::Flag(bool value) { ADD(value); }
Level0& Level0::Real(double value) { ADD(value); }

Level0& Level0::Strides(const void* strides)
{
    const auto& items = *static_cast<const op::Strides*>(strides);
    ADD({items.data(), items.size()});
}

const void* Level0::CurrentExecutor() const { return executor_ != nullptr ? executor_ : newestExecutor; }

#define ASK() Ask("level0", *arguments_, static_cast<const aclOpExecutor*>(CurrentExecutor()), name_)

const void* Level0::Call() { return AnsweredTensor(ASK()); }

const void* Level0::CallForList()
{
    const Answer answer = ASK();
    auto* executor = static_cast<aclOpExecutor*>(const_cast<void*>(CurrentExecutor()));
    const auto* tensors = reinterpret_cast<const aclTensor* const*>(answer.numbers.data());
    return answer.status == OK ? executor->AllocTensorList(tensors, answer.numbers.size()) : nullptr;
}

void Level0::CallForPair(const void*& first, const void*& second)
{
    const Answer answer = ASK();
    first = reinterpret_cast<const void*>(answer.Or(0, 0));
    second = reinterpret_cast<const void*>(answer.Or(0, 1));
}
