// What EXTERN_IMPL_BUFPOOL puts in a pool that a kernel writes itself (opsrepo/device/isa/sync/own_pools.py).
#pragma once

#include "opsrepo/api/queues.h"

namespace opsrepo {

// The address and the count are only notes that the kernel keeps for itself.
class OwnPool : public Pool {
public:
    constexpr OwnPool(AscendC::TPosition where, uint32_t blocks) : Pool(~0u, blocks), position(where) {}

    uint32_t& Address(Site site) { return Adopt(site), address; }
    uint8_t* Block(uint8_t number, Site site)
    {
        Adopt(site);
        return reinterpret_cast<uint8_t*>(static_cast<uint64_t>(handle) << 32 | number);
    }
    void Forget(Site site) { Address(site) = 0, count = 0; }
    void Release(Site site)
    {
        if (count) Reset(site);
        Forget(site);
    }

    uint8_t count = 0;

private:
    // InitBufPool knows only of Pool. It shows here as a new handle.
    void Adopt(Site site)
    {
        if (adopted != handle) address = isa::AdoptPool(adopted = handle, position, capacity, site);
    }

    AscendC::TPosition position;
    uint32_t adopted = ~0u, address = 0;
};

}  // namespace opsrepo

#define EXTERN_IMPL_BUFPOOL(Name, Position, Blocks)                                                            \
public:                                                                                                        \
    static constexpr ::AscendC::TPosition poolPos = Position;                                                  \
    static constexpr int bufIDSize = Blocks;                                                                   \
    static constexpr bool isTbufPool = true;                                                                   \
    __aicore__ ~Name() { opsrepoPool.Release(::opsrepo::Site(__FILE__, __LINE__)); }                           \
    __aicore__ operator ::opsrepo::Pool&() { return opsrepoPool; }                                             \
    __aicore__ void Init(OPSREPO_SITE) { opsrepoPool.Forget(site); }                                           \
    __aicore__ void Reset(OPSREPO_SITE) { opsrepoPool.Release(site); }                                         \
    __aicore__ uint8_t* GetBufHandle(uint8_t number, OPSREPO_SITE) { return opsrepoPool.Block(number, site); } \
    __aicore__ uint32_t GetCurAddr(OPSREPO_SITE) { return opsrepoPool.Address(site); }                         \
    __aicore__ void SetCurAddr(uint32_t address, OPSREPO_SITE) { opsrepoPool.Address(site) = address; }        \
    __aicore__ uint8_t GetCurBufSize() { return opsrepoPool.count; }                                           \
    __aicore__ void SetCurBufSize(uint8_t blocks) { opsrepoPool.count = blocks; }                              \
                                                                                                               \
private:                                                                                                       \
    ::opsrepo::OwnPool opsrepoPool{Position, static_cast<uint32_t>(Blocks)}
