// Tiling that uses the less common parts of the toolkit. test_declared_interface.py calls it.
#include "aclnn/opdev/platform.h"
#include "atvoss/broadcast/broadcast_tiling.h"
#include "atvoss/elewise/elewise_tiling.h"
#include "atvoss/reduce/reduce_tiling.h"
#include "base/alog_pub.h"
#include "register/op_def_registry.h"
#include "runtime/context.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"
#include "util/bfloat16.h"
#include "util/math_util.h"

using namespace Ops::Base;
using Context = gert::TilingContext;

static_assert(bfloat16(0x3F80, bfloat16::from_bits()).value == 0x3F80 && bfloat16::highest().value == 0x7F7F);

namespace optiling {
BEGIN_TILING_DATA_DEF(WithCube)
TILING_DATA_FIELD_DEF(int64_t, rows)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube)
END_TILING_DATA_DEF
}  // namespace optiling

#define TILING(Type)                    \
    ge::graphStatus Type(Context*);     \
    IMPL_OP_OPTILING(Type).Tiling(Type); \
    ge::graphStatus Type([[maybe_unused]] Context* context)

static ge::graphStatus Report(Context* context, const std::vector<int64_t>& numbers)
{
    return context->GetRawTilingData()->Append(numbers.data(), numbers.size());
}

TILING(Groups)
{
    try {
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetResCubeGroupWorkSpaceSize();  // at: Groups
    } catch (...) {
    }
    return ge::GRAPH_SUCCESS;
}

TILING(Gaps)
{
    ReduceOpInputParam input;
    ReduceTilingKey key;
    input.inputDtype = ge::DT_FLOAT, input.shape = {2, 2, 2, 2, 2, 2}, input.dimStrides = {1, 2, 4, 8, 16, 32};
    return Tiling4ReduceOp(context, input, key);  // at: Gaps
}

TILING(Sorts)
{
    uint32_t most, least;
    AscendC::GetSortMaxMinTmpSize(ge::Shape({8}), ge::DT_FLOAT, ge::DT_INT32, false, {}, most, least);
    const bool answered = AscendC::GetTopKMaxMinTmpSize(32, 1, 4, false, false, {}, true, ge::DT_FLOAT, {}, most, least);
    return answered ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

TILING(HoldsCubeTiling)
{
    matmul_tiling::MatmulApiTiling unused;
    optiling::WithCube data;
    data.set_rows(7);
    data.cube.set_M(16);
    data.cube.set_baseK(64);
    gert::TilingData* raw = context->GetRawTilingData();
    data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(data.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

static_assert(std::is_same_v<decltype(AscendC::BLOCK_CUBE + AscendC::ONE_BLK_SIZE), uint32_t>);

// An operator carries the toolkit's declaration of this.
namespace tuningtiling {
class TuningTilingDef;
struct TuningTilingClassFactory {
    static std::shared_ptr<TuningTilingDef> CreateTilingDataInstance(const ge::AscendString& type);
};
}  // namespace tuningtiling

TILING(AsksTilers)
{
    using namespace matmul_tiling;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    MultiCoreMatmulTiling shared(platform);
    BatchMatmulTiling batch(platform);
    MatmulApiTiling small(PlatformInfo{platform.GetSocVersion(), 1 << 20, 1024, 0, 1 << 16, 1 << 16});
    AscendC::tiling::TCubeTiling plain, one;
    optiling::TCubeTiling recorded;
    SysTilingTempBufSize sizes;
    int32_t cores, alongM, alongN, m, n, k;
    shared.SetDim(8), shared.SetShape(256, 64, 32), shared.SetSingleRange(-1, -1, -1, 64, 64);
    batch.SetShape(32, 48, 16), batch.SetBatchInfoForNormal(3, 1, 32, 48, 16), batch.SetBatchNum(3);
    small.SetShape(100, 100, 100);
    const int64_t status = shared.GetTiling(plain) | batch.GetTiling(recorded) | small.GetTiling(one) |
                           shared.GetCoreNum(cores, alongM, alongN) | shared.GetSingleShape(m, n, k) |
                           MatmulGetTmpBufSizeV2(one, sizes);
    const int64_t numbers[] = {
        status, cores - alongM * alongN, (256 + m - 1) / m - alongM, n, k, recorded.get_CLayoutInfoB(),
        recorded.get_CLayoutInfoS2(), small.GetBaseM(), small.GetBaseN(), sizes.l0cSize, shared.SetFixSplit(20),
        shared.SetBufferSpace(1 << 30), !!tuningtiling::TuningTilingClassFactory::CreateTilingDataInstance("None"),
        plain.iterateOrder};
    for (int64_t number : numbers) {
        context->GetRawTilingData()->Append(number);
    }
    return ge::GRAPH_SUCCESS;
}

TILING(AsksForCubePaths)
{
    std::string drains, biases;
    uint64_t biasTable;
    context->GetPlatformInfo()->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out", drains);
    context->GetPlatformInfo()->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_data_move_l12bt", biases);
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreMemSize(platform_ascendc::CoreMemType::BT, biasTable);
    for (int64_t number : {uint64_t(!drains.empty()), uint64_t(biases.find("bf16") != std::string::npos), biasTable}) {
        context->GetRawTilingData()->Append(number);
    }
    return ge::GRAPH_SUCCESS;
}

TILING(AsksTheDevice)
{
    char chip[32] = "", cores[8] = "", tooShort[4];
    rtGetSocVersion(chip, sizeof(chip));
    rtGetSocSpec("SoCInfo", "vector_core_cnt", cores, sizeof(cores));
    const op::PlatformInfo& platform = op::GetCurrentPlatformInfo();
    return Report(context, {platform.GetSocVersion() == op::SocVersion::ASCEND910B, int64_t(platform.GetCurNpuArch()),
                            strncmp(chip, "Ascend910B", 10) == 0, atoi(cores) == int(platform.GetVectorCoreNum()),
                            rtGetSocVersion(tooShort, sizeof(tooShort)) != RT_ERROR_NONE});
}

#define RUN(statement) statement
#define PASS_ON(statement) RUN(statement)

TILING(Logs)
{
    PASS_ON(OP_LOGI(context, "%d, %d", 1, 2));
    dlog_info(OP, "not an error");
    DlogRecord(OP, DLOG_ERROR, "%d rows", 3);
    AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, "%s columns", "no");
    REPORT_PREDEFINED_ERR_MSG("EZ0001", std::vector<const char*>{"name"}, std::vector<const char*>{"x"});
    return ge::GRAPH_FAILED;
}

TILING(Splits)
{
    const gert::Shape& given = context->GetInputShape(0)->GetStorageShape();
    SplitResult parts, pieces;
    SplitIntoEqualByParts(given[0], given[1], parts);
    SplitIntoEqualByFactor(given[0], given[1], pieces);
    return Report(context, {parts.splitCount, parts.splitFactor, parts.splitTailFactor, pieces.splitCount,
                            pieces.splitFactor, pieces.splitTailFactor, int64_t(LastPow2(given[0]))});
}

TILING(Hashes) { return Report(context, {MurmurHash("", 0, 1), MurmurHash("test", 4, 0), MurmurHash("Hello, world!", 13, 0)}); }

// No tiling library has ge::Operator's functions, so this links only if it is dropped.
ge::graphStatus Supports(const ge::Operator& node, ge::AscendString&) { return node.GetInputsSize(); }
static optiling::OpCheckFuncHelper advice(FUNC_CHECK_SUPPORTED, "Splits", Supports);
