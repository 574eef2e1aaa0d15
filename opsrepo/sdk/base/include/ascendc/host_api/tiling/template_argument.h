// Tiling-key templates. An operator's key header is read three ways: host code encodes keys with it, a scan of the
// kernel's source lists the instances to build (opsrepo/kernel_scan.h), and the kernel itself needs only the constants.
#pragma once

#include "graph/c_types.h"
#ifdef OPSREPO_KERNEL_OPERATOR_H
#include "opsrepo/type_from_id.h"
#endif

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

#if defined(OPSREPO_SCAN)
// opsrepo/kernel_scan.h has defined the rest.
#elif defined(OPSREPO_KERNEL_ENTRY)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include "opsrepo/tiling_key.h"

#define OPSREPO_KEY_FIELD(kind, bits, ...) ::opsrepo::tiling_key::Field{::opsrepo::tiling_key::kind, bits, {__VA_ARGS__}}

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) OPSREPO_KEY_FIELD(INDEX, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) OPSREPO_KEY_FIELD(VALUE, 1, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) OPSREPO_KEY_FIELD(VALUE, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) OPSREPO_KEY_FIELD(VALUE, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) OPSREPO_KEY_FIELD(VALUE, 8, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) OPSREPO_KEY_FIELD(VALUE, 8, __VA_ARGS__)

// Selections decide which kernels exist, not how a key is encoded. The launch reports a key that has no kernel.
#define ASCENDC_TPL_SEL(...) static_assert(true, "")

// Static, because the keys of many operators are linked into one library.
#define ASCENDC_TPL_ARGS_DECL(op, ...) static const ::opsrepo::tiling_key::Fields opsrepo_key_fields{__VA_ARGS__}

#define GET_TPL_TILING_KEY(...) ::opsrepo::tiling_key::Encode(opsrepo_key_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...)                       \
    do {                                                          \
        (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__)); \
    } while (false)
#endif
