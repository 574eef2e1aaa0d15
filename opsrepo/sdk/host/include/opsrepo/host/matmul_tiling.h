// The matmul tilers. One can be made, so that it may be a member. Each of its functions fails by name.
#pragma once

#include <map>

#include "opsrepo/generated/high_level.h"
#include "opsrepo/host/not_emulated.h"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

using half = double;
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

#define OPSREPO_TILER_CALL OPSREPO_NEEDS_CUBE((std::string("a matmul tiler's ") + __func__).c_str())

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo&) {}
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition, CubeFormat, DataType, bool = false) OPSREPO_TILER_CALL
    int32_t SetBType(TPosition, CubeFormat, DataType, bool = false) OPSREPO_TILER_CALL
    int32_t SetCType(TPosition, CubeFormat, DataType) OPSREPO_TILER_CALL
    int32_t SetBiasType(TPosition, CubeFormat, DataType) OPSREPO_TILER_CALL
    int32_t SetScaleAType(TPosition, CubeFormat, bool = false) OPSREPO_TILER_CALL
    int32_t SetScaleBType(TPosition, CubeFormat, bool = true) OPSREPO_TILER_CALL
    int32_t SetDequantType(DequantType) OPSREPO_TILER_CALL
    int32_t SetShape(int32_t, int32_t, int32_t) OPSREPO_TILER_CALL
    int32_t SetOrgShape(int32_t, int32_t, int32_t, int32_t = 0) OPSREPO_TILER_CALL
    int32_t SetALayout(int32_t, int32_t, int32_t, int32_t, int32_t) OPSREPO_TILER_CALL
    int32_t SetBLayout(int32_t, int32_t, int32_t, int32_t, int32_t) OPSREPO_TILER_CALL
    int32_t SetCLayout(int32_t, int32_t, int32_t, int32_t, int32_t) OPSREPO_TILER_CALL
    int32_t SetBatchInfoForNormal(int32_t, int32_t, int32_t, int32_t, int32_t) OPSREPO_TILER_CALL
    int32_t SetBatchNum(int32_t) OPSREPO_TILER_CALL
    int32_t EnableBias(bool = false) OPSREPO_TILER_CALL
    int32_t SetBias(bool = false) OPSREPO_TILER_CALL
    int32_t SetSparse(bool = false) OPSREPO_TILER_CALL
    int32_t SetFixSplit(int32_t = -1, int32_t = -1, int32_t = -1) OPSREPO_TILER_CALL
    int32_t SetBufferSpace(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) OPSREPO_TILER_CALL
    int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) OPSREPO_TILER_CALL
    int32_t SetTraverse(MatrixTraverse) OPSREPO_TILER_CALL
    int32_t SetMadType(MatrixMadType) OPSREPO_TILER_CALL
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) OPSREPO_TILER_CALL
    void SetMatmulConfigParams(const MatmulConfigParams&) OPSREPO_TILER_CALL
    void SetMatmulConfigParams(int32_t = 1, bool = false, ScheduleType = {}, MatrixTraverse = {}, bool = false) OPSREPO_TILER_CALL
    bool EnableL1BankConflictOptimise() OPSREPO_TILER_CALL
    int32_t GetBaseM() const OPSREPO_TILER_CALL
    int32_t GetBaseN() const OPSREPO_TILER_CALL
    int32_t GetBaseK() const OPSREPO_TILER_CALL
    int64_t GetTiling(optiling::TCubeTiling&) OPSREPO_TILER_CALL
    int64_t GetTiling(AscendC::tiling::TCubeTiling&) OPSREPO_TILER_CALL
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t) OPSREPO_TILER_CALL
    int32_t SetSingleShape(int32_t = -1, int32_t = -1, int32_t = -1) OPSREPO_TILER_CALL
    int32_t SetSingleRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) OPSREPO_TILER_CALL
    int32_t SetAlignSplit(int32_t, int32_t, int32_t) OPSREPO_TILER_CALL
    void EnableMultiCoreSplitK(bool) OPSREPO_TILER_CALL
    void SetSplitK(bool) OPSREPO_TILER_CALL
    int32_t GetSingleShape(int32_t&, int32_t&, int32_t&) OPSREPO_TILER_CALL
    int32_t GetCoreNum(int32_t&, int32_t&, int32_t&) OPSREPO_TILER_CALL
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t&, int32_t&, int32_t&, int32_t&, int32_t&) OPSREPO_TILER_CALL
};

#undef OPSREPO_TILER_CALL

}  // namespace matmul_tiling

#define OPSREPO_BUFFER_SIZES(Name)                                                                            \
    inline int32_t Name(optiling::TCubeTiling&, matmul_tiling::SysTilingTempBufSize&) OPSREPO_NEEDS_CUBE(__func__) \
    inline int32_t Name##V2(AscendC::tiling::TCubeTiling&, matmul_tiling::SysTilingTempBufSize&) OPSREPO_NEEDS_CUBE(__func__)
OPSREPO_BUFFER_SIZES(MatmulGetTmpBufSize)
OPSREPO_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
OPSREPO_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
#undef OPSREPO_BUFFER_SIZES
