// An ATVOSS graph: `Bind` gives a node its operands, and `DAGSch` puts the nodes in order and counts their buffers.
#pragma once

#include "opsrepo/atvoss/nodes.h"

namespace Ops::Base {

enum class MemLevel : uint8_t { LEVEL_0, LEVEL_1, LEVEL_2 };

template <MemLevel Level = MemLevel::LEVEL_0, bool ReuseIn = false>
struct MemOptCfg {
    static constexpr MemLevel memoryLevel = Level;
    static constexpr bool reuseIn = ReuseIn;
};

template <class Function, class... Operands>
struct Bind {
    using Fun = Function;
    using Args = Elems<Operands...>;
    using OutDataType = typename Function::template FunRetArgType<0>;
    using DType = OutDataType;
};

}  // namespace Ops::Base

namespace opsrepo::atvoss {

using Ops::Base::Bind;
using Ops::Base::Elems;

// A cast to the same type is no node.
template <class T>
struct Simplified {
    using Type = T;
};
template <class Function, class... Operands>
struct Simplified<Bind<Function, Operands...>> {
    using Type = Bind<Function, typename Simplified<Operands>::Type...>;
};
template <class T, int Mode, class Source>
struct Simplified<Bind<Ops::Base::Vec::Cast<T, T, Mode>, Source>> : Simplified<Source> {};

// `List`, and then what it lacks of these nodes, each after its operands.
template <class List, class... Wanted>
struct Ordered {
    using Type = List;
};
template <class List, class T, bool IsListed>
struct WithNode {
    using Type = List;
};
template <class List, class Function, class... Operands>
struct WithNode<List, Bind<Function, Operands...>, false> {
    using Type = typename Ordered<List, Operands...>::Type::template Append<Bind<Function, Operands...>>;
};
template <class List, class First, class... Rest>
struct Ordered<List, First, Rest...> : Ordered<typename WithNode<List, First, List::template IsExist<First>()>::Type, Rest...> {};

template <class... Nodes>
using InOrder = typename Ordered<Elems<>, typename Simplified<Nodes>::Type...>::Type;
template <class List> struct OrderOf;
template <class... Nodes> struct OrderOf<Elems<Nodes...>> { using Type = InOrder<Nodes...>; };

template <class List, class T>
constexpr Operand operandOf = {Operand::CONSTANT};
template <class List, class T, int Position, class Attributes>
constexpr Operand operandOf<List, Ops::Base::Placeholder::Var<T, Position, Attributes>> = {Operand::VARIABLE, Position, sizeof(T)};
template <class List, class T, int Position, class Attributes>
constexpr Operand operandOf<List, Ops::Base::Placeholder::OpsrepoInput<T, Position, Attributes>> = {
    Attributes::IsScalar ? Operand::SCALAR_INPUT : Operand::INPUT, Position};
template <class List, class T, int Position>
constexpr Operand operandOf<List, Ops::Base::Placeholder::OpsrepoOutput<T, Position>> = {Operand::OUTPUT, Position};
template <class List, class... Parts>
constexpr Operand operandOf<List, Bind<Parts...>> = {Operand::NODE, List::template GetIndex<Bind<Parts...>>()};

template <class List, class Function, class... Operands>
constexpr Node Describe(Bind<Function, Operands...>*)
{
    return {Function::opsrepoRole, sizeof(typename Function::template FunRetArgType<0>), Function::TempSize,
            {operandOf<List, Operands>...}};
}

template <class... Nodes>
constexpr auto LayOut(Elems<Nodes...>, int level)
{
    return Layout<sizeof...(Nodes)>{{Describe<Elems<Nodes...>>(static_cast<Nodes*>(nullptr))...}}.Planned(level);
}

}  // namespace opsrepo::atvoss

namespace Ops::Base {

template <class Outputs, class Order = void, class Options = MemOptCfg<>>
struct DAGSch {
    using OutList = Outputs;
    using MemOpt = Options;
    using FunList = typename ::opsrepo::atvoss::OrderOf<
        typename std::conditional_t<std::is_void<Order>::value, Elems<>, Order>::template Concat<Outputs>>::Type;

    static constexpr auto opsrepoLayout = ::opsrepo::atvoss::LayOut(FunList(), static_cast<int>(Options::memoryLevel));

    static constexpr uint32_t InputSize = opsrepoLayout.inputs, InputSizeWoScalar = opsrepoLayout.tensorInputs;
    static constexpr uint32_t TensorScalarSize = InputSize - InputSizeWoScalar;
    static constexpr uint32_t OutputSize = opsrepoLayout.outputs, VarSize = opsrepoLayout.variables;
    static constexpr uint32_t CopyBrcSize = opsrepoLayout.broadcastLoads, VecBrcSize = opsrepoLayout.broadcasts;
    static constexpr uint32_t MaxDtypeBytes = opsrepoLayout.widest, MinDtypeBytes = opsrepoLayout.narrowest;
    static constexpr uint32_t BufferNum = opsrepoLayout.buffers;
    static constexpr int32_t ReduceOpPos = opsrepoLayout.reduction;
    static constexpr MemLevel BufLevel = static_cast<MemLevel>(opsrepoLayout.level);

    template <bool = true, bool = false>
    static constexpr uint32_t GetBufferNum() { return BufferNum; }
};

}  // namespace Ops::Base
