// The toolkit's undocumented constants and macros. Their types matter, since templates deduce from them.
#pragma once

namespace AscendC {

// Blocks and repeats.
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32, DEFAULT_BLOCK_SIZE = 256, MIN_BLOCK_LEN = 1, MIN_REPEAT_TIMES = 0;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, HALF_REPEAT_SIZE = 128, MAX_REPEAT_HALF_SIZE = 128 * 255;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64, FLOAT_REPEAT_SIZE = 64, MAX_REPEAT_FLOAT_SIZE = 64 * 255;
constexpr uint32_t BRCB_MAX_REPEAT_SIZE = 8 * 255, INT4_BIT_NUM = 4, INT4_TWO = 2;
constexpr bool DEFAULT_REPEAT_STRIDE_MODE = false, STRIDE_SIZE_MODE = false;

// Masks.
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
constexpr uint16_t MAX_HALF_MASK_LEN = 64, MASK_ARRAY_SIZE = 4;
constexpr uint64_t CONST_MASK_VALUE = 1ull << 63;

// Single instructions.
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1, VREDUCE_PER_REP_OUTPUT = 2, VA_REG_ARRAY_LEN = 8;
constexpr uint32_t PAIR_REDUCE_REPEAT_STRIDE_LEN = 128, PAIR_REDUCE_SUM_MERGES = 2;
constexpr uint32_t REDUCEV2_MODE_ONE = 1, REDUCEV2_MODE_TWO = 2, REDUCEV2_MODE_THREE = 3, REDUCEV2_MODE_SEVEN = 7;
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2, DROPOUT_MODE_BIT_ALIGN = 3,
                   DROPOUT_MODE_BIT_MISALIGN = 4;
constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16, PAD_SIZE = 4;
constexpr int32_t DEQ_SHIFT_LEFT_17_BIT = 1 << 17;
constexpr float DEQ_SHIFT_RIGHT_17_BIT = 0x1p-17f;
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2, defaultGahterMaskMode = defaultGatherMaskMode;

// Plain numbers, and the bits of special floats.
constexpr int32_t HALF_FACTOR = 2, DOUBLE_FACTOR = 2, K_MAX_DIM = 8;
constexpr uint32_t TWO_OF_STACK_BUFFER = 2, THREE_OF_STACK_BUFFER = 3, POWER_TWO = 2, POWER_THREE = 3;
constexpr uint16_t VALUE_512 = 512, UINT12_MAX = 0xFFF, UINT15_MAX = 0x7FFF;
constexpr uint32_t F32_INF = 0x7F800000, F32_NEG_INF = 0xFF800000, F32_NAN = 0x7FC00000;

// Flags, events and bits of the control register.
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
constexpr uint16_t SYNC_MODE_SHIFT_VALUE = 4, SYNC_FLAG_SHIFT_VALUE = 8;
constexpr int32_t QUE_MAX_EVENT = 8, CTRL_46_BIT = 46, CTRL_47_BIT = 47, CTRL_48_BIT = 48, CTRL_53_BIT = 53;
constexpr TEventID INVALID_TEVENTID = -1;

#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
// Memories. A vector kernel's headers may size the cube's too.
constexpr uint32_t CACHE_LINE_SIZE = 64, TOTAL_L1_SIZE = (512 << 10) - (__NPU_ARCH__ == 2201 ? 128 : 0);
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10, TOTAL_L0C_SIZE = OPSREPO_L0C_BYTES;
constexpr int32_t CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
#endif

}  // namespace AscendC

// Only a debugging build for the chip acts on these.
#define DEBUG_CODE(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define ASCENDC_DEBUG_WARNING(...)

#define ASCENDC_REPORT_NOT_SUPPORT(condition, ...) { OPSREPO_ASSERT(false, condition); }
#define ASCEND_IS_AICORE constexpr(__NPU_ARCH__ == 2002)
#define ASCENDC_SHAPE(rank, ...) rank, ::opsrepo::Sizes{{__VA_ARGS__}}.values
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)

namespace opsrepo {
struct Sizes {
    uint32_t values[AscendC::K_MAX_SHAPE_DIM];
};
}  // namespace opsrepo
