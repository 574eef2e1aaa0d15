// Sends aclnn calls to opsrepo/runtime/ascendcl/aclnn.py. An executor is a number that the device process hands out.
#include "objects.h"
#include "opsrepo/aclnn_call.h"
#include "opsrepo/request.h"

using opsrepo::EncodeValue;
using opsrepo::IsLive;
using opsrepo::Json;
using opsrepo::Request;

#define ACLNN(method) Request(__func__, "aclnn." method)

namespace {

Json Dims(const std::vector<int64_t>& dims) { return Json::List(dims.data(), dims.size()); }

template <typename Number>
Json Encode(Number number) { return Json(number); }

Json Encode(uint8_t flag) { return flag != 0; }

template <typename Object>
Json Encode(const Object* object);

Json Contents(const aclTensor& tensor)
{
    const opsrepo::Storage& storage = *tensor.storage;
    Json fields = Json::Object();
    fields.Set("handle", reinterpret_cast<uintptr_t>(&tensor))
        .Set("address", reinterpret_cast<uintptr_t>(storage.address));
    fields.Set("dtype", tensor.dataType).Set("format", tensor.format).Set("offset", tensor.offset);
    fields.Set("shape", Dims(tensor.shape)).Set("strides", Dims(tensor.strides));
    fields.Set("shows_strides", tensor.showsStrides);
    fields.Set("storage", storage.id).Set("placement", storage.placement).Set("storage_offset", storage.offset);
    fields.Set("bytes", Json::Bytes(storage.hostBytes.data(), storage.hostBytes.size()));
    return fields.Set("storage_shape", Dims(tensor.storageShape));
}

Json Contents(const aclScalar& scalar)
{
    return Json::Object()
        .Set("dtype", scalar.dataType)
        .Set("bytes", Json::Bytes(scalar.bytes.data(), scalar.bytes.size()));
}

template <typename Array>
Json Contents(const Array& array)
{
    Json list = Json::List();
    for (auto item : array.items) {
        list.Push(Encode(item));
    }
    return list;
}

template <typename Object>
Json Encode(const Object* object)
{
    return object == nullptr ? Json() : IsLive(object) ? Contents(*object) : Json("destroyed");
}

}  // namespace

Json opsrepo::EncodeValue(OpsrepoKind kind, const void* value)
{
    switch (kind) {
        case OPSREPO_TENSOR: return Encode(static_cast<const aclTensor*>(value));
        case OPSREPO_TENSOR_LIST: return Encode(static_cast<const aclTensorList*>(value));
        case OPSREPO_SCALAR: return Encode(static_cast<const aclScalar*>(value));
        case OPSREPO_SCALAR_LIST: return Encode(static_cast<const aclScalarList*>(value));
        case OPSREPO_INT_ARRAY: return Encode(static_cast<const aclIntArray*>(value));
        case OPSREPO_FLOAT_ARRAY: return Encode(static_cast<const aclFloatArray*>(value));
        case OPSREPO_BOOL_ARRAY: return Encode(static_cast<const aclBoolArray*>(value));
        case OPSREPO_DATA_TYPE:
        case OPSREPO_INT: return *static_cast<const int64_t*>(value);
        case OPSREPO_FLOAT: return *static_cast<const double*>(value);
        case OPSREPO_BOOL: return *static_cast<const bool*>(value);
        case OPSREPO_STRING: return static_cast<const char*>(value);
        case OPSREPO_NUMBERS:
            return Json::List(static_cast<const int64_t*>(value) + 1, *static_cast<const int64_t*>(value));
    }
    return Json();
}

void opsrepo::Reshape(const Json& changes)
{
    for (const Json& change : changes.Items()) {
        auto* tensor = reinterpret_cast<aclTensor*>(change["handle"].AsUnsigned());
        if (IsLive(tensor)) {
            tensor->shape = tensor->storageShape = tensor->originalShape = change["shape"].AsInts();
            tensor->strides = change["strides"].AsInts();
        }
    }
}

aclnnStatus opsrepo::SendPackage(const char* function, const char* packageId, const char* package)
{
    // Asked each time, because aclFinalize and aclInit start a new device.
    int known = 0;
    aclnnStatus status = Request(function, "aclnn.has_embedded").With("embedded", packageId).SendFor(&known);
    if (status == OK && known == 0) {
        status = Request(function, "aclnn.add_embedded").With("embedded", packageId).With("text", package).Send();
    }
    return status;
}

static aclnnStatus Rebind(Request request, aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address)
{
    request.WithPointer("executor", executor).With("index", index).WithPointer("address", address);
    aclnnStatus status = request.Send();
    return status != OK ? status : aclSetRawTensorAddr(tensor, address);
}

