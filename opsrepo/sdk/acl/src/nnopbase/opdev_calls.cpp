// What hand-written aclnn code calls. Its questions go to opsrepo/runtime/opdev/questions.py.
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "objects.h"
#include "opsrepo/request.h"

using opsrepo::IsLive;
using opsrepo::Json;
using opsrepo::Request;

namespace {

struct Owned {
    std::vector<OpsrepoArgument> objects;
    std::vector<const aclTensor*> fromWorkspace;
    bool kept = false;
};

class OwnedByExecutor {
public:
    std::map<const aclOpExecutor*, Owned>* operator->() { return &Table(); }
    Owned& operator[](const aclOpExecutor* executor) { return Table()[executor]; }

private:
    static std::map<const aclOpExecutor*, Owned>& Table()
    {
        static auto* const table = new std::map<const aclOpExecutor*, Owned>;  // outlives the program's own globals
        return *table;
    }

    static inline std::mutex lock_;
    const std::lock_guard<std::mutex> locked_{lock_};
};

template <typename Object>
Object& Live(const void* object)
{
    if (!IsLive(object)) {
        OpsrepoReportV1("an aclnn function", ACLNN_ERR_PARAM_NULLPTR,
                        object == nullptr ? "it used a null tensor, scalar or array without checking it."
                                          : "it used a tensor, scalar or array that was destroyed, or never created.");
        abort();
    }
    return *const_cast<Object*>(static_cast<const Object*>(object));
}

template <typename Array>
void* Items(const void* object, uint64_t& count)
{
    count = Live<Array>(object).items.size();
    return Live<Array>(object).items.data();
}

template <typename Array>
void Fill(void* array, const void* values, uint64_t count)
{
    const auto* first = static_cast<const typename decltype(Array::items)::value_type*>(values);
    Live<Array>(array).items.assign(first, first + count);
}

template <typename List>
const List* Emptied(const void* list)
{
    Live<List>(list).items.clear();
    return static_cast<const List*>(list);
}

void Destroy(OpsrepoKind kind, const void* object)
{
    switch (kind) {
        case OPSREPO_TENSOR: aclDestroyTensor(static_cast<const aclTensor*>(object)); break;
        case OPSREPO_SCALAR: aclDestroyScalar(static_cast<const aclScalar*>(object)); break;
        case OPSREPO_INT_ARRAY: aclDestroyIntArray(static_cast<const aclIntArray*>(object)); break;
        case OPSREPO_FLOAT_ARRAY: aclDestroyFloatArray(static_cast<const aclFloatArray*>(object)); break;
        case OPSREPO_BOOL_ARRAY: aclDestroyBoolArray(static_cast<const aclBoolArray*>(object)); break;
        case OPSREPO_TENSOR_LIST: aclDestroyTensorList(Emptied<aclTensorList>(object)); break;
        case OPSREPO_SCALAR_LIST: aclDestroyScalarList(Emptied<aclScalarList>(object)); break;
        default: break;
    }
}

OpsrepoNumbersV1 Numbers(const std::vector<int64_t>& values) { return {values.data(), values.size()}; }
std::vector<int64_t> Vector(OpsrepoNumbersV1 numbers) { return {numbers.values, numbers.values + numbers.count}; }

aclTensor* Adopt(aclOpExecutor* executor, aclTensor tensor)
{
    aclTensor* created = opsrepo::NewTensor(std::move(tensor));
    OpsrepoAdoptV1(executor, OPSREPO_TENSOR, created);
    if (created->storage->placement == OPSREPO_IN_WORKSPACE) {
        OwnedByExecutor()[executor].fromWorkspace.push_back(created);
    }
    return created;
}

// The result of a built-in function: one of its arguments, a view of one, or a new tensor in the workspace.
const aclTensor* DecodeTensor(aclOpExecutor* executor, const Json& fields)
{
    const auto* origin = reinterpret_cast<const aclTensor*>(fields["handle"].AsUnsigned());
    if (fields["shape"].IsNull()) {
        return origin;
    }
    auto storage = origin != nullptr ? origin->storage : opsrepo::NewStorage(OPSREPO_IN_WORKSPACE, nullptr);
    storage->id = fields["storage"].AsInt();
    return Adopt(executor,
                 {int32_t(fields["dtype"].AsInt()), int32_t(fields["format"].AsInt()), fields["shape"].AsInts(),
                  fields["strides"].AsInts(), fields["offset"].AsInt(), fields["storage_shape"].AsInts(), storage});
}

// Code may point a tensor that earlier launches write at the caller's memory, to save a copy.
Json MovedTensors(const aclOpExecutor* executor)
{
    Json moved = Json::List();
    OwnedByExecutor owned;
    if (owned->count(executor) != 0) {
        for (const aclTensor* tensor : owned[executor].fromWorkspace) {
            if (IsLive(tensor) && tensor->storage->placement == OPSREPO_ON_DEVICE) {
                moved.Push(opsrepo::EncodeValue(OPSREPO_TENSOR, tensor));
            }
        }
    }
    return moved;
}

}  // namespace

