// LocalTensor and GlobalTensor: views of UB and of global memory. Scalar access stays in C++, and is logged.
#pragma once

#include "opsrepo/scalar_access.h"
#include "opsrepo/shape_info.h"

namespace opsrepo {

// A piece of local memory that InitBuffer gave out. Instructions that return one fill it from two words.
struct Buffer {
    uint32_t start = 0;
    uint32_t bytes = 0;
    uint16_t id = 0;
    AscendC::TPosition position = AscendC::TPosition::MAX;
};

// A TBufHandle. It is opaque to kernels, so it holds the buffer itself: the window has 2 MiB.
inline uint8_t* HandleOf(const Buffer& buffer)
{
    const uint64_t tail = static_cast<uint64_t>(buffer.position) << 16 | buffer.id;
    return reinterpret_cast<uint8_t*>(buffer.id ? (tail << 20 | buffer.bytes) << 21 | buffer.start : 0);
}
inline Buffer BufferOf(const uint8_t* handle)
{
    const uint64_t bits = reinterpret_cast<uint64_t>(handle);
    return {static_cast<uint32_t>(bits & 0x1FFFFF), static_cast<uint32_t>(bits >> 21 & 0xFFFFF),
            static_cast<uint16_t>(bits >> 41), static_cast<AscendC::TPosition>(bits >> 57)};
}

// What a LocalTensor covers. Kernels reach into it, so the fields have the toolkit's names.
struct Extent {
    uint32_t dataLen = 0;
    // A tensor that was never given memory points outside UB.
    uint32_t bufferAddr = 0x80000000;
    uint8_t logicPos = static_cast<uint8_t>(AscendC::TPosition::MAX);
};

// The toolkit's TBuffAddr.
struct BufferAddress {
    uint32_t dataLen = 0, bufferAddr = 0;
    uint8_t* bufferHandle = nullptr;
    uint8_t logicPos = 0;
};

template <class T>
struct TensorExpression;

template <class T>
struct TensorComparison;

template <class T>
struct Operand;

}  // namespace opsrepo

namespace AscendC {
// Tensors of these are in api/tensor_traits.h.
template <class T, TPosition Position, class LayoutType>
struct TensorTrait;
}  // namespace AscendC

namespace opsrepo {

template <class T>
struct ElementOf {
    using Type = T;
};
template <class T, AscendC::TPosition Position, class LayoutType>
struct ElementOf<AscendC::TensorTrait<T, Position, LayoutType>> : ElementOf<T> {};

// The device knows only the buffers that it gave out. src/tape.cpp tells it of the others that pointers are taken into.
void NoteStaticTensor(uint32_t start, uint32_t bytes);

}  // namespace opsrepo

namespace AscendC {

using QuePosition = TPosition;
using TTagType = int32_t;
template <class T>
using PrimT = typename opsrepo::ElementOf<T>::Type;

template <class T>
class LocalTensor {
public:
    using PrimType = T;

    LocalTensor() = default;
    LocalTensor(TPosition position, uint32_t address, uint32_t count)
        : LocalTensor(opsrepo::Buffer{opsrepo::SpaceStart(position) + address, Bytes(count), 0, position}) {}
    OPSREPO_INLINE explicit LocalTensor(const opsrepo::Buffer& whole)
        : address_{whole.bytes, whole.start, static_cast<uint8_t>(whole.position)}, buffer(whole) {}

    OPSREPO_SCALAR_ACCESS T GetValue(uint32_t index, opsrepo::Site site = opsrepo::Site()) const
    {
        return opsrepo::Load(*Element<OPSREPO_READS>(index, site));
    }
    template <class Value>
    OPSREPO_SCALAR_ACCESS void SetValue(uint32_t index, Value value, opsrepo::Site site = opsrepo::Site()) const
    {
        opsrepo::Store(*Element<OPSREPO_WRITES>(index, site), static_cast<T>(value));
    }
    // Neither flag is set. What is done with the reference is logged as with any pointer.
    OPSREPO_SCALAR_ACCESS T& operator()(uint32_t index, opsrepo::Site site = opsrepo::Site()) const
    {
        return *Element<0>(index, site);
    }

    OPSREPO_INLINE LocalTensor operator[](uint32_t index) const
    {
        LocalTensor rest = *this;
        rest.address_.bufferAddr += Bytes(index);
        rest.address_.dataLen = address_.dataLen > Bytes(index) ? address_.dataLen - Bytes(index) : 0;
        return rest;
    }

    template <class Other>
    OPSREPO_INLINE LocalTensor<Other> ReinterpretCast() const
    {
        LocalTensor<Other> other(buffer);
        other.address_ = address_, other.tag = tag;
        return other;
    }

