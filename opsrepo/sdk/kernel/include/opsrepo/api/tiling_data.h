// What GET_TILING_DATA and its kin call.
#pragma once

namespace opsrepo {

// In src/prebuilt.cpp.
void CopyTiling(void* destination, const void* source, size_t offset, size_t bytes, Site site = Site());

}  // namespace opsrepo
