// Host functions that report what they see, and ones that go wrong. "at: NAME" marks a line that a test expects.
#include "infershape_broadcast_util.h"
#include "infershape_reduce_util.h"
#include "kernel_tiling/kernel_tiling.h"
#include "log/log.h"
#include "op_host/tiling_templates_registry.h"
#include "op_host/util/fp16.h"
#include "platform/platform_info.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "util/bfloat16.h"
#include "util/const_util.h"
#include "util/math_util.h"
#include "util/platform_util.h"

namespace optiling {
using Context = gert::TilingContext;
using namespace AscendC;
using namespace Ops::Base;

template <typename... Numbers>
static ge::graphStatus Report(Context* context, Numbers... numbers)
{
    (*context->GetRawTilingData() << ... << static_cast<int64_t>(numbers));
    return ge::GRAPH_SUCCESS;
}

#define TILING(Name)                                \
    static ge::graphStatus Name(Context* context); \
    IMPL_OP_OPTILING(Name).Tiling(Name);           \
    static ge::graphStatus Name(Context* context)

TILING(Results)
{
    context->SetTilingKey(UINT64_MAX - 1);
    context->SetBlockDim(7);
    context->SetNeedAtomic(true);
    context->SetScheduleMode(1);
    context->GetWorkspaceSizes(2)[1] = 5'000'000'000;
    *context->GetTilingData<uint16_t>() = 0x0201;
    return ge::GRAPH_SUCCESS;
}

TILING(Idle) { return ge::GRAPH_SUCCESS; }

TILING(Operands)
{
    int64_t value = 0;
    return Report(context, context->GetComputeNodeInputNum(), context->GetOptionalInputShape(0) == nullptr,
                  context->GetIrInputInstanceInfo(1)->GetInstanceNum(),
                  context->GetDynamicInputShape(1, 1)->GetStorageShape().GetShapeSize(),
                  context->GetDynamicInputShape(1, 1)->GetOriginShape().GetShapeSize(),
                  context->GetDynamicInputShape(1, 2) == nullptr, context->GetInputDesc(0)->GetDataType(),
                  context->GetInputTensor(0)->GetData<char>() == nullptr, context->GetRequiredInputDesc(2)->GetDataType(),
                  GetConstInt(context, 2, value) ? value : 0, context->GetOutputDesc(0)->GetStorageFormat());
}

TILING(Private)
{
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    return Report(context, *attrs->GetInt(0), *attrs->GetInt(1), strlen(attrs->GetStr(2)),
                  attrs->GetListInt(3)->GetData()[1], attrs->GetAttrNum());
}
IMPL_OP(Private).PrivateAttr("_a", int64_t{7}).PrivateAttr("_b", "four").PrivateAttr("_c", std::vector<int64_t>{1, 9});

TILING(Attributes)
{
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const auto* flags = attrs->GetAttrPointer<gert::ContinuousVector>(6);
    const gert::ContinuousVector* row = attrs->GetListListInt(7)->Get(1);
    return Report(context, *attrs->GetInt(0), *attrs->GetFloat(1) * 4, *attrs->GetInt(2), strlen(attrs->GetStr(3)),
                  attrs->GetListInt(4)->GetSize(), attrs->GetListFloat(5)->GetData()[1] * 4,
                  static_cast<const bool*>(flags->GetData())[1], static_cast<const int64_t*>(row->GetData())[0],
                  attrs->GetInt(8) == nullptr);
}

struct CompileInfo {
    uint32_t ubSize;
};

TILING(Platform)
{
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    platform.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
    uint64_t left = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, left);
    return Report(context, platform.GetCoreNum(), platform.GetCoreNumAic(), platform.GetCoreNumVector(),
                  context->GetCompileInfo<CompileInfo>()->ubSize, left, platform.GetLibApiWorkSpaceSize(),
                  platform.GetCurNpuArch(), platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND910B,
                  IsRegbaseSocVersion(context), platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv());
}
IMPL_OP_OPTILING(Platform).TilingParse<CompileInfo>([](gert::TilingParseContext* context) {
    context->GetCompiledInfo<CompileInfo>()->ubSize = GetUbSize(context);
    return ge::GRAPH_SUCCESS;
});

