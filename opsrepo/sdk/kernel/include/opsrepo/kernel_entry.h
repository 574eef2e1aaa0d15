// Makes a translation unit a kernel library: it ends with OPSREPO_KERNEL_TABLE({key, entry}, ...).
#pragma once

#include "opsrepo/record.h"

namespace opsrepo {

struct KeyedEntry {
    uint64_t key;
    OpsrepoEntry entry;
};

template <size_t Count>
OPSREPO_OUTLINE OpsrepoEntry FindEntry(const KeyedEntry (&table)[Count], uint64_t key)
{
    for (const KeyedEntry& row : table) {
        if (row.entry && row.key == key) return row.entry;
    }
    return nullptr;
}

}  // namespace opsrepo

#define OPSREPO_EXPORT extern "C" __attribute__((visibility("default")))

#define OPSREPO_KERNEL_TABLE(...)                                                                        \
    OPSREPO_EXPORT const uint32_t opsrepo_link_version = OPSREPO_LINK_VERSION;                           \
    OPSREPO_EXPORT OpsrepoEntry opsrepo_find_kernel(OpsrepoLink* opsrepo_device, uint64_t opsrepo_key)   \
    {                                                                                                    \
        static const ::opsrepo::KeyedEntry opsrepo_table[] = {{0, nullptr}, __VA_ARGS__};                \
        ::opsrepo::Attach(opsrepo_device);                                                               \
        return ::opsrepo::FindEntry(opsrepo_table, opsrepo_key);                                         \
    }

// What the cube cores of a mixed kernel run.
#define OPSREPO_CUBE_KERNEL_TABLE(...)                                                                   \
    OPSREPO_EXPORT OpsrepoEntry opsrepo_find_cube_kernel(uint64_t opsrepo_key)                           \
    {                                                                                                    \
        static const ::opsrepo::KeyedEntry opsrepo_table[] = {__VA_ARGS__};                              \
        return ::opsrepo::FindEntry(opsrepo_table, opsrepo_key);                                         \
    }
