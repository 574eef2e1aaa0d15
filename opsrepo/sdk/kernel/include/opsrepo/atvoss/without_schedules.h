// Only ascend950 runs ATVOSS, but a kernel for any chip may name its graphs and records.
// The schedules are left incomplete: the compiler then names the line that does make one.
#pragma once

#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"
#include "opsrepo/atvoss/broadcast_records.h"
#include "opsrepo/atvoss/elewise_records.h"
#include "opsrepo/atvoss/reduce_nodes.h"

namespace Ops::Base {

template <uint64_t Mode, class Graph> class ElementwiseSch;
template <uint64_t Mode, class Graph> class ElementwiseSch16B;
template <class Data, uint64_t Mode, class Graph> class ElementwiseSchWithScalar;
template <uint64_t Mode, class Graph> class BroadcastSch;

namespace ReduceOpTmpl {
using namespace Ops::Base;
template <bool Contiguous, bool Invariant, uint32_t Pattern, uint32_t Loops, uint32_t InnerLoops, class Graph>
class ReduceSch;
}

}  // namespace Ops::Base
