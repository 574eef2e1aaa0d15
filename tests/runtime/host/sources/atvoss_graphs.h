// The graphs that atvoss.cpp tiles, and that the kernels of tests/device/isa/ascend950/test_atvoss.py run.
#pragma once

#include "atvoss/reduce/reduce_operator.h"
#include "atvoss/util/dag.h"

using namespace Ops::Base;
using namespace Ops::Base::Placeholder;

template <class T, class Result, MemLevel Level = MemLevel::LEVEL_2>
using Giving = DAGSch<Elems<Bind<Vec::CopyOut<T>, Out0<T>, Result>>, void, MemOptCfg<Level>>;
template <class T> using First = Bind<Vec::CopyIn<T>, In0<T>>;
template <class T> using Second = Bind<Vec::CopyIn<T>, In1<T>>;
template <class T, class Source> using Widened = Bind<Vec::Cast<float, T, 0>, Source>;

// (x + y) * x, computed in float.
template <class T, MemLevel Level = MemLevel::LEVEL_2>
struct Product {
    using X = Widened<T, First<T>>;
    using Result = Bind<Vec::Mul<float>, Bind<Vec::Add<float>, X, Widened<T, Second<T>>>, X>;
    using Graph = Giving<T, Bind<Vec::Cast<T, float, 1>, Result>, Level>;
};

// max(x * (a + y[0]), b) - 3, with a a float and b a half.
struct Scalars {
    using Three = MAKE_CONST(float, 3);
    using Factor = Bind<Vec::Adds<float>, Var<float, 0>, In1<float, ScalarAttr<true>>>;
    using Floored = Bind<Vec::Maxs<float>, Bind<Vec::Muls<float>, First<float>, Factor>, Widened<half, Var<half, 1>>>;
    using Graph = Giving<float, Bind<Vec::Subs<float>, Floored, Three>>;
};

// x < y ? x : 7
struct Choice {
    using Seven = MAKE_CONST(float, 7);
    using Less = Bind<Vec::Compare<uint8_t, float, 0>, First<float>, Second<float>>;
    using Graph = Giving<float, Bind<Vec::Select<uint8_t, float, 2>, Less, First<float>, Bind<Vec::Duplicate<float>, Seven>>>;
};

// a * x - y, where `Y` loads y.
template <class Y>
using Difference = Giving<float, Bind<Vec::Sub<float>, Bind<Vec::Muls<float>, Bind<Vec::CopyInBrc<float>, In0<float>>, Var<float, 0>>, Y>>;
using Broadcasting = Difference<Bind<Vec::CopyInBrc<float>, In1<float>>>;
using BroadcastingInUb = Difference<Bind<Vec::Brc<float>, Second<float>>>;
using NotBroadcasting = Difference<Second<float>>;

template <class Reduction, class T = float>
using Reducing = Giving<T, Bind<Reduction, First<T>>>;
// The mean of x * y.
using MeanProduct = Giving<float, Bind<Vec::Muls<float>,
                                       Bind<Vec::ReduceSumOp<float>, Bind<Vec::Mul<float>, Widened<half, First<half>>, Second<float>>>,
                                       Var<float, 0>>>;

struct KeyedReduction {
    ReduceOpTilingData data;
    uint32_t key;
};
