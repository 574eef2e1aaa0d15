// What ATVOSS's three tilers decide alike: a tile is as large as UB allows, and a core is given real work or none.
#pragma once

#include <algorithm>
#include <vector>

#include "exe_graph/runtime/tiling_context.h"
#include "op_common/log/log.h"
#include "op_common/op_host/util/math_util.h"

#define OPSREPO_REQUIRE(condition, ...) OP_CHECK_IF(!(condition), OP_LOGE("ATVOSS", __VA_ARGS__), return ge::GRAPH_FAILED)

namespace opsrepo::atvoss {

constexpr int64_t FEWEST_ELEMENTS_FOR_A_CORE = 2048;

// A view's storage shape only says how much memory is left.
inline const gert::Shape& ShapeOfInput(const gert::TilingContext* context, size_t index)
{
    const gert::StorageShape* shapes = context->GetInputShape(index);
    return context->InputIsView(index) ? shapes->GetOriginShape() : shapes->GetStorageShape();
}

// The elements of a tile, from the needs under this key, or 0. Even its narrowest type fills whole registers.
template <class Params>
int64_t TileElements(const Params& params, uint64_t key)
{
    const auto found = params.computeMap.find(key);
    if (found == params.computeMap.end()) return 0;
    const auto& needs = found->second;
    if (needs.extraSize.empty() || needs.bufferDivisor.empty() || needs.bufferDivisor[0] <= 0 || needs.minDtypeBits <= 0) return 0;
    const int64_t bits = 8 * std::max<int64_t>(params.ubSize - needs.extraSize[0], 0);
    return Ops::Base::FloorAlign(bits / needs.bufferDivisor[0], 8 * 256 / needs.minDtypeBits);
}

// A tile has `length` indices of one axis, all of the later axes, and one index of each earlier one.
struct Cut {
    int64_t axis, length = 1, tiles = 1, inner = 1;

    Cut(const std::vector<int64_t>& dims, int64_t elements) : axis(dims.size() - 1)
    {
        if (dims.empty()) return;
        while (axis > 0 && dims[axis] <= elements / inner) inner *= dims[axis--];
        length = elements / inner;
        tiles = Ops::Base::CeilDiv(dims[axis], length);
        for (int64_t outer = 0; outer < axis; ++outer) tiles *= dims[outer];
    }
};

}  // namespace opsrepo::atvoss