void opsrepo::KeepAfterLaunch(const aclOpExecutor* executor) { OwnedByExecutor()[executor].kept = true; }

void opsrepo::DestroyOwnedObjects(const aclOpExecutor* executor, bool evenIfKept)
{
    OwnedByExecutor owned;
    if (evenIfKept || !owned[executor].kept) {
        for (const OpsrepoArgument& object : owned[executor].objects) {
            if (IsLive(object.value)) {
                Destroy(object.kind, object.value);
            }
        }
        owned->erase(executor);
    }
}

void OpsrepoReadTensorV1(const aclTensor* handle, OpsrepoTensorV1* fields)
{
    const aclTensor& tensor = Live<aclTensor>(handle);
    *fields = {tensor.dataType, tensor.viewFormat, tensor.format, tensor.originalFormat,
               Numbers(tensor.shape), Numbers(tensor.strides),
               Numbers(tensor.storageShape.empty() ? tensor.shape : tensor.storageShape), Numbers(tensor.originalShape),
               tensor.offset, tensor.storage->offset, tensor.storage->address, tensor.storage->placement};
}

void OpsrepoWriteTensorV1(const aclTensor* handle, const OpsrepoTensorV1* fields)
{
    aclTensor& tensor = Live<aclTensor>(handle);
    // The fields may point into the tensor, so all are copied before any is assigned.
    aclTensor changed{fields->dataType, fields->storageFormat, Vector(fields->viewShape), Vector(fields->viewStrides),
                      fields->viewOffset, Vector(fields->storageShape), tensor.storage, fields->viewFormat,
                      fields->originalFormat, Vector(fields->originalShape), tensor.slots};
    changed.showsStrides = tensor.showsStrides && changed.shape == tensor.shape && changed.strides == tensor.strides &&
                           changed.storageShape == tensor.storageShape;
    tensor = std::move(changed);
    tensor.storage->offset = fields->storageOffset;
    tensor.storage->address = fields->address;
    tensor.storage->placement = fields->placement;
}

void** OpsrepoTensorSlotV1(const aclTensor* tensor, void (*destroy)(void*))
{
    auto& slots = Live<aclTensor>(tensor).slots;
    for (const opsrepo::Slot& slot : slots) {
        if (slot.destroy == destroy) {
            return slot.value.get();
        }
    }
    slots.push_back(
        {destroy, std::shared_ptr<void*>(new void*(), [destroy](void** value) { destroy(*value), delete value; })});
    return slots.back().value.get();
}

void* OpsrepoContentsV1(const void* object, OpsrepoKind kind, uint64_t* countOrDataType)
{
    uint64_t unwanted;
    uint64_t& count = countOrDataType != nullptr ? *countOrDataType : unwanted;
    switch (kind) {
        case OPSREPO_INT_ARRAY: return Items<aclIntArray>(object, count);
        case OPSREPO_FLOAT_ARRAY: return Items<aclFloatArray>(object, count);
        case OPSREPO_BOOL_ARRAY: return Items<aclBoolArray>(object, count);
        case OPSREPO_TENSOR_LIST: return Items<aclTensorList>(object, count);
        case OPSREPO_SCALAR_LIST: return Items<aclScalarList>(object, count);
        default: return count = Live<aclScalar>(object).dataType, Live<aclScalar>(object).bytes.data();
    }
}

void* OpsrepoNewArrayV1(OpsrepoKind kind)
{
    switch (kind) {
        case OPSREPO_INT_ARRAY: return aclCreateIntArray(nullptr, 0);
        case OPSREPO_FLOAT_ARRAY: return aclCreateFloatArray(nullptr, 0);
        default: return aclCreateBoolArray(nullptr, 0);
    }
}

