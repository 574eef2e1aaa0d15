// ATVOSS is not emulated. Its graphs and records can be named, so that a kernel that never runs one compiles.
// The schedules are left incomplete: the compiler then names the line that does make one.
#pragma once

#include "kernel_operator.h"
#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"
#include "opsrepo/atvoss/graph.h"
#include "opsrepo/atvoss/records.h"
#include "opsrepo/atvoss/reduce_keys.h"

namespace Ops::Base {

using namespace AscendC;

template <uint64_t Mode, class Graph> class ElementwiseSch;
template <uint64_t Mode, class Graph> class ElementwiseSch16B;
template <class Data, uint64_t Mode, class Graph> class ElementwiseSchWithScalar;
template <uint64_t Mode, class Graph> class BroadcastSch;

namespace ReduceOpTmpl {
template <bool Contiguous, bool Invariant, uint32_t Pattern, uint32_t Loops, uint32_t InnerLoops, class Graph>
class ReduceSch;
}

}  // namespace Ops::Base
