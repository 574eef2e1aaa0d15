// The two families of classes that operators derive from: tiling data, and ways of tiling.
#include "op_common/op_host/tiling_templates_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {

TilingDef::TilingDef(const char* className) : className_(className), bytes_(std::make_shared<std::vector<uint8_t>>()) {}
TilingDef::TilingDef(const TilingDef&) = default;
TilingDef& TilingDef::operator=(const TilingDef&) = default;
TilingDef::~TilingDef() = default;
// The toolkit pads every class to whole words, a nested one too.
size_t TilingDef::GetDataSize() const { return (bytes_->size() + 7) / 8 * 8; }
uint8_t* TilingDef::Bytes() const { return elsewhere_ != nullptr ? elsewhere_ : bytes_->data(); }

const char* TilingDef::NumberName(size_t size, bool isSigned, bool isFloat)
{
    static const char* const INTEGERS[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
    return isFloat ? (size == sizeof(float) ? "float" : "double") : INTEGERS[__builtin_ctz(size)] + isSigned;
}

size_t TilingDef::Reserve(size_t size, size_t alignment)
{
    const size_t offset = (bytes_->size() + alignment - 1) / alignment * alignment;
    bytes_->resize(offset + size);
    return offset;
}

size_t TilingDef::Declare(const char* name, const char* type, size_t size, size_t length)
{
    fields_.push_back({name, type, Reserve(size * (length != 0 ? length : 1), size), length, 0});
    return fields_.back().offset;
}

size_t TilingDef::DeclareNested(const char* name, const TilingDef& nested)
{
    const ptrdiff_t place = reinterpret_cast<const char*>(&nested) - reinterpret_cast<const char*>(this);
    fields_.push_back({name, nested.className_, Reserve(nested.GetDataSize(), sizeof(uint64_t)), 0, place});
    return fields_.back().offset;
}

const TilingDef* TilingDef::Nested(const Field& field) const
{
    const char* place = reinterpret_cast<const char*>(this) + field.nestedPlace;
    return field.nestedPlace != 0 ? reinterpret_cast<const TilingDef*>(place) : nullptr;
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const
{
    OP_CHECK_IF(capacity < bytes_->size(),
                OP_LOGE(className_, "SaveToBuffer needs %zu bytes and was given %zu", GetDataSize(), capacity), return);
    memmove(buffer, Bytes(), bytes_->size());
    if (capacity >= GetDataSize()) memset(static_cast<uint8_t*>(buffer) + bytes_->size(), 0, GetDataSize() - bytes_->size());
    for (const Field& field : fields_) {
        if (const TilingDef* nested = Nested(field)) {
            nested->SaveToBuffer(static_cast<uint8_t*>(buffer) + field.offset, nested->bytes_->size());
        }
    }
}

void TilingDef::SetDataPtr(void* buffer)
{
    elsewhere_ = static_cast<uint8_t*>(buffer);
    for (const Field& field : fields_) {
        if (const TilingDef* nested = Nested(field)) {
            const_cast<TilingDef*>(nested)->SetDataPtr(elsewhere_ + field.offset);
        }
    }
}

}  // namespace optiling

namespace Ops::Base {

ge::graphStatus TilingBaseClass::DoTiling()
{
    ge::graphStatus status = ge::GRAPH_SUCCESS;
    const auto passes = [&status](ge::graphStatus step) { return (status = step) == ge::GRAPH_SUCCESS; };
    if (passes(GetShapeAttrsInfo()) && passes(GetPlatformInfo()) &&
        passes(IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID) && passes(DoOpTiling()) &&
        passes(DoLibApiTiling()) && passes(GetWorkspaceSize()) && passes(PostTiling())) {
        context_->SetTilingKey(GetTilingKey());
        DumpTilingInfo();
    }
    return status;
}

void TilingBaseClass::DumpTilingInfo()
{
    OP_LOGD(context_, "tiling key %lu, %u blocks", context_->GetTilingKey(), context_->GetBlockDim());
}

uint32_t TilingBaseClass::CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores)
{
    return platform_ascendc::PlatformAscendC(nullptr).CalcTschBlockDim(slices, cubeCores, vectorCores);
}

int64_t TilingBaseClass::DefaultTilingInfoDump()
{
    OP_LOGD(context_, "tiling data %s", GetTilingDataDebugStr().c_str());
    return 0;
}

std::string TilingBaseClass::GetTensorDebugStr(const gert::StorageShape* shape, const gert::CompileTimeTensorDesc* tensor) const
{
    if (shape == nullptr || tensor == nullptr) {
        return "absent";
    }
    return ToString(tensor->GetDataType()) + ToString(shape->GetStorageShape()) + " " + ToString(tensor->GetStorageFormat());
}

std::string TilingBaseClass::GetTilingContextDebugStr() const
{
    std::string text;
    for (size_t i = 0; i < context_->GetComputeNodeInputNum(); ++i) {
        text += "input " + GetTensorDebugStr(context_->GetInputShape(i), context_->GetInputDesc(i)) + "; ";
    }
    for (size_t i = 0; i < context_->GetComputeNodeOutputNum(); ++i) {
        text += "output " + GetTensorDebugStr(context_->GetOutputShape(i), context_->GetOutputDesc(i)) + "; ";
    }
    return text;
}

std::string TilingBaseClass::GetTilingDataDebugStr() const
{
    const gert::TilingData* data = context_->GetRawTilingData();
    const auto* words = static_cast<const int32_t*>(data->GetData());
    return ToString(std::vector<int64_t>(words, words + data->GetDataSize() / sizeof(int32_t)));
}

TilingRegistry& TilingRegistry::GetInstance()
{
    static TilingRegistry registry;
    return registry;
}

bool TilingRegistry::Add(const std::string& type, int32_t priority, Construct construct)
{
    Construct& way = ways_[type][priority];
    OP_CHECK_IF(way != nullptr, OP_LOGE(type, "two tiling templates have priority %d", priority), return false);
    way = construct;
    return true;
}

ge::graphStatus TilingRegistry::DoTilingImpl(gert::TilingContext* context)
{
    std::vector<int32_t> priorities;
    for (const auto& way : ways_[context->GetNodeType()]) {
        priorities.push_back(way.first);
    }
    return DoTilingImpl(context, priorities);
}

ge::graphStatus TilingRegistry::DoTilingImpl(gert::TilingContext* context, const std::vector<int32_t>& priorities)
{
    auto& ways = ways_[context->GetNodeType()];
    for (int32_t priority : priorities) {
        if (ways.count(priority) != 0) {
            const ge::graphStatus status = std::unique_ptr<TilingBaseClass>(ways[priority](context))->DoTiling();
            if (status != ge::GRAPH_PARAM_INVALID) {
                return status;
            }
        }
    }
    OP_LOGE(context, "none of its %zu tiling templates is capable of these inputs", ways.size());
    return ge::GRAPH_FAILED;
}

}  // namespace Ops::Base
