// Tiling functions that report what the high-level APIs' host helpers give.
#include "adv_api/math/asinh_tiling.h"
#include "lib/math/cos_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/broadcast/broadcast_tiling.h"

namespace optiling {
using namespace AscendC;

BEGIN_TILING_DATA_DEF(Nested)
TILING_DATA_FIELD_DEF(uint32_t, first);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF_STRUCT(RmsNormTiling, rms);
TILING_DATA_FIELD_DEF(uint32_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Nested, Nested)

static ge::graphStatus TileNested(gert::TilingContext* context)
{
    Nested data;
    const ge::Shape shape({1, 20, 64});
    SoftMaxTilingFunc(shape, 4, 9 * GetSoftMaxMinTmpSize(shape, 4, false), data.softmax);
    data.set_last(GetRmsNormTilingInfo(shape, ge::Shape({1, 20, 60}), 4096, 4, data.rms));
    data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Nested).Tiling(TileNested);

static ge::graphStatus Report(gert::TilingContext* context, std::initializer_list<int64_t> numbers)
{
    for (int64_t number : numbers) *context->GetRawTilingData() << number;
    return ge::GRAPH_SUCCESS;
}

// Each helper's pair of results, in the order of SIZED in the test.
static ge::graphStatus Sizes(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const ge::DataType dtype = context->GetInputDesc(0)->GetDataType();
    const uint32_t size = ge::GetSizeByDataType(dtype);
    const ge::Shape flat({count}), cube({1, 1, count});
    uint32_t a = 0, b = 0;
    const auto report = [&] { Report(context, {a, b}); };
    GetCosMaxMinTmpSize(flat, size, false, a, b), report();
    GetSinMaxMinTmpSize(SinConfig(), flat, size, false, a, b), report();
    GetLogMaxMinTmpSize(flat, size, false, a, b), report();
    GetRoundMaxMinTmpSize(platform, flat, size, false, a, b), report();
    GetGeluMaxMinTmpSize(flat, size, a, b), report();
    GetLayerNormGradMaxMinTmpSize(cube, size, false, a, b), report();
    GetPadMaxMinTmpSize(flat, size, a, b), report();
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Sizes).Tiling(Sizes);

static ge::graphStatus Formulas(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const ge::Shape rows({20, 96}), cube({1, 20, 96});
    uint32_t a = 0, b = 0;
    const auto report = [&] { Report(context, {a, b}); };
    a = GetSoftMaxMaxTmpSize(rows, 4, false), b = GetSoftMaxMinTmpSize(rows, 4, false), report();
    a = GetSoftMaxGradMaxTmpSize(rows, 2, false, false), b = GetSoftMaxGradMinTmpSize(rows, 2, false, false), report();
    a = GetSoftMaxFlashMaxTmpSize(rows, 4, true, false), b = GetSoftMaxFlashMinTmpSize(rows, 4, true, false), report();
    a = GetSoftMaxFlashV2MaxTmpSize(rows, 4, 4, true), b = GetSoftMaxFlashV2MinTmpSize(rows, 4, 4, true), report();
    GetReduceSumMaxMinTmpSize(rows, ge::DT_FLOAT, ReducePattern::AR, true, false, a, b), report();
    GetReduceSumMaxMinTmpSize(rows, ge::DT_FLOAT, ReducePattern::RA, true, false, a, b), report();
    GetReduceMaxMaxMinTmpSize(rows, ge::DT_FLOAT, ReducePattern::AR, true, false, a, b), report();
    GetReduceProdMaxMinTmpSize(rows, ge::DT_FLOAT, ReducePattern::AR, true, true, a, b), report();
    GetReduceAnyMaxMinTmpSize(rows, ge::DT_UINT8, ReducePattern::AR, true, true, a, b), report();
    GetMeanMaxMinTmpSize(96, 2, 4, false, a, b), report();
    GetCumSumMaxMinTmpSize(rows, 4, true, false, a, b), report();
    GetBroadCastMaxMinTmpSize(platform, ge::Shape({20, 1}), rows, 1, false, a, b), report();
    GetSelectWithBytesMaskMaxMinTmpSize(rows, ge::Shape({1}), 4, ge::Shape({20, 128}), 1, false, a, b), report();
    GetAscendDequantMaxMinTmpSize(rows, 4, a, b), report();
    GetLayerNormMaxMinTmpSize(cube, 4, false, a, b), report();
    GetRmsNormMaxMinTmpSize(cube, 4, a, b), report();
    GetNormalizeMaxMinTmpSize(rows, 4, 4, false, true, false, a, b), report();
    GetTopKMaxMinTmpSize(platform, 96, 20, false, false, TopKMode::TOPK_NORMAL, true, 4, a, b), report();
    GetWelfordFinalizeMaxMinTmpSize(ge::Shape({96}), 4, false, a, b), report();
    const ge::Shape one({1}), heads({1, 2, 20, 96}), planes({2, 20, 2, 3, 5});
    GetPowerMaxMinTmpSize(one, rows, false, 4, false, a, b), report();
    GetPowerMaxMinTmpSize(rows, rows, true, 4, false, a, b), report();
    GetPowerMaxMinTmpSize(rows, one, false, 2, false, a, b), report();
    GetSoftMaxFlashV3MaxMinTmpSize(rows, 2, 4, a, b, true), report();
    GetAscendAntiQuantMaxMinTmpSize(rows, ge::Shape({1, 96}), false, ge::DT_INT8, ge::DT_BF16, a, b), report();
    GetAscendAntiQuantMaxMinTmpSize(rows, ge::Shape({20, 1}), true, ge::DT_INT8, ge::DT_BF16, a, b), report();
    GetAscendAntiQuantMaxMinTmpSize(rows, one, false, ge::DT_INT8, ge::DT_BF16, a, b), report();
    GetTransposeMaxMinTmpSize(heads, 4, 1, a, b), report();
    GetTransposeMaxMinTmpSize(heads, 4, 5, a, b), report();
    GetTransDataMaxMinTmpSize(platform, planes, ge::Shape({2, 2, 2, 3, 5, 16}), ge::DT_FLOAT16,
                              {DataFormat::NCDHW, DataFormat::NDC1HWC0}, a, b), report();
    GetTransDataMaxMinTmpSize(platform, ge::Shape({2, 2, 3, 5, 1, 16, 16}), planes, ge::DT_FLOAT16,
                              {DataFormat::FRACTAL_Z_3D, DataFormat::NCDHW}, a, b), report();
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Formulas).Tiling(Formulas);

static ge::graphStatus Others(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint32_t nodes, extra, most, least, rowMost, rowLeast;
    GetCosTmpBufferFactorSize(4, nodes, extra);
    GetBroadCastMaxMinTmpSize(platform, ge::Shape({16, 1}), ge::Shape({16, 5}), 4, false, most, least);
    GetBroadCastMaxMinTmpSize(platform, ge::Shape({1, 8}), ge::Shape({16, 8}), 4, false, rowMost, rowLeast);
    return Report(context, {nodes, extra, most, least, rowMost, GetSortTmpSize(platform, 128, 2), GetConcatTmpSize(platform, 128, 2)});
}
IMPL_OP_OPTILING(Others).Tiling(Others);

static ge::graphStatus Shapes(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const ge::Shape cube({2, 4, 64}), four({2, 4, 16, 3}), matrix({16, 128});
    tiling::LayerNormTiling layer;
    tiling::LayerNormSeparateTiling separate;
    tiling::LayerNormGradTiling gradient;
    tiling::LayerNormGradBetaTiling beta;
    tiling::BatchNormTiling batch;
    tiling::GroupNormTiling group;
    tiling::DeepNormTiling deep;
    tiling::PadTiling pad;
    tiling::UnPadTiling unpad;
    tiling::ConfusionTransposeTiling transpose;
    LogSoftMaxTiling log;
    SoftMaxTiling flash;
    TopkTiling top;
    GetLayerNormNDTilingInfo(four, 0, 4, false, layer);
    GetLayerNormNDTilingInfo(matrix, 0, 4, false, true, separate);
    GetLayerNormGradNDTilingInfo(four, 0, 4, false, gradient);
    GetLayerNormGradBetaNDTilingInfo(cube, 0, 4, false, beta);
    GetGroupNormNDTilingInfo(four, 0, 4, false, 2, group);
    PadTilingFunc(matrix, matrix, 0, 2, pad);
    UnPadTilingFunc(matrix, 0, 2, unpad);
    GetTransposeTilingInfo(four, 0, 2, 1, transpose);
    LogSoftMaxTilingFunc(matrix, 2, 0, log);
    SoftMaxFlashV2TilingFunc(matrix, 2, 4, GetSoftMaxFlashV2MinTmpSize(matrix, 2, 4, true, true), flash, true, true);
    Report(context, {layer.hLength, layer.originalHLength, separate.rLength, gradient.sLength, beta.originalHLength});
    Report(context, {group.hw, group.g, pad.srcHeight, unpad.srcWidth, transpose.param3, log.get_splitM()});
    Report(context, {IsBasicBlockInSoftMax(flash), GetBatchNormNDTilingInfo(cube, cube, 8192, 4, false, batch), batch.meanVarSize});
    Report(context, {GetDeepNormTilingInfo(cube, cube, 8192, 4, false, true, deep), GetDeepNormTilingInfo(cube, cube, 32, 4, false, true, deep)});
    return Report(context, {TopKTilingFunc(platform, 32, 2, 33, 4, false, TopKMode::TOPK_NORMAL, true, top)});
}
IMPL_OP_OPTILING(Shapes).Tiling(Shapes);

// For each API: the rounds, the elements of one and of the tail, and the floats of work space used and given.
static ge::graphStatus Rounds(gert::TilingContext* context)
{
    const gert::Shape& given = context->GetInputShape(0)->GetStorageShape();
    const int64_t rows = given[0], columns = given[1];
    const uint32_t size = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const ge::Shape shape({1, rows, columns, columns}), cube({1, rows, columns}), matrix({rows, columns});
    uint32_t most, least;
    const auto room = [&] { return uint32_t(least + (most - least) * given[2] / 100); };
    ::LayerNormTiling layer;
    GetLayerNormMaxMinTmpSize(shape, size, false, most, least), GetLayerNormNDTilingInfo(shape, room(), size, false, layer);
    Report(context, {layer.loopRound, layer.inputRoundSize, layer.inputTailSize, layer.thirdTmpStartPos + layer.oneTmpSize, room() / 4});
    ::LayerNormSeparateTiling apart;
    GetLayerNormMaxMinTmpSize(matrix, size, false, true, false, most, least);
    GetLayerNormNDTilingInfo(matrix, room(), size, false, true, apart);
    Report(context, {apart.loopRound, apart.inputRoundSize, apart.inputTailSize, apart.secondTmpStartPos + apart.oneTmpSize, room() / 4});
    ::RmsNormTiling rms;
    GetRmsNormMaxMinTmpSize(cube, size, most, least), GetRmsNormTilingInfo(cube, cube, room(), size, rms);
    Report(context, {rms.loopRound, rms.mainBshLength, rms.tailBshLength, rms.mainBsLengthAlign + 4 / size * rms.mainBshLength, room() / 4});
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Rounds).Tiling(Rounds);

}  // namespace optiling
