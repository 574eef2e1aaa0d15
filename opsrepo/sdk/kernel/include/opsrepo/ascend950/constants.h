// ascend950's sizes.
#pragma once

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = 256, VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH, ONE_BLOCK_SIZE = 32;
constexpr uint32_t B64_DATA_NUM_PER_REPEAT = 32, B4_BYTE_SIZE_PER_REPEAT = 64;

}  // namespace AscendC

// The chip's compiler has it outside any namespace too.
using AscendC::g_coreType;