void OpsrepoFillArrayV1(void* array, OpsrepoKind kind, const void* values, uint64_t count)
{
    switch (kind) {
        case OPSREPO_INT_ARRAY: return Fill<aclIntArray>(array, values, count);
        case OPSREPO_FLOAT_ARRAY: return Fill<aclFloatArray>(array, values, count);
        default: return Fill<aclBoolArray>(array, values, count);
    }
}

aclOpExecutor* OpsrepoBeginExecutorV1(const char* function)
{
    aclOpExecutor* executor = nullptr;
    Request(function, "aclnn.begin").SendFor(&executor);
    return executor;
}

aclnnStatus OpsrepoEmbedV1(const char* function, aclOpExecutor* executor, const char* packageId, const char* package)
{
    const OpsrepoQuestionV1 question{function, "use_embedded", executor, packageId, nullptr, 0, nullptr, 0};
    OpsrepoNumbersV1 answer;
    const aclnnStatus status = opsrepo::SendPackage(function, packageId, package);
    return status != OK ? status : OpsrepoAskV1(&question, &answer);
}

aclTensor* OpsrepoNewTensorV1(aclOpExecutor* executor, const OpsrepoTensorV1* fields, const aclTensor* viewOf,
                              size_t hostBytes)
{
    auto storage =
        viewOf != nullptr ? Live<aclTensor>(viewOf).storage : opsrepo::NewStorage(fields->placement, fields->address);
    if (viewOf == nullptr && fields->placement == OPSREPO_ON_HOST) {
        storage->hostBytes.resize(hostBytes);
        storage->address = storage->hostBytes.data();
    }
    return Adopt(executor, {fields->dataType, fields->storageFormat, Vector(fields->viewShape),
                            Vector(fields->viewStrides), fields->viewOffset, Vector(fields->storageShape), storage,
                            fields->viewFormat, fields->originalFormat, Vector(fields->originalShape), {},
                            viewOf != nullptr && fields->viewStrides.count > 0});
}

void OpsrepoAdoptV1(aclOpExecutor* executor, OpsrepoKind kind, const void* object)
{
    OwnedByExecutor()[executor].objects.push_back({OPSREPO_INPUT, kind, object});
}

aclnnStatus OpsrepoAskV1(const OpsrepoQuestionV1* question, OpsrepoNumbersV1* answer)
{
    thread_local std::vector<int64_t> numbers;
    Json arguments = Json::List();
    for (size_t i = 0; i < question->count; ++i) {
        const auto [role, kind, value] = question->arguments[i];
        arguments.Push(Json::List().Push(role).Push(kind).Push(opsrepo::EncodeValue(kind, value)));
    }
    Request request(question->function, "aclnn.ask");
    request.With("method", question->method).WithPointer("executor", question->executor).With("name", question->name);
    request.With("file", question->file).With("line", question->line).With("arguments", arguments);
    const aclnnStatus status = request.With("moved", MovedTensors(question->executor)).Send();
    const Json& reply = request.reply["value"];
    numbers = reply["numbers"].AsInts();
    for (const Json& fields : reply["tensors"].Items()) {
        numbers.push_back(reinterpret_cast<intptr_t>(DecodeTensor(question->executor, fields)));
    }
    opsrepo::Reshape(reply["reshaped"]);
    *answer = Numbers(numbers);
    return status;
}

aclnnStatus OpsrepoConvertV1(const char* function, void* to, int32_t toType, const void* from, int32_t fromType,
                             size_t count)
{
    std::string bytes(static_cast<const char*>(from), count * aclDataTypeSize(aclDataType(fromType)));
    if (toType != fromType) {
        Request request(function, "aclnn.convert");
        request.With("data", Json::Bytes(bytes.data(), bytes.size())).With("source", fromType).With("target", toType);
        if (const aclnnStatus status = request.Send(); status != OK) {
            return status;
        }
        bytes = request.reply["value"].AsBytes();
    }
    bytes.copy(static_cast<char*>(to), bytes.size());
    return OK;
}

void OpsrepoReportV1(const char* function, int status, const char* message)
{
    // The device process notes it as a refusal, which is then printed like any other.
    Request request(function, "aclnn.report");
    if (request.With("status", status).With("message", message).Send() != status) {
        OpsrepoFail(function, status, message);
    }
}
