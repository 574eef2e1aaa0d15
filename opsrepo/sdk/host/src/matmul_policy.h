// How a product is cut: into the cores' shares, a share into base tiles, and those into loads of L1.
#pragma once

#include "opsrepo/host/matmul_tiling.h"

namespace opsrepo::host {

// Fills in what is a matter of choice. Returns why there is no valid answer, or null.
const char* ChooseTiling(const matmul_tiling::MatmulApiTilingBase& request, int32_t cores, int32_t variant,
                         AscendC::tiling::TCubeTiling& tiling);

// What a base tile takes in L1 or L0, padded to whole fractals.
int64_t BytesOfA(const matmul_tiling::MatmulApiTilingBase& request, int64_t m, int64_t k);
int64_t BytesOfB(const matmul_tiling::MatmulApiTilingBase& request, int64_t n, int64_t k);

inline int64_t Pieces(int64_t whole, int64_t piece) { return (whole + piece - 1) / piece; }
inline int64_t Given(int64_t size, int64_t otherwise) { return size != -1 ? size : otherwise; }

}  // namespace opsrepo::host
