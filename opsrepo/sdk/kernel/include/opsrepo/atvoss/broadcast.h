// ATVOSS's broadcasting schedule. The output is cut into tiles, and each input is loaded in the shape of one.
#pragma once

#include "opsrepo/atvoss/broadcast_records.h"
#include "opsrepo/atvoss/broadcast_utilities.h"
#include "opsrepo/atvoss/runner.h"

namespace opsrepo::atvoss {

// The modes differ only in speed, so all the keys of a kernel share this code.
template <class Graph, class... Addresses>
OPSREPO_OUTLINE void RunBroadcast(uint8_t* tilingAddress, Site site, Addresses... addresses)
{
    static_assert(sizeof...(Addresses) == Graph::InputSize + Graph::OutputSize,
                  "Process takes an address for each of the graph's inputs, and then for each output");
    BroadcastTiles tiling;
    constexpr size_t head = offsetof(BroadcastTiles, inputStrides);
    CopyTiling(&tiling, tilingAddress, 0, head + Graph::InputSize * sizeof(tiling.inputStrides[0]), site);
    if (tiling.shapeLen < 1 || tiling.shapeLen > 8 || tiling.ubFormer < 1) isa::RefuseTiling("is not BroadcastBaseTiling's", site);

    AscendC::TPipe pipe;
    Runner<Graph> runner(site);
    runner.Connect(addresses...);
    runner.UnpackVariables(tiling.scalarData, sizeof(tiling.scalarData), Graph::opsrepoLayout.variableBytes);
    runner.Allocate(pipe, tiling.elemNum * Graph::MaxDtypeBytes, Graph::opsrepoLayout.slots, Graph::BufferNum);
    runner.strides = tiling.inputStrides[0], runner.stridesPerInput = Ops::Base::BROADCAST_MAX_DIMS_NUM;
    // Even a plain CopyIn repeats a single element.
    runner.repeatsAll = tiling.shapeLen == 1;
    const int64_t core = AscendC::GetBlockIdx(), tiles = core == tiling.blockNum - 1 ? tiling.blockTail : tiling.blockFormer;
    if (core >= tiling.blockNum) isa::RefuseTiling("gives this core no tile", site);
    for (int64_t number = 0; number < tiles; ++number) {
        runner.tile = {};
        runner.tile.AddAxes(tiling.outputDims, tiling.shapeLen, tiling.ubSplitAxis, tiling.ubFormer, core * tiling.blockFormer + number);
        runner.RunTile();
    }
}

}  // namespace opsrepo::atvoss

namespace Ops::Base {

template <uint64_t Mode, class Graph>
class BroadcastSch {
public:
    OPSREPO_INLINE explicit BroadcastSch(GM_ADDR& address, ::opsrepo::Site where = ::opsrepo::Site()) : tiling(address), site(where) {}

    // Other modes, such as 999, stand for a kernel of the operator's own.
    template <class... Addresses>
    OPSREPO_INLINE void Process(Addresses... addresses)
    {
        if constexpr (::opsrepo::IsAnyOf(Mode, 1, 2, OPSREPO_BRC_VECTOR_MODES)) {
            ::opsrepo::atvoss::RunBroadcast<Graph>(tiling, site, addresses...);
        }
    }

    GM_ADDR tiling;

private:
    ::opsrepo::Site site;
};

}  // namespace Ops::Base