// As an operator's own test describes a chip.
TILING(HandMadePlatform)
{
    fe::PlatFormInfos infos;
    infos.SetPlatformRes("SoCInfo", {{"ai_core_cnt", "64"}, {"core_type_list", "AICore"}});
    infos.SetPlatformRes("AICoreSpec", {{"ub_size", "262144"}});
    infos.SetPlatformRes("version", {{"Short_SoC_version", "Ascend910B"}});
    platform_ascendc::PlatformAscendC platform(&infos);
    uint64_t ub = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    return Report(context, platform.GetCoreNumAiv(), ub, platform.GetLibApiWorkSpaceSize(), platform.GetCurNpuArch(),
                  platform.CalcTschNumBlocks(40, 20, 40), platform.CalcTschNumBlocks(40, 0, 40),
                  platform.CalcTschNumBlocks(41, 20, 40));
}

TILING(Arithmetic)
{
    const int64_t x = *context->GetAttrs()->GetInt(0), y = *context->GetAttrs()->GetInt(1);
    return Report(context, CeilDiv(x, y), FloorDiv(x, y), CeilAlign(x, y), FloorAlign(x, y));
}

TILING(Narrow)
{
    const float x = *context->GetAttrs()->GetFloat(0);
    *context->GetRawTilingData() << fp16_t(x).val << bfloat16(x).value << float(fp16_t(x)) << float(bfloat16(x));
    return ge::GRAPH_SUCCESS;
}

TILING(SecureC)
{
    char text[4] = "abc";
    const errno_t tooLong = memcpy_s(text, 2, "xyz", 3);
    const int cleared = text[0] + text[1], kept = text[2];
    const errno_t texts[] = {strcpy_s(text, 4, "ab"), strcat_s(text, 4, "c"), strcat_s(text, 4, "d")};
    return Report(context, tooLong, cleared, kept, memset_s(nullptr, 1, 0, 1), memset_s(text, 0, 0, 0), texts[0],
                  texts[1], texts[2], sprintf_s(text, 4, "%d", 123), sprintf_s(text, 4, "%d", 1234));
}

TILING(Names)
{
    const gert::Tensor* x = context->GetInputTensor(0);
    return Report(context, ge::GetSizeInBytes(8, x->GetDataType()),
                  ToString(x->GetDataType()) == context->GetAttrs()->GetStr(0),
                  ge::TypeUtils::SerialStringToDataType(context->GetAttrs()->GetStr(0)),
                  ge::TypeUtils::SerialStringToFormat(context->GetAttrs()->GetStr(1)) == x->GetStorageFormat());
}

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, steps);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(int8_t, sign);
TILING_DATA_FIELD_DEF(uint64_t, total);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Classic, Outer)

static ge::graphStatus TileClassic(Context* context)
{
    gert::TilingData* raw = context->GetRawTilingData();
    const bool inPlace = *context->GetAttrs()->GetBool(0);
    Outer data;
    if (inPlace) {
        data.SetDataPtr(raw->GetData());
    }
    uint16_t steps[] = {4, 5, 6, 7};
    data.set_sign(-1);
    data.set_total(1ULL << 40);
    data.set_scale(data.get_sign() * 0.5f);
    Outer helper;
    helper.inner = data.inner;
    helper.inner.set_steps(steps);  // through the copy
    if (!inPlace) {
        Outer(data).SaveToBuffer(raw->GetData(), raw->GetCapacity());
    }
    raw->SetDataSize(data.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

struct Classic : ops::OpDef {
    explicit Classic(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT});
        SetInferShape([](gert::InferShapeContext* context) {
            context->GetOutputShape(0)->AppendDim(9);
            return ge::GRAPH_SUCCESS;
        });
        AICore().SetTiling(TileClassic);
    }
};
OP_ADD(Classic);

