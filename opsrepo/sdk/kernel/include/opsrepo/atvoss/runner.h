// Runs a graph's nodes over one tile. The schedules say which tiles there are.
#pragma once

#include <utility>

#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"
#include "opsrepo/atvoss/buffer_locks.h"
#include "opsrepo/atvoss/graph.h"
#include "opsrepo/atvoss/tiles.h"

namespace opsrepo::atvoss {

// What does not depend on the graph. It is compiled once, in src/atvoss.cpp.
struct Workplace {
    static constexpr int MAX_BUFFERS = 28;  // one for each mutex

    Site site;  // the operator's line that made the schedule
    uint8_t* ports[2 * MAX_PORTS] = {};
    int inputs = 0;

    Tile tile;
    const int64_t* strides = DENSE;
    int stridesPerInput = 0;  // or 0, if all inputs have the same
    bool repeatsAll = false, isOdd = false, keepsAny = false;
    int64_t coreStart = 0;

    Buffer buffers[MAX_BUFFERS];
    int slots = 0, twins = 0;

    uint64_t variables[MAX_PORTS] = {};
    uint32_t variablesSet = 0;

    explicit Workplace(Site where);

    // Each is a buffer of its own, so that a node that runs out of one is found. Those that the graph counts and
    // nothing here uses are taken too, since they are not free on the chip.
    void Allocate(Pool& pipe, uint32_t bytes, int slotCount, int total);
    Buffer Take(Pool& pipe, uint32_t bytes) const;

    int BufferFor(int slot) const;
    void Load(int slot, int input, int bits, bool repeats) const;
    void Store(int slot, int output, int bits) const;
    uint32_t BuffersOf(uint32_t slotBits) const;

    // Tells the device that a node must leave this slot alone, if one of these inputs is broadcast.
    void Keep(int slot, uint32_t inputBits, bool onlyIfSingle);
    void EndNode();

    void SetVariable(int index, const void* value, int bytes);

    // As tiling's SetScalar packed them: in the order of their numbers, with no gaps.
    void UnpackVariables(const char* packed, int room, const int* bytes);
    const void* Variable(int index);
};

template <class Holder, class T>
constexpr int BitsInMemory()
{
    constexpr bool isPacked = std::is_same<typename Holder::DType, Ops::Base::uint1_t>::value;
    static_assert(std::is_same<std::conditional_t<isPacked, uint8_t, typename Holder::DType>, T>::value,
                  "a CopyIn or CopyOut must have its placeholder's type");
    return isPacked ? 1 : 8 * sizeof(T);
}

template <class Graph>
class Runner : public Workplace {
public:
    static constexpr const auto& layout = Graph::opsrepoLayout;
    using Nodes = typename Graph::FunList;
    static_assert(layout.slots <= MAX_BUFFERS, "this graph has too many results alive at once");
    static_assert(layout.buffers <= 32 || layout.reduction >= 0, "a graph may have 32 buffers: choose a lower MemLevel");

    using Workplace::Workplace;

    template <class... Addresses>
    OPSREPO_INLINE void Connect(Addresses... addresses)
    {
        uint8_t* const given[] = {addresses...};
        opsrepo_copy_unlogged(ports, given, sizeof(given));
        inputs = Graph::InputSize;
    }

    // It is kept as the type that the graph gives that Var. Vars are numbered among those that the graph has.
    template <int Index, class Value>
    void Set(Value value) { Assign<Index>(value, Nodes()); }

    template <int First, int... Later>
    OPSREPO_INLINE void Run(std::integer_sequence<int, Later...>)
    {
        (Step<First + Later>(static_cast<typename Nodes::template At<First + Later>*>(nullptr)), ...);
    }

    OPSREPO_OUTLINE void RunTile()
    {
        Run<0>(std::make_integer_sequence<int, Nodes::Size>());
        isOdd = !isOdd;
    }

    template <class T>
    OPSREPO_INLINE AscendC::LocalTensor<T> InSlot(int slot) const { return AscendC::LocalTensor<T>(buffers[BufferFor(slot)]); }

private:
    uint64_t scalars[Nodes::Size];

    template <int Index, class Value, class... Each>
    void Assign(Value value, Elems<Each...>) { (AssignIn<Index>(value, typename Each::Args()), ...); }
    template <int Index, class Value, class... Operands>
    void AssignIn(Value value, Elems<Operands...>) { (AssignTo<Index, Operands>(value), ...); }
    template <int Index, class Source, class Value>
    void AssignTo(Value value)
    {
        constexpr Operand operand = operandOf<Nodes, Source>;
        if constexpr (operand.kind == Operand::VARIABLE && Index == (operand.index < layout.variables ? operand.index : layout.variables - 1)) {
            const typename Source::DType converted = value;
            SetVariable(operand.index, &converted, sizeof(converted));
        }
    }

    template <class T>
    static OPSREPO_INLINE T Read(const void* bits)
    {
        T value;
        __builtin_memcpy(static_cast<void*>(&value), bits, sizeof(T));
        return value;
    }