static aclnnStatus RebindMember(Request request, aclOpExecutor* executor, size_t index, size_t member,
                                aclTensorList* list, void* address)
{
    if (!IsLive(list) || member >= list->items.size()) {
        return OpsrepoFail("aclSetDynamicTensorAddr", ACLNN_ERR_PARAM_INVALID, "the list has no such member.");
    }
    return Rebind(request.With("member", member), executor, index, const_cast<aclTensor*>(list->items[member]), address);
}

aclnnStatus aclnnInit(const char* configPath)
{
    aclnnStatus status = OpsrepoStartDevice(__func__);
    return status != OK ? status
                        : Request(__func__, "acl.initialise").With("user", "aclnn").With("config", configPath).Send();
}

aclnnStatus aclnnFinalize() { return Request(__func__, "acl.finalise").With("user", "aclnn").Send(); }

static aclnnStatus Prepare(const char* packageId, const char* function, const char* opType,
                           const OpsrepoArgument* arguments, size_t count, uint64_t* workspaceSize,
                           aclOpExecutor** executor)
{
    if (workspaceSize == nullptr || executor == nullptr) {
        return OpsrepoFail(function, ACLNN_ERR_PARAM_NULLPTR, "workspaceSize or executor is null.");
    }
    *workspaceSize = 0;
    *executor = nullptr;
    Json byRole[] = {Json::List(), Json::List(), Json::List()};
    for (const OpsrepoArgument* argument = arguments; argument != arguments + count; ++argument) {
        byRole[argument->role].Push(
            Json::List().Push(argument->kind).Push(EncodeValue(argument->kind, argument->value)));
    }
    Request request(function, "aclnn.prepare");
    request.With("embedded", packageId);
    request.With("op_type", opType).With("inputs", byRole[OPSREPO_INPUT]).With("outputs", byRole[OPSREPO_OUTPUT]);
    aclnnStatus status = request.With("attributes", byRole[OPSREPO_ATTRIBUTE]).Send();
    if (status == OK) {
        *workspaceSize = request.reply["value"]["workspace_size"].AsUnsigned();
        *executor = reinterpret_cast<aclOpExecutor*>(request.reply["value"]["executor"].AsUnsigned());
    }
    return status;
}

aclnnStatus OpsrepoPrepareOperator(const char* function, const char* opType, const OpsrepoArgument* arguments,
                                   size_t count, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    return Prepare("", function, opType, arguments, count, workspaceSize, executor);
}

aclnnStatus OpsrepoPrepareEmbedded(const char* packageId, const char* package, const char* function, const char* opType,
                                   const OpsrepoArgument* arguments, size_t count, uint64_t* workspaceSize,
                                   aclOpExecutor** executor)
{
    const aclnnStatus status = opsrepo::SendPackage(function, packageId, package);
    return status == OK ? Prepare(packageId, function, opType, arguments, count, workspaceSize, executor) : status;
}

aclnnStatus OpsrepoRunExecutor(const char* function, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                               aclrtStream stream)
{
    Request request(function, "aclnn.run");
    request.WithPointer("executor", executor).WithPointer("stream", stream).WithPointer("workspace", workspace);
    aclnnStatus status = request.With("workspace_size", workspaceSize).Send();
    opsrepo::Reshape(request.reply["value"]);  // outputs whose shape the kernel decided
    opsrepo::DestroyOwnedObjects(executor, false);
    return status;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor)
{
    const aclnnStatus status = ACLNN("make_repeatable").WithPointer("executor", executor).Send();
    if (status == OK) {
        opsrepo::KeepAfterLaunch(executor);
    }
    return status;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor)
{
    opsrepo::DestroyOwnedObjects(executor, true);
    return ACLNN("destroy").WithPointer("executor", executor).Send();
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address)
{
    return Rebind(ACLNN("rebind").With("among", "all"), executor, index, tensor, address);
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address)
{
    return Rebind(ACLNN("rebind").With("among", "inputs"), executor, index, tensor, address);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address)
{
    return Rebind(ACLNN("rebind").With("among", "outputs"), executor, index, tensor, address);
}

aclnnStatus aclSetDynamicTensorAddr(
    aclOpExecutor* executor, size_t index, size_t member, aclTensorList* list, void* address)
{
    return RebindMember(ACLNN("rebind").With("among", "all"), executor, index, member, list, address);
}

aclnnStatus aclSetDynamicInputTensorAddr(
    aclOpExecutor* executor, size_t index, size_t member, aclTensorList* list, void* address)
{
    return RebindMember(ACLNN("rebind").With("among", "inputs"), executor, index, member, list, address);
}

aclnnStatus aclSetDynamicOutputTensorAddr(
    aclOpExecutor* executor, size_t index, size_t member, aclTensorList* list, void* address)
{
    return RebindMember(ACLNN("rebind").With("among", "outputs"), executor, index, member, list, address);
}
