// What a kernel says about a Matmul at compile time. Kernels fill these structs by position, so the fields keep their order.
#pragma once

#include "kernel_operator.h"
#include "opsrepo/internal/rounding.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_BATCH = 4, ITERATE_MODE_N_BATCH = 8, ITERATE_MODE_DEFAULT = 255
};
enum class DecompressionMode {
    DECOMP_NONE, DECOMP_2bitTo8bit, DECOMP_3bitTo8bit, DECOMP_4bitTo8bit, DECOMP_16bitTo64bit, DECOMP_1bitTo8bit,
    DECOMP_1bitTo4bit, DECOMP_2bitTo4bit, DECOMP_3bitTo4bit
};

constexpr uint32_t SHARED_CO1_BUFFER_SIZE = 65536;

struct MatmulConfig {
    bool doNorm{}, doBasicBlock{}, doMultiDataLoad{};
    uint32_t basicM{}, basicN{}, basicK{};
    bool intrinsicsCheck{}, isNBatch{}, enVecND2NZ{}, doSpecialBasicBlock{};
    uint32_t doMTE2Preload{}, singleCoreM{}, singleCoreN{}, singleCoreK{}, stepM{}, stepN{}, baseMN{}, singleCoreMN{};
    bool enUnitFlag{true}, isPerTensor{}, hasAntiQuantOffset{}, doIBShareNorm{}, doSpecialMDL{}, enableInit{true};
    BatchMode batchMode{};
    bool enableEnd{true}, enableGetTensorC{true}, enableSetOrgShape{true}, enableSetBias{true}, enableSetTail{true};
    bool enableQuantVector{true}, enableSetDefineData{true};
    uint8_t iterateMode{ITERATE_MODE_DEFAULT};
    bool enableReuse{true}, enableUBReuse{}, enableL1CacheUB{}, intraBlockPartSum{};
    IterateOrder iterateOrder{IterateOrder::UNDEF};
    ScheduleType scheduleType{};
    bool enableDoubleCache{}, isBiasBatch{true}, enableStaticPadZeros{}, isPartialOutput{}, enableMixDualMaster{};
    bool isA2B2Shared{}, isEnableChannelSplit{}, enableKdimReorderLoad{}, isCO1Shared{};
    uint32_t sharedCO1BufferSize{SHARED_CO1_BUFFER_SIZE};
    BatchOutMode bmmOutMode{};
    bool enableL1BankConflictOptimise{}, enableRelu{};
    DecompressionMode decompMode{};
};

struct MatmulShapeParams { uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK; };
struct MatmulQuantParams { bool isPerTensor, hasAntiQuantOffset; };
struct MatmulBiasParams { bool enableSetBias{true}; };
struct MatmulBatchParams {
    bool isNBatch{};
    BatchMode batchMode{};
    bool isBiasBatch{true};
    BatchOutMode bmmOutMode{};
};
struct MatmulFuncParams {
    bool intrinsicsCheck{}, enVecND2NZ{}, enableDoubleCache{}, enableL1CacheUB{};
    uint32_t doMTE2Preload{};
    IterateOrder iterateOrder{};
    ScheduleType scheduleType{};
    bool enableReuse{true}, enableUBReuse{}, isPartialOutput{}, isA2B2Shared{}, isEnableChannelSplit{};
    bool enableKdimReorderLoad{}, enableL1BankConflictOptimise{}, enableRelu{};
    DecompressionMode decompMode{};
};
struct MatrixOffset { int32_t offset, row, col, height, width; };

namespace opsrepo::mm {

// What all the templates begin with.
constexpr MatmulConfig Template(bool MatmulConfig::*kind, bool longRows, bool batchLoop, bool byVector, BatchMode batches,
                                bool unitFlag)
{
    MatmulConfig c;
    c.*kind = c.enableUBReuse = true;
    c.intrinsicsCheck = longRows, c.isNBatch = batchLoop, c.enVecND2NZ = byVector, c.batchMode = batches, c.enUnitFlag = unitFlag;
    return c;
}

#define OPSREPO_TAKE(field) c.field = given.field
constexpr void Apply(MatmulConfig& c, const MatmulShapeParams& given)
{
    OPSREPO_TAKE(singleCoreM), OPSREPO_TAKE(singleCoreN), OPSREPO_TAKE(singleCoreK);
    OPSREPO_TAKE(basicM), OPSREPO_TAKE(basicN), OPSREPO_TAKE(basicK);
}
constexpr void Apply(MatmulConfig& c, const MatmulQuantParams& given) { OPSREPO_TAKE(isPerTensor), OPSREPO_TAKE(hasAntiQuantOffset); }
constexpr void Apply(MatmulConfig& c, const MatmulBiasParams& given) { OPSREPO_TAKE(enableSetBias); }
constexpr void Apply(MatmulConfig& c, const MatmulBatchParams& given)
{
    OPSREPO_TAKE(isNBatch), OPSREPO_TAKE(batchMode), OPSREPO_TAKE(isBiasBatch), OPSREPO_TAKE(bmmOutMode);
}
constexpr void Apply(MatmulConfig& c, const MatmulFuncParams& given)
{
    OPSREPO_TAKE(intrinsicsCheck), OPSREPO_TAKE(enVecND2NZ), OPSREPO_TAKE(enableDoubleCache), OPSREPO_TAKE(enableL1CacheUB);
    OPSREPO_TAKE(doMTE2Preload), OPSREPO_TAKE(iterateOrder), OPSREPO_TAKE(scheduleType), OPSREPO_TAKE(enableReuse);
    OPSREPO_TAKE(enableUBReuse), OPSREPO_TAKE(isPartialOutput), OPSREPO_TAKE(isA2B2Shared), OPSREPO_TAKE(isEnableChannelSplit);
    OPSREPO_TAKE(enableKdimReorderLoad), OPSREPO_TAKE(enableL1BankConflictOptimise), OPSREPO_TAKE(enableRelu);
    OPSREPO_TAKE(decompMode);
}
#undef OPSREPO_TAKE

}  // namespace opsrepo::mm

