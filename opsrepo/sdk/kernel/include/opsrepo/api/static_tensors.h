// Cuts tensors from UB for kernels that have no TPipe.
#pragma once

namespace AscendC {

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

template <Hardware Memory = Hardware::UB>
class LocalMemAllocator {
    static_assert(Memory == Hardware::UB, "only UB is emulated: the other memories belong to the cube unit");

public:
    uint32_t GetCurAddr() const { return next; }

    template <TPosition Position, class T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        const LocalTensor<T> tensor(Position, next, count);
        next += tensor.GetLength();
        return tensor;
    }
    template <TPosition Position, class T, uint32_t Count>
    LocalTensor<T> Alloc() { return Alloc<Position, T>(Count); }
    template <class T>
    LocalTensor<T> Alloc(uint32_t count) { return Alloc<TPosition::VECCALC, T>(count); }
    template <class T, uint32_t Count>
    LocalTensor<T> Alloc() { return Alloc<T>(Count); }
    template <class Trait, class = typename Trait::LiteType>
    LocalTensor<Trait> Alloc()
    {
        const LocalTensor<Trait> tensor(next);
        next += tensor.GetLength();
        return tensor;
    }

private:
    // It starts above the __ubuf__ arrays. One at namespace scope is made before there is a device.
    uint32_t next = opsrepo::device ? opsrepo::isa::EndOfUbArrays() : 0;
};

}  // namespace AscendC
