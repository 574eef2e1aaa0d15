// Joins the files of squared_diff. x is [[1, 2, 3], [4, 5, 6]], and out has its shape.
#include "aclnn_probe.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/reshape.h"
#include "aclnn_kernels/transdata.h"
#include "aclnn_kernels/transpose.h"
#include "doubling.h"
#include "log/log.h"
#include "opdev/aicpu/aicpu_task.h"
#include "opdev/framework_op.h"
#include "runtime/runtime/base.h"
#include "squared_diff.h"

using namespace op;

namespace l0op {
const aclTensor* Neg(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* Sub(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);
const aclTensor* Muls(const aclTensor* x, float factor, aclOpExecutor* executor);
const aclTensor* BroadcastTo(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);
const aclTensorList* SplitV(const aclTensor* x, const aclIntArray* sizes, int64_t axis, aclOpExecutor* executor);
const aclTensor* PadV3(const aclTensor* x, const aclTensor* paddings, const aclTensor* value, const std::string& mode,
                       bool paired, aclOpExecutor* executor);
const std::tuple<aclTensor*, aclTensor*> Sort(const aclTensor* x, int64_t axis, bool descending, bool stable,
                                              DataType indices, aclOpExecutor* executor);
std::tuple<aclTensor*, aclTensor*> Eigen(const aclTensor* x, aclOpExecutor* executor);
}  // namespace l0op

float FactorFromCommon();

namespace {

OP_TYPE_REGISTER(SquaredDiff);
OP_TYPE_REGISTER(Elsewhere);

void PrintFacts(const aclTensor* x, aclOpExecutor* executor)
{
    Shape shape;
    BroadcastInferShape({4, 1, 3}, {5, 1}, shape);
    printf("%s %d\n", ToString(shape).GetString(), CheckBroadcastShape({2}, {3}));
    printf("%s %d\n", ToString(PromoteType(ge::DT_INT8, ge::DT_UINT8)).GetString(),
           CanCast(ge::DT_FLOAT, ge::DT_INT32));
    const aclScalar* scalar = executor->AllocScalar(-70000.75);
    printf("%d %g %g %d %d\n", scalar->ToInt32(), float(scalar->ToFp16()), float(scalar->ToBf16()),
           scalar->CheckOverflows<fp16_t>(), scalar->CheckOverflows<int32_t>());
    const PlatformInfo& platform = GetCurrentPlatformInfo();
    char bytes[6] = "";
    const bool refuses = rtGetSocSpec("AICoreSpec", "l0_a_size", bytes, 5) && rtGetSocSpec("AICoreSpec", "no", bytes, 6);
    rtGetSocSpec("AICoreSpec", "l0_a_size", bytes, sizeof(bytes));
    uint64_t l0c = 0;
    platform.GetPlatformInfos()->GetLocalMemSize(fe::LocalMemType::L0_C, l0c);
    printf("%s %d %u %s %d %lu\n", ToString(platform.GetSocVersion()).GetString(), int(platform.GetCurNpuArch()),
           platform.GetVectorCoreNum(), bytes, refuses, l0c);
    aclTensor* view = executor->CreateView(x, {3, 2}, {6}, {1, 3}, 0);
    printf("%s %d %d\n", view->ToString().GetString(), IsContiguous(view), CanPickViewAsContiguous(view));
    const Shape& held = view->GetViewShape();
    view->SetViewShape({6});
    printf("%s %d %s\n", ToString(held).GetString(), IsContiguous(view), ToString(x->GetViewShape()).GetString());
    FVector<bool> flags{true, false};
    flags.insert(flags.begin(), false);
    const aclTensor* numbers =
        executor->ConvertToTensor(executor->AllocBoolArray(flags.data(), flags.size()), ge::DT_INT32);
    printf("%ld %d\n", numbers->Numel(), static_cast<int32_t*>(numbers->GetData())[1]);
}

const aclTensor* Result(const std::string& which, const aclTensor* x, aclTensor* out, aclOpExecutor* executor)
{
    aclTensor* y = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
    const int64_t swap[] = {1, 0}, full[] = {2, 3};
    const float row[] = {10, 20, 30};
    if (which == "facts") {
        PrintFacts(x, executor);
        return x;
    } else if (which == "chain") {
        const aclTensor* turned = l0op::Transpose(x, executor->AllocIntArray(swap, 2), executor);
        const aclTensor* left = l0op::ReFormat(l0op::Reshape(turned, Shape{-1, 3}, executor), ge::FORMAT_ND);
        const aclTensor* right = CopyToNpu(executor->ConvertToTensor(row, 3, ge::DT_FLOAT), executor);
        right = l0op::BroadcastTo(right, executor->AllocIntArray(full, 2), executor);
        return l0op::Muls(l0op::SquaredDiff(left, right, executor), Doubled(FactorFromCommon()), executor);
    } else if (which == "dependency") {
        return l0op::SquaredDiff(x, l0op::Neg(x, executor), executor);
    } else if (which == "sub" || which == "integer_sub") {
        x = l0op::Cast(x, which == "sub" ? ge::DT_FLOAT : ge::DT_INT32, executor);
        return l0op::Cast(l0op::Sub(x, l0op::Neg(x, executor), executor), ge::DT_FLOAT, executor);
    } else if (which == "moved") {
        const aclTensor* result = l0op::SquaredDiff(x, l0op::Neg(x, executor), executor);
        result->SetFromWorkspace(false);
        result->SetStorageAddr(out->GetStorageAddr());
        return out;
    } else if (which == "related") {
        // The executor meets the result at its new address before it has met `out`.
        const aclTensor* result = l0op::SquaredDiff(x, l0op::Neg(x, executor), executor);
        result->SetFromWorkspace(false);
        result->SetStorageAddr(out->GetStorageAddr());
        executor->GetWorkspaceSize();
        executor->AddTensorRelation(out, result);
        return out;
    } else if (which == "reference" || which == "lost_reference") {
        static internal::AicpuTaskSpace space("Square");
        space.SetRef(0);
        printf("%d %d %d\n", space.IsRef(0), space.IsRef(1), space.IsRef(0, false));
        y = which == "reference" ? const_cast<aclTensor*>(x) : y;
        ADD_TO_LAUNCHER_LIST_AICPU(Square, OP_ATTR_NAMES(), OP_INPUT(x), OP_OUTPUT(y));
    } else if (which == "ai_cpu") {
        static internal::AicpuTaskSpace space("Square");
        ADD_TO_LAUNCHER_LIST_AICPU(Square, OP_ATTR_NAMES({"T"}), OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(x->GetDataType()));
    } else if (which == "own_ai_cpu") {
        static internal::AicpuTaskSpace space("SquaredDiff");
        const float tens[] = {10, 10, 10, 10, 10, 10};
        const aclTensor* onHost = executor->ConvertToTensor(tens, 6, ge::DT_FLOAT);
        ADD_TO_LAUNCHER_LIST_AICPU(SquaredDiff, OP_ATTR_NAMES(), OP_INPUT(x, onHost), OP_OUTPUT(y));
    } else if (which == "no_kernel") {
        ADD_TO_LAUNCHER_LIST_AICORE(Elsewhere, OP_INPUT(x), OP_OUTPUT(y));
    } else if (which == "wrong_dtype") {
        ADD_TO_LAUNCHER_LIST_AICORE(SquaredDiff, OP_INPUT(x, l0op::Cast(x, ge::DT_INT32, executor)), OP_OUTPUT(y));
    } else if (which == "strided") {
        const aclTensor* strided = executor->CreateView(x, {2, 3}, {2, 3}, {1, 2}, 0);
        ADD_TO_LAUNCHER_LIST_AICORE(SquaredDiff, OP_INPUT(x, strided), OP_OUTPUT(y));  // strided
    } else if (which == "workspace") {
        ADD_TO_LAUNCHER_LIST_AICORE(SquaredDiff, OP_INPUT(x, l0op::Neg(x, executor)), OP_OUTPUT(y), OP_WORKSPACE(y));
    } else if (which == "new_workspace") {
        const aclTensor* room = executor->AllocTensor(Shape{1000}, ge::DT_FLOAT);
        ADD_TO_LAUNCHER_LIST_AICORE(SquaredDiff, OP_INPUT(x, x), OP_OUTPUT(out), OP_WORKSPACE(room));
        printf("%d\n", int(executor->GetWorkspaceSize()));
        return out;
    } else if (which == "two_workspaces") {
        ADD_TO_LAUNCHER_LIST_AICORE(SquaredDiff, OP_INPUT(x, x), OP_OUTPUT(y), OP_WORKSPACE(x, y));
    } else if (which == "no_function") {
        return std::get<0>(l0op::Eigen(x, executor));
    } else if (which == "results") {
        const int64_t sizes[] = {1, 2}, widths[] = {0, 0, 1, 0};
        const auto [sorted, places] = l0op::Sort(x, -1, true, true, ge::DT_INT32, executor);
        auto right = (*l0op::SplitV(sorted, executor->AllocIntArray(sizes, 2), 1, executor))[1];
        right = l0op::PadV3(right, executor->ConvertToTensor(widths, 4, ge::DT_INT64), nullptr, "edge", true, executor);
        return l0op::Sub(right, l0op::Cast(places, ge::DT_FLOAT, executor), executor);
    } else if (which == "report") {
        OP_LOGE_FOR_INVALID_DTYPE("Probe", "x", ToString(x->GetDataType()).GetString(), "int8");
        return nullptr;
    } else if (which.rfind("answer_", 0) == 0) {
        return l0op::Muls(l0op::Muls(x, 2, executor), 2, executor);
    } else if (which == "null") {
        return l0op::SquaredDiff(nullptr, x, executor);
    } else {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "no probe is called %s", which.c_str());  // logged
        return nullptr;
    }
    return y;
}

}  // namespace

aclnnStatus aclnnProbeGetWorkspaceSize(const char* which, const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor)
{
    L2_DFX_PHASE_1(aclnnProbe, DFX_IN(which, x), DFX_OUT(out));
    auto recording = CREATE_EXECUTOR();
    const aclTensor* result = Result(which, x, out, recording.get());
    CHECK_RET(result != nullptr && l0op::ViewCopy(result, out, recording.get()) != nullptr, ACLNN_ERR_PARAM_INVALID);
    *workspaceSize = recording->GetWorkspaceSize() * (strcmp(which, "answer_zero") != 0);
    if (strcmp(which, "answer_nothing") != 0) {
        recording.ReleaseTo(executor);
    }
    if (strcmp(which, "answer_null") == 0) {
        *executor = nullptr;
    }
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnProbe(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{
    L2_DFX_PHASE_2(aclnnProbe)
    L0_DFX(Probe, string("no semicolon"), bitset<1>())
    OP_CHECK_NO_RETURN(executor != nullptr, OP_LOGW("no executor"));
    return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
