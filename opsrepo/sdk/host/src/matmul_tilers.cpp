// The tilers' interface: it gathers a request, and hands on the policy's answer.
#include <cstdio>
#include <cstdlib>

#include "matmul_policy.h"
#include "matmul_variant.h"
#include "opsrepo/host/log.h"

using namespace opsrepo::host;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;
using platform_ascendc::SocVersion;
using PlainTiling = AscendC::tiling::TCubeTiling;

namespace matmul_tiling {
namespace {

constexpr int32_t BLOCK_BYTES = 32, MOST_CORES = 1024;

int32_t Variant()
{
    tilerUse.wasAsked = true;
    if (tilerUse.variant != -1) {
        return tilerUse.variant % TILER_VARIANTS;
    }
    const char* text = getenv("OPSREPO_TILER_VARIANT");
    if (text == nullptr || *text == '\0') {
        return 0;
    }
    char* end;
    const long number = strtol(text, &end, 10);
    if (*end != '\0' || number < 0 || number >= TILER_VARIANTS) {
        fprintf(stderr, "opsrepo: OPSREPO_TILER_VARIANT is '%s'. Give a number from 0 to %d.\n", text, TILER_VARIANTS - 1);
        exit(2);
    }
    return number;
}

PlatformInfo InfoOf(const PlatformAscendC& platform)
{
    PlatformInfo info{platform.GetSocVersion()};
    platform.GetCoreMemSize(CoreMemType::L1, info.l1Size);
    platform.GetCoreMemSize(CoreMemType::L0_C, info.l0CSize);
    platform.GetCoreMemSize(CoreMemType::UB, info.ubSize);
    platform.GetCoreMemSize(CoreMemType::L0_A, info.l0ASize);
    platform.GetCoreMemSize(CoreMemType::L0_B, info.l0BSize);
    return info;
}

PlainTiling Plain(const optiling::TCubeTiling& tiling)
{
    PlainTiling plain;
    tiling.SaveToBuffer(&plain, sizeof plain);
    return plain;
}

std::string Listed(const PlainTiling& tiling, const char* separator)
{
    std::string text;
    const optiling::TCubeTiling layout;
    for (const auto& field : layout.Fields()) {
        const int32_t value = *reinterpret_cast<const int32_t*>(reinterpret_cast<const char*>(&tiling) + field.offset);
        text += std::string(field.name) + " = " + std::to_string(value) + separator;
    }
    return text;
}

int64_t Refuse(const char* reason)
{
    OPSREPO_LOG(Warning, "MatmulApi Tiling", "no answer: %s", reason);
    return -1;
}

int32_t Describe(MatTilingType& matrix, TPosition position, CubeFormat format, DataType dtype, bool transposed)
{
    std::tie(matrix.pos, matrix.type, matrix.dataType, matrix.isTrans) = std::tie(position, format, dtype, transposed);
    return 0;
}

int32_t DescribeScale(MatTilingType& matrix, TPosition position, CubeFormat format, bool transposed)
{
    matrix.hasSetScaleType = true;
    std::tie(matrix.scalePos, matrix.scaleType, matrix.isScaleTrans) = std::tie(position, format, transposed);
    return 0;
}

void SetIfPositive(int32_t& field, int32_t value) { field = value > 0 ? value : field; }

int32_t Gather(const PlainTiling& tiling, SysTilingTempBufSize& sizes)
{
    sizes.l1Size = std::max(sizes.l1Size, tiling.shareL1Size);
    sizes.l0cSize = std::max(sizes.l0cSize, tiling.shareL0CSize);
    sizes.ubSize = std::max({sizes.ubSize, tiling.shareUbSize, 2 * tiling.transLength});
    return 0;
}

}  // namespace

using Base = MatmulApiTilingBase;

// Without a platform, the sizes are the Atlas A2's on every SoC.
Base::MatmulApiTilingBase()
    : Base(PlatformInfo{SocVersion::ASCEND910B, (512 << 10) - 256, 128 << 10, (192 << 10) - 256, 64 << 10, 64 << 10})
{}

Base::MatmulApiTilingBase(const PlatformAscendC& platform) : Base(InfoOf(platform))
{
    SetIfPositive(coresOfChip_, std::max(platform.GetCoreNumAic(), platform.GetCoreNumAiv()));
}

Base::MatmulApiTilingBase(const PlatformInfo& platform) : socVersion(platform.socVersion)
{
    const auto size = [](uint64_t bytes) { return int32_t(std::min<uint64_t>(bytes, INT32_MAX)); };
    const int32_t biasTable = socVersion == SocVersion::ASCEND950 ? 4096 : 1024;
    bufferPool_ = oriBufferPool_ = {size(platform.l1Size), size(platform.l0CSize), size(platform.ubSize),
                                    size(platform.l0ASize), size(platform.l0BSize), biasTable,
                                    BLOCK_BYTES, BLOCK_BYTES, BLOCK_BYTES, BLOCK_BYTES, BLOCK_BYTES};
    aType_.isDB = bType_.isDB = cType_.isDB = biasType_.isDB = true;
}

Base::~MatmulApiTilingBase() = default;

int32_t Base::SetAType(TPosition at, CubeFormat format, DataType dtype, bool transposed) { return Describe(aType_, at, format, dtype, transposed); }
int32_t Base::SetBType(TPosition at, CubeFormat format, DataType dtype, bool transposed) { return Describe(bType_, at, format, dtype, transposed); }
int32_t Base::SetCType(TPosition at, CubeFormat format, DataType dtype) { return Describe(cType_, at, format, dtype, false); }
int32_t Base::SetBiasType(TPosition at, CubeFormat format, DataType dtype) { return Describe(biasType_, at, format, dtype, false); }
int32_t Base::SetScaleAType(TPosition at, CubeFormat format, bool transposed) { return DescribeScale(aType_, at, format, transposed); }
int32_t Base::SetScaleBType(TPosition at, CubeFormat format, bool transposed) { return DescribeScale(bType_, at, format, transposed); }
int32_t Base::SetDequantType(DequantType type) { return deqType = type, 0; }
int32_t Base::EnableBias(bool enabled) { return isBias = enabled, 0; }
int32_t Base::SetBias(bool enabled) { return EnableBias(enabled); }
int32_t Base::SetSparse(bool sparse) { return isSparse_ = sparse, 0; }
int32_t Base::SetTraverse(MatrixTraverse order) { return traverse_ = order, 0; }
int32_t Base::SetMadType(MatrixMadType type) { return madType_ = type, 0; }

// The toolkit documents it as reserved, and without effect.
int32_t Base::SetDoubleBuffer(bool, bool, bool, bool, bool, bool) { return 0; }

int32_t Base::SetShape(int32_t m, int32_t n, int32_t k)
{
    singleM = m, singleN = n, singleK = k;
    return std::max({orgM, orgN, orgKa, orgKb}) == -1 ? SetOrgShape(m, n, k) : 0;
}

int32_t Base::SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
int32_t Base::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) { return orgM = m, orgN = n, orgKa = ka, orgKb = kb, 0; }

