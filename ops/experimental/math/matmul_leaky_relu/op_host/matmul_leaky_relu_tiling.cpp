// Runs on the host before each launch. It checks the arguments, and asks the toolkit's tiler how to cut the product.
#include <cstdint>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

#include "../op_kernel/matmul_leaky_relu_tiling_data.h"

namespace optiling {
namespace {

// The copy into L1 counts a row's length in 16 bits.
constexpr int64_t LONGEST_ROW = 65535;
// The tiler rounds up in 32 bits.
constexpr int64_t MOST_ROWS = 1 << 30;

ge::graphStatus CheckShapes(gert::TilingContext* context)
{
    for (size_t index = 0; index < 3; ++index) {
        OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(index));
    }
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputShape(0));
    const gert::Shape& a = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& b = context->GetInputShape(1)->GetStorageShape();
    OP_CHECK_IF(a.GetDimNum() != 2 || b.GetDimNum() != 2 || a.GetDim(1) != b.GetDim(0),
                OP_LOGE(context, "a must be [M, K], and b must be [K, N]."), return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->GetInputShape(2)->GetStorageShape() != gert::Shape({b.GetDim(1)}),
                OP_LOGE(context, "bias must be [N]."), return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->GetOutputShape(0)->GetStorageShape() != gert::Shape({a.GetDim(0), b.GetDim(1)}),
                OP_LOGE(context, "y must be [M, N]."), return ge::GRAPH_FAILED);
    OP_CHECK_IF(a.GetShapeSize() == 0 || b.GetShapeSize() == 0, OP_LOGE(context, "a and b must not be empty."),
                return ge::GRAPH_FAILED);
    OP_CHECK_IF(a.GetDim(0) > MOST_ROWS || a.GetDim(1) > LONGEST_ROW || b.GetDim(1) > LONGEST_ROW,
                OP_LOGE(context, "M may be at most 2^30, and K and N at most 65535."), return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingForMatmulLeakyRelu(gert::TilingContext* context)
{
    using matmul_tiling::CubeFormat;
    using matmul_tiling::DataType;
    using matmul_tiling::TPosition;

    if (CheckShapes(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    const auto m = static_cast<int32_t>(context->GetInputShape(0)->GetStorageShape().GetDim(0));
    const auto k = static_cast<int32_t>(context->GetInputShape(0)->GetStorageShape().GetDim(1));
    const auto n = static_cast<int32_t>(context->GetInputShape(1)->GetStorageShape().GetDim(1));
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputDesc(0));
    const bool isHalf = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT16;
    const DataType dtype = isHalf ? DataType::DT_FLOAT16 : DataType::DT_FLOAT;

    // These four must say what the kernel's Matmul type says.
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    matmul_tiling::MultiCoreMatmulTiling tiler(platform);
    tiler.SetAType(TPosition::GM, CubeFormat::ND, dtype);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, dtype);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.EnableBias(true);
    tiler.SetOrgShape(m, n, k);
    tiler.SetShape(m, n, k);
    // The vector cores place the orders, so it is they that get shares.
    tiler.SetDim(static_cast<int32_t>(platform.GetCoreNumAiv()));

    auto* tiling = context->GetTilingData<MatmulLeakyReluTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
    OP_CHECK_IF(tiler.GetTiling(tiling->cube) == -1, OP_LOGE(context, "The matmul tiler has no answer."),
                return ge::GRAPH_FAILED);
    // With several tiles of a or b side by side in L1, Iterate would visit the result in bands of that width.
    tiling->cube.depthA1 /= tiling->cube.stepM;
    tiling->cube.depthB1 /= tiling->cube.stepN;
    tiling->cube.stepM = 1;
    tiling->cube.stepN = 1;

    // A block is one cube core with its two vector cores.
    const auto shares = static_cast<uint32_t>(tiling->cube.usedCoreNum);
    context->SetBlockDim(platform.CalcTschBlockDim(shares, platform.GetCoreNumAic(), platform.GetCoreNumAiv()));
    // Matmul's messages travel through the system's part. The sums follow it.
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + sizeof(float) * m * n;
    return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(MatmulLeakyRelu).Tiling(TilingForMatmulLeakyRelu);

}  // namespace optiling