constexpr MatmulConfig GetNormalConfig(
    bool longRows = false, bool batchLoop = false, bool byVector = false, BatchMode batches = BatchMode::BATCH_LESS_THAN_L1,
    bool reuse = true, IterateOrder order = IterateOrder::UNDEF, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
    bool unitFlag = true, bool dualMaster = false, BatchOutMode batchOutput = SINGLE_BATCH)
{
    MatmulConfig c = opsrepo::mm::Template(&MatmulConfig::doNorm, longRows, batchLoop, byVector, batches, unitFlag);
    c.enableReuse = reuse, c.iterateOrder = order, c.scheduleType = schedule, c.enableMixDualMaster = dualMaster;
    c.bmmOutMode = batchOutput;
    return c;
}

constexpr MatmulConfig GetMDLConfig(
    bool longRows = false, bool batchLoop = false, uint32_t preload = 0, bool byVector = false, bool perTensor = false,
    bool hasOffset = false, bool unitFlag = false, bool reuse = true, bool reuseUb = true, bool cacheUb = false,
    bool dualMaster = false, bool reorderK = false, bool avoidBankConflicts = false)
{
    MatmulConfig c = opsrepo::mm::Template(&MatmulConfig::doMultiDataLoad, longRows, batchLoop, byVector, BatchMode::NONE, unitFlag);
    c.doMTE2Preload = preload, c.isPerTensor = perTensor, c.hasAntiQuantOffset = hasOffset, c.enableReuse = reuse;
    c.enableUBReuse = reuseUb, c.enableL1CacheUB = cacheUb, c.enableMixDualMaster = dualMaster;
    c.enableKdimReorderLoad = reorderK, c.enableL1BankConflictOptimise = avoidBankConflicts;
    return c;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool longRows = false, bool batchLoop = false, uint32_t preload = 0,
                                           bool byVector = false, bool perTensor = false, bool hasOffset = false)
{
    MatmulConfig c = GetMDLConfig(longRows, batchLoop, preload, byVector, perTensor, hasOffset);
    c.doMultiDataLoad = false, c.doSpecialMDL = true;
    return c;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool longRows = false, bool batchLoop = false,
                                      BatchMode batches = BatchMode::BATCH_LESS_THAN_L1)
{
    MatmulConfig c = opsrepo::mm::Template(&MatmulConfig::doBasicBlock, longRows, batchLoop, false, batches, false);
    c.basicM = m, c.basicN = n, c.basicK = k;
    return c;
}

constexpr MatmulConfig GetSpecialBasicConfig(uint32_t m, uint32_t n, uint32_t k, uint32_t singleM, uint32_t singleN,
                                             uint32_t singleK, uint32_t stepM, uint32_t stepN, bool longRows = false,
                                             bool batchLoop = false, BatchMode batches = BatchMode::BATCH_LESS_THAN_L1)
{
    MatmulConfig c = GetBasicConfig(m, n, k, longRows, batchLoop, batches);
    c.doBasicBlock = false, c.doSpecialBasicBlock = true;
    c.singleCoreM = singleM, c.singleCoreN = singleN, c.singleCoreK = singleK, c.stepM = stepM, c.stepN = stepN;
    return c;
}

constexpr MatmulConfig GetIBShareNormConfig(bool longRows = false, bool batchLoop = false, bool byVector = false,
                                            BatchMode batches = BatchMode::BATCH_LESS_THAN_L1, bool doubleCache = false,
                                            bool unitFlag = true)
{
    MatmulConfig c = opsrepo::mm::Template(&MatmulConfig::doIBShareNorm, longRows, batchLoop, byVector, batches, unitFlag);
    c.enableDoubleCache = doubleCache;
    return c;
}

constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(), CFG_IBSHARE_NORM = GetIBShareNormConfig();
constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

template <MatmulConfigMode Mode, class... Groups>
constexpr MatmulConfig GetMMConfig(Groups&&... groups)
{
    const MatmulConfig templates[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig c = templates[static_cast<int>(Mode)];
    (opsrepo::mm::Apply(c, groups), ...);
    return c;
}

#define OPSREPO_STATIC_TILING_FIELDS(X)                                                                                       \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM) X(baseN) X(baseK) X(depthA1)   \
    X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) X(iterateOrder) X(shareMode) X(shareL1Size) X(shareL0CSize)         \
    X(shareUbSize) X(stepKa) X(stepKb) X(depthAL1CacheUB) X(depthBL1CacheUB) X(dbL0A) X(dbL0B) X(dbL0C) X(ALayoutInfoB)       \
    X(ALayoutInfoS) X(ALayoutInfoN) X(ALayoutInfoG) X(ALayoutInfoD) X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN)           \
    X(BLayoutInfoG) X(BLayoutInfoD) X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) X(CLayoutInfoS2)         \
    X(BatchNum) X(mxTypePara)

// A field that stays -1 comes from the TCubeTiling.
struct MatmulApiStaticTiling {
#define OPSREPO_FIELD(name) int32_t name = -1;
    OPSREPO_STATIC_TILING_FIELDS(OPSREPO_FIELD)
#undef OPSREPO_FIELD
    MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

template <TPosition Position, CubeFormat Format, class Element, bool Transposable = false,
          LayoutMode Layout = LayoutMode::NONE, bool Shared = false, TPosition Source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = Position, srcPos = Source;
    static constexpr CubeFormat format = Format;
    static constexpr LayoutMode layout = Layout;
    static constexpr bool isTrans = Transposable, ibShare = Shared;
};

template <TPosition Position, TPosition IndexPosition, CubeFormat Format, class Element, bool Transposable = false,
          LayoutMode Layout = LayoutMode::NONE, bool Shared = false>
struct SparseMatmulType : MatmulType<Position, Format, Element, Transposable, Layout, Shared> {
    static constexpr TPosition indexPosition = IndexPosition;
};

// The type that sums are kept in.
template <class T>
struct GetMmDstType {
    using Type = std::conditional_t<std::is_same<T, int8_t>::value || std::is_same<T, int4b_t>::value, int32_t, float>;
};
template <class T>
using GetDstType = GetMmDstType<T>;

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A, class B, class C, class Bias, const auto& Settings>
struct MatmulApiConfig {
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    static constexpr MatmulConfig Config = ToMatmulConfig(Settings);
};

constexpr bool PhyPosIsGM(TPosition at) { return at == TPosition::GM || at == TPosition::CO2; }
constexpr bool PhyPosIsUB(TPosition at) { return at == TPosition::VECIN || at == TPosition::VECOUT || at == TPosition::VECCALC; }
constexpr bool PhyPosIsL0C(TPosition at) { return at == TPosition::CO1; }
constexpr bool PhyPosIsL1(TPosition at)
{
    return at == TPosition::A1 || at == TPosition::B1 || at == TPosition::C1 || at == TPosition::SHM || at == TPosition::TSCM;
}

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1, DB_FACTOR = 2, DB_OFF = 1, DB_ON = 2, L1_SIZE = OPSREPO_L1_BYTES;
}

struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0, curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

template <void (*Out)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) = nullptr,
          void (*InA)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr,
          void (*InB)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = Out;
    static constexpr auto CopyA1Ptr = InA, CopyB1Ptr = InB;

    // Called by these names, since through the constants g++ may never instantiate a callback that is a template.
    template <class... Given> static void OpsrepoOut(const Given&... given) { Out(given...); }
    template <class... Given> static void OpsrepoIn(bool isA, const Given&... given) { isA ? InA(given...) : InB(given...); }
};

// The device knows a policy by which template it is.
namespace Impl::Detail {
#define OPSREPO_POLICY(Name) \
    template <const auto& Config, class Owner, class A, class B, class C, class Bias> struct Name {};
OPSREPO_POLICY(MatmulPolicy) OPSREPO_POLICY(TrianUpperMatmulPolicy) OPSREPO_POLICY(TrianLowerMatmulPolicy)
OPSREPO_POLICY(NBuffer33MatmulPolicy) OPSREPO_POLICY(SplitMMatmulPolicy) OPSREPO_POLICY(SplitNMatmulPolicy)
#undef OPSREPO_POLICY
}  // namespace Impl::Detail

}  // namespace AscendC

#define MATMUL_POLICY_TEMPLATE_OF(Name) template <const auto&, typename...> class Name
#define MATMUL_POLICY_DEFAULT_OF(Default) MATMUL_POLICY_TEMPLATE_OF(MATMUL_POLICY) = ::AscendC::Impl::Detail::Default

namespace matmul = AscendC;
