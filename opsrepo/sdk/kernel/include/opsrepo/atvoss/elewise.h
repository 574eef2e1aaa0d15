// ATVOSS's element-wise schedules. Each core takes a stretch of the elements, a tile at a time.
#pragma once

#include "opsrepo/atvoss/elewise_records.h"
#include "opsrepo/atvoss/runner.h"

namespace opsrepo::atvoss {

template <class Graph>
class Elementwise {
public:
    template <class Value, int Index>
    void SetVar(Value value)
    {
        static_assert(Index < Graph::VarSize, "the graph has fewer Vars than this");
        runner.template Set<Index>(value);
    }

protected:
    explicit Elementwise(Site site) : runner(site) {}

    template <class... Addresses>
    void Connect(Addresses... addresses)
    {
        static_assert(sizeof...(Addresses) == Graph::InputSize + Graph::OutputSize,
                      "Init takes an address for each of the graph's inputs, and then for each output");
        runner.Connect(addresses...);
    }

    void Allocate(AscendC::TPipe& pipe, const Ops::Base::EleBaseTilingData& tiling)
    {
        runner.Allocate(pipe, tiling.ubFormer * Graph::MaxDtypeBytes, Graph::opsrepoLayout.slots, Graph::BufferNum);
    }

    // As on the chip, a core beyond blockNum takes a whole share that is not there.
    OPSREPO_OUTLINE void Run(const Ops::Base::EleBaseTilingData& tiling)
    {
        const bool isLast = AscendC::GetBlockIdx() == tiling.blockNum - 1;
        const int64_t tiles = isLast ? tiling.ubLoopOfTailBlock : tiling.ubLoopOfFormerBlock;
        const int64_t tail = isLast ? tiling.ubTailOfTailBlock : tiling.ubTailOfFormerBlock, whole = tiling.ubFormer;
        if (tiles < 1) isa::RefuseTiling("gives this core no tile", runner.site);
        runner.coreStart = AscendC::GetBlockIdx() * tiling.blockFormer;
        for (int64_t number = 0; number < tiles; ++number) {
            runner.tile = Tile::Flat(runner.coreStart + number * whole, number == tiles - 1 ? tail : whole);
            runner.RunTile();
        }
    }

    Runner<Graph> runner;
};

// These take a short record, and all of UB.
template <class Data, class Graph>
class CompactElementwise : public Elementwise<Graph> {
public:
    CompactElementwise(const Data* given, Site site) : Elementwise<Graph>(site)
    {
        AscendC::InitSocState(site);
        CopyTiling(&data, given, 0, sizeof(data), site);
    }

    OPSREPO_OUTLINE void Process()
    {
        Ops::Base::EleBaseTilingData tiling{data.dim0, data.coreNum, data.ubFormer};
        if (data.dim0 < 1 || data.coreNum < 1 || data.ubFormer < 1) isa::RefuseTiling("gives this core no tile", this->runner.site);
        ShareOut(tiling);
        AscendC::TPipe pipe;
        this->Allocate(pipe, tiling);
        this->Run(tiling);
    }

protected:
    Data data;
};

}  // namespace opsrepo::atvoss

namespace Ops::Base {

template <uint64_t Mode, class Graph>
class ElementwiseSch : public ::opsrepo::atvoss::Elementwise<Graph> {
public:
    ElementwiseSch(const EleBaseTilingData* data, TPipe* given, ::opsrepo::Site site = ::opsrepo::Site())
        : ::opsrepo::atvoss::Elementwise<Graph>(site), tiling(data), pipe(given) {}

    template <class... Addresses>
    void Init(Addresses... addresses) { this->Connect(addresses...), this->Allocate(*pipe, *tiling); }
    void Process() { this->Run(*tiling); }

private:
    const EleBaseTilingData* tiling;
    TPipe* pipe;
};

template <uint64_t Mode, class Graph>
class ElementwiseSch16B : public ::opsrepo::atvoss::CompactElementwise<EleBaseTilingData16B, Graph> {
public:
    explicit ElementwiseSch16B(const EleBaseTilingData16B* given, ::opsrepo::Site site = ::opsrepo::Site())
        : ::opsrepo::atvoss::CompactElementwise<EleBaseTilingData16B, Graph>(given, site) {}

    template <class... Addresses>
    void Init(Addresses... addresses) { this->Connect(addresses...); }
};

template <class Data, uint64_t Mode, class Graph>
class ElementwiseSchWithScalar : public ::opsrepo::atvoss::CompactElementwise<Data, Graph> {
public:
    explicit ElementwiseSchWithScalar(const Data* given, ::opsrepo::Site site = ::opsrepo::Site())
        : ::opsrepo::atvoss::CompactElementwise<Data, Graph>(given, site) {}

    template <class... Addresses>
    void Init(Addresses... addresses)
    {
        this->Connect(addresses...);
        this->runner.UnpackVariables(this->data.scalarData, sizeof(this->data.scalarData), Graph::opsrepoLayout.variableBytes);
    }
};

}  // namespace Ops::Base