    template <class Other>
    void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t index)
    {
        *this = source[index].template ReinterpretCast<T>();
    }

    void InitBuffer(uint32_t start, uint32_t count)
    {
        buffer = {}, address_.bufferAddr = start, address_.dataLen = Bytes(count);
        buffer.start = start, buffer.bytes = address_.dataLen;
    }
    void SetAddr(const opsrepo::BufferAddress& where)
    {
        buffer = opsrepo::BufferOf(where.bufferHandle), address_ = {where.dataLen, where.bufferAddr, where.logicPos};
    }
    uint8_t* GetBufferHandle() const { return opsrepo::HandleOf(buffer); }

#ifdef ASCENDC_CPU_DEBUG
    // The rest of these are in api/cpu_debugging.h.
    void Print(uint32_t count = ~0u, opsrepo::Site site = opsrepo::Site()) const;
    int32_t ToFile(const char* name, opsrepo::Site site = opsrepo::Site()) const;
    template <class Text, class = decltype(&Text::c_str)>
    int32_t ToFile(const Text& name, opsrepo::Site site = opsrepo::Site()) const { return ToFile(name.c_str(), site); }

    using PhysicalAddress = T*;
#else
    using PhysicalAddress = uint64_t;
#endif
    OPSREPO_OUTLINE PhysicalAddress GetPhyAddr(uint32_t index = 0) const
    {
        opsrepo::device->pointed_at |= 1ull << buffer.id % 64;
#if __NPU_ARCH__ == 3510
        if (!buffer.id) opsrepo::NoteStaticTensor(buffer.start, buffer.bytes);
#endif
        return reinterpret_cast<PhysicalAddress>(opsrepo::device->ub + static_cast<uint32_t>(address_.bufferAddr + Bytes(index)));
    }
    uint32_t GetSize() const { return static_cast<uint64_t>(address_.dataLen) * 8 / opsrepo::bitsOf<T>; }
    void SetSize(uint32_t count) { address_.dataLen = Bytes(count); }
    uint32_t GetLength() const { return address_.dataLen; }
    void SetBufferLen(uint32_t length) { address_.dataLen = length; }
    int32_t GetPosition() const { return address_.logicPos; }
    OPSREPO_INLINE TTagType GetUserTag() const { return tag; }
    OPSREPO_INLINE void SetUserTag(TTagType value) { tag = value; }
    void SetShapeInfo(const ShapeInfo& info) { shape = opsrepo::KeepShape(info); }
    ShapeInfo GetShapeInfo() const { return shape ? *shape : ShapeInfo(); }

    void operator=(const opsrepo::TensorExpression<T>& expression) { expression.Evaluate(*this); }
    opsrepo::TensorExpression<T> operator+(opsrepo::Operand<T> right) const { return {'+', *this, right}; }
    opsrepo::TensorExpression<T> operator-(opsrepo::Operand<T> right) const { return {'-', *this, right}; }
    opsrepo::TensorExpression<T> operator*(opsrepo::Operand<T> right) const { return {'*', *this, right}; }
    opsrepo::TensorExpression<T> operator/(opsrepo::Operand<T> right) const { return {'/', *this, right}; }
    opsrepo::TensorExpression<T> operator&(opsrepo::Operand<T> right) const { return {'&', *this, right}; }
    opsrepo::TensorExpression<T> operator|(opsrepo::Operand<T> right) const { return {'|', *this, right}; }

    template <class Source>
    void operator=(const opsrepo::TensorComparison<Source>& comparison) { comparison.Evaluate(*this); }
    opsrepo::TensorComparison<T> operator<(opsrepo::Operand<T> right) const { return {CMPMODE::LT, *this, right}; }
    opsrepo::TensorComparison<T> operator>(opsrepo::Operand<T> right) const { return {CMPMODE::GT, *this, right}; }
    opsrepo::TensorComparison<T> operator==(opsrepo::Operand<T> right) const { return {CMPMODE::EQ, *this, right}; }
    opsrepo::TensorComparison<T> operator<=(opsrepo::Operand<T> right) const { return {CMPMODE::LE, *this, right}; }
    opsrepo::TensorComparison<T> operator>=(opsrepo::Operand<T> right) const { return {CMPMODE::GE, *this, right}; }
    opsrepo::TensorComparison<T> operator!=(opsrepo::Operand<T> right) const { return {CMPMODE::NE, *this, right}; }

