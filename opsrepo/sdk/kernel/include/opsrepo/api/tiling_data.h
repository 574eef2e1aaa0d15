// What GET_TILING_DATA and its kin call.
#pragma once

namespace opsrepo {

// In src/prebuilt.cpp.
void CopyTiling(void* destination, const void* source, size_t offset, size_t bytes, Site site = Site());

}  // namespace opsrepo

#if defined(__has_builtin) && !defined(OPSREPO_PUBLIC_NAMES_ONLY)
#if __has_builtin(__builtin_bit_cast)
// The chip's compiler has this, to make constant tiling data from its bytes.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes)
{
    struct { uint8_t each[sizeof(T)]; } copy{};
    for (size_t at = 0; at < sizeof(T); ++at) copy.each[at] = bytes[at];
    return __builtin_bit_cast(T, copy);
}
#endif
#endif