    // A node's operand: a tensor or a scalar of the type that the node asks for.
    template <class T, class Source>
    OPSREPO_INLINE auto Fetch()
    {
        constexpr Operand operand = operandOf<Nodes, Source>;
        if constexpr (operand.kind == Operand::CONSTANT) {
            return static_cast<T>(Source::value);
        } else if constexpr (operand.kind == Operand::VARIABLE) {
            return static_cast<T>(Read<typename Source::DType>(Variable(operand.index)));
        } else if constexpr (operand.kind != Operand::NODE) {
            AscendC::GlobalTensor<T> input;
            input.SetGlobalBuffer(reinterpret_cast<T*>(ports[operand.index]));
            return input.GetValue(operand.kind == Operand::INPUT ? coreStart : 0, site);
        } else if constexpr (layout.nodes[operand.index].isScalar) {
            return static_cast<T>(Read<typename Source::DType>(&scalars[operand.index]));
        } else {
            return InSlot<T>(layout.nodes[operand.index].slot);
        }
    }

    static constexpr uint32_t SlotsOf(const Node& node)
    {
        uint32_t bits = 1u << node.slot;
        for (const Operand& operand : node.operands) {
            if (operand.kind == Operand::NODE && !layout.nodes[operand.index].isScalar) bits |= 1u << layout.nodes[operand.index].slot;
        }
        return bits;
    }

    // The chip keeps what it has broadcast. What leads to a Brc is loaded again with it, unless it is a single element.
    template <class Source>
    OPSREPO_INLINE void KeepIfBroadcast()
    {
        constexpr Operand operand = operandOf<Nodes, Source>;
        if constexpr (operand.kind == Operand::NODE) {
            constexpr Node source = layout.nodes[operand.index];
            if constexpr (!source.isScalar && (source.Loads() || source.role == Role::BROADCAST)) {
                Keep(source.slot, source.inputBits, source.role == Role::LOAD);
            }
        }
    }

    template <int At, class Function, class First, class... Rest>
    OPSREPO_INLINE void Step(Bind<Function, First, Rest...>*)
    {
        using Result = typename Function::template FunRetArgType<0>;
        constexpr Node node = layout.nodes[At];
        constexpr auto indices = std::make_integer_sequence<int, 1 + sizeof...(Rest)>();
        if constexpr (node.role == Role::STORE) {
            static_assert(node.operands[0].kind == Operand::OUTPUT && node.operands[1].kind == Operand::NODE &&
                              !layout.nodes[node.operands[1].index].isScalar,
                          "CopyOut takes an output's placeholder, and then a node that makes a tensor");
            Store(layout.nodes[node.operands[1].index].slot, First::Pos, BitsInMemory<First, Result>());
        } else if constexpr (node.isScalar) {
            Result result;
            if constexpr (node.Loads()) result = Fetch<Result, First>();
            if constexpr (!node.Loads()) Compute<Function, First, Rest...>(result, indices);
            __builtin_memcpy(&scalars[At], &result, sizeof(result));
        } else if constexpr (node.Loads()) {
            Load(node.slot, First::Pos, BitsInMemory<First, Result>(), node.role == Role::LOAD_BROADCAST || node.isBroadcastLater);
        } else {
            static_assert(node.role != Role::REDUCE, "only ReduceSch can run a reduction, and only one");
            constexpr bool mayOverwrite = Function::opsrepoOverwrites || !std::is_same<typename Function::OpsrepoBuiltIn, Function>::value;
            constexpr uint32_t slotBits = SlotsOf(node);
            const uint32_t used = BuffersOf(slotBits);
            AscendC::LocalTensor<Result> result = InSlot<Result>(node.slot);
            Lock(PIPE_V, used, site);
            if constexpr (mayOverwrite) KeepIfBroadcast<First>(), (KeepIfBroadcast<Rest>(), ...);
            Compute<Function, First, Rest...>(result, indices);
            if constexpr (mayOverwrite) EndNode();
            Unlock(PIPE_V, used, site);
        }
    }

    template <class Function, class... Sources, class Result, int... Index>
    OPSREPO_INLINE void Compute(Result& result, std::integer_sequence<int, Index...>)
    {
        Construct<Function>(result, Fetch<typename Function::template FunInArgType<Index>, Sources>()...);
    }

    // Nodes take their arguments by any kind of reference.
    template <class Function, class Result, class... Values>
    OPSREPO_INLINE void Construct(Result& result, Values... values)
    {
        uint64_t count = tile.count;
        if constexpr (std::is_same<typename Function::OpsrepoBuiltIn, Function>::value) {
            (void)Function(result, values..., count, site);
        } else {
            ConstructOwn<Function>(count, result, values...);
        }
    }

    // Apart, so that what an operator's node does through pointers is logged, however it is declared.
    template <class Function, class... Values>
    static __attribute__((noinline)) void ConstructOwn(uint64_t count, Values&... values) { (void)Function(values..., count); }
};

}  // namespace opsrepo::atvoss
