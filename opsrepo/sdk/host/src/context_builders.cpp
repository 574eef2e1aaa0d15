#include <algorithm>
#include <utility>

#include "opsrepo/host/context_builder.h"

namespace opsrepo::host {

struct Side {
    std::vector<uint32_t> instances;
    std::vector<gert::Tensor> tensors;
    std::vector<size_t> nulls;

    void AddTo(Operands& operands)
    {
        size_t next = 0;
        for (uint32_t count : instances) {
            tensors.resize(std::max(tensors.size(), next + count));
            operands.AddParameter({tensors.begin() + next, tensors.begin() + next + count});
            next += count;
        }
        for (size_t index : nulls) {
            if (index < next) {
                *operands.Slot(index) = nullptr;
            }
        }
    }
};

struct NodeDraft {
    std::shared_ptr<gert::ComputeNodeInfo> node = std::make_shared<gert::ComputeNodeInfo>();
    Side sides[2];  // inputs, outputs
};

NodeBuilder::NodeBuilder() : draft_(std::make_shared<NodeDraft>()) {}
NodeBuilder::~NodeBuilder() = default;

void NodeBuilder::SetType(const char* type) { draft_->node->type = type; }
void NodeBuilder::SetName(const char* name) { draft_->node->name = name; }
gert::RuntimeAttrs& NodeBuilder::Attributes() { return draft_->node->attributes; }

void NodeBuilder::SetCounts(size_t inputs, size_t outputs)
{
    SetInstances(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
}

void NodeBuilder::SetInstances(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs)
{
    draft_->sides[0].instances = inputs;
    draft_->sides[1].instances = outputs;
}

void NodeBuilder::SetTensors(bool outputs, const std::vector<gert::Tensor*>& tensors)
{
    Side& side = draft_->sides[outputs];
    side.tensors.clear();
    side.nulls.clear();
    for (const gert::Tensor* tensor : tensors) {
        if (tensor == nullptr) {
            side.nulls.push_back(side.tensors.size());
        }
        side.tensors.push_back(tensor != nullptr ? *tensor : gert::Tensor());
    }
}

void NodeBuilder::Describe(bool output, size_t index, ge::DataType type, const gert::StorageFormat& format)
{
    std::vector<gert::Tensor>& tensors = draft_->sides[output].tensors;
    tensors.resize(std::max(tensors.size(), index + 1));
    tensors[index].SetDataType(type);
    tensors[index].MutableFormat() = format;
}

std::shared_ptr<gert::ComputeNodeInfo> NodeBuilder::Finish()
{
    const auto done = std::exchange(draft_, std::make_shared<NodeDraft>());
    done->sides[0].AddTo(done->node->inputs);
    done->sides[1].AddTo(done->node->outputs);
    return done->node;
}

}  // namespace opsrepo::host

namespace gert {

OpTilingContextBuilder& OpTilingContextBuilder::TilingDataSize(size_t capacity)
{
    ownData_ = gert::TilingData::CreateCap(capacity);
    return TilingData(reinterpret_cast<gert::TilingData*>(ownData_.get()));
}

ContextHolder<TilingContext> OpTilingContextBuilder::Build()
{
    const auto node = node_.Finish();
    return {node, {new TilingContext(*node, setup_), [kept = ownData_](TilingContext* context) { delete context; }}};
}

ContextHolder<TilingParseContext> OpTilingParseContextBuilder::Build()
{
    const auto node = node_.Finish();
    return {node, std::make_shared<TilingParseContext>(*node, platform_, info_, json_)};
}

ContextHolder<InferShapeContext> OpInferShapeContextBuilder::Build()
{
    // It starts like the KernelRunContext that tests cast it to.
    struct Castable {
        InferShapeContext context;
        size_t inputCount;
        void** values;
        std::vector<void*> slots;
    };
    const auto node = node_.Finish();
    const std::shared_ptr<Castable> built(new Castable{InferShapeContext(*node), node->inputs.Count(), nullptr, {}});
    for (size_t i = 0; i < built->inputCount; ++i) {
        built->slots.push_back(node->inputs.Slot(i));
    }
    built->values = built->slots.data();
    return {node, {built, &built->context}};
}

ContextHolder<InferDataTypeContext> OpInferDataTypeContextBuilder::Build()
{
    const auto node = node_.Finish();
    return {node, std::make_shared<InferDataTypeContext>(*node)};
}

ContextHolder<InferShapeRangeContext> OpInferShapeRangeContextBuilder::Build()
{
    struct WithLimits {
        InferShapeRangeContext context;
        std::vector<Shape> limits;
    };
    std::vector<Tensor*> largest;
    for (Range<Tensor>* range : ranges_) {
        largest.push_back(range->GetMax());
    }
    node_.SetTensors(false, largest);
    const auto node = node_.Finish();
    const size_t outputs = node->outputs.Count();
    const std::shared_ptr<WithLimits> built(new WithLimits{InferShapeRangeContext(*node), std::vector<Shape>(2 * outputs)});
    for (Range<Tensor>* range : ranges_) {
        built->context.inputTensors.push_back(*range);
        built->context.inputShapes.push_back({&range->GetMin()->MutableOriginShape(), &range->GetMax()->MutableOriginShape()});
    }
    for (size_t i = 0; i < outputs; ++i) {
        built->context.outputShapes.push_back({&built->limits[2 * i], &built->limits[2 * i + 1]});
    }
    return {node, {built, &built->context}};
}

}  // namespace gert
