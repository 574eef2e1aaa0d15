// Shapes after a reduction. An axis may count from the end; one out of range fails.
#pragma once

#include "op_common/log/log.h"
#include "op_common/op_host/util/shape_util.h"
#include "register/op_impl_registry.h"

namespace opsrepo::host {
ge::graphStatus ReduceShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keepDims,
                            gert::Shape& result);
}

namespace Ops::Base {

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return opsrepo::host::ReduceShape(*shape, std::vector<int64_t>(axes, axes + count), true, *result);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return opsrepo::host::ReduceShape(*shape, std::vector<int64_t>(axes, axes + count), false, *result);
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keepDims, gert::Shape* result)
{
    const T* first = axes->GetData<T>();
    return opsrepo::host::ReduceShape(*shape, std::vector<int64_t>(first, first + count), keepDims, *result);
}

// For an operator whose inputs are the data and the axes, and whose first attribute is keep_dims.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

}  // namespace Ops::Base
