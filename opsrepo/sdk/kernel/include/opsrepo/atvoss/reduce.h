// ATVOSS's reducing schedule. A tile has a row for each result, and a core reduces whole rows, however long.
#pragma once

#include "opsrepo/atvoss/reduce_nodes.h"
#include "opsrepo/atvoss/reduce_utilities.h"

namespace opsrepo::atvoss {

// The axes of one kind: every second one of the pattern.
struct Axes {
    int count = 0;
    int64_t dims[Ops::Base::ReduceOpTmpl::MAX_LOOP_DIM];

    OPSREPO_OUTLINE Axes(const Ops::Base::ReduceOpTilingData& tiling, int first, int rank, int64_t* strides)
    {
        for (int axis = first; axis < rank; axis += 2) strides[count] = tiling.stride[axis], dims[count++] = tiling.shape[axis];
    }
};

template <class Graph>
class Reduction {
    static_assert(Graph::ReduceOpPos > 0, "ReduceSch needs a graph with a reduction");
    static_assert(Graph::BufLevel != Ops::Base::MemLevel::LEVEL_0, "this reduction's graph must ask for MemLevel::LEVEL_1 or LEVEL_2");
    static constexpr int at = Graph::ReduceOpPos, nodes = Graph::FunList::Size;
    static constexpr const auto& layout = Graph::opsrepoLayout;
    using Function = typename Graph::FunList::template At<at>::Fun;
    using T = typename Function::template FunInArgType<0>;
    using Input = typename Graph::FunList::template At<0>::DType;
    using Output = typename Graph::FunList::template At<nodes - 1>::DType;

    static_assert(!(replacesCompute<Function> || replacesComputeBatchInvariant<Function> || replacesUpdateCache<Function> ||
                    replacesBisectionPreHandle<Function> || (replacesCopyIn<Function> && Graph::InputSize > 1)),
                  "opsrepo lacks: an ATVOSS reduction that replaces the schedule's own steps");

public:
    OPSREPO_OUTLINE Reduction(const Ops::Base::ReduceOpTilingData* data, uint32_t keyDigits, Site site)
        : runner(site), tiling(data), key(keyDigits) {}

    // The workspace comes last.
    template <class... Addresses>
    OPSREPO_OUTLINE void Init(AscendC::TPipe* pipe, Addresses... addresses)
    {
        static_assert(sizeof...(Addresses) > Graph::InputSize + Graph::OutputSize,
                      "Init takes an address for each of the graph's inputs, for each output, and for the workspace");
        runner.Connect(addresses...);
        runner.repeatsAll = true;
        runner.Allocate(*pipe, tiling->resultBlock, layout.slots, Graph::BufferNum);
        partials = runner.Take(*pipe, PARTIAL_RESULT_BYTES);
    }

    template <class Value, int Index>
    OPSREPO_OUTLINE void SetVar(Value value) { runner.template Set<Index>(value); }