int32_t Base::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
{
    return aLayoutInfoB = b, aLayoutInfoS = s, aLayoutInfoN = n, aLayoutInfoG = g, aLayoutInfoD = d, 0;
}

int32_t Base::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
{
    return bLayoutInfoB = b, bLayoutInfoS = s, bLayoutInfoN = n, bLayoutInfoG = g, bLayoutInfoD = d, 0;
}

int32_t Base::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
{
    return cLayoutInfoB = b, cLayoutInfoS1 = s, cLayoutInfoN = n, cLayoutInfoG = g, cLayoutInfoS2 = d, 0;
}

int32_t Base::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
{
    isBMNKBmm = true;
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    return SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
}

int32_t Base::SetBatchNum(int32_t batch) { return batchNum = batch, 0; }

// Like the toolkit's, it stops at the first size that it cannot take.
int32_t Base::SetFixSplit(int32_t m, int32_t n, int32_t k)
{
    const auto fix = [](int32_t size, int32_t unit, int32_t& base, int32_t& least, int32_t& most) {
        const bool isValid = size > 0 && size % unit == 0;
        if (isValid) {
            base = least = most = size;
        }
        return isValid || size == -1;
    };
    const auto bits = DTYPE_BIT_TAB.find(aType_.dataType);
    const bool taken = m != 0 && n != 0 && k != 0 && bits != DTYPE_BIT_TAB.end() &&
                       fix(m, C0_SIZE, baseM, adjust_.minBaseM, adjust_.maxBaseM) &&
                       fix(n, C0_SIZE, baseN, adjust_.minBaseN, adjust_.maxBaseN) &&
                       fix(k, BLOCK_BYTES * BITS_PER_BYTE / bits->second, baseK, adjust_.minBaseK, adjust_.maxBaseK);
    return taken ? 0 : -1;
}

int32_t Base::SetSplitRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN, int32_t minK)
{
    const auto limit = [](int32_t base, int32_t& least, int32_t& most, int32_t newLeast, int32_t newMost) {
        if (base != least || base != most) {  // SetFixSplit wins
            SetIfPositive(least, newLeast / C0_SIZE * C0_SIZE);
            SetIfPositive(most, newMost > 0 ? std::max(newMost, C0_SIZE) : -1);
        }
    };
    limit(baseM, adjust_.minBaseM, adjust_.maxBaseM, minM, maxM);
    limit(baseN, adjust_.minBaseN, adjust_.maxBaseN, minN, maxN);
    limit(baseK, adjust_.minBaseK, adjust_.maxBaseK, minK, maxK);
    return 0;
}

