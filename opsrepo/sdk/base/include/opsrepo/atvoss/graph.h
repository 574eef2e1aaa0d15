// The words in which an operator writes its ATVOSS graph. No graph is ever run, so they are empty.
#pragma once

#include <cstdint>

#ifndef __aicore__
#define __aicore__
#define __global__
#define __gm__
#endif

#define OPSREPO_CONSTANT_NAMED(Type, number, unique) struct OpsrepoConstant##unique { static constexpr Type value = number; }
#define OPSREPO_CONSTANT(Type, number, unique) OPSREPO_CONSTANT_NAMED(Type, number, unique)
#define MAKE_CONST(Type, number) OPSREPO_CONSTANT(Type, number, __COUNTER__)

namespace Ops::Base {

#ifndef OPSREPO_KERNEL_OPERATOR_H
struct half { uint16_t value; };
struct bfloat16_t { uint16_t value; };
template <class> struct LocalTensor {};
template <class> struct GlobalTensor {};
#endif
struct uint1_t {};

enum class MemLevel { LEVEL_0, LEVEL_1, LEVEL_2 };
template <MemLevel = MemLevel::LEVEL_0, bool = false> struct MemOptCfg {};
template <class...> struct Elems {};
template <class, class...> struct Bind {};
template <class, class = void, class = MemOptCfg<>> struct DAGSch {};

namespace Placeholder {

enum class HolderScope { GM, UB };
template <HolderScope = HolderScope::GM, int = 0> struct InAttr {};
template <HolderScope = HolderScope::GM> struct ScopeAttr {};
template <int = 0> struct ScalarAttr {};
template <class, int, class = void> struct Var {};

#define OPSREPO_PORTS(n) template <class...> struct In##n {}; template <class...> struct Out##n {};
OPSREPO_PORTS(0) OPSREPO_PORTS(1) OPSREPO_PORTS(2) OPSREPO_PORTS(3) OPSREPO_PORTS(4) OPSREPO_PORTS(5)
OPSREPO_PORTS(6) OPSREPO_PORTS(7) OPSREPO_PORTS(8) OPSREPO_PORTS(9) OPSREPO_PORTS(10) OPSREPO_PORTS(11)
#undef OPSREPO_PORTS

}  // namespace Placeholder

namespace Vec {

// The bases of an operator's own nodes: the result's type, those of the inputs, then numbers about buffers.
#define OPSREPO_BASE(Name, ...) template <class, __VA_ARGS__, auto...> struct Elemwise##Name##OP {};
OPSREPO_BASE(Unary, class)
OPSREPO_BASE(Binary, class, class)
OPSREPO_BASE(Ternary, class, class, class)
OPSREPO_BASE(Quaternary, class, class, class, class)
OPSREPO_BASE(Quinary, class, class, class, class, class)
OPSREPO_BASE(6, class, class, class, class, class, class)
OPSREPO_BASE(7, class, class, class, class, class, class, class)
OPSREPO_BASE(8, class, class, class, class, class, class, class, class)
OPSREPO_BASE(9, class, class, class, class, class, class, class, class, class)
OPSREPO_BASE(10, class, class, class, class, class, class, class, class, class, class)
OPSREPO_BASE(11, class, class, class, class, class, class, class, class, class, class, class)
#undef OPSREPO_BASE

#define OPSREPO_NODE(Name) template <class, int...> struct Name {};
OPSREPO_NODE(CopyIn) OPSREPO_NODE(CopyInBrc) OPSREPO_NODE(CopyOut) OPSREPO_NODE(Copy) OPSREPO_NODE(Brc)
OPSREPO_NODE(Duplicate) OPSREPO_NODE(Abs) OPSREPO_NODE(Reciprocal) OPSREPO_NODE(Sqrt) OPSREPO_NODE(Truncate)
OPSREPO_NODE(Exp) OPSREPO_NODE(Log) OPSREPO_NODE(Sin) OPSREPO_NODE(Cos) OPSREPO_NODE(AtanPolyApprox)
OPSREPO_NODE(Erf) OPSREPO_NODE(Erfc) OPSREPO_NODE(Relu) OPSREPO_NODE(LeakyRelu) OPSREPO_NODE(Power)
OPSREPO_NODE(Add) OPSREPO_NODE(Adds) OPSREPO_NODE(Sub) OPSREPO_NODE(Subs) OPSREPO_NODE(Mul) OPSREPO_NODE(Muls)
OPSREPO_NODE(Div) OPSREPO_NODE(Divs) OPSREPO_NODE(DivHighPrecision) OPSREPO_NODE(Fmod) OPSREPO_NODE(FmodHighPrecision)
OPSREPO_NODE(Max) OPSREPO_NODE(Maxs) OPSREPO_NODE(Min) OPSREPO_NODE(Mins) OPSREPO_NODE(FusedMulAdd) OPSREPO_NODE(Axpy)
OPSREPO_NODE(And) OPSREPO_NODE(Ands) OPSREPO_NODE(Or) OPSREPO_NODE(Ors) OPSREPO_NODE(Not)
OPSREPO_NODE(ReduceOp) OPSREPO_NODE(ReduceSumOp) OPSREPO_NODE(ReduceProdOp) OPSREPO_NODE(ReduceMaxOp)
OPSREPO_NODE(ReduceMinOp) OPSREPO_NODE(ReduceAnyOp) OPSREPO_NODE(ReduceAllOp)
#undef OPSREPO_NODE

template <class, class, int> struct Cast {};
template <class, class, int> struct Compare {};
template <class, class, int> struct Select {};
template <class, class> struct Sqrt0ULP {};

}  // namespace Vec
}  // namespace Ops::Base
