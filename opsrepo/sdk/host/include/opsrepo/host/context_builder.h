// What the builders of all contexts share. A builder copies tensors and attributes, and keeps other pointers as given.
#pragma once

#include <memory>
#include <vector>

#include "register/op_impl_registry.h"

namespace opsrepo::host {

struct NodeDraft;

// Not a template, so that a test compiles none of it.
class NodeBuilder {
public:
    NodeBuilder();
    ~NodeBuilder();

    void SetType(const char* type);
    void SetName(const char* name);
    void SetCounts(size_t inputs, size_t outputs);
    void SetInstances(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs);
    void SetTensors(bool outputs, const std::vector<gert::Tensor*>& tensors);
    void Describe(bool output, size_t index, ge::DataType type, const gert::StorageFormat& format);
    gert::RuntimeAttrs& Attributes();

    // The builder starts afresh afterwards.
    std::shared_ptr<gert::ComputeNodeInfo> Finish();

private:
    std::shared_ptr<NodeDraft> draft_;
};

}  // namespace opsrepo::host

namespace gert {

template <typename Context>
class ContextHolder {
public:
    ContextHolder() = default;
    ContextHolder(std::shared_ptr<ComputeNodeInfo> node, std::shared_ptr<Context> context)
        : node_(std::move(node)), context_(std::move(context))
    {}

    Context* GetContext() const { return context_.get(); }

private:
    std::shared_ptr<ComputeNodeInfo> node_;
    std::shared_ptr<Context> context_;
};

template <typename Builder>
class OpContextBuilderBase {
public:
    Builder& OpType(const ge::AscendString& type) { return node_.SetType(type.GetString()), Self(); }
    Builder& OpName(const ge::AscendString& name) { return node_.SetName(name.GetString()), Self(); }
    Builder& IONum(size_t inputs, size_t outputs) { return node_.SetCounts(inputs, outputs), Self(); }
    Builder& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs)
    {
        return node_.SetInstances(inputs, outputs), Self();
    }

    Builder& AppendAttr(bool value) { return Append(value); }
    Builder& AppendAttr(int64_t value) { return Append(value); }
    Builder& AppendAttr(float value) { return Append(value); }
    Builder& AppendAttr(const ge::AscendString& value) { return Append(std::string(value.GetString())); }
    Builder& AppendAttr(const std::vector<bool>& values) { return Append(values); }
    Builder& AppendAttr(const std::vector<int64_t>& values) { return Append(values); }
    Builder& AppendAttr(const std::vector<float>& values) { return Append(values); }
    Builder& AppendAttr(const std::vector<std::vector<int64_t>>& rows) { return Append(rows); }
    Builder& AppendAttr(const std::vector<ge::AscendString>& values)
    {
        std::vector<std::string> texts;
        for (const ge::AscendString& value : values) {
            texts.push_back(value.GetString());
        }
        return Append(texts);
    }

protected:
    Builder& Self() { return static_cast<Builder&>(*this); }

    Builder& Describe(bool output, size_t index, ge::DataType type, const StorageFormat& format)
    {
        return node_.Describe(output, index, type, format), Self();
    }

    opsrepo::host::NodeBuilder node_;

private:
    template <typename Value>
    Builder& Append(const Value& value) { return node_.Attributes().Append(value), Self(); }
};

// The names that tests use for the types in a context's signature.
using KernelContext = TilingParseContext;

#define OPSREPO_TENSOR_DESC(Builder, Method, output)                                                       \
    Builder& Method(size_t index, ge::DataType type, ge::Format origin, ge::Format storage,                \
                    const ExpandDimsType& expanded = {})                                                   \
    {                                                                                                      \
        return Describe(output, index, type, {origin, storage, expanded});                                 \
    }

class OpTilingContextBuilder : public OpContextBuilderBase<OpTilingContextBuilder> {
public:
    OpTilingContextBuilder& InputTensors(const std::vector<Tensor*>& all) { return node_.SetTensors(false, all), *this; }
    OpTilingContextBuilder& OutputTensors(const std::vector<Tensor*>& all) { return node_.SetTensors(true, all), *this; }
    OpTilingContextBuilder& CompileInfo(const void* info) { return setup_.compileInfo = info, *this; }
    OpTilingContextBuilder& PlatformInfo(const void* info) { return setup_.platform = (fe::PlatFormInfos*)info, *this; }
    OpTilingContextBuilder& Deterministic(int32_t level) { return setup_.deterministic = level, *this; }
    OpTilingContextBuilder& DeterministicLevel(int32_t level) { return Deterministic(level); }
    OpTilingContextBuilder& TilingData(const gert::TilingData* data) { return setup_.data = (gert::TilingData*)data, *this; }
    OpTilingContextBuilder& TilingDataSize(size_t capacity);  // in place of TilingData: the holder owns the bytes
    OpTilingContextBuilder& Workspace(const ContinuousVector* sizes)
    {
        return setup_.workspaceSizes = (ContinuousVector*)sizes, *this;
    }
    ContextHolder<TilingContext> Build();

private:
    opsrepo::host::TilingSetup setup_;
    std::shared_ptr<uint8_t[]> ownData_;
};

class OpTilingParseContextBuilder : public OpContextBuilderBase<OpTilingParseContextBuilder> {
public:
    OPSREPO_TENSOR_DESC(OpTilingParseContextBuilder, InputTensorDesc, false)
    OPSREPO_TENSOR_DESC(OpTilingParseContextBuilder, OutputTensorDesc, true)
    OpTilingParseContextBuilder& CompiledJson(const char* json) { return json_ = json, *this; }
    OpTilingParseContextBuilder& CompiledInfo(const void* info) { return info_ = const_cast<void*>(info), *this; }
    OpTilingParseContextBuilder& PlatformInfo(const void* info) { return platform_ = (fe::PlatFormInfos*)info, *this; }
    ContextHolder<TilingParseContext> Build();

private:
    const char* json_ = "{}";
    void* info_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
};

class OpInferShapeContextBuilder : public OpContextBuilderBase<OpInferShapeContextBuilder> {
public:
    OPSREPO_TENSOR_DESC(OpInferShapeContextBuilder, OutputTensorDesc, true)
    OpInferShapeContextBuilder& InputTensors(const std::vector<Tensor*>& all) { return node_.SetTensors(false, all), *this; }
    ContextHolder<InferShapeContext> Build();
};

class OpInferDataTypeContextBuilder : public OpContextBuilderBase<OpInferDataTypeContextBuilder> {
public:
    OPSREPO_TENSOR_DESC(OpInferDataTypeContextBuilder, InputTensorDesc, false)
    OpInferDataTypeContextBuilder& OutputTensorDesc(size_t index, ge::Format origin, ge::Format storage,
                                                    const ExpandDimsType& expanded = {})
    {
        return Describe(true, index, ge::DT_UNDEFINED, {origin, storage, expanded});
    }
    ContextHolder<InferDataTypeContext> Build();
};

class OpInferShapeRangeContextBuilder : public OpContextBuilderBase<OpInferShapeRangeContextBuilder> {
public:
    OPSREPO_TENSOR_DESC(OpInferShapeRangeContextBuilder, OutputTensorDesc, true)
    OpInferShapeRangeContextBuilder& InputTensorsRange(const std::vector<Range<Tensor>*>& all) { return ranges_ = all, *this; }
    ContextHolder<InferShapeRangeContext> Build();

private:
    std::vector<Range<Tensor>*> ranges_;
};

#undef OPSREPO_TENSOR_DESC

}  // namespace gert