int32_t Base::SetBufferSpace(int32_t l1, int32_t l0c, int32_t ub, int32_t biasTable)
{
    BufferPool pool = bufferPool_;
    for (auto [room, bytes] : {std::pair{&pool.l1Size, l1}, {&pool.l0CSize, l0c}, {&pool.ubSize, ub}, {&pool.btSize, biasTable}}) {
        if (bytes < -1 || bytes > *room) {
            return Refuse("SetBufferSpace offers more than there is");
        }
        *room = bytes == -1 ? *room : bytes / BLOCK_BYTES * BLOCK_BYTES;
    }
    return bufferPool_ = pool, 0;
}

void Base::SetMatmulConfigParams(const MatmulConfigParams& params)
{
    SetMatmulConfigParams(params.mmConfigType, params.enableL1CacheUB, params.scheduleType, params.traverse, params.enVecND2NZ);
}

void Base::SetMatmulConfigParams(int32_t type, bool cachesUb, ScheduleType schedule, MatrixTraverse order, bool vectorConverts)
{
    mmConfigType = type, enableL1CacheUB = cachesUb, scheduleType = schedule, traverse_ = order, enVecND2NZ = vectorConverts;
}

bool Base::CheckSetParam()
{
    for (const MatTilingType* matrix : {&aType_, &bType_, &cType_, isBias ? &biasType_ : &cType_}) {
        if (DTYPE_BIT_TAB.count(matrix->dataType) == 0) {
            return Refuse("the cube unit has no such dtype"), false;
        }
    }
    if (std::min({Given(singleM, orgM), Given(singleN, orgN), Given(singleK, orgKa)}) <= 0) {
        return Refuse("M, N and K must be set, and above 0"), false;
    }
    // A baseK beyond K is cut short later, but the toolkit judges it as it was given.
    const auto overflows = [&](int32_t least, int32_t most, const MatTilingType& matrix, int32_t room) {
        return least == most && adjust_.minBaseK == adjust_.maxBaseK &&
               int64_t(most) * adjust_.maxBaseK / BITS_PER_BYTE * DTYPE_BIT_TAB.at(matrix.dataType) > room;
    };
    if (overflows(adjust_.minBaseM, adjust_.maxBaseM, aType_, bufferPool_.l0ASize) ||
        overflows(adjust_.minBaseN, adjust_.maxBaseN, bType_, bufferPool_.l0BSize)) {
        return Refuse("the base tiles of SetFixSplit do not fit into L0A or L0B"), false;
    }
    return blockDim > 0 || (Refuse("SetDim gave no core"), false);
}

int64_t Base::ComputeAnswer()
{
    const int32_t variant = Variant();
    if (!CheckSetParam()) {
        return -1;
    }
    PlainTiling t;
    if (const char* reason = ChooseTiling(*this, std::min({blockDim, coresOfChip_, MOST_CORES}), variant, t)) {
        return Refuse(reason);
    }
    t.M = Given(orgM, singleM), t.N = Given(orgN, singleN), t.Ka = Given(orgKa, singleK), t.Kb = Given(orgKb, singleK);
    t.isBias = isBias, t.BatchNum = batchNum;
    t.batchM = batchM, t.batchN = batchN, t.singleBatchM = singleBatchM, t.singleBatchN = singleBatchN;
    t.ALayoutInfoB = aLayoutInfoB, t.ALayoutInfoS = aLayoutInfoS, t.ALayoutInfoN = aLayoutInfoN;
    t.ALayoutInfoG = aLayoutInfoG, t.ALayoutInfoD = aLayoutInfoD;
    t.BLayoutInfoB = bLayoutInfoB, t.BLayoutInfoS = bLayoutInfoS, t.BLayoutInfoN = bLayoutInfoN;
    t.BLayoutInfoG = bLayoutInfoG, t.BLayoutInfoD = bLayoutInfoD;
    t.CLayoutInfoB = cLayoutInfoB, t.CLayoutInfoS1 = cLayoutInfoS1, t.CLayoutInfoN = cLayoutInfoN;
    t.CLayoutInfoG = cLayoutInfoG, t.CLayoutInfoS2 = cLayoutInfoS2;
    baseM = t.baseM, baseN = t.baseN, baseK = t.baseK;
    opsrepo::work::Store(tiling_, t);
    return 0;
}

