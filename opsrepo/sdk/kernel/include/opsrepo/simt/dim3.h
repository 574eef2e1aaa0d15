// The extents of a grid or of a block of threads. Host code has this too.
#pragma once

#include <stdint.h>

namespace cce {

struct dim3 {
    uint32_t x, y, z;

    constexpr dim3(uint32_t alongX = 1, uint32_t alongY = 1, uint32_t alongZ = 1) : x(alongX), y(alongY), z(alongZ) {}
};

}  // namespace cce

using cce::dim3;
