// Which of its valid answers the matmul tiler gives.
#pragma once

#include <cstdint>

namespace opsrepo::host {

constexpr int32_t TILER_VARIANTS = 4;  // users replay them by number, so only add to them

// Of the running tiling call.
struct TilerUse {
    int32_t variant = -1;  // -1 leaves it to OPSREPO_TILER_VARIANT
    bool wasAsked = false;
};
inline TilerUse tilerUse;

}  // namespace opsrepo::host
