// TPipe, TQue and TBuf. They hold only handles: the state is the device's (opsrepo/device/isa/sync/{pools,queues}.py).
#pragma once

#define OPSREPO_SITE ::opsrepo::Site site = ::opsrepo::Site()

namespace opsrepo {
class Pool;

// Where the data of a TQue comes from, and where it goes.
constexpr AscendC::TPosition QueueSource(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    switch (position) {
        case P::VECIN: case P::A1: case P::B1: case P::C1: case P::TSCM: return P::GM;
        case P::A2: return P::A1;
        case P::B2: case P::C2PIPE2GM: return P::B1;
        case P::C2: return P::C1;
        default: return position;
    }
}
constexpr AscendC::TPosition QueueTarget(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    return position == P::VECOUT ? P::GM : position == P::CO1 ? P::CO2 : position;
}
}  // namespace opsrepo

namespace AscendC {

using TEventID = int8_t;

template <TPosition Position = TPosition::LCM>
class TBuf {
public:
    template <class T>
    OPSREPO_INLINE LocalTensor<T> Get() const
    {
        return buffer.id ? LocalTensor<T>(buffer) : LocalTensor<T>();
    }
    template <class T>
    LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset) const
    {
        LocalTensor<T> tensor = Get<uint8_t>()[byteOffset].template ReinterpretCast<T>();
        tensor.SetSize(count);
        return tensor;
    }

    // A TBuf synchronises nothing and is always in use, so the queue's methods have nothing to do.
    template <class T> LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <class T> LocalTensor<T> DeQue() const { return Get<T>(); }
    template <class T> void EnQue(const LocalTensor<T>&) const {}
    template <class T> void FreeTensor(const LocalTensor<T>&) const {}

    // For a pool of the kernel's own. The block's length is the one that InitBufHandle gives it.
    void InitStartBufHandle(uint8_t* block, opsrepo::Byte count, uint32_t, OPSREPO_SITE)
    {
        buffer = opsrepo::isa::ViewBlock(first = reinterpret_cast<uint64_t>(block), count, Position, site);
    }
    void InitBufHandle(const void*, uint32_t, uint8_t* block, uint32_t address, uint32_t bytes, OPSREPO_SITE)
    {
        opsrepo::isa::InitBufHandle(first, 0, reinterpret_cast<uint64_t>(block), address, bytes, site);
        if (first == reinterpret_cast<uint64_t>(block)) InitStartBufHandle(block, 1, bytes, site);
    }

private:
    friend class opsrepo::Pool;
    opsrepo::Buffer buffer;
    uint64_t first = 0;
};

template <TPosition Source, TPosition Target, int32_t Depth, auto Mask = 0>
class TQueBind {
public:
    template <class T>
    OPSREPO_INLINE LocalTensor<T> AllocTensor(OPSREPO_SITE)
    {
        static_assert(Depth != 0, "a queue of depth 0 fills a tensor of yours: call AllocTensor(tensor)");
        return LocalTensor<T>(opsrepo::isa::AllocTensor(handle, site));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor, OPSREPO_SITE)
    {
        static_assert(Depth == 0, "only a queue of depth 0 fills a tensor of yours: use what AllocTensor<T>() returns");
        tensor = LocalTensor<T>(opsrepo::isa::AllocTensor(handle, site));
    }

    template <class T>
    OPSREPO_INLINE bool EnQue(const LocalTensor<T>& tensor, OPSREPO_SITE) { return EnQue<Source, Target, T>(tensor, site); }
    template <TPosition From, TPosition To, class T>
    OPSREPO_OUTLINE bool EnQue(const LocalTensor<T>& tensor, OPSREPO_SITE)
    {
        opsrepo::isa::EnQue(handle, tensor.template ReinterpretCast<uint8_t>(), tensor.GetUserTag(), From, To, site);
        return true;
    }

    template <class T>
    OPSREPO_INLINE LocalTensor<T> DeQue(OPSREPO_SITE) { return DeQue<Source, Target, T>(site); }
    template <class T>
    void DeQue(LocalTensor<T>& tensor, OPSREPO_SITE)
    {
        static_assert(Depth == 0, "only a queue of depth 0 fills a tensor of yours: use what DeQue<T>() returns");
        tensor = Oldest<T>(site);
    }
    template <TPosition From, TPosition To, class T>
    OPSREPO_INLINE LocalTensor<T> DeQue(OPSREPO_SITE)
    {
        static_assert(Depth != 0, "a queue of depth 0 fills a tensor of yours: call DeQue(tensor)");
        return Oldest<T>(site);
    }

