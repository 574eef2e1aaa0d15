// Reads the table that stands for a list of tensors. opsrepo/runtime/kernel_arguments.py writes it.
#pragma once

namespace AscendC {

template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* room) { shape = room; }
    uint64_t GetDim() const { return rank; }
    uint64_t GetIndex() const { return index; }
    uint64_t GetShape(uint32_t axis) const { return shape[axis]; }
    T* GetDataPtr() const { return data; }
    GlobalTensor<T> GetDataObj() const
    {
        uint64_t size = 1;
        for (uint32_t axis = 0; axis < rank; ++axis) size *= shape[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint64_t* shape = nullptr;
    T* data = nullptr;
    uint32_t rank = 0, index = 0;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    // The other two parameters only serve checks in debug builds for the chip.
    ListTensorDesc(const void* data, uint32_t = ~0u, uint32_t = ~0u) { Init(data); }
    void Init(const void* data, uint32_t = ~0u, uint32_t = ~0u) { table = static_cast<const uint64_t*>(data); }

    OPSREPO_OUTLINE uint32_t GetSize() const
    {
        uint32_t count = 0;
        for (const uint64_t* entry = table + 1; entry < Pointers(); entry = Next(entry)) ++count;
        return count;
    }

    template <class T>
    OPSREPO_OUTLINE T* GetDataPtr(uint32_t index, opsrepo::Site site = opsrepo::Site()) const
    {
        // A table that a program made by hand may hold pointers and no shapes.
        if (Pointers() > table + 1 && index >= GetSize()) {
            opsrepo::FailAssertion(site, true, "index < GetSize()", "tensor %u is asked of a list of %u", index, GetSize());
        }
        return reinterpret_cast<T*>(Pointers()[index]);
    }

    template <class T>
    OPSREPO_OUTLINE void GetDesc(TensorDesc<T>& desc, uint32_t index, opsrepo::Site site = opsrepo::Site()) const
    {
        if (!desc.shape) opsrepo::FailAssertion(site, true, "SetShapeAddr was called before GetDesc");
        desc.data = GetDataPtr<T>(index, site);
        const uint64_t* entry = table + 1;
        for (uint32_t skipped = 0; skipped < index; ++skipped) entry = Next(entry);
        desc.index = index, desc.rank = Rank(entry);
        for (uint32_t axis = 0; axis < desc.rank; ++axis) desc.shape[axis] = entry[1 + axis];
    }

private:
    static OPSREPO_INLINE uint32_t Rank(const uint64_t* entry) { return static_cast<uint32_t>(*entry); }
    // A scalar's entry has one unused extent.
    static OPSREPO_INLINE const uint64_t* Next(const uint64_t* entry) { return entry + 1 + (Rank(entry) ? Rank(entry) : 1); }
    OPSREPO_INLINE const uint64_t* Pointers() const { return table + table[0] / sizeof(uint64_t); }

    const uint64_t* table = nullptr;
};

}  // namespace AscendC
