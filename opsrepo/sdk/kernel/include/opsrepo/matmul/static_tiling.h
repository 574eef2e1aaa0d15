// GetMatmulApiTiling: a tiler that runs at compile time. Its answers are valid, and the toolkit's may differ.
#pragma once

#include "opsrepo/matmul/config.h"

namespace opsrepo::mm {

constexpr int32_t Tiles(int64_t length, int64_t tile) { return (length + tile - 1) / tile; }

template <class Operand>
constexpr int32_t TileBytes(int32_t outer, int32_t k) { return outer * k * bitsOf<typename Operand::T> / 8; }

template <class A, class B>
constexpr MatmulApiStaticTiling WithBase(const MatmulConfig& config, int32_t m, int32_t n, int32_t k)
{
    MatmulApiStaticTiling t;
    t.cfg = config;
    if (m && n && k) {
        t.baseM = m, t.baseN = n, t.baseK = k, t.isBias = config.enableSetBias;
        t.dbL0A = 2 * TileBytes<A>(m, k) <= OPSREPO_L0A_BYTES ? 2 : 1;
        t.dbL0B = 2 * TileBytes<B>(n, k) <= OPSREPO_L0B_BYTES ? 2 : 1;
    }
    return t;
}

// Once the steps are chosen.
template <class A, class B, class Bias>
constexpr void Complete(MatmulApiStaticTiling& t, int32_t copies)
{
    t.M = t.singleCoreM, t.N = t.singleCoreN, t.Ka = t.Kb = t.singleCoreK;
    t.depthA1 = t.stepM * t.stepKa * copies, t.depthB1 = t.stepN * t.stepKb * copies;
    t.iterateOrder = t.shareMode = t.shareUbSize = 0, t.dbL0C = 1;
    t.transLength = t.shareL0CSize = t.baseM * t.baseN * sizeof(float);
    t.shareL1Size = !AscendC::PhyPosIsL1(A::pos) * t.depthA1 * TileBytes<A>(t.baseM, t.baseK) +
                    !AscendC::PhyPosIsL1(B::pos) * t.depthB1 * TileBytes<B>(t.baseN, t.baseK) +
                    t.isBias * TileBytes<Bias>(t.baseN, 1);
}

template <class Shape, size_t Axis>
constexpr int32_t Along()
{
    constexpr size_t last = AscendC::Std::tuple_size_v<Shape> - 1;
    return AscendC::Std::tuple_element<(Axis < last ? Axis : last), Shape>::type::value;
}

}  // namespace opsrepo::mm

namespace AscendC {

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE)
{
    using namespace opsrepo::mm;
    MatmulApiStaticTiling t = WithBase<A, B>(config, config.basicM, config.basicN, config.basicK);
    if (!config.singleCoreM || !config.singleCoreN || !config.singleCoreK) return t;
    t.singleCoreM = config.singleCoreM, t.singleCoreN = config.singleCoreN, t.singleCoreK = config.singleCoreK;
    t.stepM = t.stepN = 1;
    // As much of K as fits twice, beside a row of quantisation words.
    for (int32_t step = Tiles(t.singleCoreK, t.baseK); step > 0; step /= 2) {
        t.stepKa = t.stepKb = step;
        Complete<A, B, Bias>(t, 2);
        if (t.shareL1Size + t.baseN * 8 <= l1Size) return t;
    }
    Complete<A, B, Bias>(t, 1);
    return t;
}

template <class A, class B, class C, class Bias, class Single, class InL1, class Base>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE)
{
    using opsrepo::mm::Along, opsrepo::mm::Tiles;
    if (!Along<InL1, 0>() || !Along<InL1, 1>() || !Along<InL1, 2>() || !Along<InL1, 3>()) {
        return GetMatmulApiTiling<A, B, C, Bias>(config, l1Size);
    }
    MatmulApiStaticTiling t = opsrepo::mm::WithBase<A, B>(config, Along<Base, 0>(), Along<Base, 1>(), Along<Base, 2>());
    t.singleCoreM = Along<Single, 0>(), t.singleCoreN = Along<Single, 1>(), t.singleCoreK = Along<Single, 2>();
    t.stepM = Tiles(Along<InL1, 0>(), t.baseM), t.stepN = Tiles(Along<InL1, 1>(), t.baseN);
    t.stepKa = Tiles(Along<InL1, 2>(), t.baseK), t.stepKb = Tiles(Along<InL1, 3>(), t.baseK);
    opsrepo::mm::Complete<A, B, Bias>(t, 2);
    t.Kb = Along<Single, 3>();
    return t;
}

}  // namespace AscendC
