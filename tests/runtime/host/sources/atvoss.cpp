// Tiling by ATVOSS, for tests/device/isa/ascend950/test_atvoss.py.
#include "atvoss/broadcast/broadcast_tiling.h"
#include "atvoss/elewise/elewise_tiling.h"
#include "atvoss/reduce/reduce_tiling.h"
#include "atvoss/reduce/reduce_tiling_key_decl.h"
#include "atvoss_graphs.h"

#define TILING(Type)                                \
    ge::graphStatus Tile##Type(gert::TilingContext*); \
    IMPL_OP_OPTILING(Type).Tiling(Tile##Type);      \
    ge::graphStatus Tile##Type(gert::TilingContext* context)

// Two buffers for each input and output, and one for each other result that is alive at one time.
static_assert(Product<float>::Graph::BufferNum == 7 && Product<half>::Graph::BufferNum == 9);
static_assert(Product<float>::Graph::FunList::Size == 5, "a cast to the same type is no node");
static_assert(Product<half>::Graph::MaxDtypeBytes == 4 && Choice::Graph::MinDtypeBytes == 1);
static_assert(Scalars::Graph::InputSize == 2 && Scalars::Graph::InputSizeWoScalar == 1 && Scalars::Graph::VarSize == 2);

template <class Graph>
static ge::graphStatus Elementwise(gert::TilingContext* context)
{
    auto* data = context->GetTilingData<EleBaseTilingData>();
    return ElewiseBaseTiling(context).DoTiling<Graph>(*data) || context->SetBlockDim(data->blockNum);
}
TILING(Half) { return Elementwise<Product<half>::Graph>(context); }
TILING(Lending) { return Elementwise<Product<half, MemLevel::LEVEL_1>::Graph>(context); }
TILING(Choice) { return Elementwise<Choice::Graph>(context); }
TILING(Copying) { return Elementwise<Giving<float, Bind<Vec::Abs<float>, First<float>>>>(context); }
TILING(CopyingHalves) { return Elementwise<Giving<half, Bind<Vec::Abs<half>, First<half>>>>(context); }

TILING(Short)
{
    ElewiseBaseTiling tiler(context);
    return tiler.DoTiling<Product<float>::Graph>(*context->GetTilingData<EleBaseTilingData16B>()) || context->SetBlockDim(tiler.GetBlockDim());
}

TILING(Scalars)
{
    ElewiseBaseTiling tiler(context);
    const ge::graphStatus status = tiler.DoTiling24B<Scalars::Graph>();
    tiler.SetScalar(1.5f), tiler.SetScalar(half{0x4400});
    return status || context->SetBlockDim(tiler.GetBlockDim());
}

template <class Graph>
static ge::graphStatus Broadcast(gert::TilingContext* context)
{
    BroadcastBaseTiling<Graph> tiler(context);
    tiler.SetScalar(2.0f);
    return tiler.DoTiling() || context->SetTilingKey(tiler.GetSchMode());
}
TILING(Broadcast) { return Broadcast<BroadcastingInUb>(context); }
TILING(BroadcastWhileLoading) { return Broadcast<Broadcasting>(context); }

// For a kernel that walks the tiles by itself, with 256 elements in each.
TILING(OwnBroadcast)
{
    BroadcastTilingParams params{3, {context->GetInputShape(0)->GetStorageShape()}, {}, context->GetOutputShape(0)->GetStorageShape(), 1100, false, true,
                                 {{1, {32, 32, {50}, {32}}}}};
    BroadcastTilingData tiling;
    if (BroadcastTiling(params, tiling)) return ge::GRAPH_FAILED;
    std::vector<int64_t> numbers{tiling.shapeLen, tiling.ubSplitAxis, tiling.ubFormer, tiling.ubOuter, tiling.ubTail,
                                 tiling.blockFormer, tiling.blockTail, tiling.dimProductBeforeUbInner};
    for (std::vector<int64_t> row : {tiling.dims[1], tiling.strides[1], tiling.strides[0]}) {
        row.resize(8);
        numbers.insert(numbers.end(), row.begin(), row.end());
    }
    return context->GetRawTilingData()->Append(numbers.data(), numbers.size()) || context->SetBlockDim(tiling.blockNum);
}

ASCENDC_TPL_ARGS_DECL(Keyed, REDUCE_TPL_KEY_DECL(), ASCENDC_TPL_BOOL_DECL(own, 0, 1));
TILING(Keyed)
{
    ReduceOpInputParam param;
    ReduceTilingKey key;
    int32_t axis = 1;
    gert::Tensor axes;
    axes.SetData(gert::TensorData{&axis});
    param.axes = {*axes.GetData<int32_t>()};
    if (GetInputParam(context, param, 0) || Tiling4ReduceOp<MeanProduct>(context, param, key)) return ge::GRAPH_FAILED;
    uint64_t packed;
    GEN_REDUCE_TILING_KEY(packed, key, 1);
    return context->SetTilingKey(packed);
}

// The attributes are the axes, and the bytes of UB to leave alone.
TILING(Reduce)
{
    ReduceOpInputParam param;
    ReduceTilingKey key;
    const auto* axes = context->GetAttrs()->GetListInt(0);
    param.axes.assign(axes->GetData(), axes->GetData() + axes->GetSize());
    param.reservedSize = *context->GetAttrs()->GetInt(1);
    auto* tiling = context->GetTilingData<KeyedReduction>();
    if (GetInputParam(context, param, 0) || Tiling4ReduceOp<MeanProduct>(context, param, key, &tiling->data)) return ge::GRAPH_FAILED;
    return context->SetTilingKey(tiling->key = (key.patternID * 100 + key.loopARCount) * 100 + key.loopInnerARCount);
}
