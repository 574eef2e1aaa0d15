// What the tiling function tells the kernel. Host and device both compile this file.
#ifndef MATMUL_LEAKY_RELU_TILING_DATA_H
#define MATMUL_LEAKY_RELU_TILING_DATA_H

#include "kernel_tiling/kernel_tiling.h"

struct MatmulLeakyReluTilingData {
    AscendC::tiling::TCubeTiling cube;  // the shapes, each core's share, and the tile that one Iterate makes
};

#endif  // MATMUL_LEAKY_RELU_TILING_DATA_H
