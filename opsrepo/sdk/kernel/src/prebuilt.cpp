// What nearly every kernel calls and no kernel can change. Compiling it once shortens each kernel's build.
#define OPSREPO_PREBUILDING
#include "kernel_operator.h"

namespace opsrepo {

Record::Record(const char* signature, Site site) : next(device->record)
{
    Words(reinterpret_cast<uint64_t>(signature), reinterpret_cast<uint64_t>(site.file), site.line);
}

void Record::Words(uint64_t head, uint64_t first, uint64_t second)
{
    if (next == device->record + OPSREPO_RECORD_WORDS) __builtin_trap();
    next[0] = head, next[1] = first, next[2] = second;
    next += 3;
}

void Record::Address(uint64_t head, const volatile void* address)
{
    if (addresses == OPSREPO_ADDRESSES) __builtin_trap();
    device->addresses[addresses] = reinterpret_cast<uint64_t>(address);
    Words(head, addresses++);
}

void CopyTiling(void* destination, const void* source, size_t offset, size_t bytes, Site site)
{
    const uint8_t* start = static_cast<const uint8_t*>(source) + offset;
    if (device->tiling <= source && source <= device->tiling_end && start + bytes > device->tiling_end) {
        const size_t given = start < device->tiling_end ? device->tiling_end - start : 0;
        __builtin_memset(destination, isa::ReadPastTiling(start + bytes - device->tiling, site), bytes);
        bytes = given;
    }
    opsrepo_copy_unlogged(destination, start, bytes);
}

}  // namespace opsrepo