    template <class T>
    OPSREPO_OUTLINE void FreeTensor(const LocalTensor<T>& tensor, OPSREPO_SITE)
    {
        opsrepo::isa::FreeTensor(handle, tensor.template ReinterpretCast<uint8_t>(), site);
    }

    // The same by a buffer's handle, which has no element type.
    uint8_t* DeQue(OPSREPO_SITE) { return DeQue<uint8_t>(site).GetBufferHandle(); }
    bool EnQue(uint8_t* buffer, OPSREPO_SITE) { return EnQue(LocalTensor<uint8_t>(opsrepo::BufferOf(buffer)), site); }
    void FreeBuffer(uint8_t* buffer, OPSREPO_SITE) { FreeTensor(LocalTensor<uint8_t>(opsrepo::BufferOf(buffer)), site); }
    opsrepo::BufferAddress GetBufferAddr(uint8_t* buffer) const
    {
        const opsrepo::Buffer whole = opsrepo::BufferOf(buffer);
        return {whole.bytes, whole.start, buffer, static_cast<uint8_t>(whole.position)};
    }

    int32_t GetTensorCountInQue(OPSREPO_SITE) { return opsrepo::isa::GetTensorCountInQue(handle, site); }
    bool HasTensorInQue(OPSREPO_SITE) { return GetTensorCountInQue(site) > 0; }
    bool VacantInQue(OPSREPO_SITE) { return GetTensorCountInQue(site) < Depth; }
    bool HasIdleBuffer(OPSREPO_SITE) { return opsrepo::isa::HasIdleBuffer(handle, site); }
    void FreeAllEvent(OPSREPO_SITE) { opsrepo::isa::FreeAllEvent(handle, site); }

    // For a pool of the kernel's own. A block's length is the one that InitBufHandle gives it.
    void InitStartBufHandle(uint8_t* block, opsrepo::Byte count, uint32_t, OPSREPO_SITE)
    {
        handle = opsrepo::isa::InitStartBufHandle(first = reinterpret_cast<uint64_t>(block), count, Source, Target, Depth, site);
    }
    void InitBufHandle(const void*, uint32_t index, uint8_t* block, uint32_t address, uint32_t bytes, OPSREPO_SITE)
    {
        opsrepo::isa::InitBufHandle(first, index, reinterpret_cast<uint64_t>(block), address, bytes, site);
    }

private:
    template <class T>
    OPSREPO_OUTLINE LocalTensor<T> Oldest(opsrepo::Site site)
    {
        LocalTensor<T> tensor(opsrepo::isa::DeQue(handle, site));
        tensor.SetUserTag(static_cast<TTagType>(opsrepo::device->result[2]));
        return tensor;
    }

    friend class opsrepo::Pool;
    uint32_t handle = 0;
    uint64_t first = 0;
};

template <TPosition Position, int32_t Depth, auto Mask = 0>
class TQue : public TQueBind<opsrepo::QueueSource(Position), opsrepo::QueueTarget(Position), Depth, Mask> {};

template <TPosition Source, int32_t Depth = 1, auto Mask = 0>
using TSCM = TQueBind<Source, TPosition::TSCM, Depth, Mask>;

}  // namespace AscendC

namespace opsrepo {

// What TPipe and TBufPool share: a stretch of memory to cut buffers from. Handle 0 is all the memories.
class Pool {
public:
    template <AscendC::TPosition Source, AscendC::TPosition Target, int32_t Depth, auto Mask>
    OPSREPO_INLINE bool InitBuffer(AscendC::TQueBind<Source, Target, Depth, Mask>& queue, Byte count, uint32_t bytes, OPSREPO_SITE)
    {
        queue.handle = isa::InitQueue(handle, Source, Target, Depth, count, bytes, site);
        return true;
    }

    template <AscendC::TPosition Position>
    OPSREPO_INLINE bool InitBuffer(AscendC::TBuf<Position>& buffer, uint32_t bytes, OPSREPO_SITE)
    {
        buffer.buffer = isa::InitBuffer(handle, Position, bytes, site);
        return true;
    }

    bool InitBufPool(Pool& pool, uint32_t bytes, OPSREPO_SITE)
    {
        pool.handle = isa::InitBufPool(handle, bytes, 0, pool.capacity, pool.position, site);
        return true;
    }

    bool InitBufPool(Pool& pool, uint32_t bytes, Pool& shared, OPSREPO_SITE)
    {
        pool.handle = isa::InitBufPool(handle, bytes, shared.handle, pool.capacity, pool.position, site);
        return true;
    }

