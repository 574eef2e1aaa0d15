// The type that a dtype's number in a tiling key stands for.
#pragma once

#include "graph/c_types.h"
#include "opsrepo/numbers.h"

template <int Code>
struct TypeFromId { using type = void; };

#define OPSREPO_TYPE(code, Type) template <> struct TypeFromId<C_DT_##code> { using type = Type; };
OPSREPO_TYPE(FLOAT, float)
OPSREPO_TYPE(FLOAT16, half)
OPSREPO_TYPE(BF16, bfloat16_t)
OPSREPO_TYPE(DOUBLE, double)
OPSREPO_TYPE(BOOL, bool)
OPSREPO_TYPE(INT4, int4b_t)
OPSREPO_TYPE(INT8, int8_t)
OPSREPO_TYPE(INT16, int16_t)
OPSREPO_TYPE(INT32, int32_t)
OPSREPO_TYPE(INT64, int64_t)
OPSREPO_TYPE(UINT8, uint8_t)
OPSREPO_TYPE(UINT16, uint16_t)
OPSREPO_TYPE(UINT32, uint32_t)
OPSREPO_TYPE(UINT64, uint64_t)
#if __NPU_ARCH__ == 3510
OPSREPO_TYPE(COMPLEX32, complex32)
OPSREPO_TYPE(COMPLEX64, complex64)
OPSREPO_TYPE(HIFLOAT8, hifloat8_t)
OPSREPO_TYPE(FLOAT8_E5M2, fp8_e5m2_t)
OPSREPO_TYPE(FLOAT8_E4M3FN, fp8_e4m3fn_t)
OPSREPO_TYPE(FLOAT4_E2M1, fp4x2_e2m1_t)
OPSREPO_TYPE(FLOAT4_E1M2, fp4x2_e1m2_t)
#endif
#undef OPSREPO_TYPE