    OPSREPO_OUTLINE void OpsrepoSend(opsrepo::Record& record) const
    {
        // A tensor whose address was filled in by hand lies in no buffer but itself.
        const bool byHand = !buffer.id && !buffer.bytes && address_.dataLen;
        const uint64_t own = address_.bufferAddr | static_cast<uint64_t>(address_.dataLen) << 32;
        record.Words(OPSREPO_LOCAL_TENSOR | opsrepo::dtypeOf<T> | static_cast<uint64_t>(address_.logicPos) << 16 |
                         static_cast<uint64_t>(buffer.id) << 32,
                     own, byHand ? own : buffer.start | static_cast<uint64_t>(buffer.bytes) << 32);
    }

    opsrepo::Extent address_;

private:
    template <class>
    friend class LocalTensor;

    static OPSREPO_INLINE constexpr uint32_t Bytes(uint64_t count) { return count * opsrepo::bitsOf<T> / 8; }

    template <uint32_t Flags>
    OPSREPO_INLINE T* Element(uint32_t index, opsrepo::Site site) const
    {
        using opsrepo::Load;
        const OpsrepoLink* link = Load(opsrepo::device);
        const uint32_t offset = Load(address_.bufferAddr) + Bytes(index);
        return opsrepo::Touch<T, Flags>(link, reinterpret_cast<uint64_t>(Load(link->ub)) + offset, Load(buffer.id), site);
    }

    opsrepo::Buffer buffer;
    TTagType tag = 0;
    const ShapeInfo* shape = nullptr;
};

template <class T>
class GlobalTensor {
public:
    using PrimType = T;

    OPSREPO_INLINE void SetGlobalBuffer(T* buffer, uint64_t bufferSize = 0) { address_ = buffer, bufferSize_ = bufferSize; }

    OPSREPO_SCALAR_ACCESS T GetValue(uint64_t index, opsrepo::Site site = opsrepo::Site()) const
    {
        return opsrepo::Load(*Element<OPSREPO_READS>(index, site));
    }
    OPSREPO_SCALAR_ACCESS void SetValue(uint64_t index, T value, opsrepo::Site site = opsrepo::Site()) const
    {
        opsrepo::Store(*Element<OPSREPO_WRITES>(index, site), value);
    }
    OPSREPO_SCALAR_ACCESS T& operator()(uint64_t index, opsrepo::Site site = opsrepo::Site()) const
    {
        return *Element<0>(index, site);
    }

    OPSREPO_INLINE GlobalTensor operator[](uint64_t index) const
    {
        GlobalTensor rest;
        rest.SetGlobalBuffer(At(index), bufferSize_ > index ? bufferSize_ - index : 0);
        rest.bypassesL2_ = opsrepo::Load(bypassesL2_);
        return rest;
    }

    template <class Other>
    GlobalTensor<Other> ReinterpretCast() const
    {
        GlobalTensor<Other> other;
        other.SetGlobalBuffer(reinterpret_cast<PrimT<Other>*>(address_),
                              bufferSize_ * opsrepo::bitsOf<T> / opsrepo::bitsOf<Other>);
        other.bypassesL2_ = bypassesL2_;
        return other;
    }

    void SetAddr(uint64_t index) { address_ = At(index); }
    const T* GetPhyAddr() const { return address_; }
    T* GetPhyAddr(uint64_t index) const { return At(index); }
    uint64_t GetSize() const { return bufferSize_; }
    void SetShapeInfo(const ShapeInfo& info) { shape = opsrepo::KeepShape(info); }
    ShapeInfo GetShapeInfo() const { return shape ? *shape : ShapeInfo(); }

    // A hint about speed, which changes no result.
    template <CacheRwMode ways = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) { bypassesL2_ = mode == CacheMode::CACHE_MODE_DISABLE ? uint8_t(ways) : 0; }

    OPSREPO_INLINE void OpsrepoSend(opsrepo::Record& record) const { record.PutGlobal(address_, bypassesL2_); }

    T* address_ = nullptr;
    uint64_t bufferSize_ = 0;
    uint8_t bypassesL2_ = 0;

private:
    OPSREPO_INLINE T* At(uint64_t index) const
    {
        const uint64_t bytes = opsrepo::bitsOf<T> < 8 ? index / 2 : index * sizeof(T);
        return reinterpret_cast<T*>(reinterpret_cast<uint64_t>(opsrepo::Load(address_)) + bytes);
    }

    template <uint32_t Flags>
    OPSREPO_INLINE T* Element(uint64_t index, opsrepo::Site site) const
    {
        const uint64_t address = reinterpret_cast<uint64_t>(At(index));
        return opsrepo::Touch<T, OPSREPO_IN_GLOBAL | Flags>(opsrepo::Load(opsrepo::device), address, 0, site);
    }

    const ShapeInfo* shape = nullptr;
};

}  // namespace AscendC
