// The matmul tilers. They hold no std::string, so that sources of either C++ library ABI can use them.
#pragma once

#include <map>

#include "opsrepo/generated/high_level.h"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

#ifndef OPSREPO_PROGRAM  // there it would clash with the kernel's
using half = double;
#endif
constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8,
    DT_QINT16, DT_QINT32, DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16,
    DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN, DT_FLOAT8_E5M2,
    DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX,
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX
};
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class TilingPolicy : int32_t { FIXED_A_TSCM, FIXED_B_TSCM, FIXED_A_B_TSCM, NO_POLICY };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

extern const std::map<DataType, uint32_t> DTYPE_BIT_TAB, DTYPE_BYTE_TAB;

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatTilingType {
    TPosition pos = TPosition::GM;
    CubeFormat type = CubeFormat::ND;
    DataType dataType = DataType::DT_FLOAT;
    bool isTrans = false, isDB = false, hasSetScaleType = false;
    TPosition scalePos = TPosition::GM;
    CubeFormat scaleType = CubeFormat::ND;
    bool isScaleTrans = false;
};

struct BufferPool {
    int32_t l1Size, l0CSize, ubSize, l0ASize, l0BSize, btSize;
    int32_t l1AlignSize, l0CAlignSize, l0AAlignSize, l0BAlignSize, ubAlignSize;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool cachesUb = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool vectorConverts = false)
        : mmConfigType(type), enableL1CacheUB(cachesUb), scheduleType(schedule), traverse(order), enVecND2NZ(vectorConverts)
    {}
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

// Whatever returns a number returns 0 for success and -1 for failure. A size of -1 is left to the tiler.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase();
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform);
    explicit MatmulApiTilingBase(const PlatformInfo& platform);
    virtual ~MatmulApiTilingBase();

    int32_t SetAType(TPosition position, CubeFormat format, DataType dtype, bool transposed = false);
    int32_t SetBType(TPosition position, CubeFormat format, DataType dtype, bool transposed = false);
    int32_t SetCType(TPosition position, CubeFormat format, DataType dtype);
    int32_t SetBiasType(TPosition position, CubeFormat format, DataType dtype);
    int32_t SetScaleAType(TPosition position, CubeFormat format, bool transposed = false);
    int32_t SetScaleBType(TPosition position, CubeFormat format, bool transposed = true);
    int32_t SetDequantType(DequantType type);
    virtual int32_t SetShape(int32_t m, int32_t n, int32_t k);
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k);
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
    int32_t SetBatchNum(int32_t batch);
    int32_t EnableBias(bool enabled = false);
    int32_t SetBias(bool enabled = false);
    int32_t SetSparse(bool sparse = false);
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1);
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t biasTable = -1);
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                          int32_t minK = -1);
    int32_t SetTraverse(MatrixTraverse order);
    int32_t SetMadType(MatrixMadType type);
    int32_t SetDoubleBuffer(bool a, bool b, bool c, bool bias, bool toNz = true, bool toNd = true);
    void SetMatmulConfigParams(const MatmulConfigParams& params);
    void SetMatmulConfigParams(int32_t type = 1, bool cachesUb = false, ScheduleType schedule = {},
                               MatrixTraverse order = {}, bool vectorConverts = false);
    int32_t GetBaseM() const { return baseM; }
    int32_t GetBaseN() const { return baseN; }
    int32_t GetBaseK() const { return baseK; }
    virtual int64_t GetTiling(optiling::TCubeTiling& tiling) = 0;
    virtual int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) = 0;

    // The toolkit's are public too, and operators reach into them.
    optiling::TCubeTiling tiling_;
    MatTilingType aType_, bType_, cType_, biasType_;
    int32_t blockDim = 1;
    int32_t orgM = -1, orgN = -1, orgKa = -1, orgKb = -1;
    int32_t singleM = -1, singleN = -1, singleK = -1;  // of SetShape: all the work, despite their names
    int32_t singleCoreM = -1, singleCoreN = -1, singleCoreK = -1;
    int32_t maxSingleM = 0, maxSingleN = 0, maxSingleK = 0, minSingleM = 0, minSingleN = 0, minSingleK = 0;
    int32_t alignSingleM = 1, alignSingleN = 1, alignSingleK = 1;
    int32_t baseM = -1, baseN = -1, baseK = -1;
    struct MnmAdjust {
        int32_t maxBaseM, maxBaseN, maxBaseK, minBaseM, minBaseN, minBaseK;
    } adjust_{INT32_MAX, INT32_MAX, INT32_MAX, 0, 0, 0};
    int32_t aLayoutInfoB = 0, aLayoutInfoS = 0, aLayoutInfoN = 0, aLayoutInfoG = 0, aLayoutInfoD = 0;
    int32_t bLayoutInfoB = 0, bLayoutInfoS = 0, bLayoutInfoN = 0, bLayoutInfoG = 0, bLayoutInfoD = 0;
    int32_t cLayoutInfoB = 0, cLayoutInfoS1 = 0, cLayoutInfoN = 0, cLayoutInfoG = 0, cLayoutInfoS2 = 0;
    int32_t batchNum = 0, batchM = 1, batchN = 1, singleBatchM = 1, singleBatchN = 1;
    BufferPool oriBufferPool_, bufferPool_;
    MatrixTraverse traverse_ = MatrixTraverse::NOSET;
    MatrixMadType madType_ = MatrixMadType::NORMAL;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    DequantType deqType = DequantType::SCALAR;
    platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
    int32_t mmConfigType = 1;
    bool isBias = false, isSparse_ = false, enableSplitK_ = false, isBMNKBmm = false, isSupportL0c2Out = true;
    bool transND2NZ_ = false, transNZ2ND_ = false, enableL1CacheUB = false, enVecND2NZ = false;