    void Reset(OPSREPO_SITE) { isa::ResetPool(handle, false, false, site); }

protected:
    explicit constexpr Pool(uint32_t initial, uint32_t buffers = 0) : handle(initial), capacity(buffers) {}

    uint32_t handle, capacity;
    AscendC::TPosition position = AscendC::TPosition::VECCALC;
};

}  // namespace opsrepo

namespace AscendC {

template <TPosition Position, uint32_t Buffers = 4>
class TBufPool : public opsrepo::Pool {
public:
    TBufPool() : Pool(~0u, Buffers) { position = Position; }
};

class TPipe : public opsrepo::Pool {
public:
    OPSREPO_OUTLINE TPipe() : TPipe(opsrepo::Site(nullptr, 0)) {}
    OPSREPO_OUTLINE ~TPipe()
    {
        if (live) Destroy(opsrepo::Site(nullptr, 0));
    }

    void Init(OPSREPO_SITE) { opsrepo::isa::OpenPipe(site), live = true; }
    void Destroy(OPSREPO_SITE) { opsrepo::isa::ResetPool(0, true, true, site), live = false; }
    void DestroyWithoutPipeAll(OPSREPO_SITE) { opsrepo::isa::ResetPool(0, false, true, site), live = false; }

    template <TPosition Position, class T>
    LocalTensor<T> GetAbsAddr(int32_t start, int32_t count) const { return LocalTensor<T>(Position, start, count); }

#ifdef ASCENDC_CPU_DEBUG
    uint8_t* GetBaseAddr(int8_t position) const
    {
        // A pointer made from this may lie in any buffer, or in none.
        opsrepo::device->pointed_at = ~0ull;
        return opsrepo::device->ub + opsrepo::SpaceStart(static_cast<TPosition>(position));
    }
#endif

    template <class T>
    void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes, OPSREPO_SITE) { opsrepo::isa::InitSpmBuffer(workspace, bytes, site); }
    void InitSpmBuffer(int32_t bytes, OPSREPO_SITE) { opsrepo::isa::InitSpmBuffer(bytes, site); }
    // The amount is a count of elements, or DataCopyParams.
    template <class T, class Amount = DataCopyParams>
    void WriteSpmBuffer(const LocalTensor<T>& tensor, const Amount& amount, int32_t offset = 0, OPSREPO_SITE)
    {
        opsrepo::isa::WriteSpmBuffer(tensor, reinterpret_cast<T*>(opsrepo::isa::FindSpmBuffer(site)), offset, amount, site);
    }
    template <class T, class Amount = DataCopyParams>
    void ReadSpmBuffer(const LocalTensor<T>& tensor, const Amount& amount, int32_t offset = 0, OPSREPO_SITE)
    {
        opsrepo::isa::ReadSpmBuffer(tensor, reinterpret_cast<T*>(opsrepo::isa::FindSpmBuffer(site)), offset, amount, site);
    }

    TEventID FetchEventID(HardEvent event, OPSREPO_SITE) { return opsrepo::isa::FindEventID(event, false, site); }
    template <HardEvent Event>
    TEventID FetchEventID(OPSREPO_SITE) { return FetchEventID(Event, site); }
    template <HardEvent Event>
    TEventID AllocEventID(OPSREPO_SITE) { return opsrepo::isa::FindEventID(Event, true, site); }
    template <HardEvent Event>
    void ReleaseEventID(TEventID id, OPSREPO_SITE) { opsrepo::isa::ReleaseEventID(Event, id, site); }

private:
    // A TPipe at namespace scope is constructed when the library loads, outside any kernel.
    explicit TPipe(opsrepo::Site site) : Pool(0)
    {
        if (opsrepo::device) Init(site);
    }

    bool live = false;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr()
{
    // Every TPipe is handle 0, so zeroed storage serves, and no constructor tells the device of a second one.
    alignas(AscendC::TPipe) static unsigned char storage[sizeof(AscendC::TPipe)];
    return reinterpret_cast<AscendC::TPipe*>(storage);
}

namespace AscendC {

using ::GetTPipePtr;

template <pipe_t Source, pipe_t Target>
class TQueSync {
public:
    void SetFlag(TEventID id, OPSREPO_SITE) { ::set_flag(Source, Target, static_cast<event_t>(id), site); }
    void WaitFlag(TEventID id, OPSREPO_SITE) { ::wait_flag(Source, Target, static_cast<event_t>(id), site); }
};

}  // namespace AscendC
