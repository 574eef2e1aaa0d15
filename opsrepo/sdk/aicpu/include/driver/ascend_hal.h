// Of the driver's interface, only the copy that AI CPU kernels use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

using DVdeviceptr = uintptr_t;
enum drvError_t { DRV_ERROR_NONE = 0, DRV_ERROR_INVALID_VALUE = 3, DRV_ERROR_NOT_SUPPORT = 0xfffe };

// Weak, since kernels test its address.
__attribute__((weak)) drvError_t halSdmaCopy(DVdeviceptr to, size_t room, DVdeviceptr from, size_t bytes)
{
    if (to == 0 || from == 0 || bytes > room) {
        return DRV_ERROR_INVALID_VALUE;
    }
    std::memmove(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), bytes);
    return DRV_ERROR_NONE;
}
