// What GET_TILING_DATA and its kin call.
#pragma once

namespace opsrepo {

OPSREPO_OUTLINE void CopyTiling(void* destination, const void* source, size_t offset, size_t bytes, Site site = Site())
{
    const uint8_t* start = static_cast<const uint8_t*>(source) + offset;
    if (device->tiling <= source && source <= device->tiling_end && start + bytes > device->tiling_end) {
        const size_t given = start < device->tiling_end ? device->tiling_end - start : 0;
        __builtin_memset(destination, isa::ReadPastTiling(start + bytes - device->tiling, site), bytes);
        opsrepo_copy_unlogged(destination, start, given);
    } else {
        opsrepo_copy_unlogged(destination, start, bytes);
    }
}

}  // namespace opsrepo
