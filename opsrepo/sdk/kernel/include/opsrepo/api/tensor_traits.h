// Tensors whose type has a TensorTrait in place of the element's type. To the device they are ordinary tensors.
#pragma once

#include "opsrepo/api/layouts.h"

namespace AscendC {

template <class T, TPosition Position = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    static_assert(is_layout<LayoutType>::value, "a TensorTrait's third argument is a Layout");
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = Position;

    constexpr TensorTrait(const LayoutType& given = {}) : layout(given) {}
    constexpr LayoutType& GetLayout() { return layout; }
    constexpr const LayoutType& GetLayout() const { return layout; }
    constexpr void SetLayout(const LayoutType& given) { layout = given; }
    constexpr const auto& GetShape() const { return layout.GetShape(); }
    constexpr const auto& GetStride() const { return layout.GetStride(); }

private:
    LayoutType layout;
};

template <class T, TPosition Position, class LayoutType>
constexpr TensorTrait<T, Position, LayoutType> MakeTensorTrait(const LayoutType& layout) { return layout; }

template <class T>
inline constexpr bool is_tensorTrait_v = !std::is_same<T, PrimT<T>>::value;
template <class T>
struct is_tensorTrait : std::bool_constant<is_tensorTrait_v<T>> {};

}  // namespace AscendC

namespace opsrepo {

template <class T, AscendC::TPosition Position, class LayoutType>
inline constexpr uint64_t dtypeOf<AscendC::TensorTrait<T, Position, LayoutType>> = dtypeOf<T>;

// How far the longest axis goes, gaps included.
template <class Sizes, class Steps>
constexpr size_t Reach(const Sizes& sizes, const Steps& steps)
{
    if constexpr (!isTuple<Sizes>) return sizes * steps;
    else if constexpr (AscendC::Std::tuple_size_v<Sizes> == 0) return 0;
    else return AscendC::Std::max(Reach(sizes.first, steps.first), Reach(sizes.rest, steps.rest));
}

template <class Trait>
class HasTrait {
public:
    Trait& GetTensorTrait() { return trait; }
    const Trait& GetTensorTrait() const { return trait; }
    void SetTensorTrait(const Trait& given) { trait = given; }
    const auto& GetLayout() const { return trait.GetLayout(); }
    const auto& GetShape() const { return trait.GetShape(); }
    const auto& GetStride() const { return trait.GetStride(); }

protected:
    // For a tensor that is cast from this one.
    template <template <class> class Tensor, class Other>
    Tensor<Other> WithLayout(Tensor<Other> tensor) const
    {
        if constexpr (AscendC::is_tensorTrait_v<Other>) {
            if constexpr (std::is_same<typename Other::LiteLayoutType, typename Trait::LiteLayoutType>::value) {
                tensor.GetTensorTrait().SetLayout(GetLayout());
            }
        }
        return tensor;
    }

private:
    Trait trait;
};

template <class Trait, class Scalar>
using IfScalarOf = std::enable_if_t<std::is_same<typename Trait::LiteType, Scalar>::value, bool>;

}  // namespace opsrepo

namespace AscendC {

// The plain tensor is a private base, because the toolkit lets neither kind stand for the other. These have no ShapeInfo.
template <class T, TPosition Position, class LayoutType>
class LocalTensor<TensorTrait<T, Position, LayoutType>> : LocalTensor<T>,
                                                          public opsrepo::HasTrait<TensorTrait<T, Position, LayoutType>> {
    using Plain = AscendC::LocalTensor<T>;

public:
    using PrimType = T;

    LocalTensor() = default;
    explicit LocalTensor(const opsrepo::Buffer& whole) : Plain(whole) {}
    LocalTensor(uint32_t address) : Plain(Position, address, Count()) {}

    LocalTensor operator[](uint32_t index) const
    {
        LocalTensor rest = *this;
        static_cast<Plain&>(rest) = Plain::operator[](index);
        return rest;
    }
    template <class Other>
    LocalTensor<Other> ReinterpretCast() const { return this->WithLayout(Plain::template ReinterpretCast<Other>()); }

    using Plain::address_, Plain::GetBufferHandle, Plain::GetLength, Plain::GetPhyAddr, Plain::GetPosition, Plain::GetSize;
    using Plain::GetUserTag, Plain::GetValue, Plain::InitBuffer, Plain::OpsrepoSend, Plain::operator();
    using Plain::SetAddr, Plain::SetBufferLen, Plain::SetSize, Plain::SetUserTag, Plain::SetValue;
#ifdef ASCENDC_CPU_DEBUG
    using Plain::Print, Plain::ToFile;
#endif

    template <class Other>
    void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t index) { Plain::SetAddrWithOffset(source, index); }

private:
    template <class>
    friend class LocalTensor;

