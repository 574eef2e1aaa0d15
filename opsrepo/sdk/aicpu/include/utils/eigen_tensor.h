// Eigen's view of a kernel's tensors. Eigen comes from the system.
#pragma once

#include <unsupported/Eigen/CXX11/Tensor>

#include "../cpu_tensor.h"
#include "../log.h"

namespace aicpu {

template <typename T, int Rank = 1, typename Index = Eigen::DenseIndex>
struct TTypes {
    template <typename Element, int N>
    using Dense = Eigen::Tensor<Element, N, Eigen::RowMajor, Index>;
    template <typename Element>
    using Single = Eigen::TensorFixedSize<Element, Eigen::Sizes<>, Eigen::RowMajor, Index>;

#define OPSREPO_VIEWS(Name, ...)                             \
    template <typename Element>                              \
    using Name##Of = __VA_ARGS__;                            \
    using Name = Eigen::TensorMap<Name##Of<T>, Eigen::Aligned>;              \
    using Const##Name = Eigen::TensorMap<Name##Of<const T>, Eigen::Aligned>; \
    using Unaligned##Name = Eigen::TensorMap<Name##Of<T>>;                   \
    using UnalignedConst##Name = Eigen::TensorMap<Name##Of<const T>>;
    OPSREPO_VIEWS(Tensor, Dense<Element, Rank>)
    OPSREPO_VIEWS(Scalar, Single<Element>)
    OPSREPO_VIEWS(Flat, Dense<Element, 1>)
    OPSREPO_VIEWS(Vec, Dense<Element, 1>)
    OPSREPO_VIEWS(Matrix, Dense<Element, 2>)
#undef OPSREPO_VIEWS
    using Tensor32Bit = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor, int>, Eigen::Aligned>;
};

class EigenTensor {
public:
    EigenTensor(Tensor* described, void* data) : described_(described), data_(data) {}
    const Tensor* GetTensor() const { return described_; }

    // Missing dimensions are last, and have one element.
    template <int Rank, typename Index = Eigen::DenseIndex>
    Eigen::DSizes<Index, Rank> AsEigenDSizes() const
    {
        std::vector<int64_t> extents = described_->GetTensorShape()->GetDimSizes();
        extents.resize(Rank, 1);
        Eigen::DSizes<Index, Rank> sizes;
        for (int axis = 0; axis < Rank; ++axis) {
            sizes[axis] = extents[axis];
        }
        return sizes;
    }
    template <int Rank, typename Index>
    auto AsEigenDSizesWithPadding() const { return AsEigenDSizes<Rank, Index>(); }

    template <typename T, size_t Rank>
    typename TTypes<T, Rank>::Tensor tensor() { return {static_cast<T*>(data_), AsEigenDSizes<Rank>()}; }
    template <typename T, size_t Rank>
    typename TTypes<T, Rank>::ConstTensor tensor() const { return {static_cast<const T*>(data_), AsEigenDSizes<Rank>()}; }
    template <typename T>
    auto vec() { return tensor<T, 1>(); }
    template <typename T>
    auto matrix() { return tensor<T, 2>(); }
    template <typename T>
    auto matrix() const { return tensor<T, 2>(); }
    template <typename T>
    typename TTypes<T>::Flat flat() { return {static_cast<T*>(data_), described_->NumElements()}; }

private:
    Tensor* described_;
    void* data_;
};

}  // namespace aicpu
