// What stands for a tensor or a scalar in an ATVOSS graph, and the lists of types that graphs are made of.
#pragma once

#include <stddef.h>

#include <cstdint>
#include <type_traits>

#ifndef __aicore__
#define __aicore__
#define __global__
#define __gm__
#endif

// Other code needs only a graph's types.
#if defined(OPSREPO_KERNEL_OPERATOR_H) && __NPU_ARCH__ == 3510 && !defined(OPSREPO_SCAN)
#define OPSREPO_RUNS_ATVOSS
#endif

#define OPSREPO_CONSTANT_NAMED(Type, number, unique) struct OpsrepoConstant##unique { static constexpr Type value = number; }
#define OPSREPO_CONSTANT(Type, number, unique) OPSREPO_CONSTANT_NAMED(Type, number, unique)
#define MAKE_CONST(Type, number) OPSREPO_CONSTANT(Type, number, __COUNTER__)

// A build for the chip leaves these out.
#define RUN_LOG(...)
#define RUN_LOG_BASE(...)
#define BUILD_LOG(...)

namespace opsrepo::atvoss {

template <int Index, class First = void, class... Rest>
struct Nth : Nth<Index - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
    using Type = First;
};

}  // namespace opsrepo::atvoss

namespace Ops::Base {

#ifdef OPSREPO_KERNEL_OPERATOR_H
using namespace AscendC;
#else
// Tiling needs only their sizes.
struct half { uint16_t value; };
struct bfloat16_t { uint16_t value; };
template <class> struct LocalTensor {};
template <class T> struct GlobalTensor { void SetGlobalBuffer(T*); };
#endif
struct uint1_t {};

template <class... Items>
struct Elems {
    using Type = Elems;
    static constexpr size_t Size = sizeof...(Items);

    template <int Index> using At = typename ::opsrepo::atvoss::Nth<Index, Items...>::Type;
    template <class... More> using Append = Elems<Items..., More...>;
    template <template <class...> class Other> using Export = Other<Items...>;
    template <class List> using Concat = typename List::template Export<Append>;

    template <class Item>
    static constexpr int GetIndex()
    {
        int index = 0;
        return ((std::is_same<Item, Items>::value || (++index, false)) || ...) ? index : -1;
    }
    template <class Item>
    static constexpr bool IsExist() { return (std::is_same<Item, Items>::value || ...); }
};

namespace __aux {
template <class A, class B> struct IsSameType { static constexpr bool Value = std::is_same<A, B>::value; };
template <bool Holds, class Then, class Else> using Condition = std::conditional_t<Holds, Then, Else>;
}  // namespace __aux

namespace Placeholder {

enum HolderScope { GM, VECTOR };

template <HolderScope Where = GM, int OneElement = 0>
struct InAttr {
    static constexpr HolderScope Scope = Where;
    static constexpr int IsScalar = OneElement;
};
template <int OneElement = 0> using ScalarAttr = InAttr<GM, OneElement>;
template <HolderScope Where = GM> using ScopeAttr = InAttr<Where>;

template <class T, class Attributes = void, int Position = 0>
struct Holder {
    using DType = T;
    using Attr = Attributes;
    static constexpr int Pos = Position;
};
template <class T, int Position, class Attributes> struct OpsrepoInput : Holder<T, Attributes, Position> {};
template <class T, int Position> struct OpsrepoOutput : Holder<T, void, Position> {};
template <class T, int Position, class Attributes = void> struct Var : Holder<T, Attributes, Position> {};

#define OPSREPO_PORTS(n)                                                                       \
    template <class T, class Attributes = InAttr<>> using In##n = OpsrepoInput<T, n, Attributes>; \
    template <class T, class = void, class = void> using Out##n = OpsrepoOutput<T, n>;
OPSREPO_PORTS(0) OPSREPO_PORTS(1) OPSREPO_PORTS(2) OPSREPO_PORTS(3) OPSREPO_PORTS(4) OPSREPO_PORTS(5)
OPSREPO_PORTS(6) OPSREPO_PORTS(7) OPSREPO_PORTS(8) OPSREPO_PORTS(9) OPSREPO_PORTS(10) OPSREPO_PORTS(11)
#undef OPSREPO_PORTS

}  // namespace Placeholder
}  // namespace Ops::Base