template <int MAX_SIZE>
class UpTo : public Ops::Math::OpTiling::TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    bool IsCapable() override { return size_ <= MAX_SIZE; }
    ge::graphStatus GetShapeAttrsInfo() override
    {
        size_ = Ops::Math::OpTiling::EnsureNotScalar(context_->GetInputShape(0)->GetStorageShape()).GetDim(0);
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus GetPlatformInfo() override { return Report(context_, 1); }
    ge::graphStatus DoOpTiling() override { return Report(context_, 2); }
    ge::graphStatus DoLibApiTiling() override { return Report(context_, 3); }
    ge::graphStatus GetWorkspaceSize() override { return Report(context_, 4); }
    ge::graphStatus PostTiling() override { return Report(context_, 5); }
    uint64_t GetTilingKey() const override { return MAX_SIZE; }
    int64_t size_ = 0;
};
REGISTER_TILING_TEMPLATE("Templates", UpTo<100>, 20);
REGISTER_OPS_TILING_TEMPLATE(Templates, UpTo<10>, 3);
TILING(Templates) { return Ops::Math::OpTiling::TilingRegistry::GetInstance().DoTilingImpl(context); }

IMPL_OP_INFERSHAPE(Reduce).InferShape(InferShape4Reduce);
IMPL_OP_INFERSHAPE(Broadcast).InferShape(InferShape4Broadcast).InputsDataDependency({1});
IMPL_OP(Broadcast).TilingInputsDataDependency({0}).InferDataType([](gert::InferDataTypeContext* context) {
    return context->SetOutputDataType(0, context->GetInputDataType(1));
});

// The toolkit's optimised build lets a constant with no definition be passed by reference.
struct Limits {
    static const int64_t MAX_TILE = 64;
};
TILING(UndefinedConstant) { return Report(context, std::min<int64_t>(context->GetComputeNodeInputNum() + 100, Limits::MAX_TILE)); }

TILING(Refuses)
{
    OP_LOGD(context->GetNodeName(), "debug %" PRId64, int64_t(1));
    D_OP_LOGW(Ops::Base::GetSafeStr(Ops::Base::GetOpInfo(string("someone"))), "warning\n");
    OP_LOGE_FOR_INVALID_DTYPE(context->GetNodeName(), "x", ToString(ge::DT_BF16), "float");
    OP_CHECK_IF(unlikely(true), OP_LOGE(context, "size %d is 100%% wrong", 3), return ge::GRAPH_FAILED);  // at: Refuses
    return ge::GRAPH_SUCCESS;
}

TILING(RefusesInGbk)
{
    OP_LOGE(context, "\xc0\xe0\xd0\xcd");
    return ge::GRAPH_FAILED;
}

TILING(Overfills)
{
    context->GetRawTilingData()->SetDataSize(SIZE_MAX);
    return ge::GRAPH_SUCCESS;
}

static volatile int zero = 0;

static int Share(int total, int parts)
{
    return total % parts;  // at: Divides
}

static int Recurse(int depth) { volatile char room[200] = {}; return zero != 0 ? 0 : Recurse(depth + 1) + room[zero]; }  // at: Recurses

TILING(Divides)
{
    OP_LOGE(context, "last words");
    return Report(context, Share(8, zero));  // at: caller
}
TILING(Null) { return Report(context, context->GetInputShape(5)->GetStorageShape().GetDimNum()); }  // at: Null
TILING(Wild) { return Report(context, strlen(reinterpret_cast<char*>(0x123450L + zero))); }         // at: Wild
TILING(Throws) { return Report(context, std::vector<int>().at(zero)); }                             // at: Throws
TILING(ThrowsInt) { throw 3; }                                                                      // at: ThrowsInt
TILING(Aborts) { abort(); }                                                                         // at: Aborts
TILING(Exits) { exit(3); }                                                                          // at: Exits
TILING(Recurses) { return Report(context, Recurse(0)); }
TILING(Spins) { while (zero == 0) { std::string(99 + zero, 'x').swap(*std::make_unique<std::string>()); } return 0; }  // at: Spins

TILING(Catches)
{
    try {
        return Report(context, std::stoi("x"));
    } catch (const std::invalid_argument&) {
        return Report(context, -1);
    }
}

}  // namespace optiling
