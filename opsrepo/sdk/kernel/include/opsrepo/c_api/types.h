// The C API's types and constants. Some serve only functions that are not emulated.
#pragma once

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

constexpr uint16_t ASC_C_API_ONE_DATABLOCK_SIZE = 32, ASC_C_API_DATABLOCK_NUM = 8;
constexpr uint16_t ASC_C_API_REDUCE_DEFAULT_REPEAT_STRIDE = 1;
constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4, ASC_VDEQ_SIZE = 16;

namespace opsrepo {
struct InBothWidths {
    uint8_t U8;
    uint16_t U16 = U8;
};
}  // namespace opsrepo
constexpr opsrepo::InBothWidths ASC_C_API_DEFAULT_REPEAT{1}, ASC_C_API_DEFAULT_BLOCK_STRIDE{1},
    ASC_C_API_DEFAULT_REPEAT_STRIDE{8}, ASC_C_API_HALF_DEFAULT_REPEAT_STRIDE{4},
    ASC_C_API_ONE_FOURTH_DEFAULT_REPEAT_STRIDE{2};

enum class QuantMode_post { NoConv };

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_KEEP = 4, NOTALLOC_CLEAN, NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t { NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_CLEAN = 4 };

// A register, as one word and as its fields.
#define OPSREPO_REGISTER(name, initial, value, usual, ...) \
    constexpr uint64_t initial = value;                    \
    union name {                                           \
        uint64_t config = initial;                         \
        struct { __VA_ARGS__; };                           \
    };                                                     \
    constexpr name usual {}
OPSREPO_REGISTER(asc_store_atomic_config, ASC_STORE_ATOMIC_DEFAULT_VALUE, 0, ASC_STORE_ATOMIC_DEFAULT_CFG,
                 uint64_t atomic_type : 3, atomic_op : 2);
OPSREPO_REGISTER(asc_fill_value_config, ASC_FILL_VALUE_DEFAULT_VALUE, 0, ASC_FILL_VALUE_DEFAULT_CFG,
                 uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15);
OPSREPO_REGISTER(asc_set_l0c_copy_params_config, ASC_DEFAULT_SET_L0C_COPY_PARAMS_CONFIG_VALUE, 0,
                 ASC_DEFAULT_SET_L0C_COPY_PARAMS_CFG, uint64_t nd_num : 16, src_nd_stride : 16, dst_nd_stride : 16);
OPSREPO_REGISTER(asc_load3d_v2_config, ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE, 1 << 16, ASC_DEFAULT_LOAD3D_V2_CONFIG,
                 uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1);
OPSREPO_REGISTER(asc_ndim_pad_count_config, ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE, 0, ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG,
                 uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count, loop3_lp_count, loop3_rp_count,
                 loop4_lp_count, loop4_rp_count);
OPSREPO_REGISTER(asc_l13d_fmatrix_config, ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE, 0, ASC_DEFAULT_L13D_FMATRIX_CONFIG,
                 uint16_t l1_height, l1_width;
                 uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size);
#undef OPSREPO_REGISTER