    static constexpr uint32_t Count()
    {
        static_assert(Position != TPosition::GM && Position != TPosition::MAX, "this TensorTrait has no local position");
        // A size that is not in the type is 0 here.
        constexpr LayoutType layout;
        constexpr size_t volume = opsrepo::Volume(layout.GetShape());
        constexpr size_t count = Std::max(volume, opsrepo::Reach(layout.GetShape(), layout.GetStride()));
        static_assert(volume, "a tensor that is made from its address needs a shape of constants");
        static_assert(count * sizeof(T) % ONE_BLK_SIZE == 0, "this tensor is not whole blocks of 32 bytes");
        return count;
    }
};

template <class T, TPosition Position, class LayoutType>
class GlobalTensor<TensorTrait<T, Position, LayoutType>> : GlobalTensor<T>,
                                                           public opsrepo::HasTrait<TensorTrait<T, Position, LayoutType>> {
    using Plain = AscendC::GlobalTensor<T>;

public:
    using PrimType = T;

    GlobalTensor operator[](uint64_t index) const
    {
        GlobalTensor rest = *this;
        static_cast<Plain&>(rest) = Plain::operator[](index);
        return rest;
    }
    template <class Other>
    GlobalTensor<Other> ReinterpretCast() const { return this->WithLayout(Plain::template ReinterpretCast<Other>()); }

    using Plain::address_, Plain::bufferSize_, Plain::bypassesL2_, Plain::GetPhyAddr, Plain::GetSize, Plain::GetValue;
    using Plain::operator(), Plain::OpsrepoSend, Plain::SetAddr, Plain::SetGlobalBuffer, Plain::SetL2CacheHint, Plain::SetValue;
};

// Other instructions take a TensorTrait as their T. These have a scalar too, which is of the element's type.
#define OPSREPO_TRAIT_FORM(Name, Amount, ...)                                                                   \
    template <class Trait, class T, bool SetsMask = true, opsrepo::IfScalarOf<Trait, T> = true>                 \
    void Name(const LocalTensor<Trait>& dst, const LocalTensor<Trait>& src, const T& scalar, OPSREPO_LIST Amount, \
              opsrepo::Site site = opsrepo::Site())                                                             \
    {                                                                                                           \
        Name<T, SetsMask>(dst.template ReinterpretCast<T>(), src.template ReinterpretCast<T>(), scalar, __VA_ARGS__, site); \
    }
#define OPSREPO_LIST(...) __VA_ARGS__
#define OPSREPO_TRAIT_FORMS(Name)                                                                                      \
    OPSREPO_TRAIT_FORM(Name, (int32_t count), count)                                                                   \
    OPSREPO_TRAIT_FORM(Name, (uint64_t mask, opsrepo::Byte repeats, const UnaryRepeatParams& steps), mask, repeats, steps) \
    OPSREPO_TRAIT_FORM(Name, (const uint64_t mask[], opsrepo::Byte repeats, const UnaryRepeatParams& steps), mask, repeats, steps)

OPSREPO_TRAIT_FORMS(Adds)
OPSREPO_TRAIT_FORMS(Muls)
OPSREPO_TRAIT_FORMS(Maxs)
OPSREPO_TRAIT_FORMS(Mins)
OPSREPO_TRAIT_FORMS(LeakyRelu)
OPSREPO_TRAIT_FORMS(ShiftLeft)
OPSREPO_TRAIT_FORM(ShiftRight, (int32_t count), count)
OPSREPO_TRAIT_FORM(ShiftRight, (uint64_t mask, opsrepo::Byte repeats, const UnaryRepeatParams& steps, bool rounds = false),
                   mask, repeats, steps, rounds)
OPSREPO_TRAIT_FORM(ShiftRight, (const uint64_t mask[], opsrepo::Byte repeats, const UnaryRepeatParams& steps, bool rounds = false),
                   mask, repeats, steps, rounds)

#undef OPSREPO_TRAIT_FORMS
#undef OPSREPO_TRAIT_FORM
#undef OPSREPO_LIST

template <class Trait, class T, opsrepo::IfScalarOf<Trait, T> = true>
void DataCopyPad(const LocalTensor<Trait>& dst, const GlobalTensor<Trait>& src, const DataCopyExtParams& rows,
                 const DataCopyPadExtParams<T>& padding, opsrepo::Site site = opsrepo::Site())
{
    DataCopyPad(dst.template ReinterpretCast<T>(), src.template ReinterpretCast<T>(), rows, padding, site);
}

}  // namespace AscendC