template <typename Tiling>
int64_t Base::Answer(Tiling& tiling)
{
    if (Compute() == -1) {
        return -1;
    }
    SetFinalTiling(tiling);
    PrintTilingDataInfo(tiling);
    return 0;
}

void Base::SetFinalTiling(optiling::TCubeTiling& tiling) { opsrepo::work::Store(tiling, Plain(tiling_)); }
void Base::SetFinalTiling(PlainTiling& tiling) { tiling = Plain(tiling_); }
void Base::PrintTilingData() { fputs(Listed(Plain(tiling_), "\n").c_str(), stdout); }
void Base::PrintTilingDataInfo(PlainTiling& tiling) const { OPSREPO_LOG(Info, "MatmulTiling", "%s", Listed(tiling, "; ").c_str()); }

void Base::PrintTilingDataInfo(optiling::TCubeTiling& tiling) const
{
    PlainTiling plain = Plain(tiling);
    PrintTilingDataInfo(plain);
}

// The kernel then puts first buffers and the bias into one half, and second buffers and scales into the other.
bool Base::FitsHalvesOfL1() const
{
    const PlainTiling t = Plain(tiling_);
    const auto inGm = [](const MatTilingType& matrix) { return matrix.pos == TPosition::GM && matrix.scalePos == TPosition::GM; };
    if (t.usedCoreNum == 0 || mmConfigType != 1 || !inGm(aType_) || !inGm(bType_) || (isBias && !inGm(biasType_))) {
        return false;
    }
    const int64_t tiles = BytesOfA(*this, t.baseM, t.baseK) * t.stepM * t.stepKa + BytesOfB(*this, t.baseN, t.baseK) * t.stepN * t.stepKb;
    const int64_t scales = madType_ == MatrixMadType::MXMODE ? tiles / 8 : 0;
    const int64_t row = isBias || deqType == DequantType::TENSOR ? t.baseN * sizeof(uint64_t) : 0;
    return tiles + scales + row <= oriBufferPool_.l1Size / 2;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t cores) { return blockDim = cores, 0; }

int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t m, int32_t n, int32_t k)
{
    return SetIfPositive(singleCoreM, m), SetIfPositive(singleCoreN, n), SetIfPositive(singleCoreK, k), 0;
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN, int32_t minK)
{
    return maxSingleM = maxM, maxSingleN = maxN, maxSingleK = maxK, minSingleM = minM, minSingleN = minN, minSingleK = minK, 0;
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t m, int32_t n, int32_t k)
{
    return SetIfPositive(alignSingleM, m), SetIfPositive(alignSingleN, n), SetIfPositive(alignSingleK, k), 0;
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k)
{
    m = tiling_.get_singleCoreM(), n = tiling_.get_singleCoreN(), k = tiling_.get_singleCoreK();
    return m > 0 ? 0 : -1;
}

static int32_t CountCores(const Base& tiler, int32_t& cores, int32_t& alongM, int32_t& alongN)
{
    cores = tiler.tiling_.get_usedCoreNum();
    alongM = cores > 0 ? Pieces(Given(tiler.singleM, tiler.orgM), tiler.tiling_.get_singleCoreM()) : 0;
    alongN = cores > 0 ? Pieces(Given(tiler.singleN, tiler.orgN), tiler.tiling_.get_singleCoreN()) : 0;
    return cores > 0 ? 0 : -1;
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN)
{
    return CountCores(*this, cores, alongM, alongN);
}

int32_t BatchMatmulTiling::GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN, int32_t& batchCoresM, int32_t& batchCoresN)
{
    batchCoresM = Pieces(batchM, singleBatchM), batchCoresN = Pieces(batchN, singleBatchN);
    return CountCores(*this, cores, alongM, alongN);
}

#define ENTRIES(Tiler, Sizes)                                                                                  \
    int64_t Tiler::GetTiling(optiling::TCubeTiling& tiling) { return Answer(tiling); }                         \
    int64_t Tiler::GetTiling(PlainTiling& tiling) { return Answer(tiling); }                                   \
    extern "C" int32_t Sizes(optiling::TCubeTiling& tiling, SysTilingTempBufSize& sizes) { return Gather(Plain(tiling), sizes); } \
    extern "C" int32_t Sizes##V2(PlainTiling& tiling, SysTilingTempBufSize& sizes) { return Gather(tiling, sizes); }
ENTRIES(MatmulApiTiling, MatmulGetTmpBufSize)
ENTRIES(MultiCoreMatmulTiling, MultiCoreMatmulGetTmpBufSize)
ENTRIES(BatchMatmulTiling, BatchMatmulGetTmpBufSize)

}  // namespace matmul_tiling
