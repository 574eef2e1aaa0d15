// What the tiling function tells the kernel. Host and device both compile this file.
#ifndef SOFT_SIGN_TILING_DATA_H
#define SOFT_SIGN_TILING_DATA_H

#include <cstdint>

namespace NsSoftSign {
constexpr int32_t BUFFER_NUM = 2;
// The floats in 256 bytes, which is one register, or one repeat of a classic instruction.
constexpr uint32_t LANES = 64;
}  // namespace NsSoftSign

struct SoftSignTilingData {
    int64_t totalLength;  // elements in each tensor
    int64_t tileLength;   // elements in a tile, a multiple of LANES; the very last tile may be shorter
};

#endif  // SOFT_SIGN_TILING_DATA_H
