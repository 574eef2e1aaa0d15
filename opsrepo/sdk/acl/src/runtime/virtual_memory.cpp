// Addresses and physical memory, managed apart. opsrepo/runtime/ascendcl/virtual_memory.py decides each call.
#include "connection.h"

#define VIRTUAL(method) opsrepo::Request(__func__, "virtual." method)

static int Location(const aclrtPhysicalMemProp* properties) { return properties != nullptr ? int(properties->location.type) : -1; }

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* properties, aclrtMemGranularityOptions, size_t* granularity)
{
    return VIRTUAL("granularity").With("location", Location(properties)).SendFor(granularity);
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size, const aclrtPhysicalMemProp* properties, uint64_t)
{
    return VIRTUAL("allocate").With("size", size).With("location", Location(properties)).SendFor(handle);
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) { return VIRTUAL("free").WithPointer("handle", handle).Send(); }

aclError aclrtReserveMemAddress(void** address, size_t size, size_t, void* wanted, uint64_t)
{
    return VIRTUAL("reserve").With("size", size).WithPointer("wanted", wanted).SendFor(address);
}

aclError aclrtReleaseMemAddress(void* address) { return VIRTUAL("release").WithPointer("address", address).Send(); }

aclError aclrtMapMem(void* address, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t)
{
    return VIRTUAL("map").WithPointer("address", address).With("size", size).With("offset", offset).WithPointer("handle", handle).Send();
}

aclError aclrtUnmapMem(void* address) { return VIRTUAL("unmap").WithPointer("address", address).Send(); }
