// The nodes that reduce. They only say how: the schedule does the work.
#pragma once

#include "opsrepo/atvoss/graph.h"
#include "opsrepo/atvoss/reduce_records.h"

#ifdef OPSREPO_RUNS_ATVOSS
#include "opsrepo/atvoss/reducing.h"
#define OPSREPO_REDUCTION(Name, how) template <class T> struct Name : ::opsrepo::atvoss::Reducing<T, ::opsrepo::isa::Reduction::how> {};
#else
#define OPSREPO_REDUCTION(Name, how) template <class T> struct Name : ReduceOp<T> {};
#endif

namespace Ops::Base::Vec {

using namespace ReduceOpTmpl;

OPSREPO_REDUCTION(ReduceSumOp, SUM)
OPSREPO_REDUCTION(ReduceProdOp, PRODUCT)
OPSREPO_REDUCTION(ReduceMaxOp, MAXIMUM)
OPSREPO_REDUCTION(ReduceMinOp, MINIMUM)
template <class T> struct ReduceAnyOp : ReduceMaxOp<T> {};
template <class T> struct ReduceAllOp : ReduceMinOp<T> {};

}  // namespace Ops::Base::Vec

#undef OPSREPO_REDUCTION