    // The argument is the result of reducing nothing.
    template <class Value = int, class... Unused>
    OPSREPO_OUTLINE void Process(Value ofNothing = 0, Unused...)
    {
        const int pattern = key / 10000, rank = pattern == 100 || !key ? 1 : pattern / 10 + 1;
        if (key / 100 % 10) isa::RefuseGroups(runner.site);
        int64_t strides[MAX_RANK];
        const Axes kept(*tiling, 0, rank, strides), reduced(*tiling, 1, rank, strides + kept.count);
        const uint64_t first = AscendC::GetBlockIdx() * tiling->factorACntPerCore;
        for (uint64_t number = first; number < first + tiling->factorACntPerCore && number < tiling->factorATotalCnt; ++number) {
            Tile results;
            results.AddAxes(kept.dims, kept.count, key ? key / 1000 % 10 - 1 : 0, tiling->ubFactorA, number);
            runner.strides = strides;
            if (key) Reduce(results, reduced);
            runner.tile = Tile::Flat(results.start, results.count), runner.strides = DENSE;
            if (key) runner.template Run<at + 1>(std::make_integer_sequence<int, nodes - at - 1>());
            if (!key) Fill(static_cast<Output>(ofNothing));
            runner.isOdd = !runner.isOdd;
        }
    }

private:
    // Partial results are merged in pairs of equal weight, so that a long sum stays as exact as a short one.
    OPSREPO_INLINE void Reduce(const Tile& results, const Axes& reduced)
    {
        constexpr int source = layout.nodes[layout.nodes[at].operands[0].index].slot, target = layout.nodes[at].slot;
        const uint32_t rows = results.count, pitch = MAX_PARTIAL_RESULTS, pieces = tiling->factorRTotalCnt;
        const AscendC::LocalTensor<T> stack(partials);
        uint32_t depth = 0;
        for (uint32_t piece = 0; piece < pieces; ++piece) {
            if (piece) runner.isOdd = !runner.isOdd;
            runner.tile = results;
            runner.tile.AddAxes(reduced.dims, reduced.count, static_cast<int>(key % 10) - 1, tiling->ubFactorR, piece);
            runner.template Run<0>(std::make_integer_sequence<int, at>());

            const uint32_t columns = runner.tile.count / rows, used = runner.BuffersOf(1u << source | 1u << target);
            const AscendC::LocalTensor<T> tile = runner.template InSlot<T>(source), result = runner.template InSlot<T>(target);
            Lock(PIPE_V, used, runner.site);
            if (reduced.count) Prepare(tile, rows, columns);
            Fold(pieces > 1 ? stack[depth++ * pitch] : result, tile, rows, columns, columns, 1);
            for (uint32_t bits = piece; bits & 1; bits >>= 1) --depth, Fold(stack[(depth - 1) * pitch], stack[(depth - 1) * pitch], rows, 2, 1, pitch);
            if (piece && piece == pieces - 1) Fold(result, stack, rows, depth, 1, pitch);
            Unlock(PIPE_V, used, runner.site);
        }
    }

    __attribute__((noinline)) void Prepare(const AscendC::LocalTensor<T>& tile, int64_t rows, int64_t columns)
    {
        namespace Names = Ops::Base::ReduceOpTmpl;
        Names::Shape<2> shape{{rows, columns}, columns, 1};
        Names::PaddingParam noGaps;
        Function().template PadValue<Names::__reducePattern::AR, Input>(tile, shape, noGaps);
    }

    OPSREPO_INLINE void Fold(const AscendC::LocalTensor<T>& to, const AscendC::LocalTensor<T>& from, uint32_t rows,
                                        uint32_t columns, uint32_t rowStep, uint32_t columnStep)
    {
        isa::ReduceOp(to, from, Function::opsrepoReduction, rows, columns, rowStep, columnStep, runner.site);
    }

    OPSREPO_INLINE void Fill(Output value)
    {
        using Bits = std::conditional_t<sizeof(Output) == 1, uint8_t, Output>;
        const uint32_t used = runner.BuffersOf(1);
        Lock(PIPE_V, used, runner.site);
        AscendC::Duplicate(runner.template InSlot<Bits>(0), static_cast<Bits>(value), runner.tile.count, runner.site);
        Unlock(PIPE_V, used, runner.site);
        runner.Store(0, 0, 8 * sizeof(Output));
    }

    Runner<Graph> runner;
    const Ops::Base::ReduceOpTilingData* tiling;
    uint32_t key;  // PatternID, then two digits each of LoopARCount and LoopInnerARCount
    Buffer partials;
};

}  // namespace opsrepo::atvoss

namespace Ops::Base::ReduceOpTmpl {

using namespace Ops::Base;

// A kernel has dozens of keys, and they all share one class's code.
template <bool Contiguous, bool Invariant, uint32_t Pattern, uint32_t Loops, uint32_t InnerLoops, class Graph>
class ReduceSch : public ::opsrepo::atvoss::Reduction<Graph> {
public:
    OPSREPO_INLINE explicit ReduceSch(const ReduceOpTilingData* data, ::opsrepo::Site site = ::opsrepo::Site())
        : ::opsrepo::atvoss::Reduction<Graph>(data, (Pattern * 100 + Loops) * 100 + InnerLoops, site) {}
};

}  // namespace Ops::Base::ReduceOpTmpl
