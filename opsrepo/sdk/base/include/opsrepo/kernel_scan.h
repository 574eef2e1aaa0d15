// Turns what a kernel's source says about its keys into markers. opsrepo/toolchain/kernels/scan.py finds them in the
// preprocessor's output; nothing is ever compiled with this file.
#pragma once

#define ASCENDC_TPL_ARGS_DECL(op, ...) opsrepo_scan_declare(__VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, ...) opsrepo_field(__LINE__, uint, #name, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) opsrepo_field(__LINE__, bool, #name, 1, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) opsrepo_field(__LINE__, dtype, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) opsrepo_field(__LINE__, datatype, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) opsrepo_field(__LINE__, format, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) opsrepo_field(__LINE__, kernel_type, #name, 8, __VA_ARGS__)

#define ASCENDC_TPL_SEL(...) opsrepo_scan_select(__VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) opsrepo_group(__LINE__, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) opsrepo_field(__LINE__, uint, #name, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) opsrepo_field(__LINE__, bool, #name, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) opsrepo_field(__LINE__, dtype, #name, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) opsrepo_field(__LINE__, datatype, #name, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) opsrepo_field(__LINE__, format, #name, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) opsrepo_field(__LINE__, kernel_type, #name, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) opsrepo_field(__LINE__, group_kernel_type, "", __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) opsrepo_field(__LINE__, deterministic, "", __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) opsrepo_field(__LINE__, tiling_struct, "", __VA_ARGS__)

#undef __global__
#undef GET_TILING_DATA
#undef KERNEL_TASK_TYPE
#undef KERNEL_TASK_TYPE_DEFAULT
#undef REGISTER_TILING_DEFAULT
#undef REGISTER_TILING_FOR_TILINGKEY
#undef TILING_KEY_IS
#undef TILING_KEY_LIST
#undef TILING_KEY_VAR

#define __global__ opsrepo_scan_global()
#define GET_TILING_DATA(...) opsrepo_scan_get_tiling_data()
#define KERNEL_TASK_TYPE(key, type) opsrepo_scan_task_type(key, type)
#define KERNEL_TASK_TYPE_DEFAULT(type) opsrepo_scan_default_task_type(type)
#define REGISTER_TILING_DEFAULT(...) opsrepo_scan_default_struct(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) opsrepo_scan_struct_for(condition, __VA_ARGS__)
// A comparison, so that it is still an expression in #if.
#define TILING_KEY_IS(key) (opsrepo_scan_key == (key))
#define TILING_KEY_LIST(...) (OPSREPO_ANY_KEY(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1)(__VA_ARGS__))
#define OPSREPO_ANY_KEY(a, b, c, d, e, f, g, h, count, ...) OPSREPO_KEYS_##count
#define OPSREPO_KEYS_1(key) TILING_KEY_IS(key)
#define OPSREPO_KEYS_2(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_1(__VA_ARGS__)
#define OPSREPO_KEYS_3(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_2(__VA_ARGS__)
#define OPSREPO_KEYS_4(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_3(__VA_ARGS__)
#define OPSREPO_KEYS_5(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_4(__VA_ARGS__)
#define OPSREPO_KEYS_6(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_5(__VA_ARGS__)
#define OPSREPO_KEYS_7(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_6(__VA_ARGS__)
#define OPSREPO_KEYS_8(key, ...) TILING_KEY_IS(key) || OPSREPO_KEYS_7(__VA_ARGS__)
