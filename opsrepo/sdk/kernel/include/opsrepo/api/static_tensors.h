// Cuts tensors from a local memory for kernels that have no TPipe.
#pragma once

namespace AscendC {

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr TPosition GetDefaultPosition(Hardware memory)
{
    using P = TPosition;
    constexpr P positions[] = {P::MAX, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM, P::MAX};
    return positions[static_cast<int>(memory)];
}

constexpr Hardware GetPhyType(TPosition position)
{
    if (position == TPosition::GM || (position == TPosition::CO2 && __NPU_ARCH__ != 2002)) return Hardware::GM;
    int memory = static_cast<int>(Hardware::UB);
    while (opsrepo::SpaceStart(GetDefaultPosition(static_cast<Hardware>(memory))) != opsrepo::SpaceStart(position)) ++memory;
    return static_cast<Hardware>(memory);
}

template <Hardware Memory = Hardware::UB>
class LocalMemAllocator {
    static_assert(Memory != Hardware::GM && Memory != Hardware::MAX, "a LocalMemAllocator needs a local memory");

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
    LocalTensor<T> Alloc(uint32_t count) { return Alloc<GetDefaultPosition(Memory), T>(count); }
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
    // It starts above the memory's arrays. One at namespace scope is made before there is a device.
    uint32_t next = opsrepo::device ? opsrepo::isa::EndOfArrays(GetDefaultPosition(Memory)) : 0;
};

}  // namespace AscendC