protected:
    virtual int64_t Compute() = 0;
    void SetFinalTiling(optiling::TCubeTiling& tiling);
    void SetFinalTiling(AscendC::tiling::TCubeTiling& tiling);
    bool CheckSetParam();
    void PrintTilingData();
    void PrintTilingDataInfo(optiling::TCubeTiling& tiling) const;
    void PrintTilingDataInfo(AscendC::tiling::TCubeTiling& tiling) const;

    template <typename Tiling>
    int64_t Answer(Tiling& tiling);
    int64_t ComputeAnswer();
    bool FitsHalvesOfL1() const;

private:
    int32_t coresOfChip_ = INT32_MAX;
};

#define OPSREPO_TILER(Name)                                                                                 \
public:                                                                                                     \
    Name() {}                                                                                               \
    explicit Name(const platform_ascendc::PlatformAscendC& platform) : MatmulApiTilingBase(platform) {}     \
    int64_t GetTiling(optiling::TCubeTiling& tiling) override;                                              \
    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) override;                                       \
                                                                                                            \
protected:                                                                                                  \
    int64_t Compute() override { return ComputeAnswer(); }

class MatmulApiTiling : public MatmulApiTilingBase {
    OPSREPO_TILER(MatmulApiTiling)

public:
    explicit MatmulApiTiling(const PlatformInfo& platform) : MatmulApiTilingBase(platform) {}
    bool EnableL1BankConflictOptimise() { return FitsHalvesOfL1(); }
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
    OPSREPO_TILER(MultiCoreMatmulTiling)

public:
    explicit MultiCoreMatmulTiling(const PlatformInfo& platform) : MatmulApiTilingBase(platform) {}
    int32_t SetDim(int32_t cores);
    virtual int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
    virtual int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                                   int32_t minN = -1, int32_t minK = -1);
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k);
    void EnableMultiCoreSplitK(bool enabled) { enableSplitK_ = enabled; }
    void SetSplitK(bool enabled) { enableSplitK_ = enabled; }
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k);
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN);
    bool EnableL1BankConflictOptimise() { return FitsHalvesOfL1(); }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
    OPSREPO_TILER(BatchMatmulTiling)

public:
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN, int32_t& batchCoresM, int32_t& batchCoresN);
};

#undef OPSREPO_TILER

}  // namespace matmul_tiling

// Each raises the sizes to what the tiling needs, so that one struct can gather those of several.
#define OPSREPO_BUFFER_SIZES(Name)                                                                  \
    extern "C" int32_t Name(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes); \
    extern "C" int32_t Name##V2(AscendC::tiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes);
OPSREPO_BUFFER_SIZES(MatmulGetTmpBufSize)
OPSREPO_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
OPSREPO_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
#undef OPSREPO_BUFFER_SIZES
